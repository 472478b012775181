# SPDX-License-Identifier: BSD-3-Clause
"""Listing and searching events, metrics and components, by the rules of "papi list"."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from ctypes import c_int
from fnmatch import fnmatchcase
from typing import NamedTuple

from . import _abi, _library
from ._library import Error, check, check_transient, decode, lib
from ._table import Listing


class Event(NamedTuple):
    name: str
    source: str  # "preset", "user", or a component's name
    unit: str
    description: str
    reason: str | None  # why it cannot be counted here


class Metric(NamedTuple):
    name: str
    group: str
    unit: str
    description: str
    formula: str
    reason: str | None  # why it cannot be counted here


class Component(NamedTuple):
    name: str
    description: str
    reason: str | None  # why it does not work here


def _matches(patterns: tuple[str, ...], name: str, description: str) -> bool:
    name, description = name.lower(), description.lower()
    return all(
        fnmatchcase(name, pattern) or fnmatchcase(name.rpartition("::")[2], pattern)
        if set(pattern) & set("*?[")
        else pattern in name or pattern in description
        for pattern in map(str.lower, patterns)
    )


def _reason(result: int) -> str | None:
    return _library.last_error(result).message if check_transient(result) < 0 else None


def _codes(step: Callable[[c_int, int], int], start: int, first: int, later: int) -> Iterator[int]:
    """Enumerate from the code `start`, with one modifier for the first step and one for later."""
    code = c_int(start)
    while not check_transient(step(code, first)):
        yield code.value
        first = later


def _native_codes(component: int) -> Iterator[tuple[int, bool]]:
    """The code of each event and of its qualifiers, and whether it is a qualifier's."""

    def step(code: c_int, modifier: int) -> int:
        return int(lib.PAPI_enum_cmp_event(code, modifier, component))

    for code in _codes(step, _abi.PAPI_NATIVE_MASK, _abi.PAPI_ENUM_FIRST, _abi.PAPI_ENUM_EVENTS):
        yield code, False
        for mask in _codes(step, code, _abi.PAPI_NTV_ENUM_UMASKS, _abi.PAPI_NTV_ENUM_UMASKS):
            yield mask, True


def _describe(code: int, source: str) -> Event:
    info = _abi.PAPI_event_info_t()
    check(lib.PAPI_get_event_info(code, info))
    description = decode(info.long_descr or info.short_descr)
    return Event(decode(info.symbol), source, decode(info.units), description, None)


def _start_component(index: int) -> Component:
    # A GPU component shows whether it works only once something has loaded its vendor's library.
    next(_native_codes(index), None)
    info = lib.PAPI_get_component_info(index).contents
    reason = decode(info.disabled_reason) if info.disabled else None
    return Component(decode(info.name), decode(info.description), reason)


def _native_events(index: int) -> Iterator[Event]:
    source, event_name = _start_component(index).name, ""
    for code, is_qualifier in _native_codes(index):
        event = _describe(code, source)
        event_name = event_name if is_qualifier else event.name
        # An entry such as "EVENT:u=0" only shows that the modifier exists.
        if "=" not in event.name[len(event_name) :]:
            yield event


def _all_events() -> Iterator[Event]:
    for source, mask in (("preset", _abi.PAPI_PRESET_MASK), ("user", _abi.PAPI_UE_MASK)):
        for code in _codes(lib.PAPI_enum_event, mask, _abi.PAPI_ENUM_FIRST, _abi.PAPI_ENUM_EVENTS):
            yield _describe(code, source)._replace(reason=_reason(lib.PAPI_query_event(code)))
    for index in range(lib.PAPI_num_components()):
        yield from _native_events(index)


def _events_of(component: str) -> Iterator[Event]:
    index = lib.PAPI_get_component_index(_library.encode(component))
    if index < 0:
        raise Error(f"there is no component {component!r}; components() lists them", index)
    if reason := _start_component(index).reason:
        code = lib.PAPI_get_component_info(index).contents.disabled
        raise Error(f"the {component} component does not work here: {reason}", code)
    return _native_events(index)


def events(
    *patterns: str, component: str | None = None, unavailable: bool = False
) -> Listing[Event]:
    """The events that this user can count here, and with `unavailable` the other presets too.

    Each pattern must occur in the name or the description, in any letter case. A pattern with *, ?
    or [ must match the whole name.
    """
    _library.initialise()
    found = _all_events() if component is None else _events_of(component)
    return Listing(
        Event._fields,
        (
            e
            for e in found
            if (unavailable or not e.reason) and _matches(patterns, e.name, e.description)
        ),
    )


def _describe_metric(index: int) -> Metric:
    it = lib.PAPIX_get_metric(index).contents
    texts = (it.name, it.group, it.unit, it.description, it.formula)
    name, group, unit, description, formula = map(decode, texts)
    return Metric(name, group, unit, description, formula, None)


def metrics(*patterns: str, unavailable: bool = False) -> Listing[Metric]:
    """As events(), but for metrics. A pattern may also occur in the name of a metric's group."""
    _library.initialise()
    found: dict[tuple[str, str], Metric] = {}
    for index in range(check(lib.PAPIX_num_metrics())):
        metric = _describe_metric(index)
        key = (metric.group, metric.name)
        # Later definitions of a name are alternatives, among which the library chooses.
        if key not in found and _matches(
            patterns, metric.name, f"{metric.group} {metric.description}"
        ):
            chosen = lib.PAPIX_query_metric(index)
            found[key] = (
                metric._replace(reason=_reason(chosen)) if chosen < 0 else _describe_metric(chosen)
            )
    _library.forward_warnings()
    return Listing(Metric._fields, (m for m in found.values() if unavailable or not m.reason))


def components() -> Listing[Component]:
    """The sources of events, each with the reason if it does not work here."""
    _library.initialise()
    return Listing(Component._fields, map(_start_component, range(lib.PAPI_num_components())))
