"""`ukemi plot`: draws a recording's quantities over time."""

import argparse
import warnings
from pathlib import Path

import ukemi
from ukemi.cli import arguments
from ukemi.cli.terminal import print_table, report

HELP = "plot a recording's joints, contact forces, energy, momentum and solver iterations"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", help="a .ukr file")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="a .png, .pdf or .svg file (default: the recording's path, ending in .png)",
    )
    parser.add_argument(
        "--panel",
        action="append",
        metavar="NAME",
        help="joints, contacts, energy, momentum or solver; may be repeated (default: all)",
    )
    parser.add_argument(
        "--joint",
        action="append",
        metavar="NAME",
        help="a joint to draw; may be repeated (default: all)",
    )
    arguments.add_window_arguments(parser)


def execute(options: argparse.Namespace) -> None:
    from ukemi.view import plots  # Needs an extra.

    recording = ukemi.Recording(options.recording)
    output = options.output or str(Path(options.recording).with_suffix(".png"))
    arguments.refuse_overwrite("the plot", output, "the recording", options.recording)
    for warning in recording.warnings:
        report(f"warning: {warning}")
    figure = plots.plot(
        recording, options.panel, joints=options.joint, start=options.start, end=options.end
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        plots.save(figure, output)
    for note in dict.fromkeys(_in_our_words(str(each.message)) for each in caught):
        report(f"warning: {note}")
    if options.output is None:
        print_table([("wrote", output)])


def _in_our_words(message: str) -> str:
    """Matplotlib warns of each letter that its font lacks."""
    if message.startswith("Glyph"):
        return "the font lacks letters of some names; set font.family in Matplotlib's matplotlibrc"
    return message
