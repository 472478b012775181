# SPDX-License-Identifier: BSD-3-Clause
"""Event sets and count(), on the library's meter."""

from __future__ import annotations

import functools
import math
import threading
from collections.abc import Iterable
from ctypes import c_void_p, sizeof
from typing import Any, cast

from . import _abi, _library
from ._calls import Function, check_measurable
from ._counts import Counts, detail_of
from ._library import Error, Names, check, in_range, quick, split_names

# Those of "papi stat". Each is counted if this machine and this user can.
_DEFAULT_EVENTS = (
    b"perf::TASK-CLOCK",
    b"perf::CONTEXT-SWITCHES",
    b"perf::CPU-MIGRATIONS",
    b"perf::PAGE-FAULTS",
    b"PAPI_TOT_CYC",
    b"PAPI_TOT_INS",
    b"PAPI_BR_INS",
    b"PAPI_BR_MSP",
)
_VALUE_SIZE = sizeof(_abi.PAPIX_value_t)


def _choose_targets(
    this_thread: bool, pid: int | None, cpus: Iterable[int] | None
) -> list[tuple[int, int, int]]:
    """The kind, id and flags of each target. A meter without any counts the calling thread."""
    if bool(this_thread) + (pid is not None) + (cpus is not None) > 1:
        raise ValueError("this_thread, pid and cpus exclude each other")
    if this_thread:
        return []
    if cpus is None:
        process = 0 if pid is None else in_range("pid", pid, 1)
        return [(_abi.PAPIX_TARGET_PROCESS, process, _abi.PAPIX_TARGET_INHERIT)]
    targets = [(_abi.PAPIX_TARGET_CPU, in_range("a CPU", cpu, 0), 0) for cpu in cpus]
    if not targets:
        raise ValueError("cpus is empty")
    return targets


class EventSet:
    """Events and metrics of any components, to be started, read and stopped together.

    By default the set counts the user mode of all threads of this process, and of the threads and
    children that those start. `this_thread` counts only the thread that starts the set, `pid`
    another process, and `cpus` everything on those CPUs. `kernel` adds kernel mode. Events that do
    not fit the counters are multiplexed, and give estimates. Without any event or metric, the set
    counts what "papi stat" does.
    """

    _meter: c_void_p | None = None

    def __init__(
        self,
        *events: Names,
        metrics: Names = (),
        this_thread: bool = False,
        pid: int | None = None,
        cpus: Iterable[int] | None = None,
        kernel: bool = False,
    ) -> None:
        # Only one thread at a time may use a meter.
        self._lock = threading.RLock()
        self._targets = _choose_targets(this_thread, pid, cpus)
        self._is_running = False
        _library.initialise()
        meter = c_void_p()
        check(quick.PAPIX_meter_create(meter, _abi.PAPIX_METER_KERNEL if kernel else 0))
        self._meter = meter
        try:
            self._plan(split_names(*events), split_names(metrics))
        finally:
            _library.forward_warnings()
        self._nr_values: int = quick.PAPIX_meter_num_values(meter)
        self._lib = _library.for_readings()

    def _plan(self, events: list[bytes], metrics: list[bytes]) -> None:
        for name in events:
            check(quick.PAPIX_meter_add_event(self._meter, name))
        for name in metrics:
            check(quick.PAPIX_meter_add_metric(self._meter, name))
        if events or metrics:
            return
        errors = [self._add_if_countable(name) for name in _DEFAULT_EVENTS]
        if errors[0] and all(errors):
            raise errors[0]
        check(quick.PAPIX_meter_add_implied_metrics(self._meter))

    def _add_if_countable(self, name: bytes) -> Error | None:
        result = quick.PAPI_query_named_event(name)
        result = result or quick.PAPIX_meter_add_event(self._meter, name)
        return _library.last_error(result) if _library.check_transient(result) else None

    def _open_meter(self) -> c_void_p:
        if self._meter is None:
            raise Error("the event set is closed", _abi.PAPI_ENOEVST)
        return self._meter

    def start(self) -> None:
        """Count from zero."""
        with self._lock:
            meter = self._open_meter()
            if self._is_running:
                raise Error("the event set is running already", _abi.PAPI_EISRUN)
            self._is_running = True
            try:
                for target in self._targets:
                    check(self._lib.PAPIX_meter_add_target(meter, *target))
                check(self._lib.PAPIX_meter_start(meter))
            except BaseException:
                self._is_running = False
                self._lib.PAPIX_meter_clear_targets(meter)
                raise

    def read(self, reset: bool = False) -> Counts:
        """The counts since the start or the last reset. With `reset`, count from zero again."""
        with self._lock:
            flags = _abi.PAPIX_METER_RESET if reset else 0
            return self._counts(self._lib.PAPIX_meter_read(self._open_meter(), flags))

    def stop(self) -> Counts:
        """The final counts. The set can be started again."""
        with self._lock:
            result = self._lib.PAPIX_meter_stop(self._open_meter())
            self._is_running = False
            counts = self._counts(result)
            # Inherited counters stay on after a stop, and the next start may find other threads.
            if self._targets:
                check(self._lib.PAPIX_meter_clear_targets(self._meter))
            return counts

    def _counts(self, result: int) -> Counts:
        # After any other error there is a reading, whose lost values have the reason.
        if result in (_abi.PAPI_ENOTRUN, _abi.PAPI_ENOEVST):
            raise _library.last_error(result)
        value, details = _abi.PAPIX_value_t(), {}
        for index in range(self._nr_values):
            check(quick.PAPIX_meter_value(self._meter, index, value, _VALUE_SIZE))
            detail = detail_of(value)
            details[detail.name] = detail
        return Counts(details, value.seconds)

    def close(self) -> None:
        """Free the counters now, rather than when the set is garbage."""
        with self._lock:
            meter, self._meter = self._meter, None
            if meter is not None:
                self._lib.PAPIX_meter_destroy(meter)

    def __enter__(self) -> EventSet:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The argument keeps the function alive while the interpreter shuts down.
    def __del__(self, destroy: Any = quick.PAPIX_meter_destroy) -> None:
        destroy(self._meter)

    def __reduce__(self) -> Any:
        raise TypeError("an event set cannot be copied or pickled, but its counts can")


class count:
    """Count a block, or each call of a function. The arguments are those of EventSet.

    In a `with` statement it gives the Counts of the block. As a decorator it keeps those of the
    latest call in the function's attribute `counts`.
    """

    def __init__(
        self,
        *events: Names,
        metrics: Names = (),
        this_thread: bool = False,
        pid: int | None = None,
        cpus: Iterable[int] | None = None,
        kernel: bool = False,
    ) -> None:
        # Iterators are copied, because a decorator needs their items for each call.
        self._make_set = functools.partial(
            EventSet,
            [_library.decode(name) for name in split_names(*events)],
            metrics=[_library.decode(name) for name in split_names(metrics)],
            this_thread=this_thread,
            pid=pid,
            cpus=None if cpus is None else list(cpus),
            kernel=kernel,
        )
        self._blocks: dict[int, list[tuple[EventSet, Counts]]] = {}  # those open in each thread

    def __enter__(self) -> Counts:
        events, counts = self._make_set(), Counts({}, math.nan)
        counts._read = events.read
        blocks = self._blocks.setdefault(threading.get_ident(), [])
        blocks.append((events, counts))
        try:
            events.start()
        except BaseException:
            blocks.pop()
            events.close()
            raise
        return counts

    def __exit__(self, *exception: object) -> None:
        events, counts = self._blocks[threading.get_ident()].pop()
        try:
            final = events.stop()
            counts._details, counts._seconds, counts._read = final.details, final.seconds, None
        except Error as error:
            # A forked child may leave its parent's block. A look at the counts gives this error.
            if error.code != _abi.PAPI_ENOEVST:
                raise
        else:
            events.close()

    def __call__(self, function: Function) -> Function:
        check_measurable(function)

        @functools.wraps(function)
        def counted(*args: Any, **kwargs: Any) -> Any:
            with self as counts:
                try:
                    return function(*args, **kwargs)
                finally:
                    counted.counts = counts  # type: ignore[attr-defined]

        return cast(Function, counted)
