# Ctrl-C for those calls of a large Simulation that spend their time where C cannot be stopped, as
# in LAPACK. They run on a copy, its twin, which another thread can be left to finish.

# Unknowns from which a call whose cost grows with their cube, or their square, can take 0.1 s.
cdef enum:
    LARGE_IF_CUBIC = 300
    LARGE_IF_QUADRATIC = 2000


cdef bint has_closures(Simulation sim) noexcept:
    return uk_model_count(sim.model.handle, UK_CLOSURE) > 0


cdef bint needs_twin(Simulation sim, int large) noexcept:
    cdef int most_closure_rows = 6 * uk_model_count(sim.model.handle, UK_CLOSURE)
    cdef int unknowns = sim.model.nv + sim.model.na + most_closure_rows
    return unknowns >= large and not sim.is_twin and is_main_thread()


cdef object call_on_twin(Simulation sim, method, tuple arguments, bint moves=False):
    """If the method `moves` the twin, the simulation follows once it has succeeded."""
    cdef Simulation twin = Simulation(sim.model)
    twin.is_twin = True
    twin.restore(sim.snapshot())
    sim.claim()
    try:
        result = abandonable(method)(twin, *arguments)
    finally:
        sim.busy = False
        twin.watch.is_dropped = True
    if moves:
        sim.restore(twin.snapshot())
    return result
