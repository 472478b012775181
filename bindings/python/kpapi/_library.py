# SPDX-License-Identifier: BSD-3-Clause
"""Loading libpapi, and passing text and errors to it and back."""

from __future__ import annotations

import ctypes
import operator
import os
import shutil
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Union

from . import _abi

Names = Union[str, Iterable[str]]


class Error(Exception):
    """A failure of libpapi. The text gives the cause, and `code` is PAPI's error code."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message, code)
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return self.message


def _library_paths() -> Iterator[str]:
    """The files to try, in order. The last one leaves the search to the dynamic loader."""
    # "make install" puts the package in LIBDIR/papi/python/kpapi.
    folders = list(Path(__file__).resolve().parents)[3:4]
    tool = shutil.which("papi")
    for prefix in (os.environ.get("PAPI_DIR"), tool and Path(tool).resolve().parent.parent):
        if prefix:
            folders += [Path(prefix, "lib"), Path(prefix, "lib64")]
    files = (folder.absolute() / _abi.SONAME for folder in folders)
    yield from filter(os.path.exists, map(str, files))
    yield _abi.SONAME


def _declare(library: ctypes.CDLL) -> ctypes.CDLL:
    for name, (result, *arguments) in _abi.PROTOTYPES.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = arguments
    return library


def _load() -> tuple[ctypes.CDLL, ctypes.CDLL]:
    failures = []
    for path in _library_paths():
        try:
            return _declare(ctypes.CDLL(path)), _declare(ctypes.PyDLL(path))
        except OSError as error:
            failures.append(str(error))
        except AttributeError as error:
            failures.append(f"{error}, so that is upstream PAPI or an older kpapi")
    raise ImportError(
        "kpapi's library libpapi was not found. Install the package libkpapi (Debian) or "
        'kpapi-libs (RPM); or run "make install PREFIX=DIR" in kpapi\'s source, and set '
        "PAPI_DIR=DIR.\n  " + "\n  ".join(failures)
    )


# The same library twice: a call through `lib` releases the GIL, and one through `quick` keeps it.
# Beside a busy thread, getting the GIL back takes 5 ms, which a measurement would include.
lib, quick = _load()


def for_readings() -> ctypes.CDLL:
    """The library for starts, reads and stops, once the events are known.

    A reading of a GPU's counters may wait for work that itself waits for a callback in Python.
    """
    for name in (b"cuda", b"rocp_sdk", b"rocm"):
        gpu = quick.PAPI_get_component_info(quick.PAPI_get_component_index(name))
        if gpu and not gpu.contents.disabled:
            return lib
    return quick


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name must be a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} has a NUL character")
    return text.encode(errors="surrogateescape")


def in_range(what: str, number: int, low: int, high: int = 2**31 - 1) -> int:
    """Refuse a number that ctypes would silently cut down to the bits of its C type."""
    if not low <= operator.index(number) <= high:
        raise ValueError(f"{what} must be from {low} to {high}, not {number}")
    return int(number)


def split_names(*lists: Names) -> list[bytes]:
    """The names in strings and in iterables of strings. Each string may be a list itself."""
    names = []
    for texts in lists:
        is_one = isinstance(texts, (str, bytes)) or not isinstance(texts, Iterable)
        for text in [texts] if is_one else texts:
            buffer = ctypes.create_string_buffer(encode(text))  # type: ignore[arg-type]
            rest = ctypes.c_void_p(ctypes.addressof(buffer))
            while (name := quick.PAPIX_next_event_name(rest)) is not None:
                names.append(name)
    return names


def last_error(code: int) -> Error:
    return Error(decode(quick.PAPIX_last_error()), code)


def check(result: int) -> int:
    if result < 0:
        raise last_error(result)
    return result


def check_transient(result: int) -> int:
    """Raise only for a shortage, which says nothing about the event that was asked for."""
    return check(result) if result in (_abi.PAPI_ENOMEM, _abi.PAPI_ESYS) else result


_nr_warnings = 0


def forward_warnings() -> None:
    """Show what the library has skipped since the last call, such as a bad metric file."""
    global _nr_warnings
    while (text := quick.PAPIX_warning(_nr_warnings)) is not None:
        _nr_warnings += 1
        warnings.warn_explicit(decode(text), RuntimeWarning, "libpapi", 0)


def initialise() -> None:
    # A second init would destroy the sets of a forked child, or of C code in this process.
    if not quick.PAPI_is_initialized():
        check(quick.PAPI_library_init(_abi.PAPI_VER_CURRENT))
        forward_warnings()
