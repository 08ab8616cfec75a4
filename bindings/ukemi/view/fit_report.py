"""A fit on one page: its values, and measured against predicted motion."""

import textwrap
from collections.abc import Sequence

import numpy as np

import ukemi
from ukemi._coordinates import qpos_entries
from ukemi._extras import needs_extra
from ukemi._prediction import Prediction

with needs_extra("plot", "the report"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LINES = 8  # In a panel.
_MOST_TEXT_LINES = 45
_LINE_INCHES = 0.17
_PANEL_INCHES = (4.0, 2.4)
_TEXT_COLUMNS = 140


def report(model: ukemi.Model, text: Sequence[str], predictions: Sequence[Prediction]) -> Figure:
    """Shows `text`, then the best, the median and the worst of the predictions, then all errors."""
    lines = [part for line in text for part in textwrap.wrap(line, _TEXT_COLUMNS) or [""]]
    if len(lines) > _MOST_TEXT_LINES:
        lines = [*lines[: _MOST_TEXT_LINES // 2], "...", *lines[-_MOST_TEXT_LINES // 2 :]]
    units = list(predictions[0].errors)
    ranked = sorted(predictions, key=lambda prediction: prediction.errors[units[0]].mean())
    shown = {0: "best", len(ranked) - 1: "worst", len(ranked) // 2: "median"}
    groups = _coordinate_groups(model)

    width, height = _PANEL_INCHES
    heights = [_LINE_INCHES * (len(lines) + 1), height * len(groups), height]
    figure = Figure(figsize=(3 * width, sum(heights)), layout="constrained")
    top, middle, bottom = figure.subfigures(3, height_ratios=heights, squeeze=False)[:, 0]
    top.text(0.01, 0.95, "\n".join(lines), family="monospace", size=9, va="top", parse_math=False)
    grid = middle.subplots(len(groups), len(shown), sharex="col", squeeze=False)
    for column, rank in zip(grid.T, sorted(shown), strict=True):
        for axes, (label, entries) in zip(column, groups.items(), strict=True):
            _draw_motion(axes, ranked[rank], entries)
            axes.set_ylabel(label)
        name = ranked[rank].log.path.rpartition("/")[2]
        column[0].set_title(f"{shown[rank]}: {name}", size=10, parse_math=False)
        column[-1].set_xlabel("time (s); dots are measured, lines predicted")
    for axes in grid[:, -1]:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
    for axes, unit in zip(bottom.subplots(1, len(units), squeeze=False)[0], units, strict=True):
        _draw_errors(axes, predictions, unit)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure


def _coordinate_groups(model: ukemi.Model) -> dict[str, dict[str, int]]:
    """For each kind of coordinate, the names and places in qpos of the first few."""
    kinds = dict(zip(model.joint_names, model.joint_types, strict=True))
    groups: dict[str, dict[str, int]] = {}
    for index, (joint, suffix) in enumerate(qpos_entries(model)):
        label = "angle (rad)" if kinds[joint] == "hinge" else "position (m)"
        group = groups.setdefault("quaternion" if suffix.startswith(".q") else label, {})
        if len(group) < _MOST_LINES:
            group[joint + suffix] = index
    return groups


def _draw_motion(axes: Axes, prediction: Prediction, entries: dict[str, int]) -> None:
    log = prediction.log
    every = max(1, len(log.time) // 120)
    for name, index in entries.items():
        (line,) = axes.plot(log.time, prediction.qpos[:, index], linewidth=1.2, label=name)
        axes.plot(log.time[::every], log.qpos[::every, index], ".", color=line.get_color(), ms=3)


def _draw_errors(axes: Axes, predictions: Sequence[Prediction], unit: str) -> None:
    opacity = max(0.1, 1 / np.sqrt(len(predictions)))
    for prediction in predictions:
        axes.plot(prediction.log.time, prediction.errors[unit], "C0", alpha=opacity, linewidth=0.8)
    axes.set(xlabel="time (s)", ylabel=f"error of each log ({unit})", ylim=(0, None))
