"""Draw the README's picture from a real run: python docs/picture.py"""

import os
import pty
import re
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

ARGUMENTS = ["play", "--task", "heat", "--seed", "0"]

chunks = []


def record(terminal):
    chunks.append(os.read(terminal, 4096))
    return chunks[-1]


pty.spawn([sys.executable, "-m", "localagent", *ARGUMENTS], record)
lines = [line for line in b"".join(chunks).decode().splitlines() if Text.from_ansi(line).plain]
with Path(os.devnull).open("w") as nowhere:
    console = Console(record=True, width=110, file=nowhere)
    console.print(Text.from_ansi("\n".join(lines)))
picture = console.export_svg(title=" ".join(["localagent", *ARGUMENTS]))
# rich's picture would fetch a font from the web.
picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
Path(__file__).with_name("play.svg").write_text(picture, encoding="utf-8")
