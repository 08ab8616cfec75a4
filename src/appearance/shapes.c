/* Functions that give a bool here give false when memory runs out. */
#include "src/appearance/shapes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "src/formats/mesh_file.h"
#include "src/geometry/mesh.h"
#include "src/model/meshes.h"
#include "src/model/objects.h"

static const double DEFAULT_RGBA[4] = {0.7, 0.7, 0.7, 1};

static bool append(uk_appearance *appearance, uk_drawn_shape shape) {
    if (uk_shape_takes_mesh(shape.shape) && uk_mesh_triangle_count(shape.mesh) == 0) {
        return true;
    }
    if (!UK_RESERVE(appearance->shapes, appearance->shapes.count + 1)) {
        return false;
    }
    if (shape.rgba[3] == 0) {
        memcpy(shape.rgba, DEFAULT_RGBA, sizeof shape.rgba);
    }
    uk_mesh_retain(shape.mesh);
    appearance->shapes.items[appearance->shapes.count++] = shape;
    return true;
}

/* Geoms, visuals and drawn shapes call these fields by the same names. */
#define COPY_LOOKS(from, to)                                                                       \
    do {                                                                                           \
        (to)->name = (from)->name;                                                                 \
        (to)->body = (from)->body;                                                                 \
        (to)->shape = (from)->shape;                                                               \
        (to)->mesh = (from)->mesh;                                                                 \
        memcpy((to)->dimensions, (from)->dimensions, sizeof((to)->dimensions));                    \
        memcpy((to)->position, (from)->position, sizeof((to)->position));                          \
        memcpy((to)->quaternion, (from)->quaternion, sizeof((to)->quaternion));                    \
        memcpy((to)->rgba, (from)->rgba, sizeof((to)->rgba));                                      \
    } while (0)

static bool collides(const uk_description *description, int geom) {
    const uk_geom_spec *spec = &description->geoms.items[geom];
    bool can_meet = (spec->contype | spec->conaffinity) != 0;
    for (int i = 0; !can_meet && i < 2 * description->pairs.count; i++) {
        can_meet = description->pairs.items[i / 2].geoms[i % 2] == geom;
    }
    return can_meet && !description->options.no_contact;
}

static bool append_hull(uk_appearance *appearance, const uk_surface *hull, uk_drawn_shape shape) {
    uk_soup soup = {0};
    bool has_memory = true;
    for (int v = 0; has_memory && v < hull->vertex_count; v++) {
        has_memory = uk_soup_add_vertex(&soup, hull->vertices[v].position);
    }
    for (int t = 0; has_memory && t < hull->triangle_count; t++) {
        const int *at = hull->triangles[t].corners;
        has_memory = uk_soup_add_triangle(&soup, at[0], at[1], at[2]);
    }
    const uk_mesh_options options = uk_mesh_own_options(shape.mesh);
    uk_mesh *mesh = NULL;
    has_memory = has_memory && uk_mesh_adopt(&soup, &options, &mesh, NULL) != UK_NO_MEMORY;
    shape.mesh = mesh;
    has_memory = has_memory && append(appearance, shape);
    uk_mesh_release(mesh);
    uk_soup_free(&soup);
    return has_memory;
}

/* A mesh that is not its own hull gives two shapes: what is seen, and what collides. */
static bool append_geom(uk_appearance *appearance, const uk_model *model, int index) {
    const uk_geom_spec *geom = &model->description.geoms.items[index];
    uk_drawn_shape shape = UK_DRAWN_SHAPE_INIT;
    COPY_LOOKS(geom, &shape);
    shape.is_visual = !geom->hidden;
    shape.collides = collides(&model->description, index);
    const bool has_triangles = uk_mesh_triangle_count(geom->mesh) > 0;
    if (geom->shape != UK_SHAPE_MESH || (has_triangles && !shape.collides)) {
        return append(appearance, shape);
    }
    const uk_surface *hull = NULL;
    const uk_status status = uk_model_surface(model, index, &hull, NULL);
    if (!hull) {
        return status != UK_NO_MEMORY;
    }
    if (!shape.is_visual || !has_triangles ||
        hull->vertex_count == uk_mesh_vertex_count(geom->mesh)) {
        return append_hull(appearance, hull, shape);
    }
    uk_drawn_shape seen = shape;
    seen.collides = shape.is_visual = false;
    return append_hull(appearance, hull, shape) && append(appearance, seen);
}

static bool have_same_file(const uk_visual_spec *a, const uk_visual_spec *b) {
    const double *scale = a->mesh_scale;
    return a->mesh_path && b->mesh_path && strcmp(a->mesh_path, b->mesh_path) == 0 &&
           scale[0] == b->mesh_scale[0] && scale[1] == b->mesh_scale[1] &&
           scale[2] == b->mesh_scale[2];
}

static bool note_missing(uk_appearance *appearance, const char *path) {
    for (int i = 0; i < appearance->missing_meshes.count; i++) {
        if (strcmp(appearance->missing_meshes.items[i], path) == 0) {
            return true;
        }
    }
    if (!UK_RESERVE(appearance->missing_meshes, appearance->missing_meshes.count + 1)) {
        return false;
    }
    appearance->missing_meshes.items[appearance->missing_meshes.count++] = path;
    return true;
}

/* `files` has an entry for each visual; the first visual to name a file holds its parts. */
static bool append_visual(uk_appearance *appearance, const uk_description *description, int index,
                          uk_mesh_parts *files) {
    const uk_visual_spec *visual = &description->visuals.items[index];
    uk_drawn_shape shape = UK_DRAWN_SHAPE_INIT;
    COPY_LOOKS(visual, &shape);
    shape.is_visual = true;
    if (!shape.name) {
        shape.name = shape.body == UK_WORLD ? "world" : description->bodies.items[shape.body].name;
    }
    if (!visual->mesh_path) {
        return append(appearance, shape);
    }
    int first = 0;
    while (!have_same_file(&description->visuals.items[first], visual)) {
        first++;
    }
    bool has_memory =
        first < index || uk_mesh_load_parts(visual->mesh_path, visual->mesh_scale, &files[first]);
    for (int i = 0; has_memory && i < files[first].count; i++) {
        const uk_mesh_part *part = &files[first].items[i];
        shape.mesh = part->mesh;
        memcpy(shape.rgba, part->rgba[3] > 0 ? part->rgba : visual->rgba, sizeof shape.rgba);
        has_memory = append(appearance, shape);
    }
    return has_memory && (files[first].count > 0 || note_missing(appearance, visual->mesh_path));
}

static bool append_visuals(uk_appearance *appearance, const uk_description *description) {
    uk_mesh_parts *files = calloc((size_t)description->visuals.count + 1, sizeof *files);
    bool has_memory = files != NULL;
    for (int i = 0; has_memory && i < description->visuals.count; i++) {
        has_memory = append_visual(appearance, description, i, files);
    }
    for (int i = 0; files && i < description->visuals.count; i++) {
        for (int part = 0; part < files[i].count; part++) {
            uk_mesh_release(files[i].items[part].mesh);
        }
        free(files[i].items);
    }
    free(files);
    return has_memory;
}

static bool reveal_bare_bodies(uk_appearance *appearance, int body_count) {
    bool *is_seen = calloc((size_t)body_count + 1, sizeof *is_seen); /* The world comes first. */
    if (!is_seen) {
        return false;
    }
    uk_drawn_shape *shapes = appearance->shapes.items;
    for (int i = 0; i < appearance->shapes.count; i++) {
        is_seen[shapes[i].body + 1] = is_seen[shapes[i].body + 1] || shapes[i].is_visual;
    }
    for (int i = 0; i < appearance->shapes.count; i++) {
        shapes[i].is_visual =
            is_seen[shapes[i].body + 1] ? shapes[i].is_visual : shapes[i].collides;
    }
    free(is_seen);
    return true;
}

static bool fill(uk_appearance *appearance, const uk_model *model) {
    for (int i = 0; i < model->description.geoms.count; i++) {
        if (!append_geom(appearance, model, i)) {
            return false;
        }
    }
    appearance->first_visual = appearance->shapes.count;
    return append_visuals(appearance, &model->description) &&
           reveal_bare_bodies(appearance, model->description.bodies.count);
}

uk_status uk_model_appearance(const uk_model *model, const uk_appearance **appearance,
                              uk_error *error) {
    *appearance = atomic_load(&model->appearance);
    if (*appearance) {
        return UK_OK;
    }
    uk_appearance *made = calloc(1, sizeof *made);
    if (!made || !fill(made, model)) {
        uk_appearance_free(made);
        return UK_FAIL_MEMORY(error);
    }
    uk_appearance *earlier = NULL; /* Another thread's. */
    if (!atomic_compare_exchange_strong(&((uk_model *)model)->appearance, &earlier, made)) {
        uk_appearance_free(made);
        made = earlier;
    }
    *appearance = made;
    return UK_OK;
}

uk_visual_spec uk_visual_of_shape(const uk_drawn_shape *shape) {
    uk_visual_spec visual = UK_VISUAL_SPEC_INIT;
    COPY_LOOKS(shape, &visual);
    return visual;
}

uk_status uk_model_shape_count(const uk_model *model, int *count, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(count, error);
    const uk_appearance *appearance = NULL;
    UK_TRY(uk_model_appearance(model, &appearance, error));
    *count = appearance->shapes.count;
    return UK_OK;
}

uk_status uk_model_shape(const uk_model *model, int index, uk_drawn_shape *shape, uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(shape, error);
    UK_TRY(uk_check_sized("uk_drawn_shape", shape, error));
    const uk_appearance *appearance = NULL;
    UK_TRY(uk_model_appearance(model, &appearance, error));
    UK_TRY(uk_check_index("shape", index, appearance->shapes.count, error));
    uk_write_sized(&appearance->shapes.items[index], sizeof(uk_drawn_shape), shape);
    return UK_OK;
}

uk_status uk_model_missing_mesh(const uk_model *model, int index, const char **path,
                                uk_error *error) {
    UK_REQUIRE(model, error);
    UK_REQUIRE(path, error);
    const uk_appearance *appearance = NULL;
    UK_TRY(uk_model_appearance(model, &appearance, error));
    const bool exists = index >= 0 && index < appearance->missing_meshes.count;
    *path = exists ? appearance->missing_meshes.items[index] : NULL;
    return UK_OK;
}
