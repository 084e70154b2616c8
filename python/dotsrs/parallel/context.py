"""Settings that hold for a block of code."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Python's own tokens do this from 3.14 on."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
