# SPDX-License-Identifier: BSD-3-Clause
"""What the decorators share."""

from __future__ import annotations

import inspect
from typing import Any, Callable, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def check_measurable(function: Callable[..., Any]) -> None:
    """Refuse a function whose call returns before its body runs, as it would count as nothing."""
    kinds = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)
    if any(is_kind(function) for is_kind in kinds):
        raise TypeError(
            f"a call of {function!r} does not run its body; measure the code that consumes or "
            "awaits it, or a block inside it that has no yield or await"
        )
