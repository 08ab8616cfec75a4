"""Fixtures that find model files, start the browser and restore Ctrl-C."""

import importlib.resources
import os
import signal
from collections.abc import Callable
from pathlib import Path

import browsing
import pytest


@pytest.fixture(scope="session")
def gymnasium_model() -> Callable[[str], Path]:
    """Maps a name such as "hopper" or "hopper.xml" to the installed Gymnasium's MJCF file."""
    assets = Path(str(importlib.resources.files("gymnasium"))) / "envs" / "mujoco" / "assets"
    return lambda name: (assets / name).with_suffix(".xml")


@pytest.fixture(scope="session")
def data_dir() -> Path:
    """The folder that holds third-party robots, under robots/."""
    folder = os.environ.get("UKEMI_DATA")
    if not folder:
        pytest.skip("set UKEMI_DATA to the folder of third-party robots")
    return Path(folder)


@pytest.fixture
def ctrl_c_raises():
    """A run that a shell puts in the background starts with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(scope="module")
def browser():
    with browsing.chromium() as started:
        yield started
