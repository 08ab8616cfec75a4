"""Chooses the part of a recording to show."""

import math
import os

import numpy as np

import ukemi
from ukemi.view.tessellation import Indices

# These bound a page's motion to about 10 MB, however long the run.
_MOST_POSES = 200_000
_MOST_FRAMES = 20_000
_SLACK = 1e-6  # Of a step. Times are sums of steps, so 0.3 s may be 0.30000000000000004.


def opened(recording: ukemi.Recording | str | os.PathLike[str]) -> ukemi.Recording:
    return recording if isinstance(recording, ukemi.Recording) else ukemi.Recording(recording)


def frames_between(recording: ukemi.Recording, start: float | None, end: float | None) -> Indices:
    """The frames with times from `start` to `end`; at least one."""
    if len(recording) == 0:
        raise ValueError("the recording has no frames")
    times, slack = recording.time, _SLACK * recording.model.timestep
    start = times.min() if start is None else start
    end = times.max() if end is None else end
    frames = np.flatnonzero((times >= start - slack) & (times <= end + slack))
    if frames.size == 0:
        raise ValueError(
            f"no frame lies from {start:g} s to {end:g} s; "
            f"the recording runs from {times.min():g} s to {times.max():g} s"
        )
    return frames


def even_selection(
    model: ukemi.Model, frames: Indices, max_frames: int | None
) -> tuple[Indices, list[str]]:
    """At most `max_frames`, with the first and the last; and a note if any were left out."""
    if max_frames is None:
        max_frames = max(2, min(_MOST_FRAMES, _MOST_POSES // max(len(model.body_names), 1)))
    if max_frames < 2:
        raise ValueError(f"max_frames is {max_frames}; it must be 2 or more")
    if len(frames) <= max_frames:
        return frames, []
    stride = math.ceil((len(frames) - 1) / (max_frames - 1))
    note = f"showing 1 frame in {stride}, of {len(frames)}"
    return np.append(frames[:-1:stride], frames[-1]), [note]
