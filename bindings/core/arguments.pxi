# Numbers and names on their way into C.

cdef double as_number(str name, value) except? -1:
    try:
        return value
    except TypeError:
        raise TypeError(f"{name} must be a number, not {type(value).__name__}") from None


cdef double positive_or_default(str name, value) except -1:
    """C takes 0 for the default. Python spells that None, so a 0 from the caller is a mistake."""
    if value is None:
        return 0
    cdef double number = as_number(name, value)
    if not (number > 0 and isfinite(number)):
        raise ValueError(f"{name} is {number}; it must be positive and finite, or None")
    return number


cdef int as_positive_int(str name, value) except -1:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if number < 1:
        raise ValueError(f"{name} is {number}; it must be at least 1")
    if number > INT_MAX:
        raise ValueError(f"{name} is {number}, which is too large")
    return number


cdef bytes encode_name(name):
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    if "\0" in name:  # C would stop there, and might find another object.
        raise UnknownNameError(f"nothing is named {name!r}")
    return name.encode("utf-8", "backslashreplace")


cdef bytes encode_path(path):
    cdef bytes encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{path!r} holds a null character")
    return encoded


@cython.final
@cython.internal
cdef class StringArray:
    """Byte strings as a C array that ends with NULL."""

    cdef tuple strings
    cdef const char **pointers
    cdef int count

    def __cinit__(self, strings):
        self.strings = tuple(strings)
        self.count = len(self.strings)
        self.pointers = <const char **>PyMem_Calloc(self.count + 1, sizeof(char *))
        if self.pointers == NULL:
            raise MemoryError()
        for index in range(self.count):
            self.pointers[index] = <bytes?>self.strings[index]

    def __dealloc__(self):
        PyMem_Free(self.pointers)


cdef int param_size(const uk_model *model, bytes name) except -1:
    cdef uk_error error
    cdef int size = 0
    check(uk_model_param_size(model, name, &size, &error), &error)
    return size


@cython.final
@cython.internal
cdef class ParamSelection:
    """The parameters that a derivative is taken in."""

    cdef object given
    cdef StringArray names
    cdef cnp.npy_intp entries


cdef ParamSelection select_params(const uk_model *model, given):
    cdef ParamSelection selection = ParamSelection.__new__(ParamSelection)
    if isinstance(given, (set, frozenset)):
        raise TypeError("params must be in order, which a set is not; give a list")
    try:
        names = iter((given,) if isinstance(given, str) else given)
    except TypeError:
        raise TypeError(f"params must be a name or names, not {type(given).__name__}") from None
    selection.given = given
    selection.names = StringArray([encode_name(name) for name in names])
    for name in selection.names.strings:
        selection.entries += param_size(model, name)
    return selection
