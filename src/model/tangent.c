/* The manifold of qpos. Every joint is some plain coordinates, then at most one quaternion, whose
 * tangent is a turn in the child's axes: q exp(dq). */
#include <string.h>

#include "src/model/model.h"
#include "src/model/unit.h"
#include "src/support/error.h"

typedef struct joint_span {
    int qpos;
    int qvel;
    int plain_count;
    bool has_quaternion;
} joint_span;

static joint_span span_of(const uk_model *model, int joint) {
    const uk_joint_type type = model->description.joints.items[joint].type;
    const bool has_quaternion = uk_joint_nq(type) > uk_joint_nv(type);
    return (joint_span){model->joints[joint].qpos, model->joints[joint].qvel,
                        uk_joint_nq(type) - (has_quaternion ? 4 : 0), has_quaternion};
}

static uk_quat load_unit_quaternion(const double *values) {
    double unit[4];
    memcpy(unit, values, sizeof unit);
    uk_make_unit(unit, 4);
    return uk_quat_load(unit);
}

uk_status uk_model_check_qpos(const uk_model *model, const char *name, const double *qpos,
                              uk_error *error) {
    UK_TRY(uk_check_finite(name, qpos, model->nq, error));
    for (int joint = 0; joint < model->description.joints.count; joint++) {
        const joint_span span = span_of(model, joint);
        const int first = span.qpos + span.plain_count;
        if (span.has_quaternion && uk_largest_magnitude(qpos + first, 4) == 0) {
            return UK_FAIL(
                error, UK_BAD_ARGUMENT,
                "%s[%d] to [%d], the quaternion of joint \"%s\", is zero; no rotation is "
                "1 0 0 0",
                name, first, first + 3, model->description.joints.items[joint].name);
        }
    }
    return UK_OK;
}

void uk_model_normalize_qpos(const uk_model *model, double *qpos) {
    for (int joint = 0; joint < model->description.joints.count; joint++) {
        const joint_span span = span_of(model, joint);
        if (span.has_quaternion) {
            uk_make_unit(qpos + span.qpos + span.plain_count, 4);
        }
    }
}

static void integrate_joint(joint_span span, const double *qpos, const double *dq, double *result) {
    const int plain = span.plain_count;
    for (int i = 0; i < plain; i++) {
        result[i] = qpos[i] + dq[i];
    }
    if (span.has_quaternion) {
        const uk_quat turn = uk_quat_exp(uk_vec3_load(dq + plain));
        uk_quat_store(uk_quat_multiply(load_unit_quaternion(qpos + plain), turn), result + plain);
    }
}

uk_status uk_model_integrate(const uk_model *model, const double *qpos, const double *dq,
                             double *result, uk_error *error) {
    UK_REQUIRE(model, error);
    if (model->nq == 0) {
        return UK_OK;
    }
    UK_REQUIRE(result, error);
    UK_TRY(uk_model_check_qpos(model, "qpos", qpos, error));
    UK_TRY(uk_check_finite("dq", dq, model->nv, error));
    for (int joint = 0; joint < model->description.joints.count; joint++) {
        const joint_span span = span_of(model, joint);
        integrate_joint(span, qpos + span.qpos, dq + span.qvel, result + span.qpos);
    }
    return UK_OK;
}

static void difference_of_joint(joint_span span, const double *from, const double *to, double *dq) {
    const int plain = span.plain_count;
    for (int i = 0; i < plain; i++) {
        dq[i] = to[i] - from[i];
    }
    if (span.has_quaternion) {
        const uk_vec3 turn = uk_quat_difference(load_unit_quaternion(from + plain),
                                                load_unit_quaternion(to + plain));
        uk_vec3_store(turn, dq + plain);
    }
}

uk_status uk_model_difference(const uk_model *model, const double *qpos_from, const double *qpos_to,
                              double *dq, uk_error *error) {
    UK_REQUIRE(model, error);
    if (model->nq == 0) {
        return UK_OK;
    }
    UK_REQUIRE(dq, error);
    UK_TRY(uk_model_check_qpos(model, "qpos_from", qpos_from, error));
    UK_TRY(uk_model_check_qpos(model, "qpos_to", qpos_to, error));
    for (int joint = 0; joint < model->description.joints.count; joint++) {
        const joint_span span = span_of(model, joint);
        difference_of_joint(span, qpos_from + span.qpos, qpos_to + span.qpos, dq + span.qvel);
    }
    return UK_OK;
}
