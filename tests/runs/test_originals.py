"""Cited files outlast the library's copies, are packed in the zip, and go with their run."""

import re
import textwrap

from tests.memory.samples import tables_holding
from tests.reading.files import pdf, unzipped, words
from tests.runs.world import pages

SECRET = "Quellmar pays 9.25 percent to its agents."


def filing(text):
    """Its second page has nothing to do with the question."""
    return pdf(words("\n".join(textwrap.wrap(text[:1500], 110))), words(SECRET))


def test_a_cited_file_is_kept_packed_and_erased_with_its_run(masthead, world):
    data, project = filing(pages()[0].text.replace("Aldby", "Oldmarsh")), masthead.id
    (masthead.folder / "filing.pdf").write_bytes(data)
    world.script["draft"] = lambda reply, _: re.sub(r".*Quellmar.*", "", reply)
    assert masthead("library", "add", "filing.pdf", "--project", project).code == 0
    assert masthead.run("--no-web", "--project", project, sections=1).code == 0
    assert masthead("library", "remove", "filing.pdf", "--project", project).code == 0

    assert masthead("export", masthead.id, "--format", "zip").code == 0
    files = unzipped(masthead.file("report.zip").read_bytes())
    links = re.findall(r'href="(sources/[^"#]+)#([^"]+)"', files["report.html"].decode())
    assert len(links) >= len([c for c in masthead.report()["claims"] if c["passages"]]) > 0
    for page, anchor in links:
        assert f'<span class="words" id="{anchor}"' in files[page].decode()
    assert sorted(name.rpartition("/")[2] for name in files) == [
        "cited.html",
        "page-1.png",
        "report.html",
    ]
    assert not any(b"Quellmar" in each for each in files.values())

    assert masthead("export", masthead.id, "--format", "ZIP,bib", "--originals").code == 0
    files = unzipped(masthead.file("report.zip").read_bytes())
    assert data in files.values() and masthead.file("report.bib").exists()
    assert any(name.endswith("text.html") and b"Quellmar" in files[name] for name in files)

    assert "blobs" in tables_holding(masthead.sql, SECRET)
    assert masthead("delete", masthead.id).code == 0
    assert tables_holding(masthead.sql, SECRET) == []
