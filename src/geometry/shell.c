#include "src/geometry/shell.h"

#include <stdlib.h>

#include "src/support/error.h"
#include "src/support/key_map.h"

/* A set of triangles that are connected through their edges. */
typedef struct part {
    int first; /* Into `order`. */
    int end;
    double volume;
} part;

typedef struct joiner {
    uk_soup *soup;
    int *ring;     /* sides: the next side on the same edge, in a circle. */
    int *twins;    /* sides */
    bool *flipped; /* triangles: to be turned over. */
    bool *seen;    /* triangles */
    int *order;    /* triangles, part by part. */
    part *parts;   /* At most one for each triangle. */
    int part_count;
} joiner;

static void lay_out(joiner *j, uk_layout *layout) {
    const int count = j->soup->triangles.count;
    UK_TAKE(layout, j->ring, 3 * count);
    UK_TAKE(layout, j->twins, 3 * count);
    UK_TAKE(layout, j->flipped, count);
    UK_TAKE(layout, j->seen, count);
    UK_TAKE(layout, j->order, count);
    UK_TAKE(layout, j->parts, count);
}

/* The start, end and opposite corner of a side are 0, 1 and 2, once its triangle is turned. */
static int side_vertex(const joiner *j, int side, int which) {
    const int step = j->flipped[side / 3] && which < 2 ? 1 - which : which;
    return j->soup->triangles.items[side / 3].at[(side + step) % 3];
}

static uk_vec3 side_point(const joiner *j, int side, int which) {
    return j->soup->vertices.items[side_vertex(j, side, which)];
}

static bool link_rings(joiner *j) {
    const int side_count = 3 * j->soup->triangles.count;
    uk_key_map first_side = {0};
    bool has_memory = uk_key_map_reserve(&first_side, (unsigned)side_count / 2);
    for (int side = 0; has_memory && side < side_count; side++) {
        const uint64_t a = (uint32_t)side_vertex(j, side, 0);
        const uint64_t b = (uint32_t)side_vertex(j, side, 1);
        const uint64_t key = a < b ? a << 32U | b : b << 32U | a;
        const int first = uk_key_map_get(&first_side, key);
        if (first < 0) {
            j->ring[side] = side;
            has_memory = uk_key_map_set(&first_side, key, side);
        } else {
            j->ring[side] = j->ring[first];
            j->ring[first] = side;
        }
    }
    uk_key_map_free(&first_side);
    return has_memory;
}

static bool is_open(const joiner *j, int side) {
    bool is_odd = true;
    for (int other = j->ring[side]; other != side; other = j->ring[other]) {
        is_odd = !is_odd;
    }
    return is_odd;
}

/* A triangle without area may close a crack, and then stays. Otherwise it opens the mesh. */
static bool drop_strays(joiner *j) {
    const double tolerance = UK_FLOAT_NOISE * uk_soup_largest_coordinate(j->soup);
    const int count = j->soup->triangles.count;
    int kept = 0;
    for (int t = 0; t < count; t++) {
        const int side = 3 * t;
        if (is_open(j, side) + is_open(j, side + 1) + is_open(j, side + 2) < 2 ||
            uk_triangle_height(side_point(j, side, 0), side_point(j, side, 1),
                               side_point(j, side, 2)) > tolerance) {
            j->soup->triangles.items[kept++] = j->soup->triangles.items[t];
        }
    }
    j->soup->triangles.count = kept;
    return kept < count;
}

static uk_status refuse_edge(const joiner *j, int side, const char *fault, uk_error *error) {
    const uk_vec3 a = side_point(j, side, 0);
    const uk_vec3 b = side_point(j, side, 1);
    return UK_FAIL(error, UK_BAD_MODEL,
                   "is %s at the edge from (%g, %g, %g) to (%g, %g, %g); it must be a closed "
                   "surface, or be used as a convex hull",
                   fault, a.x, a.y, a.z, b.x, b.y, b.z);
}

static uk_status find_edges(joiner *j, uk_error *error) {
    if (!link_rings(j) || (drop_strays(j) && !link_rings(j))) {
        return UK_FAIL_MEMORY(error);
    }
    for (int side = 0; side < 3 * j->soup->triangles.count; side++) {
        if (is_open(j, side)) {
            return refuse_edge(j, side, "open", error);
        }
        j->twins[side] = j->ring[j->ring[side]] == side ? j->ring[side] : -1;
    }
    return UK_OK;
}

static void flip_part(joiner *j, part *p) {
    for (int i = p->first; i < p->end; i++) {
        j->flipped[j->order[i]] = !j->flipped[j->order[i]];
    }
    p->volume = -p->volume;
}

/* Spreads from `seed` through the twins known so far. The part faces as most of it was given. */
static part gather_part(joiner *j, int seed, int first) {
    part p = {.first = first, .end = first + 1};
    const uk_vec3 origin = side_point(j, 3 * seed, 0);
    int flipped_count = 0;
    j->order[first] = seed;
    j->seen[seed] = true;
    for (int i = first; i < p.end; i++) {
        const int t = j->order[i];
        for (int side = 3 * t; side < 3 * t + 3; side++) {
            const int twin = j->twins[side];
            if (twin >= 0 && !j->seen[twin / 3]) {
                j->seen[twin / 3] = true;
                const bool disagrees = side_vertex(j, twin, 0) == side_vertex(j, side, 0);
                j->flipped[twin / 3] = j->flipped[twin / 3] != disagrees;
                j->order[p.end++] = twin / 3;
            }
        }
        const uk_vec3 a = side_point(j, 3 * t, 0);
        const uk_vec3 cross =
            uk_triangle_cross(a, side_point(j, 3 * t, 1), side_point(j, 3 * t, 2));
        p.volume += uk_vec3_dot(uk_vec3_sub(a, origin), cross) / 6;
        flipped_count += j->flipped[t];
    }
    if (2 * flipped_count > p.end - p.first) {
        flip_part(j, &p);
    }
    return p;
}

static void gather_parts(joiner *j) {
    const int count = j->soup->triangles.count;
    for (int t = 0; t < count; t++) {
        j->seen[t] = false;
    }
    j->part_count = 0;
    for (int t = 0, first = 0; t < count; t++) {
        if (!j->seen[t]) {
            j->parts[j->part_count] = gather_part(j, t, first);
            first = j->parts[j->part_count++].end;
        }
    }
}

/* The angle about their edge from one side's triangle, through the solid, to the other's. */
static double inner_angle(const joiner *j, int side, int other) {
    const uk_vec3 start = side_point(j, side, 0);
    const uk_vec3 axis = uk_vec3_normalize(uk_vec3_sub(side_point(j, side, 1), start));
    const uk_vec3 from = uk_vec3_reject(uk_vec3_sub(side_point(j, side, 2), start), axis);
    const uk_vec3 to = uk_vec3_reject(uk_vec3_sub(side_point(j, other, 2), start), axis);
    const double angle = atan2(uk_vec3_dot(uk_vec3_cross(to, from), axis), uk_vec3_dot(from, to));
    const double coincident = 1e-6; /* rad */
    return angle > coincident ? angle : angle + 2 * UK_PI;
}

/* Where solids touch along an edge, each side takes the one that bounds the same solid. */
static void pair_at_crowded_edge(joiner *j, int side) {
    double least = INFINITY;
    for (int other = j->ring[side]; other != side; other = j->ring[other]) {
        if (j->twins[other] < 0 && side_vertex(j, other, 0) != side_vertex(j, side, 0)) {
            const double angle = inner_angle(j, side, other);
            if (!(angle >= least)) {
                least = angle;
                j->twins[side] = other;
            }
        }
    }
    if (j->twins[side] >= 0) {
        j->twins[j->twins[side]] = side;
    }
}

static uk_status pair_sides(joiner *j, uk_error *error) {
    for (int side = 0; side < 3 * j->soup->triangles.count; side++) {
        if (j->twins[side] < 0) {
            pair_at_crowded_edge(j, side);
        }
        if (j->twins[side] < 0 || side_vertex(j, j->twins[side], 0) == side_vertex(j, side, 0)) {
            return refuse_edge(j, side, "without a clear inside and outside", error);
        }
    }
    return UK_OK;
}

/* The solid angle of a triangle over 4 pi (Van Oosterom and Strackee). */
static double winding_share(const joiner *j, int triangle, uk_vec3 point) {
    uk_vec3 to[3];
    double length[3];
    for (int i = 0; i < 3; i++) {
        to[i] = uk_vec3_sub(side_point(j, 3 * triangle, i), point);
        length[i] = uk_vec3_norm(to[i]);
    }
    double across = length[0] * length[1] * length[2];
    for (int i = 0; i < 3; i++) {
        across += length[i] * uk_vec3_dot(to[(i + 1) % 3], to[(i + 2) % 3]);
    }
    return atan2(uk_vec3_dot(to[0], uk_vec3_cross(to[1], to[2])), across) / (2 * UK_PI);
}

/* Whether the outward parts enclose this one, judged at a few of its triangles. */
static bool is_cavity(const joiner *j, const part *hollow) {
    enum { SAMPLES = 4 };
    for (int sample = 0; sample < SAMPLES; sample++) {
        const int size = hollow->end - hollow->first;
        const int side = 3 * j->order[hollow->first + sample * size / SAMPLES];
        const uk_vec3 sum = uk_vec3_add(
            side_point(j, side, 0), uk_vec3_add(side_point(j, side, 1), side_point(j, side, 2)));
        double winding = 0;
        for (const part *p = j->parts; p < j->parts + j->part_count; p++) {
            for (int i = p->first; p->volume > 0 && i < p->end; i++) {
                winding += winding_share(j, j->order[i], uk_vec3_scale(1.0 / 3, sum));
            }
        }
        if (winding < 0.75) {
            return false;
        }
    }
    return true;
}

/* The largest part tells whether the whole mesh is inside out. */
static void face_outward(joiner *j) {
    double largest = 0;
    for (int p = 0; p < j->part_count; p++) {
        largest = fabs(j->parts[p].volume) > fabs(largest) ? j->parts[p].volume : largest;
    }
    for (int p = 0; largest < 0 && p < j->part_count; p++) {
        flip_part(j, &j->parts[p]);
    }
    for (int p = 0; p < j->part_count; p++) {
        if (j->parts[p].volume < 0 && !is_cavity(j, &j->parts[p])) {
            flip_part(j, &j->parts[p]);
        }
    }
}

static uk_status check_volume(const joiner *j, uk_error *error) {
    double volume = 0;
    double area = 0;
    for (int p = 0; p < j->part_count; p++) {
        volume += j->parts[p].volume;
    }
    for (int side = 0; side < 3 * j->soup->triangles.count; side += 3) {
        area += uk_vec3_norm(uk_triangle_cross(side_point(j, side, 0), side_point(j, side, 1),
                                               side_point(j, side, 2))) /
                2;
    }
    if (!(volume > area * uk_soup_flatness(j->soup) / 4)) {
        return UK_FAIL(error, UK_BAD_MODEL, "is flat; its triangles must enclose a volume");
    }
    return UK_OK;
}

/* Swapping corners 1 and 2 swaps sides 0 and 2. */
static int side_once_flipped(const joiner *j, int side) {
    return j->flipped[side / 3] ? side + 2 - 2 * (side % 3) : side;
}

static uk_status finish(const joiner *j, int **twins, uk_error *error) {
    const int count = j->soup->triangles.count;
    *twins = calloc(3 * (size_t)count + 1, sizeof(int));
    if (!*twins) {
        return UK_FAIL_MEMORY(error);
    }
    for (int side = 0; side < 3 * count; side++) {
        (*twins)[side_once_flipped(j, side)] = side_once_flipped(j, j->twins[side]);
    }
    for (int t = 0; t < count; t++) {
        const int *at = j->soup->triangles.items[t].at;
        if (j->flipped[t]) {
            j->soup->triangles.items[t] = (uk_corners){{at[0], at[2], at[1]}};
        }
    }
    return UK_OK;
}

static uk_status join(joiner *j, int **twins, uk_error *error) {
    UK_TRY(find_edges(j, error));
    gather_parts(j);
    UK_TRY(pair_sides(j, error));
    gather_parts(j);
    face_outward(j);
    UK_TRY(check_volume(j, error));
    return finish(j, twins, error);
}

uk_status uk_shell_close(uk_soup *soup, int **twins, uk_error *error) {
    joiner j = {.soup = soup};
    uk_layout layout = {0};
    lay_out(&j, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out(&j, &layout);
    const uk_status status = join(&j, twins, error);
    free(layout.block);
    return status;
}
