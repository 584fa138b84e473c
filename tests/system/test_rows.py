import bz2
import gzip
import json
from pathlib import Path

import pytest

from localagent import LocalAgentError
from localagent.system.rows import read_records

ROWS = [{"question": "Who, então?", "answer": "Zoë"}, {"question": "Why?", "answer": "no"}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
CSV = 'question,answer\n"Who, então?",Zoë\nWhy?,no\n'
SAVED = {
    "lines": LINES,
    "lines with a mark and blank lines": b"\xef\xbb\xbf\r\n" + LINES.replace(b"\n", b"\r\n\r\n"),
    "pretty-printed lines": "".join(json.dumps(row, indent=2) + "\n" for row in ROWS).encode(),
    "bz2": bz2.compress(LINES),
    "gzip": gzip.compress(LINES),
    "list": json.dumps(ROWS, indent=2).encode(),
    "columns": json.dumps({key: [row[key] for row in ROWS] for key in ROWS[0]}).encode(),
    "csv": CSV.encode(),
    "windows csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "semicolons under a title": "Quiz\n\nQuestion;Answer\nWho, então?;Zoë\nWhy?;no\n;\n".encode(),
    "utf-16 tabs": "question\tanswer\nWho, então?\tZoë\nWhy?\tno".encode("utf-16"),
}


def read(content):
    Path("rows").write_bytes(content)
    return [row for _, row in read_records(Path("rows"), "task file", ["question"])]


@pytest.mark.parametrize("way", SAVED)
def test_rows_read_the_same_however_they_were_saved(way):
    assert read(SAVED[way]) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES + b'{"question": ', "Line 3 of rows is not valid JSON"),
        (b"[1, 2]", "Item 1 of rows is not a JSON object"),
        (b"name,age\nAl,3\n", "CSV with a 'question' column"),
        (b"Quiz\nquestion,answer\na,b\nc,d,e\n", "Line 4 of rows has more cells"),
        (bz2.compress(LINES)[:-9], "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(content, message):
    with pytest.raises(LocalAgentError, match=message):
        read(content)


def test_what_a_strict_parser_would_refuse_still_opens():
    assert read(b'[{"question": "Q?", "level": NaN},]')[0]["question"] == "Q?"
    assert read(b'question,answer\nQ?,"Jaws" (1975)\n')[0]["answer"] == "Jaws (1975)"
