# The threads that one rollout leaves for the next. Starting them takes as long as a small batch.

cdef extern from "ukemi/rollout.h" nogil:
    ctypedef struct uk_thread_pool:
        pass

    uk_status uk_thread_pool_create(uk_thread_pool **, uk_error *)
    void uk_thread_pool_free(uk_thread_pool *)


# Under the GIL. A call takes it, so one that overlaps finds none and makes its own.
cdef uk_thread_pool *spare_pool = NULL


cdef uk_thread_pool *take_pool() except NULL:
    global spare_pool
    cdef uk_thread_pool *pool = spare_pool
    cdef uk_error error
    spare_pool = NULL
    if pool == NULL:
        check(uk_thread_pool_create(&pool, &error), &error)
    return pool


cdef void leave_pool(uk_thread_pool *pool) noexcept:
    global spare_pool
    if spare_pool == NULL:
        spare_pool = pool
    else:
        uk_thread_pool_free(pool)


def _end_spare_threads():
    """A pool survives a fork, but Python warns of any thread that it finds there."""
    global spare_pool
    uk_thread_pool_free(spare_pool)
    spare_pool = NULL


os.register_at_fork(before=_end_spare_threads)
