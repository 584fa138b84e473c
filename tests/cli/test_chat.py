"""`chat` in a real terminal, with the real model."""

import subprocess
import sys
import threading
import time

import pytest
from support import COMMAND

from localagent.cli.interrupts import _unraisable

pexpect = pytest.importorskip("pexpect")
UP, BACKSPACE = "\x1b[A", "\x7f"


def test_ctrl_c_stops_a_reply_and_the_up_arrow_recalls_its_question(aiso_pulled, sample, home):
    arguments = [*COMMAND[1:], "chat", "--corpus", str(sample), "--reader", "flan-t5-base"]
    with pexpect.spawn(COMMAND[0], arguments, encoding="utf-8", timeout=180) as chat:
        chat.expect_exact("> ")
        chat.sendline("Who wrote Frankenstein")
        chat.expect("Question: Who wrote Frankenstein")
        chat.sendintr()
        chat.expect(r"(?s)Stopped\..*> ")
        chat.sendline(UP + BACKSPACE * len("Frankenstein") + "The Last Man")
        chat.expect("Question: Who wrote The Last Man")
        chat.expect(r"(?s)(Answer|No answer): .*\n> ")
        chat.sendeof()
        chat.expect(pexpect.EOF)
    assert chat.exitstatus == 0
    assert "Last" in (home / "chat_history").read_text()


def test_ctrl_c_in_a_finaliser_is_heard_even_if_the_process_then_stalls(monkeypatch):
    start, stalls = threading.Timer.start, [30]

    def stalling(timer):
        start(timer)
        if stalls:
            wait(stalls.pop())

    def wait(seconds):
        for _ in range(seconds * 100):
            time.sleep(0.01)

    class Interrupted:
        def __del__(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "unraisablehook", _unraisable)
    monkeypatch.setattr(threading.Timer, "start", stalling)
    with pytest.raises(KeyboardInterrupt):
        Interrupted()
        wait(5)


INTERRUPTED_IMPORT = """
import abc, signal, sys, time
from localagent.cli.interrupts import hear_every_interrupt

def register(cls, subclass):
    if subclass.__name__ == "_memoryviewslice":  # Cython ignores any exception here.
        abc.ABCMeta.register = usual
        signal.raise_signal(signal.SIGINT)
    return usual(cls, subclass)

signal.signal(signal.SIGINT, signal.default_int_handler)
hear_every_interrupt()
usual, abc.ABCMeta.register = abc.ABCMeta.register, register
try:
    import numpy.random
    for _ in range(2000):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("heard")
"""


def test_ctrl_c_is_heard_while_a_compiled_module_is_imported():
    ran = subprocess.run([sys.executable, "-c", INTERRUPTED_IMPORT], capture_output=True, text=True)
    assert ran.stdout == "heard\n"
