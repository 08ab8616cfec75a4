# Writing and reading recordings.

@cython.final
@cython.no_gc_clear  # The simulation must outlive the handle.
cdef class Recorder:
    """Records a simulation to a file, beginning with its present frame. A context manager."""

    cdef uk_recorder *handle
    cdef Simulation simulation
    cdef bint has_failed

    def __cinit__(self, path, Simulation sim not None):
        cdef bytes encoded = encode_path(path)
        cdef const char *name = encoded
        cdef uk_error error
        cdef uk_status status
        self.simulation = sim
        cdef uk_simulation *handle = sim.claim()
        with nogil:
            status = uk_recorder_create(name, handle, &self.handle, &error)
        sim.busy = False
        check_file(status, &error)

    def __dealloc__(self):
        uk_recorder_close(self.handle, NULL)

    cdef uk_recorder *open_handle(self) except NULL:
        if self.handle == NULL:
            raise ValueError("the Recorder is closed")
        return self.handle

    cdef int check_write(self, uk_status status, const uk_error *error) except -1:
        self.has_failed |= status == UK_FILE_ERROR
        return check_file(status, error)

    def record(self, ctrl=None, StepInfo info=None):
        """Adds the present frame, with the controls and the result of the step that led to it."""
        if isinstance(ctrl, StepInfo):
            raise TypeError("record takes the controls first and the step's result second: write "
                            "record(ctrl, sim.step(ctrl)), or record(info=sim.step())")
        cdef cnp.ndarray controls = as_optional_vector("ctrl", ctrl, self.simulation.model.nu)
        cdef uk_error error
        cdef uk_step_info fields
        if info is not None:
            fields = uk_step_info(sizeof(fields), info.iterations, info.substeps, info.converged,
                                  info.residual)
        self.simulation.idle_handle()
        self.check_write(uk_recorder_add(self.open_handle(), data(controls),
                                         NULL if info is None else &fields, &error), &error)

    def flush(self):
        """Writes the frames so far, so that they outlast a crash of the program."""
        cdef uk_error error
        self.check_write(uk_recorder_flush(self.open_handle(), &error), &error)

    def close(self):
        """Ends the file. A write that has failed before is not raised again."""
        cdef uk_error error
        cdef uk_status status = uk_recorder_close(self.handle, &error)
        self.handle = NULL
        if not self.has_failed:
            check_file(status, &error)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


@cython.final
@cython.auto_pickle(True)
cdef class Frame:
    """One frame of a recording. `ctrl`, `info` and `contacts` are of the step that led to it."""

    cdef readonly double time
    cdef readonly cnp.ndarray state
    cdef readonly cnp.ndarray ctrl
    cdef readonly StepInfo info
    cdef readonly list contacts
    cdef readonly cnp.ndarray body_poses
    cdef readonly cnp.ndarray energy
    cdef readonly cnp.ndarray momentum

    def __repr__(self):
        return describe(self, ("time", "state", "ctrl", "info"))


cdef enum Column:
    TIME, STATES, CTRL, ITERATIONS, SUBSTEPS, RESIDUAL, CONVERGED, ENERGY, MOMENTUM, BODY_POSES

cdef enum:
    POSE_SIZE = 7


@cython.final
@cython.no_gc_clear  # The model must outlive the handle.
cdef class Recording:
    """A recording's file: a sequence of frames, and read-only arrays with a row for each.

    An array is read when it is first asked for. Indexing and iterating hold one frame at a time.
    """

    cdef readonly Model model
    cdef uk_recording *handle
    cdef int frame_count
    cdef tuple notes
    cdef dict arrays
    # The frame last read. The player's `busy` guards the handle too.
    cdef Simulation player
    cdef cnp.ndarray controls
    cdef uk_step_info info
    cdef cnp.ndarray body_states  # Scratch.

    def __cinit__(self, path):
        _open_recording(self, encode_path(path))

    cdef int open(self, bytes encoded) except -1:
        cdef const char *name = encoded
        cdef uk_error error
        cdef uk_status status
        cdef Model model = Model(CONSTRUCTION_KEY)
        self.model = model
        with nogil:
            status = uk_recording_open(name, &self.handle, &model.handle, &error)
        check_file(status, &error, encoded)
        model.read_sizes()
        self.frame_count = uk_recording_frame_count(self.handle)
        self.notes = tuple([decode(uk_recording_warning(self.handle, index))
                            for index in range(uk_recording_warning_count(self.handle))])
        self.arrays = {}
        self.player = Simulation(model)
        self.controls = new_vector(model.nu)
        self.body_states = new_matrix(uk_model_count(model.handle, UK_BODY), UK_BODY_STATE_SIZE)
        self.info.size = sizeof(self.info)
        return 0

    def __dealloc__(self):
        uk_recording_free(self.handle)

    cdef int claim(self) except -1:
        if self.handle == NULL:
            raise ValueError("the Recording is closed")
        if self.player.busy:
            raise RuntimeError("this Recording is in use by another thread; give each its own")
        self.player.busy = True
        return 0

    cdef int position(self, frame) except -1:
        index = operator.index(frame)
        if not -self.frame_count <= index < self.frame_count:
            raise IndexError(f"frame {index} does not exist; the recording has {self.frame_count}")
        return index % self.frame_count

    cdef int read(self, int frame) except -1:
        cdef uk_error error
        return check_file(uk_recording_read(self.handle, frame, self.player.handle,
                                            data(self.controls), &self.info, &error), &error)

    cdef tuple row_shape(self, Column column):
        return {STATES: (self.model.nx,), CTRL: (self.model.nu,), ENERGY: (2,), MOMENTUM: (6,),
                BODY_POSES: (len(self.body_states), POSE_SIZE)}.get(column, ())

    cdef void fill_row(self, Column column, double *row) noexcept:
        cdef uk_simulation *player = self.player.handle
        cdef double *states = data(self.body_states)
        cdef cnp.npy_intp body
        if column == TIME:
            row[0] = uk_simulation_time(player)
        elif column == STATES:
            uk_simulation_state(player, row)
        elif column == CTRL:
            memcpy(row, data(self.controls), self.model.nu * sizeof(double))
        elif column == ITERATIONS:
            row[0] = self.info.iterations
        elif column == SUBSTEPS:
            row[0] = self.info.substeps
        elif column == RESIDUAL:
            row[0] = self.info.residual
        elif column == CONVERGED:
            row[0] = self.info.converged
        elif column == ENERGY:
            uk_simulation_energy(player, row)
        elif column == MOMENTUM:
            uk_simulation_momentum(player, row)
        else:
            uk_simulation_body_states(player, states)
            for body in range(cnp.PyArray_DIM(self.body_states, 0)):
                memcpy(row + body * POSE_SIZE, states + body * UK_BODY_STATE_SIZE,
                       POSE_SIZE * sizeof(double))

    cdef cnp.ndarray row(self, Column column):
        cdef cnp.ndarray values = np.empty(self.row_shape(column))
        self.fill_row(column, data(values))
        return values

    cdef object array(self, Column column, dtype=float):
        if column in self.arrays:
            return self.arrays[column]
        cdef cnp.ndarray values = np.empty((self.frame_count, *self.row_shape(column)))
        cdef cnp.npy_intp width = cnp.PyArray_SIZE(values) // self.frame_count
        cdef int frame
        self.claim()
        try:
            for frame in range(self.frame_count):
                PyErr_CheckSignals()
                self.read(frame)
                self.fill_row(column, data(values) + frame * width)
        finally:
            self.player.busy = False
        return self.arrays.setdefault(column, frozen(values.astype(dtype, copy=False)))

    def __len__(self):
        return self.frame_count

    def __getitem__(self, frame):
        cdef int index = self.position(frame)
        cdef Frame result = Frame.__new__(Frame)
        self.claim()
        try:
            self.read(index)
            result.time = uk_simulation_time(self.player.handle)
            result.state = self.row(STATES)
            result.ctrl = self.row(CTRL)
            result.info = new_step_info(&self.info)
            result.contacts = self.player.read_contacts()
            result.body_poses = self.row(BODY_POSES)
            result.energy = self.row(ENERGY)
            result.momentum = self.row(MOMENTUM)
        finally:
            self.player.busy = False
        return result

    def __iter__(self):
        return map(self.__getitem__, range(self.frame_count))

    def contacts(self, frame):
        """The contacts of the step that led to a frame."""
        return self[frame].contacts

    @property
    def warnings(self):
        """What is amiss with the file, such as that it was cut short."""
        return list(self.notes)

    @property
    def time(self):
        return self.array(TIME)

    @property
    def states(self):
        return self.array(STATES)

    @property
    def ctrl(self):
        """The controls of the step that led to each frame; zeros in the first."""
        return self.array(CTRL)

    @property
    def iterations(self):
        return self.array(ITERATIONS, np.intc)

    @property
    def substeps(self):
        """0 in a frame that no step led to."""
        return self.array(SUBSTEPS, np.intc)

    @property
    def residual(self):
        return self.array(RESIDUAL)

    @property
    def converged(self):
        return self.array(CONVERGED, bool)

    @property
    def energy(self):
        """Kinetic and potential, (frames, 2)."""
        return self.array(ENERGY)

    @property
    def momentum(self):
        """Linear, then angular about the origin, (frames, 6)."""
        return self.array(MOMENTUM)

    @property
    def body_poses(self):
        """Position and quaternion of each body's frame, (frames, bodies, 7)."""
        return self.array(BODY_POSES)

    def export(self, path, format=None):
        """Writes "csv", "npz", "glb" or "gltf", whole or not at all. None takes the suffix."""
        cdef bytes encoded = encode_path(path)
        cdef bytes encoded_format = None if format is None else encode_name(format)
        cdef const char *name = encoded
        cdef SignalWatch watch = SignalWatch()
        cdef uk_export_options options = uk_export_options(
            sizeof(options), NULL, should_stop, <void *>watch)
        if format is not None:
            options.format = encoded_format
        cdef uk_error error
        cdef uk_status status
        self.claim()
        with nogil:
            status = uk_recording_export(self.handle, name, &options, &error)
        self.player.busy = False
        watch.end()
        check_file(status, &error)

    def close(self):
        """Closes the file. The model and the arrays read so far stay."""
        if self.handle != NULL:
            self.claim()
            uk_recording_free(self.handle)
            self.handle = NULL
            self.player.busy = False

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def _repr_html_(self):
        """Plays in a notebook. None, for a closed one, makes the notebook show `repr`."""
        from ukemi.view import Page  # It imports this module.
        return None if self.handle == NULL else Page.from_recording(self)._repr_html_()

    def __repr__(self):
        return f"<ukemi.Recording of {self.frame_count} frames of {self.model!r}>"


@abandonable
def _open_recording(Recording recording not None, bytes path not None):
    recording.open(path)


def csv_columns(Model model not None):
    """The header's columns of the time, the state and the controls, with no line break."""
    cdef uk_bytes text
    cdef uk_error error
    check(uk_model_csv_columns(model.handle, &text, &error), &error)
    return take_bytes(&text)
