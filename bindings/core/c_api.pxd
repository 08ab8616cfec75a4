# The part of the public C interface that the package calls.

cdef extern from "ukemi/ukemi.h" nogil:
    ctypedef enum uk_status:
        UK_OK
        UK_BAD_ARGUMENT
        UK_BAD_MODEL
        UK_UNKNOWN_NAME
        UK_FILE_ERROR
        UK_NO_MEMORY
        UK_STEP_FAILED
        UK_BAD_DATA
        UK_OPEN_LOOP

    ctypedef struct uk_error:
        int line
        char message[1024]

    ctypedef struct uk_bytes:
        void *data
        size_t length

    void uk_bytes_free(uk_bytes *)
    const char *uk_version()

    # model.h
    ctypedef struct uk_model

    ctypedef enum uk_object:
        UK_BODY
        UK_JOINT
        UK_GEOM
        UK_ACTUATOR
        UK_SITE
        UK_TENDON
        UK_CLOSURE
        UK_FIXED_JOINT
        UK_SENSOR

    ctypedef enum uk_joint_type:
        UK_JOINT_HINGE
        UK_JOINT_SLIDE
        UK_JOINT_BALL
        UK_JOINT_FREE

    void uk_model_free(uk_model *)
    int uk_model_nq(const uk_model *)
    int uk_model_nv(const uk_model *)
    int uk_model_activation(const uk_model *, int actuator)
    int uk_model_nu(const uk_model *)
    int uk_model_na(const uk_model *)
    int uk_model_nx(const uk_model *)
    int uk_model_ndx(const uk_model *)
    double uk_model_timestep(const uk_model *)
    void uk_model_qpos0(const uk_model *, double *qpos)
    void uk_model_ctrl_range(const uk_model *, double *range)
    int uk_model_count(const uk_model *, uk_object)
    const char *uk_model_name(const uk_model *, uk_object, int index)
    uk_status uk_model_find(const uk_model *, uk_object, const char *name, int *index, uk_error *)
    uk_status uk_model_joint(const uk_model *, int joint, uk_joint_type *, int *qpos_index,
                             int *qvel_index, uk_error *)
    int uk_model_warning_count(const uk_model *)
    const char *uk_model_warning(const uk_model *, int index)
    uk_status uk_model_param_size(const uk_model *, const char *name, int *size, uk_error *)
    uk_status uk_model_param(const uk_model *, const char *name, double *values, uk_error *)
    uk_status uk_model_replace(const uk_model *, const char *const *names, int name_count,
                               const double *values, uk_model **replaced, uk_error *)
    uk_status uk_model_encode(const uk_model *, uk_bytes *, uk_error *)
    uk_status uk_model_decode(const void *data, size_t length, uk_model **, uk_error *)
    uk_status uk_model_integrate(const uk_model *, const double *qpos, const double *dq,
                                 double *result, uk_error *)
    uk_status uk_model_difference(const uk_model *, const double *qpos_from,
                                  const double *qpos_to, double *dq, uk_error *)

    # mesh.h
    ctypedef struct uk_mesh

    ctypedef struct uk_mesh_options:
        size_t size
        const char *name
        double scale[3]

    ctypedef struct uk_height_field:
        size_t size
        const double *heights
        int rows
        int columns
        double half_lengths[2]
        double bottom

    ctypedef struct uk_distance_grid:
        size_t size
        const double *distances
        int counts[3]
        double origin[3]
        double spacing[3]

    uk_status uk_mesh_create(const double *vertices, int vertex_count, const int *triangles,
                             int triangle_count, const uk_mesh_options *, uk_mesh **, uk_error *)
    uk_status uk_mesh_load(const char *path, const uk_mesh_options *, uk_mesh **, uk_error *)
    uk_status uk_mesh_from_heights(const uk_height_field *, const uk_mesh_options *, uk_mesh **,
                                   uk_error *)
    uk_status uk_mesh_from_distances(const uk_distance_grid *, const uk_mesh_options *, uk_mesh **,
                                     uk_error *)
    void uk_mesh_retain(const uk_mesh *)
    void uk_mesh_release(const uk_mesh *)
    const char *uk_mesh_name(const uk_mesh *)
    int uk_mesh_vertex_count(const uk_mesh *)
    int uk_mesh_triangle_count(const uk_mesh *)
    void uk_mesh_vertices(const uk_mesh *, double *vertices)
    void uk_mesh_triangles(const uk_mesh *, int *triangles)
    uk_status uk_mesh_check_closed(const uk_mesh *, uk_error *)

    # load.h
    ctypedef struct uk_named_mesh:
        const char *name
        const uk_mesh *mesh

    ctypedef struct uk_load_options:
        size_t size
        double timestep
        int floating
        int ground
        const char *const *package_paths
        int concave_meshes
        int pyramid_cone
        const uk_named_mesh *meshes
        const char *const *kept_overlaps
        int keep_overlaps

    uk_status uk_model_load_text(const char *text, size_t length, const char *path,
                                 const uk_load_options *, uk_model **, uk_error *)

    # simulation.h
    ctypedef struct uk_simulation

    ctypedef struct uk_simulation_options:
        size_t size
        int order
        double tolerance
        int (*should_stop)(void *context) noexcept nogil
        void *context

    ctypedef struct uk_step_info:
        size_t size
        int iterations
        int substeps
        int converged
        double residual

    ctypedef struct uk_contact:
        size_t size
        int geoms[2]
        double position[3]
        double normal[3]
        double distance
        double force[3]
        double torque[3]

    enum:
        UK_BODY_STATE_SIZE

    uk_status uk_simulation_create(const uk_model *, const uk_simulation_options *,
                                   uk_simulation **, uk_error *)
    void uk_simulation_free(uk_simulation *)
    uk_status uk_simulation_step(uk_simulation *, const double *ctrl, double smoothing,
                                 uk_step_info *, uk_error *)
    double uk_simulation_time(const uk_simulation *)
    uk_status uk_simulation_set_time(uk_simulation *, double time, uk_error *)
    void uk_simulation_state(const uk_simulation *, double *state)
    uk_status uk_simulation_set_state(uk_simulation *, const double *state, uk_error *)
    void uk_simulation_body_states(uk_simulation *, double *states)
    uk_status uk_simulation_set_body_states(uk_simulation *, const double *states, uk_error *)
    uk_status uk_simulation_set_wrench(uk_simulation *, int body, const double *force,
                                       const double *torque, uk_error *)
    int uk_simulation_contact_count(const uk_simulation *)
    uk_status uk_simulation_contact(const uk_simulation *, int index, uk_contact *, uk_error *)
    uk_status uk_simulation_wrench(const uk_simulation *, uk_object, int index, double *wrench,
                                   uk_error *)
    void uk_simulation_energy(uk_simulation *, double *energy)
    void uk_simulation_momentum(uk_simulation *, double *momentum)

    # appearance.h
    ctypedef enum uk_shape:
        UK_SHAPE_SPHERE
        UK_SHAPE_CAPSULE
        UK_SHAPE_CYLINDER
        UK_SHAPE_BOX
        UK_SHAPE_PLANE
        UK_SHAPE_ELLIPSOID
        UK_SHAPE_MESH
        UK_SHAPE_CONCAVE_MESH
        UK_SHAPE_CONE

    ctypedef struct uk_drawn_shape:
        size_t size
        const char *name
        int body
        uk_shape shape
        int is_visual
        int collides
        double dimensions[3]
        double position[3]
        double quaternion[4]
        double rgba[4]
        const uk_mesh *mesh

    uk_status uk_model_shape_count(const uk_model *, int *count, uk_error *)
    uk_status uk_model_shape(const uk_model *, int index, uk_drawn_shape *, uk_error *)
    uk_status uk_model_missing_mesh(const uk_model *, int index, const char **path, uk_error *)
    uk_status uk_drawn_shape_mesh(const uk_drawn_shape *, const uk_mesh **, uk_error *)

    # snapshot.h
    uk_status uk_simulation_snapshot(const uk_simulation *, uk_bytes *, uk_error *)
    uk_status uk_simulation_restore(uk_simulation *, const void *data, size_t length, uk_error *)
    uk_status uk_simulation_save(const uk_simulation *, const char *path, uk_error *)
    uk_status uk_simulation_load(uk_simulation *, const char *path, uk_error *)

    # recording.h
    ctypedef struct uk_recorder
    ctypedef struct uk_recording

    uk_status uk_recorder_create(const char *path, const uk_simulation *, uk_recorder **,
                                 uk_error *)
    uk_status uk_recorder_add(uk_recorder *, const double *ctrl, const uk_step_info *, uk_error *)
    uk_status uk_recorder_flush(uk_recorder *, uk_error *)
    uk_status uk_recorder_close(uk_recorder *, uk_error *)
    uk_status uk_recording_open(const char *path, uk_recording **, uk_model **, uk_error *)
    void uk_recording_free(uk_recording *)
    int uk_recording_frame_count(const uk_recording *)
    int uk_recording_warning_count(const uk_recording *)
    const char *uk_recording_warning(const uk_recording *, int index)
    uk_status uk_recording_read(uk_recording *, int frame, uk_simulation *, double *ctrl,
                                uk_step_info *, uk_error *)

    # export.h
    ctypedef struct uk_export_options:
        size_t size
        const char *format
        int (*should_stop)(void *context) noexcept nogil
        void *context

    uk_status uk_recording_export(uk_recording *, const char *path, const uk_export_options *,
                                  uk_error *)
    uk_status uk_model_csv_columns(const uk_model *, uk_bytes *, uk_error *)

    # save.h
    uk_status uk_model_export(const uk_model *, const char *path, const uk_export_options *,
                              uk_error *)

    # gradient.h
    uk_status uk_simulation_linearize(uk_simulation *, const double *ctrl, double smoothing,
                                      const char *const *params, int param_count, double *a,
                                      double *b, double *p, uk_step_info *, uk_error *)
    uk_status uk_simulation_vjp(uk_simulation *, const double *ctrl, double smoothing,
                                const char *const *params, int param_count,
                                const double *cotangent, double *d_state, double *d_ctrl,
                                double *d_params, uk_step_info *, uk_error *)

    # distance.h
    ctypedef struct uk_distance:
        size_t size
        double distance
        double points[2][3]
        double normal[3]

    enum:
        UK_DISTANCE_ROWS

    uk_status uk_simulation_distance(uk_simulation *, int geom, int other_geom,
                                     const char *const *params, int param_count, uk_distance *,
                                     double *d_qpos, double *d_params, uk_error *)
