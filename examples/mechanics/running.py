"""What the mechanics examples share: their command line, and stepping with a recording."""

import argparse
import contextlib
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

import ukemi

Array = NDArray[np.float64]


def recording_path(description: str | None) -> str | None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--record", metavar="FILE", help="write the run to a .ukr file")
    path: str | None = parser.parse_args().record
    return path


def steps(
    sim: ukemi.Simulation,
    seconds: float,
    record: str | None,
    control: Callable[[float], Array | None] = lambda time: None,
) -> Iterator[float]:
    """Steps the simulation, and yields the time after each step."""
    with ukemi.Recorder(record, sim) if record else contextlib.nullcontext() as recorder:
        for _ in range(round(seconds / sim.model.timestep)):
            ctrl = control(sim.time)
            info = sim.step(ctrl)
            if recorder is not None:
                recorder.record(ctrl, info)
            yield sim.time
