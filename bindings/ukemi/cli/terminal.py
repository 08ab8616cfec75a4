"""Messages, tables and the progress bar."""

import contextlib
import os
import sys
import time
from collections.abc import Sequence
from typing import Self, TextIO


def printable(text: str, stream: TextIO) -> str:
    """Escapes what could break a line, drive the terminal or fail to encode."""
    visible = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return visible.encode(encoding, "backslashreplace").decode(encoding)


def report(message: str) -> None:
    """One line on stderr."""
    print(f"ukemi: {printable(message, sys.stderr)}", file=sys.stderr)


def print_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    """Left-aligned columns on stdout."""
    cells = [[printable(cell, sys.stdout) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print((indent + "  ".join(map(str.ljust, row, widths))).rstrip())


class ProgressBar:
    """A bar on stderr that erases itself at the end. Silent unless stderr is a terminal."""

    _REDRAW_SECONDS = 0.1
    _CELLS = 30

    def __init__(self, steps: int, enabled: bool) -> None:
        self._steps = steps
        self._enabled = enabled and sys.stderr is not None and sys.stderr.isatty()
        self._start = self._next_draw = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._enabled:
            self._draw("")

    def update(self, done: int) -> None:
        """Shows that `done` steps, at least one, are finished."""
        if not self._enabled or (now := time.monotonic()) < self._next_draw:
            return
        self._next_draw = now + self._REDRAW_SECONDS
        fraction = done / self._steps
        bar = ("#" * round(fraction * self._CELLS)).ljust(self._CELLS, "-")
        left = f", {(now - self._start) * (1 / fraction - 1):.0f} s left" if done > 1 else ""
        self._draw(f"[{bar}] {fraction:4.0%}  step {done} of {self._steps}{left}")

    @staticmethod
    def _draw(line: str) -> None:
        # A terminal that went away is no reason to stop a run.
        with contextlib.suppress(OSError):
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(f"\r{line[: columns - 1]}\x1b[K", end="", file=sys.stderr, flush=True)
