"""Names the files that a browser downloads."""

import re
from urllib.parse import quote

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\\/:*?"<>|`]')
_LONGEST_TITLE = 70  # In Chinese it then stays within the 255 bytes that a file's name may have.


def attachment(title: str, ending: str) -> dict[str, str]:
    """The header for a file such as "Title v2.pdf", whose `ending` is "v2.pdf".

    As an attachment, so that no report is ever shown as a page of this site.
    """
    words = " ".join(_NOT_IN_A_NAME.sub(" ", title).split())[:_LONGEST_TITLE].strip(" .")
    name = quote(f"{words or 'report'} {ending}", safe="")
    return {
        "Content-Disposition": f"attachment; filename=\"report-{ending}\"; filename*=UTF-8''{name}"
    }
