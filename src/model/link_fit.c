#include "src/model/link_fit.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "src/math/spatial.h"
#include "src/model/unit.h"

enum { TWIST = 6, MOST_ITERATIONS = 100, STARTS_PER_HINGE = 3, MOST_VARIED_HINGES = 4 };

/* The arrays from `qpos` on hold one link's coordinates, motion after motion. */
struct uk_link_fitter {
    const uk_model *model;
    const uk_motion *motions;
    const uk_dof *dofs;
    int motion_count;
    int nq;
    int nv;
    uk_pose base; /* Before the motions. */
    uk_pose wanted;
    double length;      /* m: the distance that weighs as much as a radian. */
    double *qpos;       /* nq */
    double *current;    /* nq: as it came in. */
    double *best;       /* nq */
    uk_vec6 *axes;      /* nv: the twist of the link's frame for a unit of each velocity. */
    double *matrix;     /* (TWIST + nv) x nv, by columns. */
    double *solution;   /* TWIST + nv */
    lapack_int *pivots; /* nv */
    double *work;       /* work_size */
    int work_size;
    void *memory;
};

typedef struct fit_score {
    double miss;   /* m and rad together. */
    double travel; /* rad: how far the hinges are from their current angles. */
} fit_score;

static void lay_out(uk_link_fitter *fitter, int most_nv, uk_layout *layout) {
    const int most_nq = 2 * most_nv;
    fitter->work_size = 4 * most_nv + 1; /* The least that dgelsy accepts. */
    UK_TAKE(layout, fitter->qpos, most_nq);
    UK_TAKE(layout, fitter->current, most_nq);
    UK_TAKE(layout, fitter->best, most_nq);
    UK_TAKE(layout, fitter->axes, most_nv);
    UK_TAKE(layout, fitter->matrix, (size_t)(TWIST + most_nv) * (size_t)most_nv);
    UK_TAKE(layout, fitter->solution, TWIST + most_nv);
    UK_TAKE(layout, fitter->pivots, most_nv);
    UK_TAKE(layout, fitter->work, fitter->work_size);
}

uk_link_fitter *uk_link_fitter_create(const uk_model *model) {
    int most_nv = 0;
    for (int link = 0; link < model->tree.node_count; link++) {
        const int nv = model->tree.nodes[link].count;
        most_nv = nv > most_nv ? nv : most_nv;
    }
    uk_link_fitter *fitter = calloc(1, sizeof *fitter);
    if (!fitter) {
        return NULL;
    }
    uk_layout layout = {0};
    lay_out(fitter, most_nv, &layout);
    if (!uk_layout_allocate(&layout)) {
        free(fitter);
        return NULL;
    }
    lay_out(fitter, most_nv, &layout);
    fitter->model = model;
    fitter->memory = layout.block;
    return fitter;
}

void uk_link_fitter_free(uk_link_fitter *fitter) {
    if (fitter) {
        free(fitter->memory);
        free(fitter);
    }
}

/* Returns the pose after one motion, and gives its axes as twists at the world's origin. */
static uk_pose apply_motion(const uk_motion *motion, const double *qpos, uk_pose pose,
                            uk_vec6 *axes) {
    if (motion->type == UK_JOINT_SLIDE) {
        const uk_vec3 axis = uk_quat_rotate(pose.rotation, motion->axis);
        axes[0] = uk_spatial((uk_vec3){0}, axis);
        return (uk_pose){uk_vec3_add_scaled(pose.position, qpos[0] - motion->reference, axis),
                         pose.rotation};
    }
    const bool is_ball = motion->type == UK_JOINT_BALL;
    const uk_vec3 anchor = uk_pose_apply(pose, motion->anchor);
    const uk_quat turn =
        is_ball ? uk_quat_load(qpos)
                : uk_quat_exp(uk_vec3_scale(qpos[0] - motion->reference, motion->axis));
    const uk_quat rotation = uk_quat_normalize(uk_quat_multiply(pose.rotation, turn));
    for (int i = 0; i < uk_joint_nv(motion->type); i++) {
        const uk_vec3 axis = uk_quat_rotate(rotation, is_ball ? uk_vec3_basis(i) : motion->axis);
        axes[i] = uk_spatial(axis, uk_vec3_cross(anchor, axis));
    }
    return (uk_pose){uk_vec3_sub(anchor, uk_quat_rotate(rotation, motion->anchor)), rotation};
}

/* Returns the link's pose at `qpos`, and brings `axes` up to date. */
static uk_pose place(uk_link_fitter *fitter) {
    uk_pose pose = fitter->base;
    const double *qpos = fitter->qpos;
    uk_vec6 *axes = fitter->axes;
    for (int i = 0; i < fitter->motion_count; i++) {
        const uk_motion *motion = &fitter->motions[i];
        pose = apply_motion(motion, qpos, pose, axes);
        qpos += uk_joint_nq(motion->type);
        axes += uk_joint_nv(motion->type);
    }
    for (int j = 0; j < fitter->nv; j++) {
        uk_vec6 *axis = &fitter->axes[j];
        *axis = uk_spatial(uk_angular(axis), uk_velocity_at(axis, pose.position));
    }
    return pose;
}

/* The twist that leads from the pose at `qpos` to the wanted one. */
static uk_vec6 pose_residual(uk_link_fitter *fitter) {
    const uk_pose pose = place(fitter);
    const uk_vec3 turn = uk_quat_difference(pose.rotation, fitter->wanted.rotation);
    return uk_spatial(uk_quat_rotate(pose.rotation, turn),
                      uk_vec3_sub(fitter->wanted.position, pose.position));
}

static uk_vec6 weigh(const uk_link_fitter *fitter, const uk_vec6 *twist) {
    return uk_spatial(uk_angular(twist), uk_vec3_scale(1 / fitter->length, uk_linear(twist)));
}

static double twist_norm(const uk_vec6 *twist) {
    return sqrt(uk_vec6_dot(twist, twist));
}

/* Leaves in `solution` the shortest x that minimises |weigh(axes x) - residual|^2 plus the squares
 * of `damping` times each turn in x. Directions weaker than `cutoff`, relatively, are left out. */
static void solve_least_squares(uk_link_fitter *fitter, const uk_vec6 *residual, double damping,
                                double cutoff) {
    const size_t nv = (size_t)fitter->nv;
    const size_t rows = TWIST + nv;
    memset(fitter->matrix, 0, rows * nv * sizeof *fitter->matrix);
    memset(fitter->solution, 0, rows * sizeof *fitter->solution);
    bool finite = isfinite(twist_norm(residual));
    for (size_t j = 0; j < nv; j++) {
        const uk_vec6 axis = weigh(fitter, &fitter->axes[j]);
        double *column = fitter->matrix + j * rows;
        memcpy(column, axis.v, sizeof axis.v);
        column[TWIST + j] = damping * uk_vec3_norm(uk_angular(&axis));
        fitter->pivots[j] = 0;
        finite = finite && isfinite(twist_norm(&axis));
    }
    if (!finite) { /* LAPACK would print a complaint. */
        return;
    }
    memcpy(fitter->solution, residual->v, sizeof residual->v);
    lapack_int rank = 0;
    (void)LAPACKE_dgelsy_work(LAPACK_COL_MAJOR, (lapack_int)rows, (lapack_int)nv, 1, fitter->matrix,
                              (lapack_int)rows, fitter->solution, (lapack_int)rows, fitter->pivots,
                              cutoff, &rank, fitter->work, fitter->work_size);
}

/* Moves `qpos` along `solution`, and returns the length of that step. */
static double take_step(uk_link_fitter *fitter) {
    double *qpos = fitter->qpos;
    const double *step = fitter->solution;
    for (int i = 0; i < fitter->motion_count; i++) {
        const uk_joint_type type = fitter->motions[i].type;
        if (type == UK_JOINT_BALL) {
            const uk_quat turn = uk_quat_exp(uk_vec3_load(step));
            uk_quat_store(uk_quat_normalize(uk_quat_multiply(uk_quat_load(qpos), turn)), qpos);
        } else {
            qpos[0] += step[0];
        }
        qpos += uk_joint_nq(type);
        step += uk_joint_nv(type);
    }
    return sqrt(uk_sum_of_squares(fitter->solution, fitter->nv));
}

/* Levenberg-Marquardt; returns the weighted miss that is left. A damping of half the residual keeps
 * each turn under a radian, singular poses included, and fades fast enough to converge
 * quadratically. */
static double descend(uk_link_fitter *fitter, double length) {
    const double rounding = 1e-15;
    const double negligible = 1e-12;
    fitter->length = length;
    double step = INFINITY;
    for (int i = 0;; i++) {
        const uk_vec6 miss = pose_residual(fitter);
        const uk_vec6 residual = weigh(fitter, &miss);
        const double size = twist_norm(&residual);
        if (size < rounding || step < negligible || i == MOST_ITERATIONS) {
            return size;
        }
        solve_least_squares(fitter, &residual, size / 2, negligible);
        step = take_step(fitter);
    }
}

/* m: no less than the link's levers are long. */
static double reach(const uk_link_fitter *fitter) {
    double sum = 1 + uk_vec3_norm(uk_vec3_sub(fitter->wanted.position, fitter->base.position));
    for (int i = 0; i < fitter->motion_count; i++) {
        sum += uk_vec3_norm(fitter->motions[i].anchor);
    }
    return sum;
}

/* Takes whole turns off each hinge, and returns how far they then are from their current angles. */
static double unwind_hinges(uk_link_fitter *fitter) {
    double travel_squared = 0;
    for (int i = 0, at = 0; i < fitter->motion_count;
         at += uk_joint_nq(fitter->motions[i++].type)) {
        if (fitter->motions[i].type == UK_JOINT_HINGE) {
            const double travel = remainder(fitter->qpos[at] - fitter->current[at], 2 * UK_PI);
            fitter->qpos[at] = fitter->current[at] + travel;
            travel_squared += travel * travel;
        }
    }
    return sqrt(travel_squared);
}

static void copy_qpos(const uk_link_fitter *fitter, const double *from, double *to) {
    memcpy(to, from, (size_t)fitter->nq * sizeof *to);
}

/* The starts form a grid over the hinges' circles, and start 0 is the current pose. */
static fit_score fit_from_start(uk_link_fitter *fitter, int start) {
    copy_qpos(fitter, fitter->current, fitter->qpos);
    for (int i = 0, at = 0; i < fitter->motion_count;
         at += uk_joint_nq(fitter->motions[i++].type)) {
        if (fitter->motions[i].type == UK_JOINT_HINGE) {
            fitter->qpos[at] += 2 * UK_PI * (start % STARTS_PER_HINGE) / STARTS_PER_HINGE;
            start /= STARTS_PER_HINGE;
        }
    }
    /* Orientation first: on a long lever, a position can be met with the wrong turn. */
    (void)descend(fitter, 2 * reach(fitter));
    const double miss = descend(fitter, 1);
    return (fit_score){miss, unwind_hinges(fitter)};
}

static int start_count(const uk_link_fitter *fitter) {
    int count = 1;
    for (int i = 0, hinges = 0; i < fitter->motion_count && hinges < MOST_VARIED_HINGES; i++) {
        if (fitter->motions[i].type == UK_JOINT_HINGE) {
            count *= STARTS_PER_HINGE;
            hinges++;
        }
    }
    return count;
}

/* Of two fits that miss about equally, the nearer is better. */
static bool is_better(fit_score score, fit_score other) {
    const double rounding = 1e-10;
    if (fmax(score.miss, other.miss) <= 1.1 * fmin(score.miss, other.miss) + rounding) {
        return score.travel < other.travel - rounding;
    }
    return score.miss < other.miss;
}

/* Hinges make local minima, and several of them make several roots, such as the two sets of Euler
 * angles. So search on until a root lies too near for another to matter. */
static void fit_pose(uk_link_fitter *fitter) {
    const double near_enough = 0.01; /* rad */
    fit_score best = fit_from_start(fitter, 0);
    copy_qpos(fitter, fitter->qpos, fitter->best);
    for (int start = 1;
         start < start_count(fitter) && (best.miss > UK_FIT_TOLERANCE || best.travel > near_enough);
         start++) {
        const fit_score score = fit_from_start(fitter, start);
        if (is_better(score, best)) {
            best = score;
            copy_qpos(fitter, fitter->qpos, fitter->best);
        }
    }
    copy_qpos(fitter, fitter->best, fitter->qpos);
}

/* Both signs of a quaternion are the same pose; a ball can give back the one that was asked for. */
static void match_quaternion_sign(uk_link_fitter *fitter) {
    const uk_quat reached = place(fitter).rotation;
    if (uk_quat_multiply(uk_quat_conjugate(reached), fitter->wanted.rotation).w >= 0) {
        return;
    }
    for (int i = 0, at = 0; i < fitter->motion_count;
         at += uk_joint_nq(fitter->motions[i++].type)) {
        if (fitter->motions[i].type == UK_JOINT_BALL) {
            uk_quat_store(uk_quat_scale(-1, uk_quat_load(fitter->qpos + at)), fitter->qpos + at);
            return;
        }
    }
}

/* The twist that the joints must add to the link's frame, at `qpos`, to move it as wanted. */
static uk_vec6 relative_twist(uk_link_fitter *fitter, uk_moving_frame parent,
                              uk_moving_frame wanted) {
    const uk_moving_frame carried = uk_carried_frame(parent, place(fitter));
    return uk_spatial(uk_vec3_sub(wanted.angular, carried.angular),
                      uk_vec3_sub(wanted.linear, carried.linear));
}

/* Leaves in `solution` the least change to `qvel` that best gives `twist`; returns what is missed.
 */
static uk_vec6 fit_velocity(uk_link_fitter *fitter, uk_vec6 twist, const double *qvel) {
    const double cutoff = 1e-8; /* Weaker directions would turn rounding error into speed. */
    for (int j = 0; j < fitter->nv; j++) {
        uk_vec6_accumulate(&twist, -qvel[fitter->dofs[j].qvel], &fitter->axes[j]);
    }
    fitter->length = 1;
    solve_least_squares(fitter, &twist, 0, cutoff);
    for (int j = 0; j < fitter->nv; j++) {
        uk_vec6_accumulate(&twist, -fitter->solution[j], &fitter->axes[j]);
    }
    return twist;
}

/* In gimbal lock many angles give the pose, but few of them allow the velocity. Those are the
 * angles of the pose an instant later, which is no longer locked. */
static void fit_pose_along(uk_link_fitter *fitter, uk_vec6 twist) {
    const double distance = 1e-8; /* Balances its own error against rounding. */
    const double instant = distance / twist_norm(&twist);
    const uk_pose now = fitter->wanted;
    const uk_quat turn = uk_quat_exp(uk_vec3_scale(instant, uk_angular(&twist)));
    fitter->wanted = (uk_pose){uk_vec3_add_scaled(now.position, instant, uk_linear(&twist)),
                               uk_quat_multiply(turn, now.rotation)};
    fit_pose(fitter);
    fitter->wanted = now;
    (void)descend(fitter, 1);
}

static void select_link(uk_link_fitter *fitter, int link, const double *qpos) {
    const uk_model *model = fitter->model;
    fitter->motions = model->motions + model->links[link].first_motion;
    fitter->motion_count = model->links[link].motion_count;
    fitter->nv = model->tree.nodes[link].count;
    fitter->dofs = model->dofs + model->tree.nodes[link].first;
    fitter->nq = 0;
    for (int i = 0; i < fitter->motion_count; i++) {
        for (int k = 0; k < uk_joint_nq(fitter->motions[i].type); k++) {
            fitter->current[fitter->nq++] = qpos[fitter->motions[i].qpos + k];
        }
    }
}

static void store_qpos(const uk_link_fitter *fitter, double *qpos) {
    const double *fitted = fitter->qpos;
    for (int i = 0; i < fitter->motion_count; i++) {
        for (int k = 0; k < uk_joint_nq(fitter->motions[i].type); k++) {
            qpos[fitter->motions[i].qpos + k] = *fitted++;
        }
    }
}

uk_moving_frame uk_link_fit(uk_link_fitter *fitter, int link, uk_moving_frame parent,
                            uk_moving_frame wanted, double *state) {
    const uk_model *model = fitter->model;
    select_link(fitter, link, state);
    fitter->base = uk_pose_multiply(parent.pose, model->links[link].offset);
    fitter->wanted = wanted.pose;
    double *qvel = state + model->nq;
    fit_pose(fitter);
    const uk_vec6 twist = relative_twist(fitter, parent, wanted);
    uk_vec6 miss = fit_velocity(fitter, twist, qvel);
    if (twist_norm(&miss) > UK_FIT_TOLERANCE && twist_norm(&twist) > UK_FIT_TOLERANCE) {
        fit_pose_along(fitter, twist);
        miss = fit_velocity(fitter, relative_twist(fitter, parent, wanted), qvel);
    }
    for (int j = 0; j < fitter->nv; j++) {
        qvel[fitter->dofs[j].qvel] += fitter->solution[j];
    }
    match_quaternion_sign(fitter);
    store_qpos(fitter, state);
    return (uk_moving_frame){place(fitter), uk_vec3_sub(wanted.linear, uk_linear(&miss)),
                             uk_vec3_sub(wanted.angular, uk_angular(&miss))};
}
