"""Finite bounds for controls that have none."""

import numpy as np
from numpy.typing import NDArray

import ukemi


def finite_ctrl_range(model: ukemi.Model) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Low and high. A missing bound lies at -1 or 1, or 2 past the other if that is further."""
    low, high = model.ctrl_range.T
    low = np.where(np.isfinite(low), low, np.minimum(high, 1) - 2)
    high = np.where(np.isfinite(high), high, np.maximum(low, -1) + 2)
    return low, high
