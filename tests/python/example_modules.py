"""Imports the examples, which import their neighbours by name."""

import importlib

import pytest
from c_library import ROOT


def example(name):
    (path,) = ROOT.glob(f"examples/*/{name}.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(path.parent)
        return importlib.import_module(name)
