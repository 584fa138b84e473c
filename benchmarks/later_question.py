"""The time and memory of `ask` once the instructions are cached. Use an idle machine.

    python benchmarks/later_question.py QUESTIONS INDEX [COUNT]

Each question is a whole command, from its start to the end of the reply. A first one is not timed.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

from localagent.envs.wikipedia.tasks import question_tasks


def seconds_to_ask(question, index):
    started = time.perf_counter()
    command = [sys.executable, "-m", "localagent", "ask", question, "--index", index]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return time.perf_counter() - started


def main(questions, index, count=12):
    tasks = question_tasks(Path(questions), claims=False)[0][: int(count) + 1]
    first, *later = (seconds_to_ask(task.text, index) for task in tasks)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9  # KiB, on Linux.
    print(f"First {first:.1f} s. Later: mean {fmean(later):.1f} s, longest {max(later):.1f} s.")
    print(f"Peak memory {peak:.2f} GB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
