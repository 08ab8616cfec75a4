"""Output files that appear whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_STDOUT = 1


@contextlib.contextmanager
def open_output(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Pipes, devices and a file that stdout is redirected to are written in place."""
    try:
        with _open(os.fspath(path)) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno is None:  # The library's, which names its own file.
            raise
        raise OSError(f"{path}: cannot be written: {error.strerror}") from error


def _open(path: str) -> contextlib.AbstractContextManager[BinaryIO]:
    target = Path(path)
    if path.endswith(os.sep):  # Path drops the separator, and would make a file of the folder.
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if _is_stdout(target):
        return open(_STDOUT, "wb", closefd=False)
    if target.exists() and not target.is_file():
        return target.open("wb")
    return _whole_file(Path(os.path.realpath(target)))  # A link stays a link.


def _is_stdout(target: Path) -> bool:
    try:
        return os.path.samestat(target.stat(), os.fstat(_STDOUT))
    except OSError:
        return False


@contextlib.contextmanager
def _whole_file(target: Path) -> Iterator[BinaryIO]:
    """Writes beside `target`, and renames on success."""
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    partial = target.with_name(f".ukemi-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
