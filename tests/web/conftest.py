import shutil
from pathlib import Path

import pytest
from serving import serving
from support import ROOT

FILLER = "".join(f"Day {n} was a quiet day.\n\n" for n in range(600))
FILES = {
    "trip.md": f"# Trip\n\n{FILLER}## Stay\n\nOur hotel is the Oak.\n\nIt has a lift.\n",
    "kettle.txt": "To descale a kettle:\n1. Add vinegar.\n2. Boil it.\n",
    "odd.txt": "My ferry is the Puffin <img src=x onerror=alert(1)> ![a](http://example.invalid/a).",
    ".env": "PASSWORD=hunter2",
}


@pytest.fixture
def files(cli):
    """A folder, with a kept index."""
    (folder := Path("notes").absolute()).mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    shutil.copy(ROOT / "tests/retrieval/cases/twopage.pdf", folder)
    assert cli("index", folder).status == 0
    return folder


@pytest.fixture
def served(files):
    with serving() as server:
        yield server
