#include "src/collision/fade.h"

static uk_vec3 axis_of(const uk_touch *touch, const uk_solid *solids, int side,
                       const uk_frames *start) {
    const uk_piece *piece = &touch->pieces[side];
    if (piece->kind == UK_FEATURE_FACE) {
        return touch->features.is_fenced
                   ? uk_vec3_normalize(uk_touch_fence(touch, solids, start).spans[0])
                   : uk_piece_face_normal(piece);
    }
    if (piece->kind == UK_FEATURE_LINE) {
        return uk_vec3_normalize(piece->spans[0]);
    }
    return uk_mat3_apply(uk_touch_place(touch, solids, side, start).rotation, uk_vec3_basis(2));
}

/* A smoothstep in the squared sine, from 0 when flush to 1 when tilted. */
static double tiltedness(double cosine, double *slope) {
    const double low = UK_FLUSH_SINE * UK_FLUSH_SINE;
    const double span = UK_TILTED_SINE * UK_TILTED_SINE - low;
    const double x = uk_clamp((1 - cosine * cosine - low) / span, 0, 1);
    *slope = -60 * x * x * (1 - x) * (1 - x) * cosine / span;
    return x * x * x * (10 + x * (6 * x - 15));
}

static double right_angles(double cosine, double *slope) {
    const double squared_sine = 1 - cosine * cosine;
    *slope = squared_sine > 1e-12 ? -2 / (UK_PI * sqrt(squared_sine)) : 0;
    return 2 / UK_PI * acos(uk_clamp(cosine, -1, 1));
}

uk_weight uk_touch_weigh(const uk_touch *touch, const uk_solid *solids, const uk_frames *start) {
    const uk_fade fade = touch->features.fade;
    uk_weight weight = {.value = touch->features.weight};
    if (fade == UK_FADE_NEVER) {
        return weight;
    }
    for (int side = 0; side < 2; side++) {
        weight.axes[side] = axis_of(touch, solids, side, start);
    }
    const double cosine = uk_vec3_dot(weight.axes[0], weight.axes[1]);
    double slope = 0;
    double share =
        fade >= UK_FADE_BY_ANGLE ? right_angles(cosine, &slope) : tiltedness(cosine, &slope);
    if (fade == UK_FADE_WHEN_TILTED || fade == UK_FADE_BY_SUPPLEMENT) {
        share = (fade == UK_FADE_WHEN_TILTED ? 1 : 2) - share;
        slope = -slope;
    }
    weight.slope = weight.value * slope;
    weight.value *= share;
    return weight;
}
