# What a simulation's calls return. Each is a value: later steps leave it as it is.

cdef str describe(result, tuple fields):
    listed = ", ".join([f"{field}={getattr(result, field)!r}" for field in fields])
    return f"{type(result).__name__}({listed})"


@cython.final
@cython.auto_pickle(True)
cdef class StepInfo:
    """How the solver fared on one step."""

    cdef readonly int iterations
    cdef readonly int substeps
    cdef readonly double residual
    cdef readonly bint converged

    def __repr__(self):
        return describe(self, ("iterations", "substeps", "residual", "converged"))


cdef StepInfo new_step_info(const uk_step_info *info):
    cdef StepInfo result = StepInfo.__new__(StepInfo)
    result.iterations = info.iterations
    result.substeps = info.substeps
    result.residual = info.residual
    result.converged = info.converged != 0
    return result


@cython.final
@cython.no_gc
@cython.auto_pickle(True)
cdef class Jacobians:
    """Derivatives of the next tangent state in the state (A), controls (B) and parameters (P)."""

    cdef readonly cnp.ndarray A
    cdef readonly cnp.ndarray B
    cdef readonly cnp.ndarray P
    cdef readonly StepInfo info

    def __repr__(self):
        return describe(self, ("A", "B", "P", "info"))


@cython.final
@cython.no_gc
@cython.auto_pickle(True)
cdef class Gradients:
    """A cotangent's products with A (state), B (ctrl) and P (params)."""

    cdef readonly cnp.ndarray state
    cdef readonly cnp.ndarray ctrl
    cdef readonly cnp.ndarray params
    cdef readonly StepInfo info

    def __repr__(self):
        return describe(self, ("state", "ctrl", "params", "info"))


@cython.final
@cython.auto_pickle(True)
cdef class Contact:
    """In world axes. The normal points at the second geom, and the force acts on it."""

    cdef readonly tuple geoms
    cdef readonly cnp.ndarray position
    cdef readonly cnp.ndarray normal
    cdef readonly double distance
    cdef readonly cnp.ndarray force
    cdef readonly cnp.ndarray torque

    def __repr__(self):
        return describe(self, ("geoms", "position", "normal", "distance", "force", "torque"))


cdef Contact new_contact(const uk_model *model, const uk_contact *contact):
    cdef Contact result = Contact.__new__(Contact)
    result.geoms = (decode(uk_model_name(model, UK_GEOM, contact.geoms[0])),
                    decode(uk_model_name(model, UK_GEOM, contact.geoms[1])))
    result.position = copy_vector(contact.position, 3)
    result.normal = copy_vector(contact.normal, 3)
    result.distance = contact.distance
    result.force = copy_vector(contact.force, 3)
    result.torque = copy_vector(contact.torque, 3)
    return result


@cython.final
@cython.no_gc
@cython.auto_pickle(True)
cdef class Distance:
    """The signed distance between two geoms, their closest points and the normal, in the world.

    The Jacobians' ten rows are the distance, the first point, the second, and the normal.
    """

    cdef readonly double distance
    cdef readonly cnp.ndarray points
    cdef readonly cnp.ndarray normal
    cdef readonly cnp.ndarray d_qpos
    cdef readonly cnp.ndarray d_params

    def __repr__(self):
        return describe(self, ("distance", "points", "normal", "d_qpos", "d_params"))


@cython.final
@cython.auto_pickle(True)
cdef class BodyState:
    """Pose and velocity of a body's frame, in world axes."""

    cdef double values[UK_BODY_STATE_SIZE]

    @property
    def position(self):
        return state_copy_of("body_state", &self.values[0], 3)

    @property
    def quaternion(self):
        return state_copy_of("body_state", &self.values[3], 4)

    @property
    def linear_velocity(self):
        return state_copy_of("body_state", &self.values[7], 3)

    @property
    def angular_velocity(self):
        return state_copy_of("body_state", &self.values[10], 3)

    def __repr__(self):
        return describe(self, ("position", "quaternion", "linear_velocity", "angular_velocity"))
