"""A run as a CSV file that appears whole or not at all."""

import contextlib
import csv
import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

import ukemi

RowWriter = Callable[[ukemi.Simulation, NDArray[np.float64]], None]

_STDOUT = 1
_QUATERNION = (".qw", ".qx", ".qy", ".qz")
_ANGULAR_VELOCITY = (".wx", ".wy", ".wz")
_QPOS_SUFFIXES = {"ball": _QUATERNION, "free": (".x", ".y", ".z", *_QUATERNION)}
_QVEL_SUFFIXES = {"ball": _ANGULAR_VELOCITY, "free": (".vx", ".vy", ".vz", *_ANGULAR_VELOCITY)}


def qpos_columns(model: ukemi.Model) -> list[str]:
    """A name for each entry of qpos."""
    return _joint_columns(model, "qpos", _QPOS_SUFFIXES)


@contextlib.contextmanager
def trajectory_csv(path: str, model: ukemi.Model) -> Iterator[RowWriter]:
    """Gives a function that writes one row: the time, the state, and the controls."""
    # The prefixes also keep a spreadsheet from taking a name such as "=1+1" for a formula.
    header = [
        "time",
        *qpos_columns(model),
        *_joint_columns(model, "qvel", _QVEL_SUFFIXES),
        *(f"ctrl.{name}" for name in model.actuator_names),
    ]
    try:
        with _open_output(path) as file:
            writer = csv.writer(file)
            writer.writerow(header)
            yield lambda sim, ctrl: writer.writerow([sim.time, *sim.state.tolist(), *ctrl.tolist()])
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno is None:  # The library's, which names its own file.
            raise
        raise OSError(f"{path}: cannot be written: {error.strerror}") from error


def _joint_columns(
    model: ukemi.Model, prefix: str, suffixes: dict[str, tuple[str, ...]]
) -> list[str]:
    return [
        f"{prefix}.{name}{suffix}"
        for name, joint_type in zip(model.joint_names, model.joint_types, strict=True)
        for suffix in suffixes.get(joint_type, ("",))
    ]


def _open_output(path: str) -> contextlib.AbstractContextManager[TextIO]:
    """Pipes, devices and a file that stdout is redirected to are written in place."""
    target = Path(path)
    if path.endswith(os.sep):  # Path drops the separator, and would make a file of the folder.
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if _is_stdout(target):
        return open(_STDOUT, "w", encoding="utf-8", newline="", closefd=False)
    if target.exists() and not target.is_file():
        return target.open("w", encoding="utf-8", newline="")
    return _whole_file(Path(os.path.realpath(target)))  # A link stays a link.


def _is_stdout(target: Path) -> bool:
    try:
        return os.path.samestat(target.stat(), os.fstat(_STDOUT))
    except OSError:
        return False


@contextlib.contextmanager
def _whole_file(target: Path) -> Iterator[TextIO]:
    """Writes beside `target`, and renames on success."""
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    partial = target.with_name(f".ukemi-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("x", encoding="utf-8", newline="") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
