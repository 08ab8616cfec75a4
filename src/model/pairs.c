#include "src/model/pairs.h"

#include <stdio.h>

#include "src/model/shapes.h"
#include "src/support/error.h"

static uint64_t unordered_key(int a, int b) {
    const uint64_t low = (uint32_t)(a < b ? a : b);
    const uint64_t high = (uint32_t)(a < b ? b : a);
    return high << 32U | low;
}

uk_status uk_model_index_pairs(uk_model *model, uk_error *error) {
    const uk_description *description = &model->description;
    for (int i = 0; i < description->pairs.count; i++) {
        const int *geoms = description->pairs.items[i].geoms;
        if (!uk_key_map_set(&model->pairs, unordered_key(geoms[0], geoms[1]), i)) {
            return UK_FAIL_MEMORY(error);
        }
    }
    for (int i = 0; i < description->exclusions.count; i++) {
        const int *bodies = description->exclusions.items[i].bodies;
        if (!uk_key_map_set(&model->exclusions, unordered_key(bodies[0], bodies[1]), i)) {
            return UK_FAIL_MEMORY(error);
        }
    }
    return UK_OK;
}

/* The world is nobody's parent here, or nothing would stand on the floor. */
static bool are_parent_and_child(const uk_model *model, int a, int b) {
    return a != UK_WORLD && b != UK_WORLD &&
           (model->tree.nodes[a].parent == b || model->tree.nodes[b].parent == a);
}

bool uk_geoms_may_collide(const uk_model *model, int first, int second) {
    const uk_description *description = &model->description;
    const int links[2] = {model->geoms[first].link, model->geoms[second].link};
    if (description->options.no_contact || links[0] == links[1]) {
        return false;
    }
    if (description->pairs.count > 0 &&
        uk_key_map_get(&model->pairs, unordered_key(first, second)) >= 0) {
        return true;
    }
    const uk_geom_spec *a = &description->geoms.items[first];
    const uk_geom_spec *b = &description->geoms.items[second];
    return ((a->contype & b->conaffinity) || (b->contype & a->conaffinity)) &&
           (description->options.parents_collide ||
            !are_parent_and_child(model, links[0], links[1])) &&
           (description->exclusions.count == 0 ||
            uk_key_map_get(&model->exclusions, unordered_key(a->body, b->body)) < 0);
}

uk_friction uk_geoms_friction(const uk_model *model, int first, int second) {
    const int pair = uk_key_map_get(&model->pairs, unordered_key(first, second));
    if (pair >= 0 && model->description.pairs.items[pair].friction >= 0) {
        return (uk_friction){.mu = model->description.pairs.items[pair].friction};
    }
    const uk_geom_spec *a = &model->description.geoms.items[first];
    const uk_geom_spec *b = &model->description.geoms.items[second];
    if (a->priority != b->priority) {
        const uk_geom_spec *winner = a->priority > b->priority ? a : b;
        return winner->condim == 1 ? (uk_friction){0}
                                   : (uk_friction){winner->friction, {winner == a, winner == b}};
    }
    if (a->condim == 1 && b->condim == 1) {
        return (uk_friction){0};
    }
    /* Equal coefficients share the derivative, which is right when both change together. */
    const double share = a->friction == b->friction ? 0.5 : a->friction > b->friction;
    return (uk_friction){uk_max(a->friction, b->friction), {share, 1 - share}};
}

enum { SHAPE_COUNT = UK_SHAPE_MESH + 1 };

typedef struct missed_pairs {
    long count;
    int example[2];
} missed_pairs;

static bool is_supported(uk_shape a, uk_shape b) {
    const uk_shape other = a == UK_SHAPE_PLANE ? b : a;
    if (a == UK_SHAPE_PLANE || b == UK_SHAPE_PLANE) {
        return other != UK_SHAPE_ELLIPSOID && other != UK_SHAPE_MESH;
    }
    return uk_shape_is_round(a) && uk_shape_is_round(b);
}

static uk_status warn(uk_description *description, missed_pairs missed, uk_error *error) {
    static const char *const names[SHAPE_COUNT] = {"sphere", "capsule",   "cylinder", "box",
                                                   "plane",  "ellipsoid", "mesh"};
    const uk_geom_spec *a = &description->geoms.items[missed.example[0]];
    const uk_geom_spec *b = &description->geoms.items[missed.example[1]];
    char others[64] = "";
    if (missed.count > 1) {
        (void)snprintf(others, sizeof others, " (and %ld more such pair%s)", missed.count - 1,
                       missed.count > 2 ? "s" : "");
    }
    uk_error text;
    uk_error_write(&text, NULL, 0,
                   "%s-%s contact is not supported: geoms \"%s\" and \"%s\"%s pass through each "
                   "other",
                   names[a->shape], names[b->shape], a->name, b->name, others);
    return uk_description_warn(description, b->line, text.message, error);
}

uk_status uk_model_warn_of_pairs(uk_model *model, uk_error *error) {
    const uk_geom_spec *geoms = model->description.geoms.items;
    const int count = model->description.geoms.count;
    missed_pairs missed[SHAPE_COUNT * SHAPE_COUNT] = {0};
    for (int b = 0; b < count; b++) {
        for (int a = 0; a < count && !uk_shape_is_round(geoms[b].shape); a++) {
            const bool in_order =
                geoms[a].shape < geoms[b].shape || (geoms[a].shape == geoms[b].shape && a < b);
            missed_pairs *kind = &missed[geoms[a].shape * SHAPE_COUNT + geoms[b].shape];
            if (in_order && !is_supported(geoms[a].shape, geoms[b].shape) &&
                uk_geoms_may_collide(model, a, b) && kind->count++ == 0) {
                kind->example[0] = a;
                kind->example[1] = b;
            }
        }
    }
    for (int kind = 0; kind < SHAPE_COUNT * SHAPE_COUNT; kind++) {
        if (missed[kind].count > 0) {
            UK_TRY(warn(&model->description, missed[kind], error));
        }
    }
    return UK_OK;
}
