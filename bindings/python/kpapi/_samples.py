# SPDX-License-Identifier: BSD-3-Clause
"""Sampling an event over a block, to find where in native code it occurs."""

from __future__ import annotations

import ctypes
import os
import threading
from collections import Counter
from ctypes import c_char_p, c_int, c_void_p, sizeof
from typing import Any, NamedTuple

from . import _abi, _library
from ._library import Error, check, decode, quick
from ._table import Layout, Table, make_frame

# At the kernel's default limit of 100,000 samples a second, a queue fills in 40 ms.
_DRAIN_SECONDS = 0.01
_BATCH = 1024
_SHOWN_FUNCTIONS = 20


class Sample(NamedTuple):
    address: int
    function: str | None  # known only if a library or the program exports it
    library: str | None  # known only for this process
    pid: int
    tid: int
    cpu: int
    time: int  # as time.monotonic_ns()
    period: int
    exact: bool  # `address` is that of the instruction that caused the event
    data_address: int | None
    latency: int | None  # in core cycles
    data_source: int | None  # union perf_mem_data_src


class Samples(Table, list[Sample]):
    """The samples of a block, in the order of time. It prints as a table of functions."""

    lost = 0  # samples that found their queue full
    throttles = 0  # times that the kernel paused the sampling
    reason: str | None = None  # why events went uncounted, and so unsampled

    def _layout(self) -> Layout:
        places = Counter((each.function or "?", each.library or "?") for each in self)
        rows = [
            [f"{number / len(self):.1%}", f"{number:,}", function, os.path.basename(library)]
            for (function, library), number in places.most_common(_SHOWN_FUNCTIONS)
        ]
        notes = [f"{len(self):,} samples, {self.lost:,} lost"]
        if self.reason:
            notes.append(f"Samples are missing: {self.reason}")
        return Layout(["SHARE", "SAMPLES", "FUNCTION", "LIBRARY"], rows, (0, 1), notes)

    def to_pandas(self) -> Any:
        """A pandas.DataFrame with a row for each sample."""
        return make_frame(self, Sample._fields)


class _DlInfo(ctypes.Structure):
    _fields_ = (("file", c_char_p), ("base", c_void_p), ("symbol", c_char_p), ("start", c_void_p))


def _locate(address: int) -> tuple[str | None, str | None]:
    """The function and the library at an address of this process."""
    info = _DlInfo()
    if not ctypes.pythonapi.dladdr(c_void_p(address), ctypes.byref(info)):
        return None, None
    return decode(info.symbol) if info.symbol else None, decode(info.file)


def _convert(batches: list[bytes]) -> list[Sample]:
    data, own_pid = b"".join(batches), os.getpid()
    raws = (_abi.PAPIX_sample_t * (len(data) // sizeof(_abi.PAPIX_sample_t))).from_buffer_copy(data)
    places = {address: _locate(address) for address in {raw.address for raw in raws}}
    return [
        Sample(
            raw.address,
            *(places[raw.address] if raw.pid == own_pid else (None, None)),
            raw.pid,
            raw.tid,
            raw.cpu,
            raw.time,
            raw.period,
            bool(raw.flags & _abi.PAPIX_SAMPLE_EXACT),
            raw.data_address if raw.flags & _abi.PAPIX_SAMPLE_DATA_ADDRESS else None,
            raw.latency if raw.flags & _abi.PAPIX_SAMPLE_LATENCY else None,
            raw.data_source if raw.flags & _abi.PAPIX_SAMPLE_DATA_SOURCE else None,
        )
        for raw in sorted(raws, key=lambda raw: int(raw.time))
    ]


class sample:
    """Take a sample of a block each time that a thread has counted `period` more of an event.

    It samples all threads of this process, and those that the calling thread starts. `precise`
    asks for the exact instruction and its data, as far as the processor can give them. The
    Samples are filled in when the block ends.
    """

    def __init__(
        self, event: str = "perf::TASK-CLOCK", period: int = 1_000_000, *, precise: bool = False
    ) -> None:
        self._event = event
        self._period = _library.in_range("period", period, 1, 2**63 - 1)
        self._precision = _abi.PAPIX_PRECISION_EXACT if precise else 0
        self._sets: list[int] = []

    def _add_thread(self, tid: int, code: int) -> None:
        handle = c_int(_abi.PAPI_NULL)
        sampling = _abi.PAPIX_sampling_t(period=self._period, precision=self._precision)
        check(quick.PAPI_create_eventset(handle))
        try:
            component = check(quick.PAPI_get_event_component(code))
            check(quick.PAPI_assign_eventset_component(handle, component))
            check(quick.PAPI_attach(handle, tid))
            # An inherited set may take a descriptor and a queue for each CPU, so only one is.
            if tid == threading.get_native_id():
                option = _abi.PAPI_inherit_option_t(handle.value, _abi.PAPI_INHERIT_ALL)
                check(quick.PAPI_set_opt(_abi.PAPI_INHERIT, option))
            check(quick.PAPI_add_event(handle, code))
            check(quick.PAPIX_sample(handle, code, sampling, sizeof(sampling)))
            check(quick.PAPI_start(handle))
        except Error:
            _destroy(handle.value)
            if os.path.exists(f"/proc/self/task/{tid}"):
                raise
        else:
            self._sets.append(handle.value)

    def _drain(self) -> None:
        size = sizeof(_abi.PAPIX_sample_t)
        for handle in self._sets:
            while (number := quick.PAPIX_read_samples(handle, self._buffer, size, _BATCH)) > 0:
                self._batches.append(ctypes.string_at(self._buffer, number * size))
            self._note(number)

    def _note(self, result: int) -> None:
        if result < 0 and not self._samples.reason:
            self._samples.reason = _library.last_error(result).message

    def _keep_draining(self) -> None:
        while not self._is_over.wait(_DRAIN_SECONDS):
            self._drain()

    def __enter__(self) -> Samples:
        if self._sets:
            raise Error("the sampling is running already", _abi.PAPI_EISRUN)
        _library.initialise()
        self._samples, self._pid = Samples(), os.getpid()
        self._batches: list[bytes] = []
        self._buffer = (_abi.PAPIX_sample_t * _BATCH)()
        self._is_over = threading.Event()
        # This thread starts before the sets do, so that it does not inherit one.
        self._drainer = threading.Thread(target=self._keep_draining, name="kpapi", daemon=True)
        self._drainer.start()
        try:
            self._start_sets()
        except BaseException:
            self.__exit__()
            raise
        return self._samples

    def _start_sets(self) -> None:
        code, own = c_int(), threading.get_native_id()
        others = set(map(int, os.listdir("/proc/self/task"))) - {own, self._drainer.native_id}
        try:
            check(quick.PAPI_event_name_to_code(_library.encode(self._event), code))
            for tid in (*others, own):
                self._add_thread(tid, code.value)
        except Error as error:
            raise Error(f"cannot sample {self._event}: {error}", error.code) from None

    def __exit__(self, *exception: object) -> None:
        if os.getpid() != self._pid:
            self._samples.reason = "the block began in the parent of this forked process"
            return
        totals = _abi.PAPIX_sample_totals_t()
        for handle in reversed(self._sets):
            self._note(quick.PAPI_stop(handle, None))
        self._is_over.set()
        self._drainer.join()
        self._drain()
        while self._sets:
            handle = self._sets.pop()
            self._note(result := quick.PAPIX_get_sample_totals(handle, totals, sizeof(totals)))
            if not result:
                self._samples.lost += totals.lost
                self._samples.throttles += totals.throttles
            _destroy(handle)
        self._samples.extend(_convert(self._batches))


def _destroy(handle: int) -> None:
    quick.PAPI_cleanup_eventset(handle)
    quick.PAPI_destroy_eventset(c_int(handle))
