"""Ukemi: a differentiable rigid-body simulator with hard contact."""

from ukemi._core import (
    BodyState,
    Contact,
    Distance,
    Frame,
    Gradients,
    Jacobians,
    Log,
    Mesh,
    Model,
    Recorder,
    Recording,
    Shape,
    Simulation,
    StepInfo,
    __version__,
    rollout,
)
from ukemi._errors import DataError, ModelError, ModelNotFoundError, StepError, UnknownNameError
from ukemi._identify import Fit, FitProgress, identify
from ukemi._loading import load, loads

__all__ = [
    "BodyState",
    "Contact",
    "DataError",
    "Distance",
    "Fit",
    "FitProgress",
    "Frame",
    "Gradients",
    "Jacobians",
    "Log",
    "Mesh",
    "Model",
    "ModelError",
    "ModelNotFoundError",
    "Recorder",
    "Recording",
    "Shape",
    "Simulation",
    "StepError",
    "StepInfo",
    "UnknownNameError",
    "__version__",
    "identify",
    "load",
    "loads",
    "rollout",
]
