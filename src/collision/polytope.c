/* The expanding polytope method: grows a hull inside the difference of two cores, towards the part
 * of its boundary that is nearest to 0. */
#include "src/collision/simplex.h"

enum { MOST_POINTS = 128, MOST_FACES = 2 * MOST_POINTS };

typedef struct face {
    int corners[3];
    uk_vec3 normal; /* Outward. */
    double height;  /* Of its plane above 0. */
} face;

typedef struct polytope {
    uk_difference points[MOST_POINTS];
    face faces[MOST_FACES];
    int horizon[3 * MOST_FACES][2];
    int point_count;
    int face_count;
    int horizon_count;
    uk_vec3 inside;
} polytope;

/* False for a sliver, or for one that rounding has turned inward. */
static bool make_face(const polytope *p, int a, int b, int c, face *made) {
    const uk_vec3 base = p->points[a].offset;
    const uk_vec3 area = uk_vec3_cross(uk_vec3_sub(p->points[b].offset, base),
                                       uk_vec3_sub(p->points[c].offset, base));
    if (!(uk_vec3_dot(area, uk_vec3_sub(base, p->inside)) > 0)) {
        return false;
    }
    const uk_vec3 normal = uk_vec3_normalize(area);
    *made = (face){{a, b, c}, normal, uk_vec3_dot(normal, base)};
    return true;
}

/* Adds the point that lies furthest off the simplex's span. False if none lies off it; then the
 * difference is flat across `normal`. */
static bool widen(const uk_couple *couple, double tolerance, uk_simplex *simplex, uk_vec3 *normal) {
    const uk_vec3 base = simplex->points[0].offset;
    uk_vec3 directions[3] = {uk_vec3_basis(2), uk_vec3_basis(0), uk_vec3_basis(1)};
    if (simplex->count > 1) {
        const uk_vec3 span = uk_vec3_normalize(uk_vec3_sub(simplex->points[1].offset, base));
        directions[0] = simplex->count == 2
                            ? uk_vec3_perpendicular(span)
                            : uk_vec3_normalize(uk_vec3_cross(
                                  span, uk_vec3_sub(simplex->points[2].offset, base)));
        directions[1] = uk_vec3_cross(span, directions[0]);
    }
    *normal = directions[0];
    double furthest = tolerance;
    for (int i = 0; i < 2 * (4 - simplex->count); i++) {
        const uk_vec3 direction = uk_vec3_scale(i % 2 ? -1 : 1, directions[i / 2]);
        const uk_difference point = uk_lowest_difference(couple, direction, simplex->points);
        const double depth = uk_vec3_dot(direction, uk_vec3_sub(base, point.offset));
        if (depth > furthest) {
            furthest = depth;
            simplex->points[simplex->count] = point;
        }
    }
    simplex->count += furthest > tolerance;
    return furthest > tolerance;
}

static bool start(polytope *p, const uk_simplex *simplex) {
    p->inside = (uk_vec3){0};
    p->point_count = p->face_count = 4;
    for (int i = 0; i < 4; i++) {
        p->points[i] = simplex->points[i];
        p->inside = uk_vec3_add_scaled(p->inside, 0.25, simplex->points[i].offset);
    }
    for (int i = 0; i < 4; i++) {
        if (!make_face(p, i, (i + 1) % 4, (i + 2) % 4, &p->faces[i]) &&
            !make_face(p, i, (i + 2) % 4, (i + 1) % 4, &p->faces[i])) {
            return false;
        }
    }
    return true;
}

/* An edge between two faces that both go is no part of the horizon. */
static void toggle_edge(polytope *p, int from, int to) {
    for (int i = 0; i < p->horizon_count; i++) {
        if (p->horizon[i][0] == to && p->horizon[i][1] == from) {
            p->horizon_count--;
            p->horizon[i][0] = p->horizon[p->horizon_count][0];
            p->horizon[i][1] = p->horizon[p->horizon_count][1];
            return;
        }
    }
    p->horizon[p->horizon_count][0] = from;
    p->horizon[p->horizon_count++][1] = to;
}

/* Faces whose plane holds the point go too, or they would leave slivers. False, with nothing
 * changed, if there is no room or rounding spoils the hull. */
static bool add_point(polytope *p, uk_difference point, double tolerance) {
    bool goes[MOST_FACES] = {0};
    int kept = 0;
    p->horizon_count = 0;
    for (int i = 0; i < p->face_count; i++) {
        const face *f = &p->faces[i];
        goes[i] = uk_vec3_dot(f->normal, point.offset) - f->height > -tolerance / 1000;
        kept += !goes[i];
        for (int k = 0; k < 3 && goes[i]; k++) {
            toggle_edge(p, f->corners[k], f->corners[(k + 1) % 3]);
        }
    }
    if (p->point_count == MOST_POINTS || kept + p->horizon_count > MOST_FACES || kept == 0) {
        return false;
    }
    face fresh[MOST_FACES];
    p->points[p->point_count] = point;
    for (int i = 0; i < p->horizon_count; i++) {
        if (!make_face(p, p->horizon[i][0], p->horizon[i][1], p->point_count, &fresh[i])) {
            return false;
        }
    }
    kept = 0;
    for (int i = 0; i < p->face_count; i++) {
        p->faces[kept] = p->faces[i];
        kept += !goes[i];
    }
    for (int i = 0; i < p->horizon_count; i++) {
        p->faces[kept + i] = fresh[i];
    }
    p->face_count = kept + p->horizon_count;
    p->point_count++;
    return true;
}

static const face *lowest_face(const polytope *p) {
    const face *lowest = p->faces;
    for (int i = 1; i < p->face_count; i++) {
        lowest = p->faces[i].height < lowest->height ? &p->faces[i] : lowest;
    }
    return lowest;
}

/* A flat stretch of the boundary has many faces, and the lowest need not be the one under 0. */
static void find_witness(const polytope *p, uk_vec3 target, uk_simplex *simplex) {
    double least = INFINITY;
    for (int i = 0; i < p->face_count; i++) {
        const face *f = &p->faces[i];
        const double above = uk_vec3_dot(f->normal, target) - f->height;
        if (above * above >= least) {
            continue;
        }
        uk_simplex trial = {.count = 3,
                            .points = {p->points[f->corners[0]], p->points[f->corners[1]],
                                       p->points[f->corners[2]]}};
        const uk_vec3 miss = uk_simplex_reduce(&trial, target);
        if (uk_vec3_dot(miss, miss) < least) {
            least = uk_vec3_dot(miss, miss);
            *simplex = trial;
        }
    }
}

/* A point in line with an edge of the horizon spoils the hull; one beside it will do as well. */
static bool add_neighbour(polytope *p, const uk_couple *couple, face lowest, double tolerance) {
    const uk_vec3 first = uk_vec3_perpendicular(lowest.normal);
    const uk_vec3 second = uk_vec3_cross(lowest.normal, first);
    for (int i = 0; i < 4 && p->point_count < MOST_POINTS; i++) {
        const double lean = (i % 2 ? -1 : 1) * (i < 2 ? 1e-3 : 0.1);
        const uk_vec3 trial = uk_vec3_sub(
            uk_vec3_add_scaled(uk_vec3_scale(lean, first), 0.7 * lean, second), lowest.normal);
        const uk_difference point = uk_lowest_difference(couple, uk_vec3_normalize(trial), NULL);
        if (uk_vec3_dot(lowest.normal, point.offset) - lowest.height > tolerance &&
            add_point(p, point, tolerance)) {
            return true;
        }
    }
    return false;
}

double uk_expand_polytope(const uk_couple *couple, double tolerance, uk_simplex *simplex,
                          uk_vec3 *normal) {
    uk_simplex wide = *simplex;
    polytope p;
    while (wide.count < 4 && widen(couple, tolerance, &wide, normal)) {
    }
    if (wide.count < 4 || !start(&p, &wide)) {
        return uk_vec3_dot(*normal, uk_lowest_difference(couple, *normal, wide.points).offset);
    }
    double gap = -INFINITY;
    for (bool growing = true; growing;) {
        const face *lowest = lowest_face(&p);
        const uk_vec3 trial = uk_vec3_scale(-1, lowest->normal);
        const uk_difference point =
            uk_lowest_difference(couple, trial, &p.points[lowest->corners[0]]);
        const double trial_gap = uk_vec3_dot(trial, point.offset);
        if (trial_gap > gap) {
            gap = trial_gap;
            *normal = trial;
        }
        growing =
            -gap - lowest->height > tolerance &&
            (add_point(&p, point, tolerance) || add_neighbour(&p, couple, *lowest, tolerance));
    }
    find_witness(&p, uk_vec3_scale(gap, *normal), simplex);
    return gap;
}
