#include "src/model/scales.h"

#include <stdlib.h>
#include <string.h>

#include "src/model/ballast.h"
#include "src/model/linkage/gauges.h"
#include "src/model/shapes.h"
#include "src/support/error.h"

typedef struct survey {
    uk_frames frames;
    uk_tree_factors factors;
    uk_mat6 *blocks;     /* links: composite inertias, then mobilities. */
    double *locked_mass; /* nv: the mass matrix's diagonal. */
    uk_vec6 *twists;     /* links */
    double *scratch;     /* 2 nv */
} survey;

static void lay_out(survey *s, const uk_model *model, uk_layout *layout) {
    uk_frames_layout(&s->frames, model, layout);
    uk_tree_factors_layout(&s->factors, &model->tree, layout);
    UK_TAKE(layout, s->blocks, model->tree.node_count);
    UK_TAKE(layout, s->locked_mass, model->nv);
    UK_TAKE(layout, s->twists, model->tree.node_count);
    UK_TAKE(layout, s->scratch, 2 * model->nv);
}

static void measure_locked_masses(const uk_model *model, survey *s) {
    memset(s->blocks, 0, (size_t)model->tree.node_count * sizeof *s->blocks);
    for (int i = model->tree.node_count - 1; i >= 0; i--) {
        const uk_tree_node node = model->tree.nodes[i];
        const uk_mat6 own = uk_link_inertia(&model->links[i], &s->frames.links[i]);
        uk_mat6_accumulate(&s->blocks[i], 1, &own);
        for (int j = node.first; j < node.first + node.count; j++) {
            const uk_vec6 momentum = uk_mat6_apply(&s->blocks[i], &s->frames.axes[j]);
            s->locked_mass[j] =
                uk_vec6_dot(&momentum, &s->frames.axes[j]) + uk_dof_joint(model, j)->armature;
        }
        if (node.parent != UK_WORLD) {
            uk_mat6_accumulate(&s->blocks[node.parent], 1, &s->blocks[i]);
        }
    }
}

/* A later joint of the same body whose twist is parallel to that of `dof`, or NULL. */
static const uk_joint_spec *find_twin(const uk_model *model, const survey *s, int dof) {
    const uk_joint_spec *joint = uk_dof_joint(model, dof);
    const uk_vec6 *own = &s->frames.axes[dof];
    for (int k = dof + 1; k < model->nv && uk_dof_joint(model, k)->body == joint->body; k++) {
        const uk_vec6 *other = &s->frames.axes[k];
        const double shared = uk_vec6_dot(own, other);
        if (shared * shared > (1 - 1e-12) * uk_vec6_dot(own, own) * uk_vec6_dot(other, other)) {
            return uk_dof_joint(model, k);
        }
    }
    return NULL;
}

static uk_status refuse_inertialess(const uk_model *model, const survey *s, int dof,
                                    uk_error *error) {
    const char *source = model->description.options.source;
    const uk_joint_spec *joint = uk_dof_joint(model, dof);
    const char *body = model->description.bodies.items[joint->body].name;
    const uk_joint_spec *twin = find_twin(model, s, dof);
    if (twin && s->locked_mass[dof] > 0) {
        return UK_FAIL_AT(
            error, UK_BAD_MODEL, source, joint->line,
            "joint \"%s\": it moves body \"%s\" on the same axis as joint \"%s\", so no "
            "mass resists their moving against each other; remove one, or give one an armature",
            joint->name, body, twin->name);
    }
    return UK_FAIL_AT(error, UK_BAD_MODEL, source, joint->line,
                      "joint \"%s\": it can move without moving any mass; give body \"%s\" "
                      "a mass and an inertia, or the joint an armature",
                      joint->name, body);
}

static uk_status refuse_inertia(const uk_model *model, const survey *s, int dof, uk_error *error) {
    const uk_joint_spec *joint = uk_dof_joint(model, dof);
    return UK_FAIL_AT(
        error, UK_BAD_MODEL, model->description.options.source, joint->line,
        "joint \"%s\": the inertia that it moves, %g, is too %s to compute with; check the "
        "sizes, masses and positions of body \"%s\" and those that it carries",
        joint->name, s->locked_mass[dof], s->locked_mass[dof] < 1 ? "small" : "large",
        model->description.bodies.items[joint->body].name);
}

/* Factoring stops at the first zero pivot from the end, and leaves its inverse 0. */
static uk_status check_pivots(const uk_model *model, const survey *s, uk_error *error) {
    const double rounding = 1e-13;
    for (int j = model->nv - 1; j >= 0; j--) {
        const double mass = s->locked_mass[j];
        if (mass != 0 && !isnormal(mass * mass)) { /* The solver multiplies masses together. */
            return refuse_inertia(model, s, j, error);
        }
        const double inverse = s->factors.pivots[j].inverse;
        if (!(inverse > 0 && mass > 0 && rounding * inverse * mass < 1)) {
            return refuse_inertialess(model, s, j, error);
        }
    }
    return UK_OK;
}

static double total_mass(const uk_model *model) {
    double mass = 0;
    for (int i = 0; i < model->tree.node_count; i++) {
        mass += model->links[i].inertia.mass;
    }
    return mass;
}

static double balance_mass(const uk_model *model, const survey *s, int dof) {
    return sqrt(model->scales.dof_mass[dof] * s->locked_mass[dof]);
}

/* That of the gauge's ends in any direction, since other poses pull them other ways. */
static double ends_mobility(const uk_model *model, const survey *s, const uk_gauge *gauge) {
    double sum = 0;
    for (int i = gauge->first_strand; i < gauge->end_strand; i++) {
        const uk_strand *strand = &model->linkage.strands.items[i];
        const bool is_force = strand->kind == UK_STRAND_SPAN || strand->kind == UK_STRAND_SHIFT;
        for (int end = 0; end < 2 && is_force; end++) {
            if (strand->ends[end].tap >= 0) {
                sum += strand->weight * strand->weight *
                       uk_mean_mobility(&s->blocks[strand->ends[end].link],
                                        uk_strand_point(strand, end, &s->frames), 0);
            }
        }
    }
    return sum;
}

/* A gauge that no joint changes at qpos0 is taken to move the whole model. */
static double gauge_mass(uk_model *model, const survey *s, int g) {
    const uk_gauge *gauge = &model->linkage.gauges.items[g];
    const uk_gauge_pose pose = {.frames = &s->frames, .qpos = model->qpos0};
    if (gauge->kind == UK_JOINT) {
        const double *masses = model->scales.dof_mass + model->joints[gauge->object].dof;
        return uk_max(masses[0], uk_max(masses[1], masses[2]));
    }
    if (gauge->tap_count == 0) {
        return 1;
    }
    const uk_tap *taps = model->linkage.taps.items + gauge->first_tap;
    (void)uk_gauge_measure(model, g, &pose, model->linkage.taps.items, UK_LEFT);
    memset(s->twists, 0, (size_t)model->tree.node_count * sizeof *s->twists);
    memset(s->scratch, 0, (size_t)model->nv * sizeof *s->scratch);
    uk_taps_push(taps, gauge->tap_count, 1, s->twists, s->scratch);
    uk_tree_solve(&model->tree, &s->factors, s->twists, s->scratch);
    const double mobility =
        uk_max(uk_taps_sense(taps, gauge->tap_count, UK_LEFT, s->twists, s->scratch),
               ends_mobility(model, s, gauge));
    const double lever = gauge->is_angle ? model->scales.length : 1;
    const double whole =
        model->scales.total_mass > 0 ? model->scales.total_mass * lever * lever : 1;
    const double immobile = taps->is_coordinate ? 0 : 1e-3 / whole;
    return mobility > immobile ? 1 / mobility : whole;
}

/* m: the root mean square distance of its mass from its centre. */
static double gyration_radius(const uk_link *link) {
    const uk_mat3 tensor = link->inertia.tensor;
    const double trace = tensor.row[0].x + tensor.row[1].y + tensor.row[2].z;
    return link->inertia.mass > 0 ? sqrt(uk_max(0, trace) / (2 * link->inertia.mass)) : 0;
}

static void measure_scales(uk_model *model, const survey *s) {
    uk_scales *scales = &model->scales;
    for (int j = 0; j < model->nv; j++) {
        scales->balance_mass[j] = balance_mass(model, s, j);
    }
    scales->total_mass = total_mass(model);
    scales->mass_growth = 1;
    scales->length = 1e-3;
    for (int i = 0; i < model->tree.node_count; i++) {
        scales->length = uk_max(scales->length, uk_vec3_norm(s->frames.links[i].com));
        scales->length = uk_max(scales->length, gyration_radius(&model->links[i]));
    }
    for (int g = 0; g < model->description.geoms.count; g++) {
        const uk_placement place = model->geoms[g];
        if (place.link != UK_WORLD) {
            const uk_surface *surface = model->surfaces[g];
            const uk_vec3 middle =
                uk_pose_apply(place.pose, surface ? surface->centre : (uk_vec3){0});
            const uk_vec3 centre = uk_frame_point(&s->frames.links[place.link], middle);
            const double radius =
                surface ? surface->bound : uk_shape_bound(&model->description.geoms.items[g]);
            scales->geom_mobility[g] = uk_mean_mobility(&s->blocks[place.link], centre, radius);
            scales->length = uk_max(scales->length, uk_vec3_norm(centre) + radius);
        }
    }
    for (int g = 0; g < model->linkage.end_tie; g++) {
        scales->gauge_mass[g] = gauge_mass(model, s, g);
    }
}

/* A geom can be out of all proportion to the inertia of its body. */
static uk_status check_geoms(const uk_model *model, uk_error *error) {
    for (int g = 0; g < model->description.geoms.count; g++) {
        const uk_geom_spec *geom = &model->description.geoms.items[g];
        const double mobility = model->scales.geom_mobility[g];
        if (!isfinite(mobility * mobility)) {
            return UK_FAIL_AT(
                error, UK_BAD_MODEL, model->description.options.source, geom->line,
                "geom \"%s\": it is too large, or too far from its body, to compute with; "
                "check its size and position",
                geom->name);
        }
    }
    return UK_OK;
}

static double mass_growth(const uk_model *model, const survey *s, const uk_scales *kept) {
    double growth = kept->total_mass > 0 ? uk_max(1, total_mass(model) / kept->total_mass) : 1;
    for (int j = 0; j < model->nv; j++) {
        growth = uk_max(growth, model->scales.dof_mass[j] / kept->dof_mass[j]);
        growth = uk_max(growth, balance_mass(model, s, j) / kept->balance_mass[j]);
    }
    return growth;
}

static void keep_scales(uk_model *model, const uk_scales *kept) {
    uk_scales *scales = &model->scales;
    memcpy(scales->dof_mass, kept->dof_mass, (size_t)model->nv * sizeof(double));
    memcpy(scales->balance_mass, kept->balance_mass, (size_t)model->nv * sizeof(double));
    memcpy(scales->geom_mobility, kept->geom_mobility,
           (size_t)model->description.geoms.count * sizeof(double));
    memcpy(scales->gauge_mass, kept->gauge_mass, (size_t)model->linkage.end_tie * sizeof(double));
    scales->total_mass = kept->total_mass;
    scales->length = kept->length;
}

/* A spring that swings through over a radian a step cannot be followed, and is better damped.
 * Stability does not rest on this choice, so one pose is enough to make it; see passive.c. */
static void classify_springs(uk_model *model) {
    const double h = model->description.options.timestep;
    for (int j = 0; j < model->nv; j++) {
        model->dofs[j].stiff_spring =
            uk_dof_joint(model, j)->stiffness * h * h > model->scales.dof_mass[j];
    }
}

/* Leaves the inverse of each degree of freedom's mass in the scales. */
static uk_status invert_mass(uk_model *model, survey *s, uk_error *error) {
    measure_locked_masses(model, s);
    uk_factor_mass(model, &s->frames, &s->factors);
    UK_TRY(check_pivots(model, s, error));
    uk_tree_invert(&model->tree, &s->factors, s->blocks, model->scales.dof_mass);
    return UK_OK;
}

static uk_status measure(uk_model *model, const uk_model *original, survey *s, uk_error *error) {
    uk_frames_place(model, model->qpos0, &s->frames);
    UK_TRY(invert_mass(model, s, error));
    if (uk_ballast_links(model, original, &s->frames, s->blocks, s->scratch)) {
        UK_TRY(invert_mass(model, s, error));
    }
    for (int j = 0; j < model->nv; j++) {
        model->scales.dof_mass[j] = 1 / model->scales.dof_mass[j];
    }
    classify_springs(model);
    if (original) {
        model->scales.mass_growth = mass_growth(model, s, &original->scales);
        keep_scales(model, &original->scales);
        return UK_OK;
    }
    measure_scales(model, s);
    return check_geoms(model, error);
}

uk_status uk_model_measure(uk_model *model, const uk_model *original, uk_error *error) {
    survey s;
    uk_layout layout = {0};
    lay_out(&s, model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(&s, model, &layout);
    const uk_status status = measure(model, original, &s, error);
    free(layout.block);
    return status;
}
