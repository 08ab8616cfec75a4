# Copies of a simulation's state that notice a write which nobody could ever read.
#
# `sim.qpos[2] = 1` would change a copy and drop it. Writing through to the simulation is no cure:
# `goal = sim.state; goal[0] = 1` would move it, and a quaternion set entry by entry would be
# normalised halfway. So the first form raises and the second edits the copy. What tells them apart
# is the reference count: in the first, nothing but the running statement holds the copy. That
# fails from Python 3.14, whose stack borrows references to local variables.

cdef extern from "numpy/arrayobject.h":
    # Declared on bare pointers, since Cython would add references of its own to objects.
    Py_ssize_t reference_count "Py_REFCNT"(PyObject *)
    PyObject *array_base "PyArray_BASE"(cnp.PyArrayObject *)
    object new_array_of_type "PyArray_New"(
        PyTypeObject *, int ndim, cnp.npy_intp *shape, int type_number, cnp.npy_intp *strides,
        void *data, int item_size, int flags, PyObject *parent)


class StateCopy(np.ndarray):
    """A copy of part of a simulation's state. Editing it never changes the simulation."""

    # Set only on the array that a simulation hands out, and not on those derived from it.
    __slots__ = ("_attribute",)

    def __setitem__(self, key, value):
        refuse_lost_write(<PyObject *>self, <PyObject *>value)
        np.ndarray.__setitem__(self, key, value)

    def fill(self, value):
        refuse_lost_write(<PyObject *>self, <PyObject *>value)
        np.ndarray.fill(self, value)

    def copy(self, order="C"):
        return np.array(self, order=order)

    def __array_wrap__(self, array, context=None, return_scalar=None):
        if array is self:  # The result of an in-place operator.
            return self
        plain = np.asarray(array)
        return plain[()] if plain.ndim == 0 else plain

    def __reduce_ex__(self, protocol):
        return np.asarray(self).__reduce_ex__(protocol)

    def __repr__(self):
        return repr(np.asarray(self))


cdef PyObject *viewed_copy(PyObject *candidate) noexcept:
    """The copy that `candidate` is a view of, or NULL."""
    if type(<object>candidate) is not StateCopy:
        return NULL
    cdef PyObject *base = array_base(<cnp.PyArrayObject *>candidate)
    return base if base != NULL and type(<object>base) is StateCopy else NULL


cdef Py_ssize_t references_to_a_temporary() except -1:
    """As seen from its own method. Measured, since it depends on how Cython passes arguments."""
    class Probe:
        def __setitem__(self, key, counts):
            counts.append(reference_count(<PyObject *>self))

    counts = []
    Probe()[None] = counts
    return counts[0]


cdef Py_ssize_t TEMPORARY_REFERENCES = references_to_a_temporary()


cdef int refuse_lost_write(PyObject *target, PyObject *value) except -1:
    cdef Py_ssize_t holders = reference_count(target) - TEMPORARY_REFERENCES
    cdef PyObject *whole = viewed_copy(target)
    if whole == NULL:
        whole = target
    else:
        holders += reference_count(whole) - 1  # One is the view's own.
    if viewed_copy(value) == whole:  # As in `sim.qvel[:3] += v`.
        holders -= 1
    if holders > 0:
        return 0
    attribute = getattr(<object>whole, "_attribute", None)
    if attribute is not None:
        raise ValueError(
            "this write would be lost, because a simulation hands out copies; write "
            f"`x = sim.{attribute}; x[...] = ...; sim.{attribute} = x`")
    return 0


cdef cnp.ndarray new_state_copy(str attribute, int ndim, cnp.npy_intp *shape):
    """`attribute` is the one of Simulation through which these values can be assigned."""
    copy = new_array_of_type(
        <PyTypeObject *>StateCopy, ndim, shape, cnp.NPY_DOUBLE, NULL, NULL, 0, 0, NULL)
    copy._attribute = attribute
    return copy


cdef cnp.ndarray state_copy_of(str attribute, const double *values, cnp.npy_intp length):
    cdef cnp.ndarray copy = new_state_copy(attribute, 1, &length)
    memcpy(data(copy), values, length * sizeof(double))
    return copy
