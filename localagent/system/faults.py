"""Telling a fault of the machine from a fault of the task that happened to meet it."""

import errno
import os
import shutil
import tempfile

from localagent.core.errors import StopRun
from localagent.system.files import MEGABYTE

_OF_THE_MACHINE = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENOMEM, errno.EMFILE, errno.ENFILE}
_ROOM_FOR_A_TASK = 48 * MEGABYTE
"""A household game copies its planner, of 34 MB, to the temporary folder."""
_REMEDY = "Mend that, and run the same command again. No finished task is lost."


def stop_if_the_machine_failed(error: BaseException | None) -> None:
    """Call this when a task has crashed. A library may hide the cause, so the disk is checked."""
    while error:
        if isinstance(error, StopRun):
            raise error
        if isinstance(error, OSError) and error.errno in _OF_THE_MACHINE:
            where = f" ({error.filename})" if error.filename else ""
            raise StopRun(f"The machine failed: {os.strerror(error.errno)}{where}. {_REMEDY}")
        error = error.__cause__ or error.__context__
    try:
        folder = tempfile.gettempdir()
    except FileNotFoundError:
        raise StopRun(f"No temporary folder can be written to. {_REMEDY}") from None
    if shutil.disk_usage(folder).free < _ROOM_FOR_A_TASK:
        raise StopRun(f"The temporary folder {folder} is full. {_REMEDY}")
