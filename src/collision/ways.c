#include "src/collision/ways.h"

#include "src/collision/narrow.h"

/* An arc of t strays by t^2 / 8 of its distance from the axis. */
static double bulge_of(uk_vec3 turn, uk_vec3 lever) {
    return uk_vec3_norm(turn) * uk_vec3_norm(uk_vec3_cross(turn, lever)) / 8;
}

/* How far the shape moves as it turns about its centre. A wheel's spin does not move it. */
static double sweep_of(const uk_way *way) {
    const uk_solid *solid = way->solid;
    const uk_vec3 axis = uk_mat3_transpose(way->start.rotation).row[2];
    const uk_vec3 turn = way->arcs[0].turn;
    const bool is_lathed = uk_solid_has_rims(solid) || solid->shape == UK_SHAPE_CAPSULE;
    return (solid->bound - solid->radius) *
           uk_vec3_norm(is_lathed ? uk_vec3_cross(turn, axis) : turn);
}

uk_way uk_way_of(const uk_search *search, const uk_solid *solid) {
    const uk_query *query = &search->query;
    uk_way way = {.solid = solid, .start = uk_query_place(query, solid, 0)};
    way.centre = uk_place_point(&way.start, solid->middle);
    if (solid->link == UK_WORLD) {
        return way;
    }
    uk_vec3 tip = uk_vec3_sub(way.centre, uk_query_origin(query, solid));
    way.travel = uk_pose_displace(query->frames[1]->links[solid->link].motion, tip);
    double of_centre = 0;
    for (int link = solid->link; link != UK_WORLD && way.arc_count < UK_MOST_ARCS;
         link = search->model->tree.nodes[link].parent) {
        const uk_vec3 pivot =
            uk_frame_point(&query->frames[0]->links[link], uk_swing_pivot(search->model, link));
        const uk_arc arc = {uk_quat_log(query->frames[1]->links[link].motion.rotation),
                            uk_vec3_sub(tip, pivot)};
        of_centre += bulge_of(arc.turn, arc.lever);
        way.arcs[way.arc_count++] = arc;
        tip = pivot;
    }
    const double sweep = sweep_of(&way);
    way.bulge = of_centre + sweep * uk_vec3_norm(way.arcs[0].turn) / 8;
    way.pace = 4 * of_centre + sweep; /* An arc leaves its chord at four times its bulge. */
    return way;
}

static uk_vec3 swung(const uk_arc *arc, double time) {
    return uk_vec3_sub(uk_quat_rotate(uk_quat_exp(uk_vec3_scale(time, arc->turn)), arc->lever),
                       arc->lever);
}

uk_place uk_way_place(const uk_way *way, double time) {
    uk_vec3 centre = uk_vec3_add_scaled(way->centre, time, way->travel);
    for (int i = 0; i < way->arc_count; i++) {
        const uk_arc *arc = &way->arcs[i];
        centre = uk_vec3_add_scaled(uk_vec3_add(centre, swung(arc, time)), -time, swung(arc, 1));
    }
    const uk_mat3 rotation = uk_mat3_multiply(
        uk_quat_matrix(uk_quat_exp(uk_vec3_scale(time, way->arcs[0].turn))), way->start.rotation);
    return (uk_place){uk_vec3_sub(centre, uk_mat3_apply(rotation, way->solid->middle)), rotation};
}
