"""Everyday goals through `localagent do`, over two real MCP servers and a file of plain functions.

    npm install -g @modelcontextprotocol/server-filesystem && pipx install mcp-server-git
    python benchmarks/goals.py JOURNAL [--practice] [--only N...] [OPTION OF DO...]

Tune on the practice goals alone. Each goal gets a fresh git repository, where every call is
approved. JOURNAL lets it resume, and keeps the steps. A crash counts as a miss.
"""

import argparse
import json
import subprocess
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from goal_list import GOALS, PRACTICE, prepare, state

from localagent.system.journal import append_to_journal, read_journal

TOOLS = (
    "--mcp", "mcp-server-filesystem .", "--mcp", "mcp-server-git --repository .",
    "--tools", Path(__file__).resolve().with_name("goal_tools.py"),
)  # fmt: skip


def attempt(goal, check, options):
    with TemporaryDirectory() as folder, chdir(folder):
        prepare()
        before, started = state(), time.perf_counter()
        command = ["localagent", "do", goal, *TOOLS, "--yes", "--json", *options]
        ran = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        seconds = round(time.perf_counter() - started, 1)
        answer = None if ran.returncode else json.loads(ran.stdout)["answer"]
        reached = bool(answer) and bool(check(answer, state() != before))
    return {"goal": goal, "reached": reached, "seconds": seconds, "shown": ran.stderr}


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("journal", type=Path)
    parser.add_argument("--practice", action="store_true")
    parser.add_argument("--only", type=int, nargs="+", help="these goals, counted from 1")
    given, options = parser.parse_known_args()
    goals = list((PRACTICE if given.practice else GOALS).items())
    rows = read_journal(given.journal)
    for goal, check in ([goals[n - 1] for n in given.only] if given.only else goals)[len(rows) :]:
        rows.append(attempt(goal, check, options))
        append_to_journal(given.journal, rows[-1])
    first, *later = (row["seconds"] for row in rows)
    print(f"{sum(row['reached'] for row in rows)} of {len(rows)} reached.", end=" ")
    print(f"The first took {first:.0f} s, and the others {sum(later) / max(1, len(later)):.1f} s.")


if __name__ == "__main__":
    main()
