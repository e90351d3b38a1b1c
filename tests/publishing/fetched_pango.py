"""A pytest plugin that sets PDFs with the Pango that a machine without one would download.

It is newer than Debian's, and breaks lines differently: `pytest -p tests.publishing.fetched_pango`.
"""

from masthead.publishing.pdf import pango


def pytest_configure():
    pango._system_has = lambda names: False
