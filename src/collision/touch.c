#include "src/collision/touch.h"

#include "src/model/shapes.h"

static const double LIMIT_COSINE = 0.5;
/* m: cores nearer than this give no direction. */
static const double COINCIDENT = 1e-10;

static uk_vec3 geom_axis(const uk_model *model, int geom) {
    return uk_quat_rotate(model->geoms[geom].pose.rotation, uk_vec3_basis(2));
}

/* From the origin of the feature's own tree. */
static uk_segment place_feature(const uk_model *model, uk_feature feature,
                                const uk_frames *frames) {
    const uk_geom_spec *spec = &model->description.geoms.items[feature.geom];
    const uk_placement place = model->geoms[feature.geom];
    const uk_link_frame *frame = &frames->links[place.link];
    const uk_vec3 centre = uk_shape_point(spec->shape, spec->dimensions, feature.unit);
    uk_segment segment = {.centre = uk_frame_point(frame, uk_pose_apply(place.pose, centre))};
    if (spec->shape == UK_SHAPE_PLANE || feature.kind != UK_FEATURE_POINT) {
        const double length = spec->shape == UK_SHAPE_CAPSULE ? spec->dimensions[1] : 1;
        segment.half =
            uk_vec3_scale(length, uk_mat3_apply(frame->matrix, geom_axis(model, feature.geom)));
    }
    return segment;
}

/* The feature at the end, measured from the second closest point at the start. Small numbers keep
 * rounding out of the gap, which the step divides by h. */
static uk_segment move_feature(const uk_touch *touch, int side, const uk_frames *end) {
    const uk_closest *start = &touch->start;
    const uk_pose motion = end->links[touch->cores[side].link].motion;
    uk_segment segment = {.centre = start->points[side]};
    if (touch->features.sides[side].kind == UK_FEATURE_SLIDING) {
        segment = (uk_segment){start->segments[side].centre,
                               uk_quat_rotate(motion.rotation, start->segments[side].half)};
    }
    const uk_vec3 own = side == 0 ? uk_vec3_add(segment.centre, touch->shift) : segment.centre;
    segment.centre =
        uk_vec3_add(uk_vec3_sub(segment.centre, start->points[1]), uk_pose_displace(motion, own));
    return segment;
}

/* A rim's lowest point lies against the part of the normal that is across its axis. */
static void measure_on_plane(const uk_touch *touch, bool on_rim, uk_closest *closest) {
    const uk_segment plane = closest->segments[0];
    uk_vec3 point = closest->segments[1].centre;
    if (on_rim) {
        const uk_vec3 across = uk_vec3_reject(plane.half, closest->segments[1].half);
        point = uk_vec3_add_scaled(point, -touch->rim_radius / uk_max(1e-12, uk_vec3_norm(across)),
                                   across);
    }
    closest->normal = plane.half;
    closest->distance = uk_vec3_dot(plane.half, uk_vec3_sub(point, plane.centre));
    closest->points[0] = uk_vec3_add_scaled(point, -closest->distance, plane.half);
    closest->points[1] = point;
}

/* Leaves the normal to the caller, and returns the vector between the cores. */
static uk_vec3 measure_between(uk_closest *closest) {
    const uk_vec3 offset =
        uk_segments_closest(closest->segments[0], closest->segments[1], closest->along);
    for (int side = 0; side < 2; side++) {
        closest->points[side] = uk_segment_point(closest->segments[side], closest->along[side]);
    }
    closest->distance = uk_vec3_norm(offset);
    return offset;
}

/* Cores that meet part most quickly across both of their axes. */
static uk_vec3 parting_direction(const uk_closest *closest) {
    const uk_vec3 a = closest->segments[0].half;
    const uk_vec3 b = closest->segments[1].half;
    const uk_vec3 across = uk_vec3_cross(a, b);
    const uk_vec3 longer = uk_vec3_dot(a, a) > uk_vec3_dot(b, b) ? a : b;
    if (uk_vec3_norm(across) > COINCIDENT * uk_vec3_norm(longer)) {
        return uk_vec3_normalize(across);
    }
    return uk_vec3_norm(longer) > 0 ? uk_vec3_perpendicular(uk_vec3_normalize(longer))
                                    : uk_vec3_basis(2);
}

/* A smoothstep in the squared sine between the two geoms' axes. */
static void weigh(uk_touch *touch, const uk_model *model, const uk_frames *start) {
    const uk_fade fade = touch->features.fade;
    touch->weight = fade != UK_FADE_ALWAYS;
    touch->weight_slope = (uk_vec3){0};
    if (fade == UK_FADE_NEVER || fade == UK_FADE_ALWAYS) {
        return;
    }
    uk_vec3 axes[2];
    for (int side = 0; side < 2; side++) {
        axes[side] = uk_mat3_apply(start->links[touch->cores[side].link].matrix,
                                   geom_axis(model, touch->features.sides[side].geom));
    }
    const double low = UK_FLUSH_SINE * UK_FLUSH_SINE;
    const double span = UK_TILTED_SINE * UK_TILTED_SINE - low;
    const double cosine = uk_vec3_dot(axes[0], axes[1]);
    const double x = uk_clamp((1 - cosine * cosine - low) / span, 0, 1);
    const double tilted = x * x * x * (10 + x * (6 * x - 15));
    const double slope = -60 * x * x * (1 - x) * (1 - x) * cosine / span; /* In the cosine. */
    touch->weight = fade == UK_FADE_WHEN_FLUSH ? tilted : 1 - tilted;
    touch->weight_slope =
        uk_vec3_scale(fade == UK_FADE_WHEN_FLUSH ? slope : -slope, uk_vec3_cross(axes[0], axes[1]));
}

UK_KERNEL void uk_touch_open(uk_touch *touch, const uk_model *model, uk_feature_pair features,
                             const uk_frames *start) {
    const uk_geom_spec *geoms = model->description.geoms.items;
    const uk_geom_spec *second = &geoms[features.sides[1].geom];
    touch->features = features;
    uk_closest *closest = &touch->start;
    *closest = (uk_closest){0};
    for (int side = 0; side < 2; side++) {
        const int geom = features.sides[side].geom;
        touch->cores[side] = (uk_core){model->geoms[geom].link, uk_shape_radius(&geoms[geom])};
        closest->segments[side] = place_feature(model, features.sides[side], start);
    }
    touch->on_plane = geoms[features.sides[0].geom].shape == UK_SHAPE_PLANE;
    touch->rim_radius =
        touch->on_plane && features.sides[1].kind != UK_FEATURE_POINT ? second->dimensions[0] : 0;
    touch->shift = uk_vec3_sub(start->links[touch->cores[1].link].origin,
                               start->links[touch->cores[0].link].origin);
    closest->segments[0].centre = uk_vec3_sub(closest->segments[0].centre, touch->shift);
    if (touch->on_plane) {
        measure_on_plane(touch, touch->rim_radius > 0, closest);
    } else {
        const uk_vec3 offset = measure_between(closest);
        closest->normal = closest->distance > COINCIDENT
                              ? uk_vec3_scale(1 / closest->distance, offset)
                              : parting_direction(closest);
    }
    closest->gap = closest->distance - touch->cores[0].radius - touch->cores[1].radius;
    touch->end = *closest;
    weigh(touch, model, start);
}

static void limit_normal(const uk_touch *touch, uk_vec3 offset, uk_closest *end) {
    const uk_vec3 normal = touch->start.normal;
    end->passed = uk_vec3_dot(normal, offset) <= LIMIT_COSINE * end->distance;
    if (!end->passed) {
        end->normal = uk_vec3_scale(1 / end->distance, offset);
        return;
    }
    const uk_vec3 aside = uk_vec3_reject(offset, normal);
    const double sine = sqrt(1 - LIMIT_COSINE * LIMIT_COSINE);
    end->normal = uk_vec3_norm(aside) > COINCIDENT
                      ? uk_vec3_add_scaled(uk_vec3_scale(LIMIT_COSINE, normal), sine,
                                           uk_vec3_normalize(aside))
                      : normal;
    end->distance = uk_vec3_dot(end->normal, offset);
}

UK_KERNEL void uk_touch_update(uk_touch *touch, const uk_frames *end) {
    uk_closest *closest = &touch->end;
    closest->segments[1] = move_feature(touch, 1, end);
    if (touch->on_plane) {
        closest->segments[0].centre = uk_vec3_scale(-touch->start.distance, touch->start.normal);
        measure_on_plane(touch, uk_touch_is_rolling_rim(touch), closest);
    } else {
        closest->segments[0] = move_feature(touch, 0, end);
        limit_normal(touch, measure_between(closest), closest);
    }
    closest->gap = closest->distance - touch->cores[0].radius - touch->cores[1].radius;
    for (int side = 0; side < 2; side++) {
        uk_segment *segment = &closest->segments[side];
        segment->centre = uk_vec3_add(segment->centre, touch->start.points[1]);
        closest->points[side] = uk_vec3_add(closest->points[side], touch->start.points[1]);
    }
}

/* The spoke is -r d, with d = (n - (n.a) a) / sine, and a turn theta moves the axis by theta x a.
 */
uk_mat3 uk_rim_spoke_slope(const uk_touch *touch, const uk_closest *closest) {
    const uk_vec3 axis = closest->segments[1].half;
    const uk_vec3 across = uk_vec3_reject(closest->normal, axis);
    const double sine = uk_max(1e-12, uk_vec3_norm(across));
    const uk_mat3 per_axis =
        uk_mat3_add_scaled(uk_mat3_diagonal(uk_vec3_dot(closest->normal, axis)), 1,
                           uk_mat3_outer(axis, closest->normal));
    const uk_mat3 projector = uk_mat3_projector(uk_vec3_scale(1 / sine, across));
    return uk_mat3_scale(
        -touch->rim_radius / sine,
        uk_mat3_multiply(uk_mat3_multiply(projector, per_axis), uk_mat3_skew(axis)));
}

/* How the parameters move a feature within its link, in world axes at the start. */
typedef struct shape_rows {
    uk_row3 centre;
    uk_row3 half;
    uk_row radius; /* Of a round shape or a rim. */
} shape_rows;

static shape_rows record_shape(const uk_touch *touch, int side, const uk_touch_inputs *inputs,
                               uk_tape *tape) {
    const uk_feature feature = touch->features.sides[side];
    const uk_model *model = inputs->model;
    const uk_geom_spec *spec = &model->description.geoms.items[feature.geom];
    const uk_row3 position = uk_param_row3(inputs->params, UK_FIELD_GEOM_POS, feature.geom);
    /* Entries past a shape's own have no weight below. */
    const uk_row3 size = uk_param_row3(inputs->params, UK_FIELD_GEOM_SIZE, feature.geom);
    if (!position.x && !size.x) {
        return (shape_rows){0};
    }
    const uk_quat rotation =
        uk_quat_multiply(inputs->frames[0]->links[touch->cores[side].link].rotation,
                         model->geoms[feature.geom].pose.rotation);
    const uk_quat body =
        uk_quat_multiply(rotation, uk_quat_conjugate(uk_quat_load(spec->quaternion)));
    uk_mat3 per_size;
    for (int k = 0; k < 3; k++) {
        const double dimensions[3] = {k == 0, k == 1, k == 2};
        per_size.row[k] =
            uk_quat_rotate(rotation, uk_shape_point(spec->shape, dimensions, feature.unit));
    }
    shape_rows rows = {.centre = UK_SUM3(tape, {uk_quat_matrix(body), position},
                                         {uk_mat3_transpose(per_size), size})};
    if (spec->shape == UK_SHAPE_CAPSULE && feature.kind != UK_FEATURE_POINT) {
        rows.half =
            UK_SUM3(tape, uk_term_along(1, uk_quat_rotate(rotation, uk_vec3_basis(2)), size.y));
    }
    rows.radius =
        uk_shape_is_round(spec->shape) || (side == 1 && touch->rim_radius > 0) ? size.x : 0;
    return rows;
}

/* How the parameters move the closest point, less its sliding. `turn` is the link's since the
 * start. */
static uk_row3 record_reshaping(const uk_touch *touch, const uk_closest *closest, int side,
                                const shape_rows *shape, uk_mat3 turn, uk_tape *tape) {
    if (!uk_rows_any(shape->centre) && !shape->radius) {
        return (uk_row3){0};
    }
    const double per_radius = side == 1 && touch->rim_radius > 0 ? 1 / touch->rim_radius : 0;
    return UK_SUM3(tape, {turn, shape->centre},
                   {uk_mat3_scale(closest->along[side], turn), shape->half},
                   uk_term_along(per_radius, uk_rim_spoke(closest), shape->radius));
}

/* Where a closest point lies inside its segment, half . (b - a) stays 0. `material` holds the
 * motions of the two points before they slide. */
static void record_sliding(const uk_touch *touch, const uk_touch_inputs *inputs,
                           const shape_rows shapes[2], const uk_row3 material[2], uk_tape *tape,
                           uk_row3 slides[2]) {
    const uk_closest *closest = &touch->start;
    const uk_vec3 offset = uk_vec3_sub(closest->points[1], closest->points[0]);
    uk_vec3 halves[2];
    double squares[2];
    uk_row errors[2] = {0};
    for (int side = 0; side < 2; side++) {
        const uk_vec3 half = closest->segments[side].half;
        const bool inside = fabs(closest->along[side]) < 1 && uk_vec3_dot(half, half) > 0;
        halves[side] = inside ? half : (uk_vec3){0};
        squares[side] = inside ? uk_vec3_dot(half, half) : 1;
        if (inside) {
            uk_tape_add3(tape, 1, half, material[1]);
            uk_tape_add3(tape, -1, half, material[0]);
            uk_tape_add3(tape, 1, uk_vec3_cross(half, offset),
                         uk_rows_angular(&inputs->twists[0][touch->cores[side].link]));
            uk_tape_add3(tape, 1, offset, shapes[side].half);
            errors[side] = uk_tape_close(tape);
        }
    }
    const double product = uk_vec3_dot(halves[0], halves[1]);
    const double inverse = 1 / (squares[0] * squares[1] - product * product);
    slides[0] = UK_SUM3(tape, uk_term_along(squares[1] * inverse, halves[0], errors[0]),
                        uk_term_along(-product * inverse, halves[0], errors[1]));
    slides[1] = UK_SUM3(tape, uk_term_along(product * inverse, halves[1], errors[0]),
                        uk_term_along(-squares[0] * inverse, halves[1], errors[1]));
}

static void record_start(const uk_touch *touch, const uk_touch_inputs *inputs,
                         const shape_rows shapes[2], uk_tape *tape, uk_touch_rows *rows) {
    const uk_closest *closest = &touch->start;
    for (int side = 0; side < 2; side++) {
        rows->held[side] =
            record_reshaping(touch, closest, side, &shapes[side], uk_mat3_diagonal(1), tape);
        rows->points[side] =
            touch->cores[side].link == UK_WORLD
                ? rows->held[side]
                : uk_tape_move_point(tape, &inputs->twists[0][touch->cores[side].link],
                                     uk_touch_own_point(touch, closest, side), rows->held[side]);
    }
    /* The points are the closest, so their sliding does not change the distance. */
    uk_tape_add3(tape, 1, closest->normal, rows->points[1]);
    uk_tape_add3(tape, -1, closest->normal, rows->points[0]);
    rows->distance = uk_tape_close(tape);
    if (touch->on_plane && touch->rim_radius == 0) {
        return;
    }
    uk_row3 slides[2] = {0};
    if (touch->on_plane) {
        const uk_row3 turn = uk_rows_angular(&inputs->twists[0][touch->cores[1].link]);
        slides[1] = UK_SUM3(tape, {uk_rim_spoke_slope(touch, closest), turn},
                            uk_term_cross(1, uk_rim_spoke(closest), turn));
    } else {
        record_sliding(touch, inputs, shapes, rows->points, tape, slides);
    }
    for (int side = 0; side < 2; side++) {
        rows->held[side] = uk_tape_plus3(tape, rows->held[side], 1, slides[side]);
        rows->points[side] = uk_tape_plus3(tape, rows->points[side], 1, slides[side]);
    }
    if (!touch->on_plane && closest->distance > COINCIDENT) {
        const uk_mat3 slope =
            uk_mat3_scale(1 / closest->distance, uk_mat3_projector(closest->normal));
        rows->normal =
            UK_SUM3(tape, {slope, uk_tape_plus3(tape, rows->points[1], -1, rows->points[0])});
    }
}

static uk_row record_end_distance(const uk_touch *touch, const uk_touch_inputs *inputs,
                                  const shape_rows shapes[2], const uk_row3 held[2],
                                  uk_tape *tape) {
    const uk_closest *closest = &touch->end;
    uk_row3 within[2] = {0};
    for (int side = 0; side < 2; side++) {
        const bool slides = touch->features.sides[side].kind == UK_FEATURE_SLIDING;
        if (slides ? uk_rows_any(shapes[side].centre) || shapes[side].radius
                   : uk_rows_any(held[side])) {
            const uk_mat3 turn = uk_link_turn(inputs->frames, touch->cores[side].link);
            within[side] = slides
                               ? record_reshaping(touch, closest, side, &shapes[side], turn, tape)
                               : UK_SUM3(tape, {turn, held[side]});
        }
    }
    for (int side = 0; side < 2; side++) {
        const uk_vec6 push =
            uk_wrench_at(uk_touch_own_point(touch, closest, side), closest->normal, (uk_vec3){0});
        uk_tape_add6(tape, side ? 1 : -1, &push, &inputs->twists[1][touch->cores[side].link]);
        uk_tape_add3(tape, side ? 1 : -1, closest->normal, within[side]);
    }
    return uk_tape_close(tape);
}

uk_touch_rows uk_touch_record(const uk_touch *touch, const uk_touch_inputs *inputs, uk_tape *tape) {
    const shape_rows shapes[2] = {record_shape(touch, 0, inputs, tape),
                                  record_shape(touch, 1, inputs, tape)};
    const bool rim = touch->rim_radius > 0;
    uk_touch_rows rows = {.centre_shift = shapes[1].centre,
                          .radii = {shapes[0].radius, rim ? 0 : shapes[1].radius},
                          .rim_radius = rim ? shapes[1].radius : 0};
    record_start(touch, inputs, shapes, tape, &rows);
    const uk_row radii = uk_tape_sum(tape, 1, rows.radii[0], 1, rows.radii[1]);
    rows.start_gap = uk_tape_sum(tape, 1, rows.distance, -1, radii);
    const uk_row end_distance = record_end_distance(touch, inputs, shapes, rows.held, tape);
    rows.end_gap = uk_tape_sum(tape, 1, end_distance, -1, radii);
    for (int side = 0; side < 2; side++) {
        uk_tape_add3(tape, side ? -1 : 1, touch->weight_slope,
                     uk_rows_angular(&inputs->twists[0][touch->cores[side].link]));
    }
    rows.weight = uk_tape_close(tape);
    return rows;
}
