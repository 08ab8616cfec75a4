#include "src/model/materials.h"

#include "src/model/pairs.h"

static bool is_nonzero(const double *values) {
    return values[0] != 0 || values[1] != 0 || values[2] != 0;
}

/* Without an axis, a geom has the same friction across as along. */
static double geom_value(const uk_geom_spec *geom, uk_field *field) {
    if (*field == UK_FIELD_GEOM_CROSS_FRICTION && !is_nonzero(geom->friction_axis)) {
        *field = UK_FIELD_GEOM_FRICTION;
    }
    switch (*field) {
    case UK_FIELD_GEOM_FRICTION:
        return geom->friction;
    case UK_FIELD_GEOM_CROSS_FRICTION:
        return geom->cross_friction;
    case UK_FIELD_GEOM_SPIN_FRICTION:
        return geom->spin_friction;
    case UK_FIELD_GEOM_ROLL_FRICTION:
        return geom->roll_friction;
    default:
        return geom->restitution;
    }
}

static double pair_value(const uk_pair_spec *pair, uk_field field) {
    switch (field) {
    case UK_FIELD_GEOM_FRICTION:
        return pair->friction;
    case UK_FIELD_GEOM_CROSS_FRICTION:
        return pair->cross_friction >= 0 ? pair->cross_friction : pair->friction;
    case UK_FIELD_GEOM_SPIN_FRICTION:
        return pair->spin_friction;
    case UK_FIELD_GEOM_ROLL_FRICTION:
        return pair->roll_friction;
    default:
        return pair->restitution;
    }
}

uk_coefficient uk_geoms_coefficient(const uk_model *model, const int geoms[2], uk_field field) {
    uk_coefficient combined = {.fields = {field, field}};
    const uk_pair_spec *pair = uk_geoms_pair(model, geoms[0], geoms[1]);
    if (pair && pair_value(pair, field) >= 0) {
        combined.value = pair_value(pair, field);
        return combined;
    }
    const uk_geom_spec *a = &model->description.geoms.items[geoms[0]];
    const uk_geom_spec *b = &model->description.geoms.items[geoms[1]];
    const double values[2] = {geom_value(a, &combined.fields[0]),
                              geom_value(b, &combined.fields[1])};
    const bool first_wins =
        a->priority != b->priority ? a->priority > b->priority : values[0] > values[1];
    combined.value = values[!first_wins];
    /* Equal coefficients share the derivative, which is right when both change together. */
    combined.shares[0] = a->priority == b->priority && values[0] == values[1] ? 0.5 : first_wins;
    combined.shares[1] = 1 - combined.shares[0];
    return combined;
}

int uk_geoms_condim(const uk_model *model, const int geoms[2]) {
    const uk_pair_spec *pair = uk_geoms_pair(model, geoms[0], geoms[1]);
    if (pair && pair->condim > 0) {
        return pair->condim;
    }
    const uk_geom_spec *a = &model->description.geoms.items[geoms[0]];
    const uk_geom_spec *b = &model->description.geoms.items[geoms[1]];
    const int condims[2] = {a->condim ? a->condim : 3, b->condim ? b->condim : 3};
    const int condim =
        condims[a->priority != b->priority ? b->priority > a->priority : condims[1] > condims[0]];
    return condim == 1 && pair && pair->friction >= 0 ? 3 : condim;
}

int uk_geoms_axis_owner(const uk_model *model, const int geoms[2]) {
    const uk_pair_spec *pair = uk_geoms_pair(model, geoms[0], geoms[1]);
    if (pair && (pair->friction >= 0 || pair->cross_friction >= 0)) {
        return pair->cross_friction >= 0 ? UK_PAIR_AXIS : UK_NO_AXIS;
    }
    const uk_geom_spec *specs = model->description.geoms.items;
    for (int side = 0; side < 2; side++) {
        if (is_nonzero(specs[geoms[side]].friction_axis) &&
            specs[geoms[side]].priority >= specs[geoms[1 - side]].priority) {
            return side;
        }
    }
    return UK_NO_AXIS;
}

bool uk_model_has_rich_friction(const uk_model *model) {
    const uk_description *description = &model->description;
    bool any = description->options.pyramid_cone;
    for (int g = 0; g < description->geoms.count; g++) {
        const uk_geom_spec *geom = &description->geoms.items[g];
        any = any || geom->condim > 3 || is_nonzero(geom->friction_axis) ||
              is_nonzero(geom->surface_velocity) || is_nonzero(geom->surface_velocity + 3);
    }
    for (int i = 0; i < description->pairs.count; i++) {
        const uk_pair_spec *pair = &description->pairs.items[i];
        any = any || pair->condim > 3 || pair->cross_friction >= 0;
    }
    return any;
}

bool uk_model_has_restitution(const uk_model *model) {
    const uk_description *description = &model->description;
    bool any = false;
    for (int g = 0; g < description->geoms.count; g++) {
        any = any || description->geoms.items[g].restitution > 0;
    }
    for (int i = 0; i < description->pairs.count; i++) {
        any = any || description->pairs.items[i].restitution > 0;
    }
    return any;
}
