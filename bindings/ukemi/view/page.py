"""A run as one HTML page that needs no network."""

import base64
import hashlib
import html
import importlib.resources
import os
import string
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

import ukemi
from ukemi._whole_file import open_output
from ukemi.view.frames import even_selection, frames_between, opened
from ukemi.view.payload import payload
from ukemi.view.scene import Scene

_SCRIPTS = ("math", "payload", "shaders", "renderer", "camera", "stage", "player")
_NOTEBOOK_HEIGHT = 520  # px


class Page:
    """Plays a model's motion in a browser. A notebook shows it inline.

    `body_poses` is (frames, bodies, 7), as `sim.body_state[:, :7]` at each of `times`.
    `contacts` gives the contacts of a frame. Of more than `max_frames`, an even selection is kept.
    """

    def __init__(
        self,
        model: ukemi.Model,
        times: ArrayLike,
        body_poses: ArrayLike,
        contacts: Callable[[int], Sequence[ukemi.Contact]] = lambda frame: (),
        *,
        title: str = "Ukemi",
        notes: Sequence[str] = (),
        max_frames: int | None = None,
    ) -> None:
        times, body_poses = np.asarray(times, dtype=float), np.asarray(body_poses, dtype=float)
        bodies = len(model.body_names)
        if times.ndim != 1 or times.size == 0:
            raise ValueError(f"times has shape {times.shape}; it needs one number for each frame")
        if body_poses.shape != (expected := (len(times), bodies, 7)):
            raise ValueError(f"body_poses has shape {body_poses.shape}; it must be {expected}")
        if not (np.isfinite(times).all() and np.isfinite(body_poses).all()):
            raise ValueError("times and body_poses must be finite")

        kept, thinning = even_selection(model, np.arange(len(times)), max_frames)
        self.notes = [*notes, *thinning]
        """What the page tells its reader about the run, such as that frames were left out."""
        data = payload(
            Scene(model), times[kept], body_poses[kept], map(contacts, kept.tolist()), self.notes
        )
        self.html = _document(title, data)
        """The whole page."""

    @classmethod
    def from_recording(
        cls,
        recording: ukemi.Recording | str | os.PathLike[str],
        *,
        start: float | None = None,
        end: float | None = None,
        title: str | None = None,
        max_frames: int | None = None,
    ) -> Self:
        """Takes a recording or its path. `start` and `end` are simulated times, in seconds."""
        if title is None:
            title = "Ukemi" if isinstance(recording, ukemi.Recording) else Path(recording).name
        run = opened(recording)
        # Choosing first keeps the poses of a long recording out of memory.
        frames, thinning = even_selection(run.model, frames_between(run, start, end), max_frames)
        return cls(
            run.model,
            run.time[frames],
            [run[frame].body_poses for frame in frames],
            lambda index: run.contacts(int(frames[index])),
            title=title,
            notes=[*run.warnings, *thinning],
            max_frames=max_frames,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file whole or not at all."""
        with open_output(path) as file:
            file.write(self.html.encode())

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: {_NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
        )


def _document(title: str, data: bytes) -> str:
    """Names travel inside the base64 data, so that none is ever parsed as HTML."""
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    return string.Template(_asset("page.html")).substitute(
        title=html.escape(title.encode(errors="replace").decode()),
        style=_asset("page.css"),
        data=base64.b64encode(data).decode(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return (importlib.resources.files("ukemi.view") / "web" / name).read_text(encoding="utf-8")
