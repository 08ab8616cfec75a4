# cython: language_level=3, auto_pickle=False, annotation_typing=False
"""The compiled layer over the C interface. Its types are declared in _core.pyi."""

cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject, PyTypeObject
from libc.limits cimport INT_MAX
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from builder_api cimport *
from c_api cimport *

import operator
import os
import time
from collections.abc import Mapping

import numpy as np

from ukemi._errors import DataError, LoopError, ModelError, StepError, UnknownNameError

cnp.import_array()

include "status.pxi"
include "interrupts.pxi"
include "sigint.pxi"
include "arrays.pxi"
include "recycling.pxi"
include "arguments.pxi"
include "state_copy.pxi"
include "results.pxi"
include "mesh.pxi"
include "shapes.pxi"
include "model.pxi"
include "coordinates.pxi"
include "loops.pxi"
include "builder.pxi"
include "sensors.pxi"
include "twin.pxi"
include "simulation.pxi"
include "planning.pxi"
include "recording.pxi"
include "thread_pool.pxi"
include "rollout.pxi"
include "environment.pxi"
include "learning.pxi"
include "identify.pxi"

__version__ = decode(uk_version())
