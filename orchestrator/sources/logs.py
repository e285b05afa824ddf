"""Collecting the reasons that libraries log rather than raise."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def _is_someone_elses(record: logging.LogRecord) -> bool:
    messages = _collected.get()
    if messages is not None and record.levelno >= logging.WARNING:
        messages.append(record.getMessage())
    return messages is None


@contextmanager
def captured_warnings(*libraries: str) -> Iterator[list[str]]:
    """Nothing that they log in this thread reaches a handler, for they quote addresses whole."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in libraries:
            logging.getLogger(name).addFilter(_is_someone_elses)
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)
