# Ctrl-C during a call into C. Python runs signal handlers on its main thread alone, under the GIL.

from posix.time cimport CLOCK_MONOTONIC_COARSE, clock_gettime, timespec
from posix.unistd cimport _exit

from cpython.pythread cimport PyThread_get_thread_ident
from libc.math cimport INFINITY
from libc.stdio cimport fflush

import _thread
import functools
import threading

# s. Taking the GIL from a busy thread costs 5 ms, so it is not done at every question.
cdef double SIGNAL_PERIOD = 0.05
cdef unsigned long main_thread = threading.main_thread().ident
cdef int running_calls = 0  # Of `abandonable`: at the exit, those that were dropped.


def _adopt_main_thread():
    global main_thread, running_calls
    main_thread, running_calls = PyThread_get_thread_ident(), 0


os.register_at_fork(after_in_child=_adopt_main_thread)


cdef inline bint is_main_thread() noexcept:
    return <unsigned long>PyThread_get_thread_ident() == main_thread


cdef inline double clock_seconds() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now)
    return now.tv_sec + 1e-9 * now.tv_nsec


@cython.internal
cdef class SignalWatch:
    """The context of `should_stop`. Keeps what a signal handler raises until C has returned."""

    cdef object raised
    cdef bint is_stopping
    cdef bint is_dropped  # By the main thread, which waits no more for this thread's call.
    cdef double due  # When the handlers next run; 0 until the call first asks.

    def __cinit__(self):
        self.begin()

    cdef inline void begin(self) noexcept:
        self.is_stopping = False
        self.due = 0 if is_main_thread() or is_on_errand() else INFINITY

    cdef void stop_for(self, exception) noexcept:
        self.raised, self.is_stopping = exception, True

    cdef void run_handlers(self) noexcept:
        try:
            PyErr_CheckSignals()
            check_errand()
        except BaseException as exception:
            self.stop_for(exception)

    cdef inline int end(self) except -1:
        if self.raised is None:
            return 0
        try:
            raise self.raised
        finally:
            self.raised = None


cdef int should_stop(void *watch) noexcept nogil:
    cdef double now = clock_seconds()
    if now >= (<SignalWatch>watch).due and not (<SignalWatch>watch).is_stopping:
        if (<SignalWatch>watch).due > 0:  # A short call is over before any handler runs.
            with gil:
                (<SignalWatch>watch).run_handlers()
        (<SignalWatch>watch).due = now + SIGNAL_PERIOD
    return (<SignalWatch>watch).is_stopping or (<SignalWatch>watch).is_dropped


cdef extern from *:
    """
    #ifndef __GLIBC__
    #define on_exit(function, context) 0
    #endif
    """
    int on_exit(void (*function)(int, void *) noexcept nogil, void *context)


cdef void exit_before_destructors(int status, void *unused) noexcept nogil:
    """That of OpenBLAS unmaps memory which a dropped call may be using. Python has shut down."""
    if running_calls > 0:
        fflush(NULL)
        _exit(status)


cdef bint guards_exit = False


cdef void count_running_calls(int change) noexcept:
    global running_calls, guards_exit
    running_calls += change
    if not guards_exit:
        guards_exit = on_exit(exit_before_destructors, NULL) == 0


def abandonable(function):
    """For a call that changes nothing, and that C cannot stop, as within Assimp or Qhull.

    It runs on a thread of its own. After Ctrl-C that goes on to its end, and its result is dropped.
    """
    @functools.wraps(function)
    def call(*arguments, **keywords):
        if not is_main_thread():
            return function(*arguments, **keywords)
        results, failures, running = [], [], _thread.allocate_lock()

        def work():
            try:
                results.append(function(*arguments, **keywords))
            except BaseException as failure:
                failures.append(failure)
            finally:
                count_running_calls(-1)
                running.release()

        running.acquire()
        count_running_calls(1)
        try:
            _thread.start_new_thread(work, ())
        except RuntimeError:  # The system has no thread to spare.
            work()
        while not running.acquire(timeout=SIGNAL_PERIOD):
            PyErr_CheckSignals()  # A signal that lands on another thread does not end the wait.
        if failures:
            raise failures.pop()
        return results.pop()

    return call
