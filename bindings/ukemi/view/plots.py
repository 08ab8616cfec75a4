"""A recording's joint positions, contact forces, energy, momentum and solver effort over time."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import ukemi
from ukemi._coordinates import qpos_entries
from ukemi._extras import needs_extra
from ukemi._whole_file import open_output
from ukemi.view.frames import frames_between, opened
from ukemi.view.tessellation import Array, Indices

with needs_extra("plot", "plotting"):
    import matplotlib
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

FORMATS = ("png", "pdf", "svg")
_MOST_NAMED = 10  # Lines in a legend; the others are grey.
_LONGEST_LABEL = 36
_PANEL_INCHES = (9.0, 1.9)


@dataclass(frozen=True)
class _Run:
    recording: ukemi.Recording
    frames: Indices
    joints: Sequence[str]

    @property
    def time(self) -> Array:
        return self.recording.time[self.frames]


def plot(
    recording: ukemi.Recording | str | os.PathLike[str],
    panels: Sequence[str] | None = None,
    *,
    joints: Sequence[str] | None = None,
    start: float | None = None,
    end: float | None = None,
) -> Figure:
    """One panel for each name from PANELS, by default all. `start` and `end` are in seconds."""
    source = opened(recording)
    names = source.model.joint_names
    panels = _chosen("panel", panels, list(PANELS))
    run = _Run(source, frames_between(source, start, end), _chosen("joint", joints, names))

    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width, 0.4 + height * len(panels)), layout="constrained")
    column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for name, axes in zip(panels, column, strict=True):
        PANELS[name](axes, run)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.margins(x=0)
    column[-1].set_xlabel("time (s)")
    figure.align_ylabels()
    return figure


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Writes the file whole or not at all, in the format of its ending."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in FORMATS:
        raise ValueError(f"{path}: a plot's name must end in .png, .pdf or .svg")
    # Without chunks, Agg gives up on a long and jagged line.
    with open_output(path) as file, matplotlib.rc_context({"agg.path.chunksize": 10_000}):
        figure.savefig(file, format=ending, dpi=150)


def _chosen(what: str, wanted: Sequence[str] | None, known: Sequence[str]) -> Sequence[str]:
    wanted = [wanted] if isinstance(wanted, str) else wanted
    for name in wanted or ():
        if name not in known:
            raise ValueError(f'there is no {what} "{name}"; choose from: {", ".join(known)}')
    return wanted or known


def _joints(axes: Axes, run: _Run) -> None:
    lines = {
        name + suffix: run.recording.states[run.frames, column]
        for column, (name, suffix) in enumerate(qpos_entries(run.recording.model))
        if name in run.joints
    }
    _draw(axes, "joint position\n(rad, m)", run.time, lines)


def _contacts(axes: Axes, run: _Run) -> None:
    sizes: defaultdict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(len(run.frames)))
    for row, frame in enumerate(run.frames.tolist()):
        forces: defaultdict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(3))
        for contact in run.recording.contacts(frame):
            forces[contact.geoms] += contact.force
        for pair, force in forces.items():
            sizes[pair][row] = np.linalg.norm(force)
    lines = {" / ".join(pair): size for pair, size in sizes.items()}
    _draw(axes, "contact force (N)", run.time, lines)


def _energy(axes: Axes, run: _Run) -> None:
    kinetic, potential = run.recording.energy[run.frames].T
    lines = {"kinetic": kinetic, "potential": potential, "total": kinetic + potential}
    _draw(axes, "energy (J)", run.time, lines)


def _momentum(axes: Axes, run: _Run) -> None:
    names = [f"{kind} {axis}" for kind in ("linear", "angular") for axis in "xyz"]
    lines = dict(zip(names, run.recording.momentum[run.frames].T, strict=True))
    _draw(axes, "momentum\n(kg m/s, kg m²/s)", run.time, lines)


def _solver(axes: Axes, run: _Run) -> None:
    time, iterations = run.time, run.recording.iterations[run.frames]
    axes.plot(time, iterations, linewidth=1, drawstyle="steps-pre")
    troubles = [
        ("split", run.recording.substeps[run.frames] > 1, "C1."),
        ("not converged", np.logical_not(run.recording.converged[run.frames]), "C3x"),
    ]
    for label, where, style in troubles:
        if where.any():
            axes.plot(time[where], iterations[where], style, label=label)
            _legend(axes)
    axes.set_ylabel("solver iterations")
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(nbins=5, integer=True))


PANELS: Mapping[str, Callable[[Axes, _Run], None]] = {
    "joints": _joints,
    "contacts": _contacts,
    "energy": _energy,
    "momentum": _momentum,
    "solver": _solver,
}


def _draw(axes: Axes, quantity: str, time: Array, lines: Mapping[str, Array]) -> None:
    """Names the lines that vary most."""
    axes.set_ylabel(quantity)
    if not lines:
        axes.text(0.5, 0.5, "none", color="0.5", ha="center", transform=axes.transAxes)
        axes.set_yticks([])
        return
    named = sorted(lines, key=lambda name: -np.ptp(lines[name]))[:_MOST_NAMED]
    for name, values in lines.items():
        if name in named:
            axes.plot(time, values, linewidth=1.1, label=_label(name))
        else:
            axes.plot(time, values, linewidth=0.6, color="0.8", zorder=1)
    _legend(axes)


def _label(name: str) -> str:
    """Matplotlib would read "$" as mathematics, and leave out a name that begins with "_"."""
    if len(name) > _LONGEST_LABEL:
        name = f"{name[: _LONGEST_LABEL // 2 - 1]}…{name[-_LONGEST_LABEL // 2 :]}"
    visible = "".join(char if char.isprintable() else " " for char in name)
    return " " + visible.replace("$", r"\$")


def _legend(axes: Axes) -> None:
    axes.legend(
        loc="upper left", bbox_to_anchor=(1, 1.03), frameon=False, fontsize=8, labelspacing=0.25
    )
