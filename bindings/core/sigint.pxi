# Ctrl-C for work that another thread does on behalf of the main one, as in a callback from JAX.
# The main thread may be waiting for it in C++, where Python's handlers do not run. So a handler of
# our own, in front of Python's, counts each SIGINT.

from posix.signal cimport SA_SIGINFO, sigaction, sigaction_t

from libc.signal cimport SIGINT

import signal

cdef extern from "Python.h":
    int Py_AddPendingCall(int (*function)(void *) noexcept, void *argument)

# s. JAX runs ahead of Python, and stopping a call spoils its results, which a program that catches
# the interrupt may want to save. So a call that is nearly done gets to finish.
cdef double SIGINT_GRACE = 0.5

cdef volatile unsigned sigint_count = 0
cdef volatile double sigint_time = 0
cdef void (*python_on_sigint)(int) noexcept nogil
python_on_sigint = NULL

# While the main thread runs no Python, it cannot have handled what is past `sigints_handled`.
cdef bint is_main_thread_silent = False
cdef unsigned sigints_handled = 0
cdef bint is_exiting = False


class _Errand(threading.local):
    sigints_before = None  # The count that does not concern this thread's errand, if it has one.


cdef object errand = _Errand()


cdef void count_sigint(int number) noexcept nogil:
    global sigint_count, sigint_time
    sigint_time = clock_seconds()
    sigint_count += 1
    python_on_sigint(number)


cdef bint start_counting_sigints() except -1:
    """False if Ctrl-C does not mean KeyboardInterrupt. `signal.signal` undoes it."""
    global python_on_sigint
    cdef sigaction_t action
    if signal.getsignal(SIGINT) is not signal.default_int_handler:
        return False
    sigaction(SIGINT, NULL, &action)
    if action.sa_flags & SA_SIGINFO or <size_t>action.sa_handler <= 1:  # SIG_DFL and SIG_IGN.
        return False
    if python_on_sigint == NULL:
        python_on_sigint = <void (*)(int) noexcept nogil><void *>action.sa_handler
    if <void *>action.sa_handler == <void *>python_on_sigint:  # Any other may call ours in turn.
        action.sa_handler = count_sigint
        sigaction(SIGINT, &action, NULL)
    return True


cdef int hear_main_thread(void *unused) noexcept:
    global is_main_thread_silent
    is_main_thread_silent = False
    return 0


cdef void listen_for_main_thread() noexcept:
    global is_main_thread_silent, sigints_handled
    if not is_main_thread_silent:
        sigints_handled = sigint_count
        is_main_thread_silent = Py_AddPendingCall(hear_main_thread, NULL) == 0


cdef bint is_on_errand() noexcept:
    return errand.sigints_before is not None


cdef int check_errand() except -1:
    if is_on_errand():
        listen_for_main_thread()
        sigints = sigint_count - <unsigned>errand.sigints_before
        is_unwanted = sigints > 0 or (is_exiting and sigint_count > 0)
        if sigints > 1 or (is_unwanted and clock_seconds() >= sigint_time + SIGINT_GRACE):
            raise KeyboardInterrupt
    return 0


def drop_interrupted_errands():
    """For the exit, where JAX waits for a computation that Ctrl-C has left running."""
    global is_exiting
    is_exiting = True


def run_for_main_thread(function, *arguments):
    """Calls it so that Ctrl-C stops the library's work within, on whichever thread this is.

    So does an earlier Ctrl-C that the main thread has yet to handle, which ends a loop of calls.
    """
    if is_main_thread() or not start_counting_sigints():
        return function(*arguments)
    listen_for_main_thread()
    errand.sigints_before = sigints_handled
    try:
        check_errand()
        return function(*arguments)
    finally:
        errand.sigints_before = None
