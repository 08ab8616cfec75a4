# Contiguous float64 arrays, made and checked through NumPy's C interface for speed.

cdef inline double *data(cnp.ndarray array) noexcept:
    return NULL if array is None else <double *>cnp.PyArray_DATA(array)


cdef inline cnp.ndarray new_vector(cnp.npy_intp length):
    return cnp.PyArray_SimpleNew(1, &length, cnp.NPY_DOUBLE)


cdef inline cnp.ndarray new_matrix(cnp.npy_intp rows, cnp.npy_intp columns):
    cdef cnp.npy_intp[2] shape = [rows, columns]
    return cnp.PyArray_SimpleNew(2, shape, cnp.NPY_DOUBLE)


cdef cnp.ndarray copy_vector(const double *values, cnp.npy_intp length):
    cdef cnp.ndarray vector = new_vector(length)
    memcpy(data(vector), values, length * sizeof(double))
    return vector


cdef cnp.ndarray frozen(cnp.ndarray array):
    """For an array that is handed out more than once."""
    cnp.PyArray_CLEARFLAGS(array, cnp.NPY_ARRAY_WRITEABLE)
    return array


cdef cnp.ndarray as_array(str name, value):
    """`value` itself if C can read it as it is, else a converted copy."""
    if (cnp.PyArray_Check(value) and cnp.PyArray_TYPE(<cnp.ndarray>value) == cnp.NPY_DOUBLE
            and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>value)):
        return <cnp.ndarray>value

    # Asking for float64 at once would parse strings, turn None to NaN and drop imaginary parts.
    cdef cnp.ndarray array
    try:
        array = cnp.PyArray_FROM_O(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array of numbers: {error}") from None
    if not (cnp.PyArray_ISFLOAT(array) or cnp.PyArray_ISINTEGER(array)
            or cnp.PyArray_ISBOOL(array)):
        raise TypeError(f"{name} must hold real numbers, not {array.dtype.name}")
    return cnp.PyArray_FROM_OTF(
        array, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST)


cdef object shape_error(str name, array, wanted):
    return ValueError(f"{name} has shape {array.shape}; it must have shape {wanted}")


cdef cnp.ndarray as_vector(str name, value, cnp.npy_intp length):
    cdef cnp.ndarray array = as_array(name, value)
    if cnp.PyArray_NDIM(array) != 1 or cnp.PyArray_DIM(array, 0) != length:
        raise shape_error(name, array, (length,))
    return array


cdef inline cnp.ndarray as_optional_vector(str name, value, cnp.npy_intp length):
    return None if value is None else as_vector(name, value, length)


cdef cnp.ndarray as_matrix(str name, value, cnp.npy_intp rows, cnp.npy_intp columns):
    cdef cnp.ndarray array = as_array(name, value)
    if (<object>array).shape != (rows, columns):
        raise shape_error(name, array, (rows, columns))
    return array
