# Making and freeing a product's arrays costs a tenth of a small robot's step, so they are recycled.

cdef extern from *:
    """
    static inline int uk_has_one_holder(PyObject *object) {
        PyObject **weak = (PyObject **)((char *)object + Py_TYPE(object)->tp_weaklistoffset);
        return Py_REFCNT(object) == 1 && *weak == NULL;
    }
    """
    bint uk_has_one_holder(PyObject *array)

# A larger array takes far longer to fill than to make, and is not worth its memory.
cdef enum:
    MOST_RECYCLED_ENTRIES = 16384


cdef bint is_as_new(cnp.ndarray array, int ndim, cnp.npy_intp *shape) noexcept:
    """A user can change an array's shape, type and flags in place."""
    return (cnp.PyArray_NDIM(array) == ndim
            and cnp.PyArray_DIM(array, 0) == shape[0]
            and cnp.PyArray_DIM(array, ndim - 1) == shape[ndim - 1]
            and cnp.PyArray_TYPE(array) == cnp.NPY_DOUBLE
            and cnp.PyArray_ISCARRAY(array)
            and cnp.PyArray_CHKFLAGS(array, cnp.NPY_ARRAY_OWNDATA))


@cython.final
@cython.internal
@cython.no_gc
cdef class Recycler:
    """Hands an array out again once nothing else refers to it, even weakly or by a view.

    It keeps two, since a loop still holds its last result while it asks for the next.
    """

    cdef cnp.ndarray newer, older

    cdef inline bint has_spare(self, int ndim, cnp.npy_intp *shape) noexcept:
        return (self.newer is not None and uk_has_one_holder(<PyObject *>self.newer)
                and is_as_new(self.newer, ndim, shape))

    cdef cnp.ndarray take(self, int ndim, cnp.npy_intp *shape):
        if not self.has_spare(ndim, shape):
            self.newer, self.older = self.older, self.newer
        if self.has_spare(ndim, shape):
            return self.newer
        cdef cnp.ndarray array = cnp.PyArray_SimpleNew(ndim, shape, cnp.NPY_DOUBLE)
        if cnp.PyArray_SIZE(array) <= MOST_RECYCLED_ENTRIES:
            self.newer = array
        return array

    cdef inline cnp.ndarray vector(self, cnp.npy_intp length):
        return self.take(1, &length)

    cdef inline cnp.ndarray matrix(self, cnp.npy_intp rows, cnp.npy_intp columns):
        cdef cnp.npy_intp[2] shape = [rows, columns]
        return self.take(2, shape)
