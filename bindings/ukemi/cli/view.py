"""`ukemi view`: makes a page of a recording, or simulates a model live in the browser."""

import argparse
from pathlib import Path

import ukemi
from ukemi.cli import arguments
from ukemi.cli.start import drawing_warnings, starting_simulation
from ukemi.cli.terminal import report
from ukemi.view import Page

HELP = "make a web page of a recording, or simulate a model live in the browser"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="RECORDING|MODEL", help="a .ukr file with --html, else URDF or MJCF"
    )
    page = parser.add_argument_group("for a recording")
    page.add_argument("--html", metavar="FILE", help="write one page that needs no network")
    arguments.add_window_arguments(page)
    page.add_argument(
        "--max-frames",
        type=arguments.whole_number,
        metavar="N",
        help="keep an even selection of at most N frames (default: about 10 MB of them)",
    )
    live = parser.add_argument_group("for a model")
    arguments.add_load_arguments(live)
    arguments.add_start_arguments(live)
    live.add_argument(
        "--port",
        type=arguments.whole_number,
        default=8080,
        metavar="N",
        help="on 127.0.0.1; the next free one if it is taken (default: 8080)",
    )
    live.add_argument("--paused", action="store_true", help="wait at the start")


def execute(options: argparse.Namespace) -> None:
    source = Path(options.model)
    if options.html is not None and source.suffix.lower() in (".xml", ".urdf", ".mjcf"):
        raise ValueError(
            f"{source}: --html takes a recording; make one with: ukemi run {source} --record FILE"
        )
    if options.html is not None:
        _write_page(options)
    elif source.suffix.lower() == ".ukr":
        raise ValueError(f"{source}: a recording is viewed as a page; add --html FILE")
    elif (options.start, options.end, options.max_frames) != (None, None, None):
        raise ValueError("--start, --end and --max-frames are for a recording, with --html FILE")
    else:
        _simulate_live(options)


def _write_page(options: argparse.Namespace) -> None:
    arguments.refuse_overwrite("--html", options.html, "the recording", options.model)
    page = Page.from_recording(
        options.model, start=options.start, end=options.end, max_frames=options.max_frames
    )
    for note in page.notes:
        report(f"warning: {note}")
    page.save(options.html)


def _simulate_live(options: argparse.Namespace) -> None:
    from ukemi.view.live import LiveViewer  # Needs an extra.

    sim, warnings = starting_simulation(options)
    for warning in warnings + drawing_warnings(sim.model):
        report(f"warning: {warning}")
    with LiveViewer(sim, options.port, paused=options.paused) as viewer:
        print(f"Open {viewer.url} in a browser. Ctrl-C stops the simulation.", flush=True)
        while True:
            viewer.sync()
            try:
                sim.step(viewer.ctrl, options.smoothing)
            except ukemi.StepError as error:
                viewer.pause(str(error))
