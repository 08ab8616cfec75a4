# From the C interface's statuses and strings to exceptions and str.

cdef str decode(const char *text):
    # A message can quote a path that is not UTF-8.
    return text.decode("utf-8", "backslashreplace")


cdef object exception_for(uk_status status, const uk_error *error):
    message = decode(error.message)
    if status == UK_BAD_MODEL or status == UK_FILE_ERROR:
        return ModelError(message, error.line)
    if status == UK_UNKNOWN_NAME:
        return UnknownNameError(message)
    if status == UK_STEP_FAILED:
        return StepError(message)
    if status == UK_NO_MEMORY:
        return MemoryError(message)
    return ValueError(message)


cdef inline int check(uk_status status, const uk_error *error) except -1:
    if status != UK_OK:
        raise exception_for(status, error)
    return 0


cdef int check_model(uk_status status, const uk_error *error) except -1:
    """For calls that make a model, where a bad argument is a bad model."""
    return check(UK_BAD_MODEL if status == UK_BAD_ARGUMENT else status, error)
