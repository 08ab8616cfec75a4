#include "src/collision/swings.h"

#include "src/collision/distance.h"
#include "src/collision/ways.h"
#include "src/model/pairs.h"

enum { MOST_LOOKS = 256 }; /* A very slender solid may get fewer than it needs. */
/* A solid that touches another at both ends may roll or tip on it, which its contacts see to. It is
 * looked at only past this turn, in rad, and may dip this many times as deep. */
static const double ROLLING_TURN = 0.5;
static const double ROLLING_LEEWAY = 8;
/* Likewise, in a lenient check, for a link that another carries: its whole thickness. */
static const double CARRIED_LEEWAY = 16;

/* A solid whose way is checked against the others. */
typedef struct swing {
    const uk_search *search;
    uk_way way;
    double leeway; /* Over the unseen depth. */
} swing;

/* By their bounding balls. */
static bool may_meet(const uk_way *swinger, const uk_way *other) {
    const uk_vec3 offset = uk_vec3_sub(swinger->centre, other->centre);
    const uk_vec3 shift = uk_vec3_sub(swinger->travel, other->travel);
    const double radius = swinger->solid->bound + swinger->bulge;
    if (other->solid->shape == UK_SHAPE_PLANE) {
        const uk_vec3 normal = uk_mat3_transpose(other->start.rotation).row[2];
        return uk_vec3_dot(normal, offset) + uk_min(0, uk_vec3_dot(normal, shift)) < radius;
    }
    const double time =
        uk_clamp(-uk_vec3_dot(offset, shift) / uk_max(uk_vec3_dot(shift, shift), 1e-30), 0, 1);
    return uk_vec3_norm(uk_vec3_add_scaled(offset, time, shift)) <
           radius + other->solid->bound + other->bulge;
}

static double gap_at(const uk_way *swinger, const uk_way *other, double time, double enough) {
    const uk_couple couple = {{other->solid, swinger->solid},
                              {uk_way_place(other, time), uk_way_place(swinger, time)}};
    return uk_least_gap(&couple, enough);
}

/* m: a dip this deep is to be seen, and one of under half of it is not. */
static double depth_to_see(const swing *s, const double ends[2]) {
    const double unseen = uk_unseen_depth(s->way.solid->inradius);
    if (uk_max(ends[0], ends[1]) >= unseen / 2) {
        return s->leeway * unseen;
    }
    return uk_vec3_norm(s->way.arcs[0].turn) < ROLLING_TURN
               ? INFINITY
               : uk_max(ROLLING_LEEWAY, s->leeway) * unseen;
}

/* Each look advances by what cannot take the gap past the depth to see. */
static bool swings_into(const swing *s, const uk_way *other) {
    const uk_way *swinger = &s->way;
    const double pace =
        uk_vec3_norm(uk_vec3_sub(swinger->travel, other->travel)) + swinger->pace + other->pace;
    const double ends[2] = {gap_at(swinger, other, 0, pace), gap_at(swinger, other, 1, pace)};
    const double deep = depth_to_see(s, ends);
    const double level = uk_min(0, ends[0]);
    const double bulge = swinger->bulge;
    const bool is_plane = other->solid->shape == UK_SHAPE_PLANE;
    if (bulge < deep / 2 || (is_plane && uk_min(ends[0], ends[1]) - bulge > level - deep / 2)) {
        return false;
    }
    /* A height over a plane can hide only a bulge, which falls with the square of the stride. */
    const double stride = uk_max(is_plane ? sqrt(deep / (2 * bulge)) : 0, 1.0 / MOST_LOOKS);
    double time = 0;
    double gap = ends[0];
    while (gap >= level - deep / 2) {
        time += uk_max((gap - level + deep) / pace, stride);
        if (!(time < 1)) {
            return false;
        }
        gap = gap_at(swinger, other, time, pace * (1 - time));
    }
    return true;
}

/* The triangles of two concave meshes do not tell how deep they cut. */
static bool strikes(const swing *s, const uk_solid *solid) {
    const uk_solid *own = s->way.solid;
    if (solid->link == own->link || !(uk_solid_is_convex(own) || uk_solid_is_convex(solid)) ||
        !uk_geoms_may_collide(s->search->model, own->geom, solid->geom)) {
        return false;
    }
    const uk_way other = uk_way_of(s->search, solid);
    return may_meet(&s->way, &other) && swings_into(s, &other);
}

static bool strikes_any(const uk_search *search, const uk_collider *c, double leeway) {
    const uk_collider *items = search->colliders.items;
    const swing s = {search, uk_way_of(search, c->solid), leeway};
    for (int i = 0; i < search->plane_count; i++) {
        if (strikes(&s, items[search->planes[i]].solid)) {
            return true;
        }
    }
    for (int i = 0; i < search->sweep_count && search->sweep_count > 1 && c->is_swept; i++) {
        const uk_collider *other = &items[search->sweep[i]];
        const uk_lanes gaps = uk_lanes_max(c->low - other->high, other->low - c->high);
        if (uk_max(uk_max(gaps[0], gaps[1]), gaps[2]) < c->swing + other->swing &&
            strikes(&s, other->solid)) {
            return true;
        }
    }
    return false;
}

bool uk_any_swings_through(uk_search *search, bool is_lenient) {
    uk_collider *items = search->colliders.items;
    for (int i = 0; i < search->colliders.count; i++) {
        items[i].swing = uk_way_of(search, items[i].solid).bulge;
    }
    for (int i = 0; i < search->colliders.count; i++) {
        const uk_collider *c = &items[i];
        const bool is_carried =
            c->link != UK_WORLD && search->model->tree.nodes[c->link].parent != UK_WORLD;
        const double leeway = is_lenient && is_carried ? CARRIED_LEEWAY : 1;
        if (c->swing > leeway * uk_unseen_depth(c->solid->inradius) &&
            strikes_any(search, c, leeway)) {
            return true;
        }
    }
    return false;
}
