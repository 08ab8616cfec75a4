/* Where a face meets a face or a line: the corners of each that lie over the other, and the points
 * at which their outlines cross. The face that better faces the other solid is the reference. */
#include "src/collision/meeting.h"
#include "src/collision/pieces.h"
#include "src/collision/triangles.h"

/* m. The reference face is grown a little, so that equal faces give one set of corners, and go on
 * doing so under a finite difference. */
static const double MOST_GROWTH = 3e-5;
static const double GROWTH_PER_SIZE = 5e-4;
static const double HAIRLINE = 1e-6; /* m: an overlap of outlines that is none. */
/* A face must turn at least this cosine towards the other solid. */
static const double FACING = 0.5;

typedef struct overlay {
    uk_meeting *meeting;
    int reference;
    double growth;
    uk_vec3 normal; /* Of the reference face, now. */
    /* The reference's and the other's, both counter-clockwise about that normal. */
    uk_outline_point *outlines[2];
    int counts[2];
} overlay;

static uk_vec3 normal_of(const uk_meeting *m, int side) {
    return uk_mat3_apply(m->places[side][UK_NOW].rotation, m->patches[side].normal);
}

static double facing_of(const uk_meeting *m, int side) {
    const double cosine = uk_vec3_dot(normal_of(m, side), m->separation.normal);
    return uk_patch_is_face(&m->patches[side]) ? uk_outward(side) * cosine : 0;
}

/* Of two that are flush the larger serves, and of two alike the first. */
static int choose_reference(const uk_meeting *m) {
    const double lead = facing_of(m, 1) - facing_of(m, 0);
    return fabs(lead) > 1e-10 ? lead > 0 : m->patches[1].area > 1.01 * m->patches[0].area;
}

/* A cone's axis is drawn on to the centre of the ball that touches it at the rim. */
static double first_along(const uk_solid *solid, const uk_patch *patch) {
    const double lean = solid->shape == UK_SHAPE_CONE && patch->count == 2
                            ? solid->scale.x / (2 * solid->scale.z)
                            : 0;
    return -lean * lean;
}

static void draw_outline(overlay *o, int which) {
    const int side = which ? 1 - o->reference : o->reference;
    const uk_patch *patch = &o->meeting->patches[side];
    const uk_solid *solid = o->meeting->solids[side];
    uk_outline_point *points = o->outlines[which] = o->meeting->search->outlines[which];
    const int count = o->counts[which] = patch->count;
    for (int i = 0; i < count; i++) {
        points[i].corner = patch->outline[which && count > 2 ? count - 1 - i : i];
        points[i].position = uk_place_point(&o->meeting->places[side][UK_NOW],
                                            uk_solid_corner(solid, points[i].corner));
    }
    for (int i = 0; i < count; i++) {
        const uk_vec3 across = uk_vec3_cross(
            o->normal, uk_vec3_sub(points[(i + 1) % count].position, points[i].position));
        points[i].inward = uk_vec3_scale(1 / uk_max(1e-30, uk_vec3_norm(across)), across);
    }
}

static double depth_in(const uk_outline_point *edge, uk_vec3 point) {
    return uk_vec3_dot(edge->inward, uk_vec3_sub(point, edge->position));
}

/* Whether some edge of one outline has all of the other on it or outside. */
static bool is_shut_out(const overlay *o, int which) {
    for (int i = 0; i < o->counts[which]; i++) {
        bool outside = uk_vec3_norm(o->outlines[which][i].inward) > 0;
        for (int k = 0; k < o->counts[1 - which] && outside; k++) {
            outside =
                depth_in(&o->outlines[which][i], o->outlines[1 - which][k].position) < 2 * HAIRLINE;
        }
        if (outside) {
            return true;
        }
    }
    return false;
}

/* A point that seems deeper than the solids are has passed the face by. One that is just as deep
 * stands for the closest features. */
static bool note_gap(uk_meeting *m, double gap, bool can_stand) {
    const double least = m->separation.gap;
    if (gap < uk_min(least, 2 * least) - HAIRLINE) {
        return false;
    }
    m->has_closest = m->has_closest || (can_stand && gap < least + UK_CUT_ALLOWANCE / 4);
    return true;
}

static bool is_over_face(const uk_view *view, uk_probe *probe) {
    const overlay *o = view->context;
    const int which = view->solid == o->meeting->solids[o->reference];
    const double least = which ? o->growth / 2 : -o->growth;
    const uk_vec3 point = uk_place_point(&view->places[UK_NOW], probe->points[UK_NOW]);
    for (int i = 0; i < o->counts[which]; i++) {
        if (depth_in(&o->outlines[which][i], point) < least) {
            return false;
        }
    }
    return note_gap(o->meeting, probe->gaps[UK_NOW], true);
}

static uk_view view_of_face(overlay *o, int side) {
    const uk_meeting *m = o->meeting;
    const uk_patch *patch = &m->patches[side];
    uk_view view = {.search = m->search,
                    .solid = m->solids[1 - side],
                    .places = m->places[1 - side],
                    .features = {.weight = m->closest.weight, .overlap = m->closest.overlap},
                    .admits = is_over_face,
                    .context = o};
    uk_view_face(&view, uk_face_feature(m->solids[side]->geom, patch->face), patch->normal,
                 uk_solid_corner(m->solids[side], patch->face[0]), m->places[side]);
    return view;
}

static bool is_same_line(const uk_feature *feature, const uk_feature *line) {
    return feature->kind == UK_FEATURE_LINE && feature->corners[0] == line->corners[0] &&
           feature->corners[1] == line->corners[1];
}

static double radius_at(const uk_solid *solid, const uk_feature *line) {
    if (!uk_feature_is_side(line, solid)) {
        return 0; /* A capsule's is in the view's heights. */
    }
    const double height = 2 * solid->scale.z;
    return solid->shape == UK_SHAPE_CYLINDER
               ? solid->scale.x
               : (1 - line->at.x) * height * solid->scale.x / hypot(solid->scale.x, height);
}

/* The other's edge `index` crosses the reference's edge `fence` at `along`. */
static void try_crossing(const overlay *o, const uk_view *view, int index, int fence,
                         double along) {
    uk_meeting *m = o->meeting;
    const int ends[2] = {o->outlines[1][index].corner,
                         o->outlines[1][(index + 1) % o->counts[1]].corner};
    const int posts[2] = {o->outlines[0][fence].corner,
                          o->outlines[0][(fence + 1) % o->counts[0]].corner};
    const uk_feature line = uk_line_feature(view->solid->geom, ends[0], ends[1], along);
    const uk_feature edge = uk_line_feature(view->features.sides[0].geom, posts[0], posts[1], 0);
    const uk_vec3 from = uk_solid_corner(view->solid, ends[0]);
    const uk_vec3 point =
        uk_vec3_add_scaled(from, along, uk_vec3_sub(uk_solid_corner(view->solid, ends[1]), from));
    double gaps[UK_MOMENTS];
    for (int moment = 0; moment < UK_MOMENTS; moment++) {
        gaps[moment] = uk_view_gap(view, point, moment) - radius_at(view->solid, &line);
    }
    int sense = o->counts[1] > 2 ? (ends[1] > ends[0]) - (ends[1] < ends[0]) : 0;
    double weight = view->features.weight;
    if (view->solid->part_count == 2) {
        const uk_surface *surface = view->solid->surface;
        const uk_surface_edge *ridge = &surface->edges[view->solid->part[2]];
        sense = uk_ridge_sense(surface, ridge, view->normals[UK_NOW]);
        weight *= uk_ridge_weight(surface, ridge);
    }
    const uk_fade fade = uk_crossing_fade(posts[0] < posts[1] ? sense : -sense);
    const bool is_flush = facing_of(m, o->reference) > 1 - 1e-10;
    if (!is_flush && is_same_line(&m->closest.sides[o->reference], &edge) &&
        is_same_line(&m->closest.sides[1 - o->reference], &line)) {
        m->closest.fade = fade; /* The two edges themselves give the true normal. */
        return;
    }
    if (note_gap(m, gaps[UK_NOW], is_flush) && uk_view_wants(view, gaps, view->features.overlap)) {
        uk_candidate candidate = {.features = view->features,
                                  .position = uk_place_point(&view->places[UK_START], point),
                                  .gaps = {gaps[0], gaps[1]}};
        candidate.features.sides[1] = line;
        candidate.features.fence[0] = edge.corners[0];
        candidate.features.fence[1] = edge.corners[1];
        candidate.features.is_fenced = true;
        candidate.features.fade = fade;
        candidate.features.weight = weight;
        uk_search_emit(m->search, &candidate);
    }
}

/* Cuts one of the other's edges to the grown reference outline. */
static void clip_edge(const overlay *o, const uk_view *view, int index) {
    const uk_vec3 from = o->outlines[1][index].position;
    const uk_vec3 to = o->outlines[1][(index + 1) % o->counts[1]].position;
    double range[2] = {first_along(view->solid, &o->meeting->patches[1 - o->reference]), 1};
    int fences[2] = {-1, -1};
    for (int i = 0; i < o->counts[0] && range[0] < range[1]; i++) {
        const double depth = depth_in(&o->outlines[0][i], from) + o->growth;
        const double rate = uk_vec3_dot(o->outlines[0][i].inward, uk_vec3_sub(to, from));
        const int end = rate < 0;
        if (depth + rate * range[1 - end] <= 0) {
            return;
        }
        if (depth + rate * range[end] < 0) {
            range[end] = -depth / rate;
            fences[end] = i;
        }
    }
    for (int end = 0; end < 2; end++) {
        if (fences[end] >= 0) {
            try_crossing(o, view, index, fences[end], range[end]);
        }
    }
}

/* The balls along a cylinder's or cone's axis stand for its side only while that lies on the face.
 */
static int edges_to_clip(const overlay *o, const uk_view *view) {
    if (o->counts[1] != 2) {
        return o->counts[1];
    }
    const uk_solid *solid = view->solid;
    const double lean = sqrt(-first_along(solid, &o->meeting->patches[1 - o->reference]));
    return !uk_solid_has_rims(solid) ||
           fabs(view->normals[UK_NOW].z + lean / hypot(1, lean)) < UK_TILTED_SINE;
}

void uk_find_on_patches(uk_meeting *meeting) {
    overlay o = {.meeting = meeting, .reference = choose_reference(meeting)};
    if (facing_of(meeting, o.reference) < FACING) {
        return;
    }
    const int other = 1 - o.reference;
    const double size = uk_min(meeting->solids[0]->bound, meeting->solids[1]->bound);
    o.growth = uk_clamp(GROWTH_PER_SIZE * size, HAIRLINE, MOST_GROWTH);
    o.normal = normal_of(meeting, o.reference);
    draw_outline(&o, 0);
    draw_outline(&o, 1);
    const bool has_two_faces = uk_patch_is_face(&meeting->patches[other]) &&
                               uk_vec3_dot(normal_of(meeting, other), o.normal) < -0.1;
    /* A box that slides up to a seam must not meet the wall below it. */
    meeting->is_grazing =
        meeting->time == 0 && o.counts[1] > 0 && meeting->solids[other]->radius == 0 &&
        (is_shut_out(&o, 0) || ((has_two_faces || o.counts[1] == 2) && is_shut_out(&o, 1)));
    if (meeting->is_grazing) {
        return;
    }
    const uk_view view = view_of_face(&o, o.reference);
    uk_find_on_face(&view);
    for (int i = 0; i < edges_to_clip(&o, &view); i++) {
        clip_edge(&o, &view, i);
    }
    if (has_two_faces && facing_of(meeting, other) > FACING) {
        const uk_view reverse = view_of_face(&o, other);
        uk_find_on_face(&reverse);
    }
}
