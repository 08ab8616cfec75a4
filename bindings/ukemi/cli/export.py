"""`ukemi export`: writes a recording in a format that other programs read."""

import argparse

import ukemi
from ukemi.cli.terminal import report

HELP = "write a recording as CSV, NPZ or animated glTF"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", metavar="RECORDING", help="a .ukr file")
    parser.add_argument("file", metavar="FILE", help="a .csv, .npz, .glb or .gltf file to write")
    parser.add_argument(
        "--format", choices=("csv", "npz", "glb", "gltf"), help="(default: FILE's suffix)"
    )


def execute(options: argparse.Namespace) -> None:
    with ukemi.Recording(options.recording) as recording:
        for warning in recording.warnings:
            report(f"warning: {warning}")
        recording.export(options.file, options.format)
