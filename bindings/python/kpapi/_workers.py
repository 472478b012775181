# SPDX-License-Identifier: BSD-3-Clause
"""Getting the regions of multiprocessing's workers into the report of their program.

libpapi cannot tell that spawned workers belong together, unless their parent has regions too. And
forked workers end with os._exit(), which skips the handler that writes the report.
"""

from __future__ import annotations

import functools
import os
import sys
import threading
from ctypes import sizeof
from typing import Any

from . import _abi
from ._library import check, lib

_IMPORTER = os.getpid()
# The main process of each ancestor that has forked, for the workers of workers.
_main_of: dict[int, int] = {}
_finished_process = 0


def _parent() -> Any:
    """The process that this one is a worker of, or None. A worker has imported the module."""
    module = sys.modules.get("multiprocessing")
    return module and module.parent_process()


def _main_process() -> int:
    pid: int = _parent().pid if _parent() else _IMPORTER
    return _main_of.get(pid, pid)


os.register_at_fork(before=lambda: _main_of.update({os.getpid(): _main_process()}))


def _name_of_run() -> bytes | None:
    """The main process's id and start time, since ids are used again. None if it has exited."""
    pid = _main_process()
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return b"python %d %s" % (pid, stat.read().rpartition(b")")[2].split()[19])
    except OSError:
        return None


def _finish_after_threads() -> None:
    ending = (threading.main_thread(), threading.current_thread())
    while others := [t for t in threading.enumerate() if not t.daemon and t not in ending]:
        if threading.current_thread() is threading.main_thread():
            # A worker waits for its threads only after its finalizers, and some end only then.
            threading.Thread(target=_finish_after_threads).start()
            return
        others[0].join()
    # The library prints a failure itself, along with the totals.
    lib.PAPIX_hl_finish()


def _finish_worker() -> None:
    global _finished_process
    if _parent() and _finished_process != os.getpid():
        _finished_process = os.getpid()
        _finish_after_threads()


def _watch_exit() -> None:
    """This cannot wait for the first region, which a thread may begin after the finalizers."""
    if util := sys.modules.get("multiprocessing.util"):
        finalize = functools.partial(util.Finalize, None, _finish_worker, exitpriority=-sys.maxsize)
        finalize()
        # A new worker drops the finalizers that it has so far, and then makes these calls.
        util.register_after_fork(_watch_exit, lambda _: finalize())


_watch_exit()
os.register_at_fork(after_in_child=_watch_exit)


def join_run() -> None:
    """Call this before the first region of each process."""
    config = _abi.PAPIX_hl_config_t(run=_name_of_run(), worker=_abi.PAPIX_HL_ON if _parent() else 0)
    result = lib.PAPIX_hl_configure(config, sizeof(config))
    # That error means that this process, or the one that has forked it, is in a run already.
    if result != _abi.PAPI_EISRUN:
        check(result)
