"""Ukemi: a differentiable rigid-body simulator with hard contact."""

from ukemi._core import (
    BodyState,
    Contact,
    Distance,
    Gradients,
    Jacobians,
    Mesh,
    Model,
    Simulation,
    StepInfo,
    __version__,
    rollout,
)
from ukemi._errors import ModelError, ModelNotFoundError, StepError, UnknownNameError
from ukemi._loading import load, loads

__all__ = [
    "BodyState",
    "Contact",
    "Distance",
    "Gradients",
    "Jacobians",
    "Mesh",
    "Model",
    "ModelError",
    "ModelNotFoundError",
    "Simulation",
    "StepError",
    "StepInfo",
    "UnknownNameError",
    "__version__",
    "load",
    "loads",
    "rollout",
]
