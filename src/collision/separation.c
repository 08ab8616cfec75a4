/* Gilbert, Johnson and Keerthi's method on the cores; where they touch, the expanding polytope. */
#include "src/collision/separation.h"

#include "src/collision/patch.h"

enum { MOST_ITERATIONS = 100 };
/* m: a shorter vector between the cores gives no trustworthy direction. */
static const double TOUCHING = 1e-7;

/* Curved cores converge slowly, and their features refine the answer anyway. */
static double tolerance_of(const uk_couple *couple) {
    const uk_solid *const *solids = couple->solids;
    const double size = uk_min(solids[0]->bound + solids[1]->bound, 10);
    return (uk_solid_is_curved(solids[0]) || uk_solid_is_curved(solids[1]) ? 2e-9 : 1e-11) * size;
}

static uk_vec3 first_direction(const uk_couple *couple) {
    const uk_vec3 offset =
        uk_vec3_sub(uk_place_point(&couple->places[1], couple->solids[1]->middle),
                    uk_place_point(&couple->places[0], couple->solids[0]->middle));
    return uk_vec3_norm(offset) > TOUCHING ? uk_vec3_normalize(offset) : uk_vec3_basis(2);
}

UK_KERNEL uk_separation uk_separate(const uk_couple *couple, double enough) {
    const double radii = couple->solids[0]->radius + couple->solids[1]->radius;
    const double tolerance = tolerance_of(couple);
    uk_separation found = {.normal = first_direction(couple)};
    uk_simplex *simplex = &found.simplex;
    double distance = INFINITY;
    double widest = -INFINITY; /* The best lower bound so far. */
    uk_vec3 widest_normal = found.normal;
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        const uk_difference point =
            uk_lowest_difference(couple, found.normal, i > 0 ? simplex->points : NULL);
        const double bound = uk_vec3_dot(found.normal, point.offset);
        if (i > 0 && (bound - radii > enough || distance - bound < tolerance)) {
            distance = bound - radii > enough ? bound : distance;
            break;
        }
        widest_normal = bound > widest ? found.normal : widest_normal;
        widest = uk_max(widest, bound);
        uk_simplex grown = *simplex;
        grown.points[grown.count++] = point;
        const uk_vec3 nearest = uk_simplex_reduce(&grown, (uk_vec3){0});
        const double length = uk_vec3_norm(nearest);
        if (length > distance) {
            break;
        }
        *simplex = grown;
        distance = length;
        if (length < TOUCHING) {
            distance = uk_expand_polytope(couple, tolerance, simplex, &found.normal);
            if (widest > distance + tolerance) { /* Rounding stopped the polytope short. */
                distance = widest;
                found.normal = widest_normal;
            }
            break;
        }
        found.normal = uk_vec3_scale(1 / length, nearest);
    }
    found.gap = distance - radii;
    return found;
}

uk_vec3 uk_separation_point(const uk_separation *separation, int side) {
    const uk_simplex *simplex = &separation->simplex;
    uk_vec3 point = {0};
    for (int i = 0; i < simplex->count; i++) {
        const uk_difference *difference = &simplex->points[i];
        point = uk_vec3_add_scaled(point, simplex->weights[i],
                                   uk_vec3_add_scaled(difference->first, side, difference->offset));
    }
    return point;
}

static int distinct_corners(const uk_simplex *simplex, int side, int corners[4]) {
    int count = 0;
    for (int i = 0; i < simplex->count; i++) {
        bool is_new = simplex->weights[i] > 1e-9;
        for (int k = 0; k < count; k++) {
            is_new = is_new && corners[k] != simplex->points[i].corners[side];
        }
        corners[count] = simplex->points[i].corners[side];
        count += is_new;
    }
    return count;
}

static uk_feature line_through(const uk_solid *solid, int from, int to, uk_vec3 point) {
    const uk_vec3 origin = uk_solid_corner(solid, from);
    const uk_vec3 span = uk_vec3_sub(uk_solid_corner(solid, to), origin);
    const double squared = uk_vec3_dot(span, span);
    return squared > 0 ? uk_line_feature(solid->geom, from, to,
                                         uk_vec3_dot(span, uk_vec3_sub(point, origin)) / squared)
                       : uk_point_feature(solid->geom, from);
}

static uk_feature face_through(const uk_solid *solid, uk_vec3 outward, uk_vec3 point) {
    uk_feature face = uk_face_feature(solid->geom, uk_solid_patch(solid, outward).face);
    const uk_vec3 origin = uk_solid_corner(solid, face.corners[0]);
    const uk_vec3 first = uk_vec3_sub(uk_solid_corner(solid, face.corners[1]), origin);
    const uk_vec3 second = uk_vec3_sub(uk_solid_corner(solid, face.corners[2]), origin);
    const uk_vec3 area = uk_vec3_cross(first, second);
    const uk_vec3 turned =
        uk_vec3_scale(1 / uk_vec3_dot(area, area), uk_vec3_cross(area, uk_vec3_sub(point, origin)));
    face.at = (uk_vec3){uk_vec3_dot(turned, second), -uk_vec3_dot(turned, first), 0};
    return face;
}

/* Of a cylinder or a cone. A point well inside a rim is on its cap. */
static uk_feature feature_of_rims(const uk_solid *solid, const int *corners, int count,
                                  uk_vec3 outward, uk_vec3 point) {
    const double across = hypot(point.x, point.y);
    if (count > 1) {
        if (solid->shape == UK_SHAPE_CONE) { /* To the centre of the ball that touches there. */
            point.z -= across * solid->scale.x / (2 * solid->scale.z);
        }
        return line_through(solid, UK_CORNER_BOTTOM, UK_CORNER_TOP, point);
    }
    if (solid->shape == UK_SHAPE_CONE && corners[0] == UK_CORNER_TOP) {
        return uk_point_feature(solid->geom, UK_CORNER_TOP);
    }
    if (hypot(outward.x, outward.y) < UK_FLUSH_SINE && across < (1 - 1e-5) * solid->scale.x &&
        (solid->shape != UK_SHAPE_CONE || outward.z < 0)) {
        return face_through(solid, outward, point);
    }
    return uk_rim_feature(solid->geom, corners[0],
                          across > 0 ? (uk_vec3){point.x / across, point.y / across, 0}
                                     : uk_vec3_basis(0));
}

uk_feature uk_separation_feature(const uk_couple *couple, const uk_separation *separation,
                                 int side) {
    const uk_solid *solid = couple->solids[side];
    const uk_place *place = &couple->places[side];
    const uk_vec3 point = uk_place_unpoint(place, uk_separation_point(separation, side));
    const uk_vec3 outward =
        uk_mat3_apply_transposed(place->rotation, uk_vec3_scale(side ? -1 : 1, separation->normal));
    int corners[4] = {0};
    const int count = distinct_corners(&separation->simplex, side, corners);
    if (solid->shape == UK_SHAPE_ELLIPSOID) {
        return uk_dome_feature(solid->geom,
                               uk_vec3_normalize(uk_vec3_times(solid->scale, outward)));
    }
    if (uk_solid_has_rims(solid)) {
        return feature_of_rims(solid, corners, count, outward, point);
    }
    if (count == 1) {
        return uk_point_feature(solid->geom, corners[0]);
    }
    return count == 2 && uk_solid_has_edge(solid, corners[0], corners[1])
               ? line_through(solid, corners[0], corners[1], point)
               : face_through(solid, outward, point);
}

uk_feature uk_separation_witness(const uk_separation *separation, int side, int geom) {
    const uk_simplex *simplex = &separation->simplex;
    int corners[4] = {0};
    const int count = distinct_corners(simplex, side, corners);
    double weights[4] = {0};
    for (int k = 1; k < count; k++) {
        for (int i = 0; i < simplex->count; i++) {
            weights[k] += simplex->points[i].corners[side] == corners[k] ? simplex->weights[i] : 0;
        }
    }
    if (count < 3) {
        return count == 2 ? uk_line_feature(geom, corners[0], corners[1], weights[1])
                          : uk_point_feature(geom, corners[0]);
    }
    uk_feature face = uk_face_feature(geom, corners);
    face.at = (uk_vec3){weights[1], weights[2], 0};
    return face;
}
