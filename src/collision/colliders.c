#include "src/collision/colliders.h"

#include "src/math/wide.h"
#include "src/model/shapes.h"

/* rad: for a stout solid on a long limb, whose own link's turn says little. */
static const double LONGEST_STRAIGHT_TURN = 0.5;

typedef struct wide_box {
    uk_wide3 low;
    uk_wide3 high;
} wide_box;

/* Colliders side by side. */
typedef struct uk_collider_group {
    uk_wide_mask is_round;
    uk_wide radius;
    uk_wide core; /* m: its radius about the centre, */
    uk_wide arm;  /* and about the link's centre of mass. */
    uk_wide half_length;
    /* In the link's frame; see uk_collider. */
    uk_wide3 own_centre;
    uk_wide3 own_axis;
    uk_wide3 own_across[2];

    uk_wide3 lever;     /* The centre at the start, from its tree's origin. */
    uk_wide3 across[2]; /* At the start. */
    uk_wide3 centre[2];
    uk_wide3 axis[2];
    uk_wide3 extents[2];
    wide_box foreseen;

    int link;          /* The first one's, */
    uk_spacing frames; /* and where the others' frames lie. */
    bool has_corners;  /* Some solid is not round. */
    unsigned swept;    /* A bit for each lane. */
} group;

UK_WIDE_KERNEL(void, uk_colliders_layout)(uk_colliders *colliders, int most, uk_layout *layout) {
    UK_TAKE(layout, colliders->items, uk_padded(most));
    UK_TAKE(layout, colliders->groups, uk_group_count(most));
    for (int time = 0; time < 2; time++) {
        UK_TAKE(layout, colliders->heights[time], uk_padded(most));
        UK_TAKE(layout, colliders->tilts[time], uk_padded(most));
    }
}

static void read_solid(const uk_model *model, uk_collider *c, int lane, group *g) {
    const uk_solid *solid = c->solid;
    const uk_mat3 axes = uk_mat3_transpose(solid->rotation);
    const uk_vec3 centre = uk_solid_centre(solid);
    const bool is_round = uk_shape_is_round(solid->shape);
    g->has_corners = g->has_corners || (!is_round && solid->shape != UK_SHAPE_PLANE);
    g->is_round[lane] = is_round ? -1 : 0;
    g->swept |= (unsigned)c->is_swept << (unsigned)lane;
    g->radius[lane] = solid->radius;
    g->core[lane] = solid->shape == UK_SHAPE_PLANE ? 0 : solid->bound - solid->radius;
    g->arm[lane] =
        c->link == UK_WORLD
            ? 0
            : g->core[lane] + uk_vec3_norm(uk_vec3_sub(centre, model->links[c->link].inertia.com));
    if (solid->shape == UK_SHAPE_PLANE) { /* Its link is the world. */
        c->centre[0] = centre;
        c->axis[0] = axes.row[2];
    }
    g->half_length[lane] = solid->extents.z;
    uk_wide3_set_lane(&g->own_centre, lane, centre);
    uk_wide3_set_lane(&g->own_axis, lane, axes.row[2]);
    uk_wide3_set_lane(&g->own_across[0], lane, uk_vec3_scale(solid->extents.x, axes.row[0]));
    uk_wide3_set_lane(&g->own_across[1], lane, uk_vec3_scale(solid->extents.y, axes.row[1]));
}

static double straight_turn_of(const uk_model *model, const uk_solid *solid) {
    if (solid->link == UK_WORLD) {
        return INFINITY;
    }
    const uk_vec3 centre = uk_solid_centre(solid);
    const double arm = solid->bound - solid->radius +
                       uk_vec3_norm(uk_vec3_sub(centre, uk_swing_pivot(model, solid->link)));
    return arm > 0 ? 8 * uk_unseen_depth(solid->inradius) / arm : INFINITY;
}

UK_WIDE_KERNEL(void, uk_colliders_update)(uk_colliders *colliders, const uk_model *model) {
    colliders->straight_turn = LONGEST_STRAIGHT_TURN * LONGEST_STRAIGHT_TURN;
    for (int first = 0; first < colliders->count; first += UK_WIDTH) {
        group *g = &colliders->groups[first / UK_WIDTH];
        g->link = colliders->items[first].link;
        for (int lane = 0; lane < UK_WIDTH && first + lane < colliders->count; lane++) {
            uk_collider *c = &colliders->items[first + lane];
            g->frames.at[lane] = (c->link - g->link) * (ptrdiff_t)sizeof(uk_link_frame);
            read_solid(model, c, lane, g);
            colliders->straight_turn =
                uk_min(colliders->straight_turn, straight_turn_of(model, c->solid));
        }
    }
}

static uk_wide3 magnitudes(uk_wide3 a) {
    return (uk_wide3){uk_wide_abs(a.x), uk_wide_abs(a.y), uk_wide_abs(a.z)};
}

static uk_spacing frames_of(bool is_half, const group *g) {
    uk_spacing spacing = g->frames;
    spacing.is_half = is_half;
    return spacing;
}

/* What a pair of solids needs, and a plane does not. */
static void fill_items(bool is_half, group *g, int time, const uk_wide3 across[2],
                       uk_collider *items) {
    const uk_spacing q = uk_spacing_padded(is_half, sizeof *items);
    uk_wide3 extents = uk_wide3_scale(g->half_length, magnitudes(g->axis[time]));
    uk_wide3_scatter(g->centre[time], &items->centre[time], q);
    uk_wide3_scatter(g->axis[time], &items->axis[time], q);
    if (across) {
        extents = uk_wide3_add(extents, uk_wide3_add(magnitudes(across[0]), magnitudes(across[1])));
        uk_wide_spatial_scatter(across[0], across[1], &items->across[time][0].x, q);
    }
    g->extents[time] = extents;
}

static void place(bool is_half, group *g, const uk_link_frame *frame, uk_collider *items) {
    const uk_wide33 matrix = uk_wide33_gather(&frame->matrix, frames_of(is_half, g));
    const uk_wide_spatial places = uk_wide_spatial_gather(&frame->origin.x, frames_of(is_half, g));
    g->lever = uk_wide3_add(places.linear, uk_wide33_apply(matrix, g->own_centre));
    g->centre[0] = uk_wide3_add(places.angular, g->lever);
    g->axis[0] = uk_wide33_apply(matrix, g->own_axis);
    if (g->swept && g->has_corners) {
        g->across[0] = uk_wide33_apply(matrix, g->own_across[0]);
        g->across[1] = uk_wide33_apply(matrix, g->own_across[1]);
        fill_items(is_half, g, 0, g->across, items);
    } else if (g->swept) {
        fill_items(is_half, g, 0, NULL, items);
    }
}

UK_WIDE_KERNEL(void, uk_colliders_place)(uk_colliders *colliders, const uk_frames *start) {
    for (int first = 0; first < colliders->count; first += UK_WIDTH) {
        group *g = &colliders->groups[first / UK_WIDTH];
        UK_ON_GROUP(colliders->count - first, place, g, &start->links[g->link],
                    &colliders->items[first]);
    }
}

static uk_wide3 turned(uk_wide_quat turn, uk_wide3 a) {
    return uk_wide_quat_displace(turn, a, a);
}

static void move(bool is_half, group *g, const uk_pose *motion, uk_collider *items) {
    const uk_wide_quat turn = uk_wide_quat_gather(&motion->rotation, frames_of(is_half, g));
    const uk_wide3 shift = uk_wide3_gather(&motion->position, frames_of(is_half, g));
    g->centre[1] = uk_wide_quat_displace(turn, g->lever, uk_wide3_add(g->centre[0], shift));
    g->axis[1] = turned(turn, g->axis[0]);
    if (g->swept && g->has_corners) {
        const uk_wide3 across[2] = {turned(turn, g->across[0]), turned(turn, g->across[1])};
        fill_items(is_half, g, 1, across, items);
    } else if (g->swept) {
        fill_items(is_half, g, 1, NULL, items);
    }
}

UK_WIDE_KERNEL(void, uk_colliders_move)(uk_colliders *colliders, const uk_frames *end) {
    for (int first = 0; first < colliders->count; first += UK_WIDTH) {
        group *g = &colliders->groups[first / UK_WIDTH];
        UK_ON_GROUP(colliders->count - first, move, g, &end->links[g->link].motion,
                    &colliders->items[first]);
    }
}

static uk_wide3 least_of(uk_wide3 a, uk_wide3 b) {
    return (uk_wide3){uk_wide_min(a.x, b.x), uk_wide_min(a.y, b.y), uk_wide_min(a.z, b.z)};
}

static uk_wide3 most_of(uk_wide3 a, uk_wide3 b) {
    return (uk_wide3){uk_wide_max(a.x, b.x), uk_wide_max(a.y, b.y), uk_wide_max(a.z, b.z)};
}

static wide_box bound(bool is_half, const group *g, const uk_link_frame *end, uk_padding padding,
                      uk_collider *items) {
    const uk_spacing q = uk_spacing_padded(is_half, sizeof *items);
    const uk_wide_quat rotation = uk_wide_quat_gather(&end->motion.rotation, frames_of(is_half, g));
    const uk_wide3 tilt = uk_wide3_sub(g->axis[1], g->axis[0]);
    const uk_wide3 shift = uk_wide3_sub(g->centre[1], g->centre[0]);
    /* About how far the core turns, squared; a round one's spin about its axis does not count. */
    const uk_wide turn = uk_wide_choose(g->is_round, uk_wide3_dot(tilt, tilt),
                                        4 * uk_wide3_dot(rotation.v, rotation.v));
    const uk_wide travel =
        uk_wide_sqrt(2 * (uk_wide3_dot(shift, shift) + g->core * g->core * turn));
    const uk_wide around =
        g->radius + uk_wide_choose(g->is_round, (uk_wide){0}, g->core * turn / 4) +
        uk_wide_max(uk_wide_all(padding.least), padding.margin + padding.per_travel * travel);
    const uk_wide3 all = {around, around, around};
    const wide_box box = {uk_wide3_sub(least_of(uk_wide3_sub(g->centre[0], g->extents[0]),
                                                uk_wide3_sub(g->centre[1], g->extents[1])),
                                       all),
                          uk_wide3_add(most_of(uk_wide3_add(g->centre[0], g->extents[0]),
                                               uk_wide3_add(g->centre[1], g->extents[1])),
                                       all)};
    uk_wide_quat_scatter((uk_wide_quat){box.low.x, {box.low.y, box.low.z, {0}}},
                         (uk_quat *)&items->low, q);
    uk_wide_quat_scatter((uk_wide_quat){box.high.x, {box.high.y, box.high.z, {0}}},
                         (uk_quat *)&items->high, q);
    /* An arc of t strays by t^2 / 8 of its radius, which is under 2 (1 - cos t/2) up to 5 rad. */
    uk_wide_scatter2(travel, 2 * (1 - rotation.w) * g->arm, &items->travel, q);
    return box;
}

static unsigned is_below(uk_wide3 a, uk_wide3 b) {
    return uk_wide_less(a.x, b.x) | uk_wide_less(a.y, b.y) | uk_wide_less(a.z, b.z);
}

UK_WIDE_KERNEL(bool, uk_colliders_bound)(uk_colliders *colliders, const uk_frames *end,
                                         uk_padding padding, bool is_predicted) {
    unsigned strays = 0;
    for (int first = 0; first < colliders->count; first += UK_WIDTH) {
        group *g = &colliders->groups[first / UK_WIDTH];
        if (!g->swept) {
            continue;
        }
        const wide_box box = UK_ON_GROUP(colliders->count - first, bound, g, &end->links[g->link],
                                         padding, &colliders->items[first]);
        if (is_predicted) {
            g->foreseen = box;
        } else {
            strays |= g->swept &
                      (is_below(box.low, g->foreseen.low) | is_below(g->foreseen.high, box.high));
        }
    }
    return strays == 0;
}

static uk_wide along(uk_vec3 direction, uk_wide3 a) {
    return direction.x * a.x + direction.y * a.y + direction.z * a.z;
}

static unsigned is_near(uk_padding padding, uk_wide start_gap, uk_wide end_gap, uk_wide travel) {
    return uk_wide_less(end_gap, padding.margin + padding.per_travel * travel) |
           (padding.least > 0 ? uk_wide_less(start_gap, uk_wide_all(padding.least)) : 0);
}

/* By its bounding ball; and a capsule, which that fits badly, by its ends too. */
static unsigned may_reach(const group *g, const uk_wide heights[2], const uk_wide tilts[2],
                          uk_padding padding) {
    const uk_wide start = heights[0];
    const uk_wide end = heights[1];
    const uk_wide travel = uk_wide_abs(end - start);
    const uk_wide first_rise = uk_wide_choose(g->is_round, g->core * tilts[0], g->core);
    const uk_wide last_rise = uk_wide_choose(g->is_round, g->core * tilts[1], g->core);
    return is_near(padding, start - g->core, end - g->core, travel) &
           is_near(padding, start - uk_wide_abs(first_rise), end - uk_wide_abs(last_rise),
                   travel + uk_wide_abs(last_rise - first_rise));
}

/* Without a branch, since the outcome is hard to predict. */
UK_WIDE_KERNEL(int, uk_colliders_list_near)(uk_colliders *colliders, const uk_collider *plane,
                                            uk_padding padding, int *list) {
    const uk_vec3 normal = plane->axis[0];
    const double level = uk_vec3_dot(normal, plane->centre[0]);
    const uk_colliders own = *colliders;
    int count = 0;
    for (int first = 0; first < own.count; first += UK_WIDTH) {
        const group *g = &own.groups[first / UK_WIDTH];
        uk_wide heights[2];
        uk_wide tilts[2];
#pragma GCC unroll 2
        for (int time = 0; time < 2; time++) {
            heights[time] = along(normal, g->centre[time]) - level - g->radius;
            tilts[time] = along(normal, g->axis[time]);
            *(uk_wide *)&own.heights[time][first] = heights[time];
            *(uk_wide *)&own.tilts[time][first] = tilts[time];
        }
        const unsigned bits = may_reach(g, heights, tilts, padding);
#pragma GCC unroll 8
        for (int lane = 0; lane < UK_WIDTH; lane++) {
            list[count] = first + lane;
            count += (int)(bits >> (unsigned)lane & (unsigned)(first + lane < own.count));
        }
    }
    return count;
}
