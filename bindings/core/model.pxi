# A model, and the calls that make one.

cdef dict JOINT_TYPE_NAMES = {
    UK_JOINT_HINGE: "hinge", UK_JOINT_SLIDE: "slide", UK_JOINT_BALL: "ball", UK_JOINT_FREE: "free"}
cdef dict JOINT_SIZES = {  # In qpos and in qvel.
    UK_JOINT_HINGE: (1, 1), UK_JOINT_SLIDE: (1, 1), UK_JOINT_BALL: (4, 3), UK_JOINT_FREE: (7, 6)}

# Lets this module construct a Model while nobody else can make one without a handle.
cdef object CONSTRUCTION_KEY = object()


@cython.final
@cython.auto_pickle(True)
cdef class Keyframe:
    """A named state of a model, with the controls that go with it."""

    cdef readonly cnp.ndarray qpos
    cdef readonly cnp.ndarray qvel
    cdef readonly cnp.ndarray act
    cdef readonly cnp.ndarray ctrl
    cdef readonly cnp.ndarray mpos
    cdef readonly cnp.ndarray mquat

    def __repr__(self):
        return describe(self, ("qpos", "qvel", "act", "ctrl", "mpos", "mquat"))


@cython.final
cdef class Model:
    """Bodies, joints, geoms and actuators. Never changes, so threads may share it."""

    cdef uk_model *handle
    cdef tuple drawn_shapes  # None until asked for.
    cdef dict sensor_places  # Likewise.
    cdef readonly int nq, nv, nu, na, nx, ndx
    cdef object __weakref__

    def __cinit__(self, key=None):
        if key is not CONSTRUCTION_KEY:
            raise TypeError("a Model comes from ukemi.load, ukemi.loads or a ukemi.Builder")

    def __dealloc__(self):
        uk_model_free(self.handle)

    cdef void read_sizes(self) noexcept:
        self.nq = uk_model_nq(self.handle)
        self.nv = uk_model_nv(self.handle)
        self.nu = uk_model_nu(self.handle)
        self.na = uk_model_na(self.handle)
        self.nx = uk_model_nx(self.handle)
        self.ndx = uk_model_ndx(self.handle)

    cdef list names(self, uk_object kind):
        return [decode(uk_model_name(self.handle, kind, index))
                for index in range(uk_model_count(self.handle, kind))]

    cdef int find(self, uk_object kind, name) except -1:
        cdef uk_error error
        cdef int index = 0
        cdef bytes encoded = encode_name(name)
        check(uk_model_find(self.handle, kind, encoded, &index, &error), &error)
        return index

    cdef dict joint_slices(self, bint in_qvel):
        cdef uk_error error
        cdef uk_joint_type joint_type = UK_JOINT_HINGE
        cdef int qpos_index = 0, qvel_index = 0
        slices = {}
        for joint, name in enumerate(self.joint_names):
            check(uk_model_joint(self.handle, joint, &joint_type, &qpos_index, &qvel_index, &error),
                  &error)
            start = qvel_index if in_qvel else qpos_index
            slices[name] = slice(start, start + JOINT_SIZES[joint_type][in_qvel])
        return slices

    @property
    def timestep(self):
        """The length of a step, in seconds."""
        return uk_model_timestep(self.handle)

    @property
    def qpos0(self):
        """The reference pose."""
        cdef cnp.ndarray qpos = new_vector(self.nq)
        uk_model_qpos0(self.handle, data(qpos))
        return qpos

    @property
    def ctrl_range(self):
        """Bounds of the controls, (nu, 2); infinite where there are none."""
        cdef cnp.ndarray bounds = new_matrix(self.nu, 2)
        uk_model_ctrl_range(self.handle, data(bounds))
        return bounds

    @property
    def body_names(self):
        return self.names(UK_BODY)

    @property
    def joint_names(self):
        return self.names(UK_JOINT)

    @property
    def geom_names(self):
        return self.names(UK_GEOM)

    @property
    def actuator_names(self):
        return self.names(UK_ACTUATOR)

    @property
    def site_names(self):
        return self.names(UK_SITE)

    @property
    def tendon_names(self):
        return self.names(UK_TENDON)

    @property
    def closure_names(self):
        return self.names(UK_CLOSURE)

    @property
    def fixed_joint_names(self):
        return self.names(UK_FIXED_JOINT)

    @property
    def sensor_names(self):
        return self.names(UK_SENSOR)

    @property
    def qpos_slices(self):
        """Where each joint's entries lie in `qpos`, by name."""
        return self.joint_slices(False)

    @property
    def qvel_slices(self):
        """Where each joint's entries lie in `qvel`, by name."""
        return self.joint_slices(True)

    @property
    def sensor_slices(self):
        """Where each sensor's numbers lie among the readings, by name."""
        return dict(sensor_slices_of(self))

    @property
    def mocap_names(self):
        """The bodies that `Simulation.set_mocap` can move."""
        return [name for index, name in enumerate(self.body_names)
                if uk_model_body_is_mocap(self.handle, index)]

    @property
    def redundant_constraints(self):
        """For each closure that has any, how many of its rows follow from other rows."""
        counts = {name: uk_model_redundant_rows(self.handle, index)
                  for index, name in enumerate(self.closure_names)}
        return {name: count for name, count in counts.items() if count}

    @property
    def redundancy_notes(self):
        """For each of those closures, a sentence that names the joints with undetermined forces."""
        return [decode(uk_model_redundancy_note(self.handle, index))
                for index in range(uk_model_count(self.handle, UK_CLOSURE))
                if uk_model_redundant_rows(self.handle, index)]

    @property
    def joint_types(self):
        """For each joint, "hinge", "slide", "ball" or "free"."""
        cdef uk_error error
        cdef uk_joint_type joint_type = UK_JOINT_HINGE
        types = []
        for joint in range(uk_model_count(self.handle, UK_JOINT)):
            check(uk_model_joint(self.handle, joint, &joint_type, NULL, NULL, &error), &error)
            types.append(JOINT_TYPE_NAMES[joint_type])
        return types

    @property
    def activation_names(self):
        """The actuators that have an activation, in the order of the state's last `na` entries."""
        return [name for index, name in enumerate(self.actuator_names)
                if uk_model_activation(self.handle, index) >= 0]

    @property
    def keyframes(self):
        """The model's keyframes, by name."""
        cdef uk_error error
        cdef uk_keyframe stored = default_keyframe
        cdef Keyframe keyframe
        keyframes = {}
        for index in range(uk_model_keyframe_count(self.handle)):
            check(uk_model_keyframe(self.handle, index, &stored, &error), &error)
            keyframe = keyframes[decode(stored.name)] = Keyframe.__new__(Keyframe)
            keyframe.qpos = copy_vector(stored.qpos, stored.qpos_count)
            keyframe.qvel = copy_vector(stored.qvel, stored.qvel_count)
            keyframe.act = copy_vector(stored.act, stored.act_count)
            keyframe.ctrl = copy_vector(stored.ctrl, stored.ctrl_count)
            keyframe.mpos = copy_vector(stored.mpos, stored.mpos_count).reshape(-1, 3)
            keyframe.mquat = copy_vector(stored.mquat, stored.mquat_count).reshape(-1, 4)
        return keyframes

    @property
    def warnings(self):
        """One string for each thing in the file that affects physics and was not honoured."""
        return [decode(uk_model_warning(self.handle, index))
                for index in range(uk_model_warning_count(self.handle))]

    @property
    def shapes(self):
        """What a viewer draws: the geoms, then the visuals. The first use reads visual meshes."""
        if self.drawn_shapes is None:
            self.drawn_shapes = read_shapes(self)
        return self.drawn_shapes

    @property
    def missing_meshes(self):
        """The visual mesh files that `shapes` leaves out, as they are missing or broken."""
        return read_missing_meshes(self.handle)

    def param(self, name):
        """The value of a parameter such as "body.arm.mass", as a 1-D array; vertices are (n, 3)."""
        cdef uk_error error
        cdef bytes encoded = encode_name(name)
        cdef cnp.ndarray values = new_vector(param_size(self.handle, encoded))
        check(uk_model_param(self.handle, encoded, data(values), &error), &error)
        return values.reshape(-1, 3) if name.endswith(".vertices") else values

    def replace(self, values):
        """A new model with these parameter values, given by name."""
        if not isinstance(values, Mapping):
            raise TypeError(f"replace takes a mapping of names to values, not "
                            f"{type(values).__name__}")
        cdef StringArray names = StringArray([encode_name(name) for name in values])
        cdef list entries = []
        for name, encoded in zip(values, names.strings):
            entries += param_entries(name, values[name], param_size(self.handle, encoded))
        cdef cnp.ndarray flat = as_array("values", entries)
        # Only new vertices take long, and a thread would cost more than any other change.
        if any([encoded.endswith(b".vertices") for encoded in names.strings]):
            return abandonable(_replaced)(self, names, flat)
        return _replaced(self, names, flat)

    def integrate(self, qpos, dq):
        """The pose reached from `qpos` along the tangent `dq`."""
        cdef uk_error error
        cdef cnp.ndarray start = as_vector("qpos", qpos, self.nq)
        cdef cnp.ndarray tangent = as_vector("dq", dq, self.nv)
        cdef cnp.ndarray end = new_vector(self.nq)
        check(uk_model_integrate(self.handle, data(start), data(tangent), data(end), &error),
              &error)
        return end

    def difference(self, qpos_from, qpos_to):
        """The shortest tangent that leads from one pose to another."""
        cdef uk_error error
        cdef cnp.ndarray start = as_vector("qpos_from", qpos_from, self.nq)
        cdef cnp.ndarray end = as_vector("qpos_to", qpos_to, self.nq)
        cdef cnp.ndarray tangent = new_vector(self.nv)
        check(uk_model_difference(self.handle, data(start), data(end), data(tangent), &error),
              &error)
        return tangent

    def save(self, path):
        """Writes URDF if `path` ends in ".urdf", else MJCF."""
        cdef bytes encoded = encode_path(path)
        cdef const char *name = encoded
        cdef SignalWatch watch = SignalWatch()
        cdef uk_export_options options = uk_export_options(
            sizeof(options), NULL, should_stop, <void *>watch)
        cdef uk_error error
        cdef uk_status status
        with nogil:
            status = uk_model_export(self.handle, name, &options, &error)
        watch.end()
        check_file(status, &error)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __reduce__(self):
        cdef uk_error error
        cdef uk_status status
        cdef uk_bytes encoded
        with nogil:
            status = uk_model_encode(self.handle, &encoded, &error)
        check(status, &error)
        return restore_model, (take_bytes(&encoded),)

    def __repr__(self):
        return f"<ukemi.Model nq={self.nq} nv={self.nv} nu={self.nu} timestep={self.timestep}>"


def _replaced(Model original not None, StringArray names not None, cnp.ndarray values not None):
    cdef const double *entries = data(values)
    cdef Model model = Model(CONSTRUCTION_KEY)
    cdef uk_error error
    cdef uk_status status
    with nogil:
        status = uk_model_replace(original.handle, names.pointers, names.count, entries,
                                  &model.handle, &error)
    check_model(status, &error)
    model.read_sizes()
    return model


cdef tuple param_entries(name, value, int size):
    cdef cnp.ndarray array
    label = str(name)
    try:
        array = as_array(label, value)
        if label.endswith(".vertices") and cnp.PyArray_NDIM(array) != 1:
            as_matrix(label, array, size // 3, 3)
        elif size != 1 or cnp.PyArray_NDIM(array) != 0:
            as_vector(label, array, size)
    except (TypeError, ValueError) as error:
        raise ModelError(str(error)) from None
    return tuple(array.ravel().tolist())


cdef list paired_names(pairs):
    cdef list names = []
    for pair in () if isinstance(pairs, bool) else pairs:
        if isinstance(pair, str) or len(pair) != 2:
            raise TypeError(f"keep_overlaps holds {pair!r}; it must be True, False or pairs of "
                            f"body names")
        names += [encode_name(name) for name in pair]
    return names


@abandonable
def parse_model(bytes text not None, bytes path, timestep, bint floating, bint ground,
                tuple package_paths not None, bint concave_meshes=False, bint pyramid_cone=False,
                meshes=None, keep_overlaps=False):
    """Reads URDF or MJCF from memory. `path`, which may be None, names it in messages."""
    cdef StringArray folders = StringArray(package_paths)
    cdef MeshTable table = MeshTable({} if meshes is None else meshes)
    cdef StringArray kept = StringArray(paired_names(keep_overlaps))
    cdef uk_load_options options
    memset(&options, 0, sizeof(options))
    options.size = sizeof(options)
    try:
        options.timestep = positive_or_default("timestep", timestep)
    except ValueError as refusal:
        raise ModelError(str(refusal)) from None
    options.floating = floating
    options.ground = ground
    options.package_paths = folders.pointers
    options.concave_meshes = concave_meshes
    options.pyramid_cone = pyramid_cone
    options.meshes = table.entries
    options.kept_overlaps = kept.pointers
    options.keep_overlaps = keep_overlaps is True

    cdef const char *characters = text
    cdef size_t length = len(text)
    cdef const char *source_name = NULL
    if path is not None:
        source_name = path
    cdef uk_error error
    cdef uk_status status
    cdef Model model = Model(CONSTRUCTION_KEY)
    with nogil:
        status = uk_model_load_text(characters, length, source_name, &options, &model.handle,
                                    &error)
    check_model(status, &error)
    model.read_sizes()
    return model


@abandonable
def restore_model(bytes encoded not None):
    """Stored pickles call this by name, so it must stay."""
    cdef const char *start = encoded
    cdef size_t length = len(encoded)
    cdef uk_error error
    cdef uk_status status
    cdef Model model = Model(CONSTRUCTION_KEY)
    with nogil:
        status = uk_model_decode(start, length, &model.handle, &error)
    check(status, &error)
    model.read_sizes()
    return model
