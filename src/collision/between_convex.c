/* Two convex solids: when they meet, and then where. */
#include "src/collision/meeting.h"
#include "src/collision/triangles.h"

enum { MOST_ADVANCES = 64 };
/* rad: how far the solids may turn between two looks at them. */
static const double LONGEST_TURN = 0.25;
/* The sine by which a normal may lean into a mesh and still belong to its ridge or corner. */
static const double RIDGE_LEEWAY = 0.05;

/* Between the ends, a link's centre of mass goes straight and it turns at a steady rate. */
static void move_to(uk_meeting *m, double time) {
    m->time = time;
    for (int side = 0; side < 2; side++) {
        uk_place *places = m->places[side];
        const int link = m->solids[side]->link;
        places[UK_NOW] = places[time < 1 ? UK_START : UK_END];
        if (time > 0 && time < 1 && link != UK_WORLD) {
            const uk_link_frame *from = &m->search->query.frames[0]->links[link];
            const uk_vec3 travel = m->search->query.frames[1]->links[link].com_travel;
            const uk_vec3 com =
                uk_vec3_add(uk_query_origin(&m->search->query, m->solids[side]), from->com);
            const uk_mat3 turn = uk_quat_matrix(uk_quat_exp(uk_vec3_scale(time, m->turns[side])));
            places[UK_NOW].position =
                uk_vec3_add(uk_vec3_add_scaled(com, time, travel),
                            uk_mat3_apply(turn, uk_vec3_sub(places[UK_START].position, com)));
            places[UK_NOW].rotation = uk_mat3_multiply(turn, places[UK_START].rotation);
        }
    }
}

static void look(uk_meeting *m, double time, double enough) {
    move_to(m, time);
    const uk_couple couple = uk_meeting_couple(m, UK_NOW);
    m->separation = uk_separate(&couple, enough);
}

/* m: the gap at a moment is at least this, by the direction that parted the solids before. */
UK_KERNEL static double least_gap(const uk_meeting *m, int moment) {
    const uk_vec3 parting = *uk_parting_of(m->search, m->solids[0], m->solids[1]);
    const uk_couple couple = uk_meeting_couple(m, moment);
    return uk_vec3_dot(parting, parting) > 0.5 ? uk_gap_along(&couple, parting) : -INFINITY;
}

static void look_and_remember(uk_meeting *m, double time, double enough) {
    look(m, time, enough);
    *uk_parting_of(m->search, m->solids[0], m->solids[1]) = m->separation.normal;
}

UK_KERNEL static void find_ends(uk_meeting *m) {
    const uk_query *query = &m->search->query;
    uk_vec3 shift = {0};
    m->travel = m->bulge = 0;
    for (int side = 0; side < 2; side++) {
        const uk_solid *solid = m->solids[side];
        uk_place *places = m->places[side];
        places[UK_START] = uk_query_place(query, solid, 0);
        places[UK_END] = uk_query_place(query, solid, 1);
        m->turns[side] = uk_quat_log(query->frames[1]->links[solid->link].motion.rotation);
        m->travel += uk_vec3_norm(m->turns[side]) * (solid->bound - solid->radius);
        const uk_vec3 centre = uk_place_point(&places[UK_START], solid->middle);
        const uk_vec3 com =
            uk_vec3_add(uk_query_origin(query, solid), query->frames[0]->links[solid->link].com);
        m->bulge += uk_vec3_dot(m->turns[side], m->turns[side]) / 8 *
                    (uk_vec3_norm(uk_vec3_sub(centre, com)) + solid->bound);
        shift =
            uk_vec3_sub(uk_vec3_sub(uk_place_point(&places[UK_END], solid->middle), centre), shift);
    }
    m->travel += uk_vec3_norm(shift);
}

/* The normal, as the solid that turns less carries it on for a part of the step. */
static uk_vec3 carried_normal(const uk_meeting *m, double duration) {
    const uk_vec3 turn = m->turns[uk_vec3_norm(m->turns[1]) < uk_vec3_norm(m->turns[0])];
    return uk_quat_rotate(uk_quat_exp(uk_vec3_scale(duration, turn)), m->separation.normal);
}

/* Goes on from the present look until the solids overlap by about `depth` more than `overlap`. Each
 * advance aims at where the gap along the present normal would get there. */
static bool advance(uk_meeting *m, double overlap, double depth) {
    double turn = 0;
    for (int side = 0; side < 2; side++) {
        turn += m->solids[side]->shape == UK_SHAPE_SPHERE ? 0 : uk_vec3_norm(m->turns[side]);
    }
    const double stride = LONGEST_TURN / uk_max(turn, LONGEST_TURN);
    for (int i = 0; i < MOST_ADVANCES; i++) {
        const double from = m->time;
        const double room = m->separation.gap + overlap + depth;
        double to = uk_min(1, from + stride);
        const uk_vec3 normal = carried_normal(m, to - from);
        move_to(m, to);
        const uk_couple couple = uk_meeting_couple(m, UK_NOW);
        const double room_left = uk_gap_along(&couple, normal) + overlap + depth;
        if (room_left < 0) {
            to = from + (to - from) * room / (room - room_left);
        } else if (to == 1) {
            return false;
        }
        look(m, to, INFINITY);
        if (m->separation.gap + overlap < -depth / 2) {
            return true;
        }
    }
    return false;
}

static bool leans_into(const uk_surface *surface, int from, int to, uk_vec3 outward,
                       double leeway) {
    const uk_vec3 span =
        uk_vec3_sub(surface->vertices[to].position, surface->vertices[from].position);
    return uk_vec3_dot(span, outward) > leeway * uk_vec3_norm(span);
}

/* A ridge stands in for its mesh only in the directions in which it juts out, unless a
 * shallow cut at the end has shown that nothing else does. */
static bool is_hidden(const uk_meeting *m) {
    const uk_solid *ridge = m->solids[0];
    if (ridge->part_count == 0 || (m->time == 1 && m->separation.gap > -UK_SKIN)) {
        return false;
    }
    const uk_surface *surface = ridge->surface;
    const uk_feature *feature = &m->closest.sides[0];
    const uk_vec3 outward =
        uk_mat3_apply_transposed(m->places[0][UK_NOW].rotation, m->separation.normal);
    /* What has no flat part is near a face, a ridge or a corner, and never two at once. */
    const bool is_smooth = m->patches[1].count == 0;
    const double leeway = is_smooth ? 1e-9 : RIDGE_LEEWAY;
    if (feature->kind == UK_FEATURE_POINT) {
        const uk_surface_vertex *vertex = &surface->vertices[feature->corners[0]];
        bool hidden = false;
        for (int i = 0; i < vertex->spoke_count && !hidden; i++) {
            hidden = leans_into(surface, feature->corners[0],
                                surface->spokes[vertex->first_spoke + i].vertex, outward, leeway);
        }
        return hidden && !uk_patch_is_face(&m->patches[1]);
    }
    return !uk_ridge_faces(surface, &surface->edges[ridge->part[2]], outward,
                           is_smooth ? -leeway : leeway);
}

/* Names the features of the present look. `overlap` is that at the start. */
static bool describe(uk_meeting *m, double overlap) {
    const uk_couple couple = uk_meeting_couple(m, UK_NOW);
    m->closest = (uk_feature_pair){.normal = carried_normal(m, -m->time),
                                   .weight = m->time == 0,
                                   .overlap = m->time > 0 ? uk_max(overlap, UK_NO_OVERLAP) : 0};
    m->has_closest = m->is_grazing = false;
    for (int side = 0; side < 2; side++) {
        const uk_vec3 outward = uk_vec3_scale(side ? -1 : 1, m->separation.normal);
        m->patches[side] = uk_solid_patch(
            m->solids[side], uk_mat3_apply_transposed(couple.places[side].rotation, outward));
        m->closest.sides[side] = uk_separation_feature(&couple, &m->separation, side);
    }
    return !is_hidden(m);
}

/* Returns whether anything new was found. */
static bool find_now(uk_meeting *m, double overlap) {
    const int before = m->search->found.count;
    if (describe(m, overlap)) {
        uk_find_on_patches(m);
        if (!m->has_closest) {
            uk_find_closest(m);
        }
    }
    return m->search->found.count > before;
}

static double flatness_of(const uk_solid *solid) {
    return solid->surface ? solid->surface->flatness : 0;
}

static void predict(uk_meeting *m) {
    const double nearness = uk_query_nearness(&m->search->query, m->solids[0], m->solids[1]);
    const double enough = nearness + m->travel;
    const double least = least_gap(m, UK_START);
    if (least > uk_clear_of(enough) || (least > uk_clear_of(nearness + m->bulge) &&
                                        least_gap(m, UK_END) > uk_clear_of(m->bulge))) {
        return;
    }
    look_and_remember(m, 0, enough);
    const double gap = m->separation.gap;
    const double overlap = uk_max(0, -gap);
    if (gap > enough || (gap < nearness && find_now(m, overlap))) {
        return;
    }
    if (gap < m->travel && advance(m, overlap, 2 * UK_CUT_ALLOWANCE)) {
        find_now(m, overlap);
    }
}

/* The straight path between the ends is not the true one, so solids that end clear of each other
 * have met only if they pass deep. Otherwise this tries the features at which they met, those that
 * are deepest at the end, and at last those very points. */
static void check(uk_meeting *m) {
    const bool is_curved = uk_solid_is_curved(m->solids[0]) || uk_solid_is_curved(m->solids[1]);
    const double allowance = (is_curved ? UK_CUT_ALLOWANCE : 1e-9) - m->search->query.margin;
    const double deep = uk_unseen_depth(m->solids[0]->inradius + m->solids[1]->inradius);
    const double least = least_gap(m, UK_END);
    if (least > uk_clear_of(m->travel - deep) ||
        (least > uk_clear_of(m->bulge) && least_gap(m, UK_START) > uk_clear_of(m->bulge))) {
        return;
    }
    look_and_remember(m, 1, m->travel);
    const uk_separation end = m->separation;
    if (end.gap > -allowance && end.gap + deep > m->travel) {
        return;
    }
    look(m, 0, INFINITY);
    const uk_separation start = m->separation;
    const double overlap = uk_max(0, -start.gap);
    const bool ends_clear = end.gap + overlap > -allowance;
    if (ends_clear && !advance(m, overlap, deep)) {
        return;
    }
    m->search->passes_through = m->search->passes_through || ends_clear;
    move_to(m, 0);
    m->separation = start;
    const bool has_met = advance(m, overlap, 2 * UK_CUT_ALLOWANCE);
    if ((has_met && find_now(m, overlap)) || ends_clear) {
        return;
    }
    move_to(m, 1);
    m->separation = end;
    const double roughness = flatness_of(m->solids[0]) + flatness_of(m->solids[1]);
    if (find_now(m, overlap) ||
        !uk_cuts_deeper(start.gap, end.gap + uk_min(roughness, 3 * UK_CUT_ALLOWANCE))) {
        return;
    }
    if (!is_hidden(m)) {
        uk_find_frozen(m);
    } else if (overlap < UK_SKIN) {
        m->search->passes_through = true;
    }
}

void uk_find_between_convex(uk_search *search, const uk_solid *first, const uk_solid *other) {
    uk_meeting meeting;
    meeting.search = search;
    meeting.solids[0] = first;
    meeting.solids[1] = other;
    find_ends(&meeting);
    if (search->query.predicted) {
        predict(&meeting);
    } else {
        check(&meeting);
    }
}
