# SPDX-License-Identifier: BSD-3-Clause
"""Named regions, which the library writes to a report for "papi report"."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator, Sequence
from ctypes import CDLL, c_void_p, sizeof
from typing import Any, cast, overload

from . import _abi, _library, _workers
from ._calls import Function, check_measurable
from ._counts import Counts, Detail, NoValueError, detail_of, explain, format_value
from ._library import Names, check, decode, encode, lib, quick, split_names
from ._table import Layout, Table, make_frame

__all__ = ["RegionCounts", "Results", "configure", "flush", "region", "results", "stop"]

_VARIABLES = {
    "events": "PAPI_EVENTS",
    "metrics": "PAPI_METRICS",
    "directory": "PAPI_OUTPUT_DIRECTORY",
    "multiplex": "PAPI_MULTIPLEX",
    "totals": "PAPI_HL_TOTALS",
    "journal": "PAPI_HL_JOURNAL",
}

# The library for begins and ends. None until this process has begun a region.
_calls: CDLL | None = None


def _forget_parent() -> None:
    global _calls
    _calls = None


os.register_at_fork(after_in_child=_forget_parent)


def _begin_first(name: bytes) -> int:
    global _calls
    _workers.join_run()
    result: int = lib.PAPI_hl_region_begin(name)
    if not result:
        _calls = _library.for_readings()
    return result


class region:
    """A named region of the calling thread, as a context manager or a decorator.

    Regions nest, and each thread has its own. They count only the thread that is in them.
    """

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        if callable(name):
            raise TypeError('a region needs a name, as in @kpapi.region("solve")')
        self._name = encode(name)

    def __enter__(self) -> None:
        result = _calls.PAPI_hl_region_begin(self._name) if _calls else _begin_first(self._name)
        if result:
            raise _library.last_error(result)

    def __exit__(self, *exception: object) -> None:
        result = (_calls or lib).PAPI_hl_region_end(self._name)
        # Lost counts do not stop the program. The results have the region, with the reason.
        if result and result != _abi.PAPI_ECLOST:
            raise _library.last_error(result)

    def __call__(self, function: Function) -> Function:
        check_measurable(function)

        @functools.wraps(function)
        def in_region(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return cast(Function, in_region)


def configure(
    *events: Names,
    metrics: Names | None = None,
    directory: str | os.PathLike[str] | None = None,
    multiplex: bool | None = None,
    totals: bool | None = None,
    journal: bool | None = None,
) -> None:
    """Say what regions count and where they are saved, before the first region of the process.

    What is not given keeps its value from an earlier call, or else from the environment. The
    settings are exported to the environment too, so that spawned workers get them.
    """
    texts = {
        "events": b",".join(split_names(*events)) if events else None,
        "metrics": None if metrics is None else b",".join(split_names(metrics)),
        "directory": None if directory is None else encode(os.path.abspath(directory)),
    }
    switches = {"multiplex": multiplex, "totals": totals, "journal": journal}
    config, exported = _abi.PAPIX_hl_config_t(**texts), {}
    for field, text in texts.items():
        if text is not None:
            exported[_VARIABLES[field]] = os.fsdecode(text)
    for field, is_on in switches.items():
        if is_on is not None:
            setattr(config, field, _abi.PAPIX_HL_ON if is_on else _abi.PAPIX_HL_OFF)
            exported[_VARIABLES[field]] = "1" if is_on else "0"
    check(lib.PAPIX_hl_configure(config, sizeof(config)))
    os.environ.update(exported)
    _library.forward_warnings()


def flush() -> None:
    """Put the regions of all threads on storage now, where "papi report" finds them."""
    check(lib.PAPIX_hl_flush())


def stop() -> None:
    """Free the counters that this thread's regions hold, until its next region begins."""
    lib.PAPI_hl_stop()


class RegionCounts(Counts):
    """The sums over the calls of one call path. `seconds` is the sum of their real times."""

    def __init__(
        self, details: dict[str, Detail], row: _abi.PAPIX_hl_path_t, around: tuple[str, ...]
    ) -> None:
        super().__init__(details, row.seconds)
        self.name = decode(row.name)
        self.path = (*around, self.name)
        self.thread: int | None = None if row.thread < 0 else row.thread
        self.calls: int = row.calls


class Results(Table, Sequence[RegionCounts]):
    """The regions of this process, each followed by those inside it.

    Besides by position, they can be looked up by name, as in results["step"], and by path, as in
    results["main", "step"].
    """

    def __init__(self, regions: list[RegionCounts]) -> None:
        self._regions = regions

    @overload
    def __getitem__(self, key: int | str | tuple[str, ...]) -> RegionCounts: ...

    @overload
    def __getitem__(self, key: slice) -> Results: ...

    def __getitem__(self, key: int | str | tuple[str, ...] | slice) -> RegionCounts | Results:
        if isinstance(key, slice):
            return Results(self._regions[key])
        if not isinstance(key, (str, tuple)):
            return self._regions[key]
        found = self._find(key)
        if not found:
            raise NoValueError(f"there is no region {key!r}", _abi.PAPI_EINVAL)
        if len(found) > 1:
            raise NoValueError(
                f"{len(found)} call paths or threads have the region {key!r}; look it up by a "
                f"path such as {found[0].path!r}, or loop over the results",
                _abi.PAPI_EINVAL,
            )
        return found[0]

    def _find(self, key: object) -> list[RegionCounts]:
        return [each for each in self._regions if key in (each.name, each.path)]

    def __contains__(self, key: object) -> bool:
        return bool(self._find(key)) or key in self._regions

    def __iter__(self) -> Iterator[RegionCounts]:
        return iter(self._regions)

    def __len__(self) -> int:
        return len(self._regions)

    def _layout(self) -> Layout:
        columns = self[0].details.values() if self else ()
        header = ["REGION", "CALLS", "SECONDS"]
        header += [f"{d.name} [{d.unit}]" if d.unit else d.name for d in columns]
        rows = [
            ["  " * (len(each.path) - 1) + each.name, f"{each.calls:,}", f"{each.seconds:.6f}"]
            + [format_value(detail) for detail in each.details.values()]
            for each in self
        ]
        if self and self[0].thread is not None:
            header.insert(1, "THREAD")
            for row, each in zip(rows, self):
                row.insert(1, str(each.thread))
        notes = explain(d for each in self if each.calls for d in each.details.values())
        return Layout(header, rows, range(1, len(header)), notes)

    def to_pandas(self) -> Any:
        """A pandas.DataFrame with a row for each value of each region."""
        rows = (
            (each.name, each.path, each.thread, each.calls, each.seconds, *detail)
            for each in self
            for detail in each.details.values()
        )
        return make_frame(rows, ("region", "path", "thread", "calls", "seconds", *Detail._fields))


def _read_paths(handle: c_void_p) -> list[RegionCounts]:
    value = _abi.PAPIX_value_t()
    regions: list[RegionCounts] = []
    positions: list[tuple[int, ...]] = []  # of the regions around each one, and its own
    while pointer := quick.PAPIX_hl_results_path(handle, len(regions)):
        row, details = pointer.contents, {}
        for index in range(quick.PAPIX_hl_results_num_values(handle)):
            check(quick.PAPIX_hl_results_value(handle, len(regions), index, value, sizeof(value)))
            detail = detail_of(value)
            details[detail.name] = detail
        is_nested = row.parent >= 0
        positions.append((*(positions[row.parent] if is_nested else ()), len(regions)))
        regions.append(RegionCounts(details, row, regions[row.parent].path if is_nested else ()))
    return [regions[position[-1]] for position in sorted(positions)]


def results(by_thread: bool = False) -> Results:
    """Sum the calls that have ended in this process, for each call path."""
    handle = c_void_p()
    check(lib.PAPIX_hl_results_create(handle, _abi.PAPIX_HL_BY_THREAD if by_thread else 0))
    try:
        return Results(_read_paths(handle))
    finally:
        lib.PAPIX_hl_results_destroy(handle)
