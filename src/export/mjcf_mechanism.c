/* Tendons, closures and actuators as MJCF. */
#include <stdlib.h>
#include <string.h>

#include "src/export/mjcf.h"
#include "src/model/objects.h"
#include "src/model/unit.h"
#include "src/support/error.h"
#include "ukemi/loops.h"

/* What MJCF leaves to qpos0. */
typedef struct reference_pose {
    double *lengths; /* tendons */
    double *gaps;    /* closures x 2 */
} reference_pose;

static uk_status find_tendon_tag(const uk_description *description, int tendon, const char **tag,
                                 uk_error *error) {
    int joints = 0;
    int spans = 0;
    bool is_positive = true;
    for (int i = 0; i < description->tendon_parts.count; i++) {
        const uk_tendon_part *part = &description->tendon_parts.items[i];
        if (part->tendon == tendon) {
            ++*(part->joint >= 0 ? &joints : &spans);
            is_positive = is_positive && (part->joint >= 0 || part->coefficient > 0);
        }
    }
    *tag = joints > 0 ? "fixed" : "spatial";
    return (joints > 0) != (spans > 0) && is_positive
               ? UK_OK
               : UK_FAIL(error, UK_BAD_MODEL,
                         "MJCF cannot hold tendon \"%s\"; it must be of joints alone, or of sites "
                         "alone with positive coefficients",
                         description->tendons.items[tendon].name);
}

static void write_site_stop(FILE *file, const uk_description *description, int site) {
    uk_mjcf_open_tag(file, 3, "site", NULL);
    uk_xml_text(file, "site", description->sites.items[site].name);
    uk_xml_raw(file, "/>\n");
}

/* A pulley starts a new branch, and scales it. */
static void write_path(FILE *file, const uk_description *description, int tendon) {
    const uk_tendon_part *last = NULL;
    for (int i = 0; i < description->tendon_parts.count; i++) {
        const uk_tendon_part *part = &description->tendon_parts.items[i];
        if (part->tendon != tendon) {
            continue;
        }
        if (part->joint >= 0) {
            uk_mjcf_open_tag(file, 3, "joint", NULL);
            uk_xml_text(file, "joint", description->joints.items[part->joint].name);
            uk_xml_number(file, "coef", part->coefficient);
            uk_xml_raw(file, "/>\n");
            continue;
        }
        if (!last || last->sites[1] != part->sites[0] || last->coefficient != part->coefficient) {
            if (last || part->coefficient != 1) {
                uk_mjcf_open_tag(file, 3, "pulley", NULL);
                uk_xml_number(file, "divisor", 1 / part->coefficient);
                uk_xml_raw(file, "/>\n");
            }
            write_site_stop(file, description, part->sites[0]);
        }
        write_site_stop(file, description, part->sites[1]);
        last = part;
    }
}

static uk_status write_tendon(FILE *file, const uk_description *description, int index,
                              uk_error *error) {
    const uk_tendon_spec *tendon = &description->tendons.items[index];
    const char *tag = NULL;
    UK_TRY(find_tendon_tag(description, index, &tag, error));
    uk_mjcf_open_tag(file, 2, tag, tendon->name);
    if (tendon->limited) {
        uk_mjcf_put_range(file, "range", tendon->range);
    }
    uk_mjcf_put_unless_zero(file, "stiffness", &tendon->stiffness, 1);
    uk_mjcf_put_unless_zero(file, "damping", &tendon->damping, 1);
    uk_mjcf_put_unless_zero(file, "frictionloss", &tendon->friction_loss, 1);
    if (tendon->rest[0] == -1) { /* Alone, it would ask for the length at rest. */
        uk_mjcf_put_range(file, "springlength", tendon->rest);
    } else {
        uk_xml_numbers(file, "springlength", tendon->rest, 2);
    }
    uk_xml_raw(file, ">\n");
    write_path(file, description, index);
    (void)fprintf(file, "    </%s>\n", tag);
    return UK_OK;
}

/* MJCF measures both from qpos0, so the polynomial is expanded about that, by Horner's scheme. */
static void put_coupling(FILE *file, const uk_model *model, const uk_closure_spec *closure,
                         const double *lengths) {
    const bool is_joint = closure->type == UK_CLOSE_JOINTS;
    const int ends[2] = {closure->child, closure->parent};
    const char *const attributes[2][2] = {{"tendon1", "tendon2"}, {"joint1", "joint2"}};
    double shifts[2] = {0};
    for (int i = 0; i < 2 && ends[i] >= 0; i++) {
        uk_xml_text(file, attributes[is_joint][i],
                    uk_model_name(model, is_joint ? UK_JOINT : UK_TENDON, ends[i]));
        shifts[i] = (is_joint ? model->qpos0[model->joints[ends[i]].qpos] : lengths[ends[i]]) -
                    closure->references[i];
    }
    double terms[5];
    memcpy(terms, closure->coefficients, sizeof terms);
    for (int done = 0; done < 4; done++) {
        for (int k = 3; k >= done; k--) {
            terms[k] += shifts[1] * terms[k + 1];
        }
    }
    terms[0] -= shifts[0];
    uk_xml_numbers(file, "polycoef", terms, 5);
}

/* The parent's frame has its body's axes in a weld; a custom entry turns both frames from there. */
static void put_weld(FILE *file, const uk_closure_spec *closure) {
    double pose[7];
    memcpy(pose, closure->position, sizeof closure->position);
    uk_quat_store(uk_quat_multiply(uk_quat_load(closure->quaternion),
                                   uk_quat_conjugate(uk_quat_load(closure->parent_quaternion))),
                  pose + 3);
    uk_xml_numbers(file, "anchor", closure->parent_position, 3);
    uk_xml_numbers(file, "relpose", pose, 7);
    if (closure->freedoms & (unsigned)UK_BALL) {
        uk_xml_number(file, "torquescale", 0);
    }
}

static void write_closure(FILE *file, const uk_model *model, int index, reference_pose pose) {
    const double rounding = 1e-14; /* m */
    const uk_closure_spec *closure = &model->description.closures.items[index];
    if (closure->type != UK_CLOSE_BODIES) {
        uk_mjcf_open_tag(file, 2, closure->type == UK_CLOSE_JOINTS ? "joint" : "tendon",
                         closure->name);
        put_coupling(file, model, closure, pose.lengths);
    } else {
        const bool connects =
            closure->freedoms == UK_BALL && pose.gaps[2 * (size_t)index] < rounding;
        uk_mjcf_open_tag(file, 2, connects ? "connect" : "weld", closure->name);
        uk_xml_text(file, "body1", uk_xml_body_name(&model->description, closure->child));
        uk_xml_text(file, "body2", uk_xml_body_name(&model->description, closure->parent));
        if (connects) {
            uk_xml_numbers(file, "anchor", closure->position, 3);
        } else {
            put_weld(file, closure);
        }
    }
    uk_xml_raw(file, closure->inactive ? " active=\"false\"/>\n" : "/>\n");
}

static uk_status write_closures(FILE *file, const uk_model *model, uk_error *error) {
    const size_t tendons = (size_t)model->description.tendons.count;
    const int closures = model->description.closures.count;
    uk_simulation *simulation = NULL;
    UK_TRY(uk_simulation_create(model, NULL, &simulation, error));
    double *values = malloc((tendons + 2 * (size_t)closures) * sizeof *values);
    if (values) {
        const reference_pose pose = {values, values + tendons};
        uk_simulation_tendon_lengths(simulation, pose.lengths);
        uk_simulation_closure_gaps(simulation, pose.gaps);
        for (int c = 0; c < closures; c++) {
            write_closure(file, model, c, pose);
        }
    }
    const uk_status status = values ? UK_OK : UK_FAIL_MEMORY(error);
    free(values);
    uk_simulation_free(simulation);
    return status;
}

static bool is_idle(const uk_actuator_spec *actuator) {
    return actuator->transmission == UK_DRIVES_JOINT && actuator->joint < 0;
}

/* What MuJoCo gets for a prescribed motion: a servo that settles in about ten steps. */
static uk_actuator_spec servo_for(const uk_model *model, uk_actuator_spec actuator) {
    const double rate = 1 / (10 * model->description.options.timestep);
    const double mass = (actuator.transmission == UK_DRIVES_TENDON
                             ? model->scales.gauge_mass[actuator.target]
                             : model->scales.dof_mass[model->joints[actuator.joint].dof]) /
                        (actuator.gear[0] * actuator.gear[0]);
    const bool holds_position = actuator.type == UK_ACTUATOR_PRESCRIBED_POSITION;
    actuator.type = holds_position ? UK_ACTUATOR_POSITION : UK_ACTUATOR_VELOCITY;
    actuator.kp = holds_position ? mass * rate * rate : 0;
    actuator.kv = 2 * mass * rate;
    return actuator;
}

static void put_general_law(FILE *file, const uk_actuator_spec *actuator) {
    const double plain_gains[] = {1, actuator->kp, actuator->kv, actuator->gain[0]};
    const double *gain = actuator->gain;
    uk_xml_text(file, "gaintype", gain[1] != 0 || gain[2] != 0 ? "affine" : "fixed");
    uk_xml_numbers(file, "gainprm", (double[]){plain_gains[actuator->type], gain[1], gain[2]}, 3);
    uk_xml_text(file, "biastype", "affine");
    uk_xml_numbers(file, "biasprm", (double[]){actuator->bias, 0 - actuator->kp, 0 - actuator->kv},
                   3);
    if (actuator->activation == UK_ACTIVATION_NONE) {
        return;
    }
    const bool filters = actuator->activation == UK_ACTIVATION_FILTER;
    uk_xml_text(file, "dyntype", filters ? "filterexact" : "integrator");
    uk_mjcf_put_unless_zero(file, "dynprm", &actuator->time_constant, 1);
    if (actuator->activation_limited) {
        uk_mjcf_put_range(file, "actrange", actuator->activation_range);
    }
}

static void write_actuator(FILE *file, const uk_description *description,
                           const uk_actuator_spec *actuator) {
    static const char *const tags[] = {"motor", "position", "velocity", "general"};
    static const char *const attributes[] = {"joint", "tendon", "site"};
    static const uk_object kinds[] = {UK_JOINT, UK_TENDON, UK_SITE};
    const bool is_general =
        actuator->type == UK_ACTUATOR_GENERAL || actuator->activation != UK_ACTIVATION_NONE;
    const uk_transmission way = actuator->transmission;
    uk_mjcf_open_tag(file, 2, tags[is_general ? UK_ACTUATOR_GENERAL : actuator->type],
                     actuator->name);
    uk_xml_text(file, attributes[way],
                uk_object_name(description, kinds[way],
                               way == UK_DRIVES_JOINT ? actuator->joint : actuator->target));
    uk_xml_numbers(file, "gear", actuator->gear, uk_actuator_gear_count(description, actuator));
    if (is_general) {
        put_general_law(file, actuator);
    }
    if (!is_general && uk_actuator_has_kp(actuator->type)) {
        uk_xml_number(file, "kp", actuator->kp);
    }
    if (!is_general && uk_actuator_has_kv(actuator->type)) {
        uk_xml_number(file, "kv", actuator->kv);
    }
    if (actuator->ctrl_limited) {
        uk_mjcf_put_range(file, "ctrlrange", actuator->ctrl_range);
    }
    if (actuator->force_limited) {
        uk_mjcf_put_range(file, "forcerange", actuator->force_range);
    }
    uk_xml_raw(file, "/>\n");
}

/* Turns it into one that MJCF can state. One that drives nothing gets a gear of 0. */
static uk_status make_writable(const uk_model *model, uk_actuator_spec *actuator, uk_error *error) {
    const char *obstacle = NULL;
    if (is_idle(actuator)) {
        actuator->type = UK_ACTUATOR_MOTOR;
        actuator->joint = 0;
        actuator->kp = actuator->kv = actuator->bias = 0;
        memset(actuator->gear, 0, sizeof actuator->gear);
        memset(actuator->gain, 0, sizeof actuator->gain);
        obstacle = model->description.joints.count == 0 ? "there is no joint" : NULL;
    } else if (uk_actuator_is_prescribed(actuator->type)) {
        *actuator = servo_for(model, *actuator);
    } else if (actuator->kv < 0 && actuator->kp == actuator->gain[0]) {
        obstacle = "a servo's negative kv would be read as a damping ratio";
    }
    return obstacle ? UK_FAIL(error, UK_BAD_MODEL, "MJCF cannot hold actuator \"%s\", as %s",
                              actuator->name, obstacle)
                    : UK_OK;
}

uk_status uk_mjcf_write_mechanism(const uk_model *model, FILE *file, uk_stop stop,
                                  uk_error *error) {
    const uk_description *description = &model->description;
    uk_xml_raw(file, "  <tendon>\n");
    for (int t = 0; t < description->tendons.count; t++) {
        UK_TRY(uk_check_saving(stop, error));
        UK_TRY(write_tendon(file, description, t, error));
    }
    uk_xml_raw(file, "  </tendon>\n  <equality>\n");
    UK_TRY(description->closures.count > 0 ? write_closures(file, model, error) : UK_OK);
    uk_xml_raw(file, "  </equality>\n  <actuator>\n");
    for (int a = 0; a < description->actuators.count; a++) {
        uk_actuator_spec actuator = description->actuators.items[a];
        UK_TRY(make_writable(model, &actuator, error));
        write_actuator(file, description, &actuator);
    }
    uk_xml_raw(file, "  </actuator>\n");
    return UK_OK;
}

static void write_closure_custom(FILE *file, const uk_closure_spec *closure) {
    static const char *const words[] = {" x", " y", " z", " rx", " ry", " rz"};
    if (closure->freedoms != UK_WELD && closure->freedoms != UK_BALL) {
        char text[sizeof " x y z rx ry rz"] = "";
        for (unsigned k = 0; k < 6; k++) {
            const size_t used = strlen(text);
            (void)snprintf(text + used, sizeof text - used, "%s",
                           closure->freedoms & 1U << k ? words[k] : "");
        }
        uk_mjcf_write_text(file, (uk_custom_name){"closure", closure->name, "freedoms"}, text + 1);
    }
    if (closure->freedoms != UK_BALL &&
        uk_largest_magnitude(closure->parent_quaternion + 1, 3) > 0) {
        uk_mjcf_write_numeric(file, (uk_custom_name){"closure", closure->name, "quat"},
                              closure->parent_quaternion, 4);
    }
    if (closure->pitch != 0) {
        uk_mjcf_write_numeric(file, (uk_custom_name){"closure", closure->name, "pitch"},
                              &closure->pitch, 1);
    }
}

void uk_mjcf_write_mechanism_custom(const uk_description *description, FILE *file) {
    for (int c = 0; c < description->closures.count; c++) {
        if (description->closures.items[c].type == UK_CLOSE_BODIES) {
            write_closure_custom(file, &description->closures.items[c]);
        }
    }
    for (int a = 0; a < description->actuators.count; a++) {
        const uk_actuator_spec *actuator = &description->actuators.items[a];
        if (uk_actuator_is_prescribed(actuator->type) && !is_idle(actuator)) {
            uk_mjcf_write_numeric(file, (uk_custom_name){"actuator", actuator->name, "prescribed"},
                                  (double[]){1}, 1);
        }
    }
}
