"""A run as a CSV file that appears whole or not at all."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

import ukemi
from ukemi._core import csv_columns
from ukemi._whole_file import open_output

RowWriter = Callable[[ukemi.Simulation, NDArray[np.float64]], None]


@contextlib.contextmanager
def trajectory_csv(path: str, model: ukemi.Model) -> Iterator[RowWriter]:
    """Gives a function that writes one row: the time, the state, and the controls."""
    with open_output(path) as file:

        def write_row(sim: ukemi.Simulation, ctrl: NDArray[np.float64]) -> None:
            numbers = [sim.time, *sim.state.tolist(), *ctrl.tolist()]
            file.write(",".join(map(repr, numbers)).encode() + b"\r\n")

        file.write(csv_columns(model) + b"\r\n")
        yield write_row
