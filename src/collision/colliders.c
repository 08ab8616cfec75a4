#include "src/collision/colliders.h"

#include "src/math/wide.h"
#include "src/model/shapes.h"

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
}

static void read_solid(const uk_model *model, const uk_collider *c, int lane, group *g) {
    const uk_solid *solid = c->solid;
    const uk_mat3 axes = uk_mat3_transpose(solid->rotation);
    const uk_vec3 centre =
        uk_vec3_add(solid->position, uk_mat3_apply(solid->rotation, solid->middle));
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
    g->half_length[lane] = solid->extents.z;
    uk_wide3_set_lane(&g->own_centre, lane, centre);
    uk_wide3_set_lane(&g->own_axis, lane, axes.row[2]);
    uk_wide3_set_lane(&g->own_across[0], lane, uk_vec3_scale(solid->extents.x, axes.row[0]));
    uk_wide3_set_lane(&g->own_across[1], lane, uk_vec3_scale(solid->extents.y, axes.row[1]));
}

UK_WIDE_KERNEL(void, uk_colliders_update)(uk_colliders *colliders, const uk_model *model) {
    for (int first = 0; first < colliders->count; first += UK_WIDTH) {
        group *g = &colliders->groups[first / UK_WIDTH];
        g->link = colliders->items[first].link;
        for (int lane = 0; lane < UK_WIDTH && first + lane < colliders->count; lane++) {
            const uk_collider *c = &colliders->items[first + lane];
            g->frames.at[lane] = (c->link - g->link) * (ptrdiff_t)sizeof(uk_link_frame);
            read_solid(model, c, lane, g);
        }
    }
}

static uk_wide3 magnitudes(uk_wide3 a) {
    return (uk_wide3){uk_wide_abs(a.x), uk_wide_abs(a.y), uk_wide_abs(a.z)};
}

static void place(bool is_half, group *g, const uk_link_frame *frame, int time,
                  uk_collider *items) {
    const uk_spacing q = uk_spacing_padded(is_half, sizeof *items);
    uk_spacing of_frames = g->frames;
    of_frames.is_half = is_half;
    const uk_wide33 matrix = uk_wide33_gather(&frame->matrix, of_frames);
    const uk_wide_spatial places = uk_wide_spatial_gather(&frame->origin.x, of_frames);
    const uk_wide3 origin = places.angular;
    const uk_wide3 position = places.linear;
    const uk_wide3 centre =
        uk_wide3_add(origin, uk_wide3_add(position, uk_wide33_apply(matrix, g->own_centre)));
    const uk_wide3 axis = uk_wide33_apply(matrix, g->own_axis);
    uk_wide3 extents = uk_wide3_scale(g->half_length, magnitudes(axis));
    g->centre[time] = centre;
    g->axis[time] = axis;
    uk_wide3_scatter(centre, &items->centre[time], q);
    uk_wide3_scatter(axis, &items->axis[time], q);
    if (g->has_corners) {
        const uk_wide3 x = uk_wide33_apply(matrix, g->own_across[0]);
        const uk_wide3 y = uk_wide33_apply(matrix, g->own_across[1]);
        extents = uk_wide3_add(extents, uk_wide3_add(magnitudes(x), magnitudes(y)));
        uk_wide_spatial_scatter(x, y, &items->across[time][0].x, q);
    }
    g->extents[time] = extents;
}

UK_WIDE_KERNEL(void, uk_colliders_place)(uk_colliders *colliders, const uk_frames *frames,
                                         int time) {
    for (int first = 0; first < colliders->count; first += UK_WIDTH) {
        group *g = &colliders->groups[first / UK_WIDTH];
        UK_ON_GROUP(colliders->count - first, place, g, &frames->links[g->link], time,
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
    uk_spacing of_frames = g->frames;
    of_frames.is_half = is_half;
    const uk_wide_quat rotation = uk_wide_quat_gather(&end->motion.rotation, of_frames);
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
static unsigned may_reach(const group *g, uk_vec3 normal, double level, uk_padding padding) {
    const uk_wide start = along(normal, g->centre[0]) - level - g->radius;
    const uk_wide end = along(normal, g->centre[1]) - level - g->radius;
    const uk_wide travel = uk_wide_abs(end - start);
    const uk_wide first_rise =
        uk_wide_choose(g->is_round, g->core * along(normal, g->axis[0]), g->core);
    const uk_wide last_rise =
        uk_wide_choose(g->is_round, g->core * along(normal, g->axis[1]), g->core);
    return is_near(padding, start - g->core, end - g->core, travel) &
           is_near(padding, start - uk_wide_abs(first_rise), end - uk_wide_abs(last_rise),
                   travel + uk_wide_abs(last_rise - first_rise));
}

/* Without a branch, since the outcome is hard to predict. */
UK_WIDE_KERNEL(int, uk_colliders_list_near)(const uk_colliders *colliders, const uk_collider *plane,
                                            uk_padding padding, int *list) {
    const uk_vec3 normal = plane->axis[0];
    const double level = uk_vec3_dot(normal, plane->centre[0]);
    const int total = colliders->count;
    int count = 0;
    for (int first = 0; first < total; first += UK_WIDTH) {
        const unsigned bits =
            may_reach(&colliders->groups[first / UK_WIDTH], normal, level, padding);
#pragma GCC unroll 8
        for (int lane = 0; lane < UK_WIDTH; lane++) {
            list[count] = first + lane;
            count += (int)(bits >> (unsigned)lane & (unsigned)(first + lane < total));
        }
    }
    return count;
}
