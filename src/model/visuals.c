#include "src/model/visuals.h"

#include <stdlib.h>
#include <string.h>

void uk_appearance_free(uk_appearance *appearance) {
    if (appearance) {
        for (int i = 0; i < appearance->shapes.count; i++) {
            uk_mesh_release(appearance->shapes.items[i].mesh);
        }
        free(appearance->shapes.items);
        free((void *)appearance->missing_meshes.items);
        free(appearance);
    }
}

bool uk_visuals_append(uk_description *description, uk_visual_spec visual) {
    char *name = visual.name ? strdup(visual.name) : NULL;
    char *path = visual.mesh_path ? strdup(visual.mesh_path) : NULL;
    if ((visual.name && !name) || (visual.mesh_path && !path) ||
        !UK_RESERVE(description->visuals, description->visuals.count + 1)) {
        free(name);
        free(path);
        return false;
    }
    visual.name = name;
    visual.mesh_path = path;
    uk_mesh_retain(visual.mesh);
    description->visuals.items[description->visuals.count++] = visual;
    return true;
}

void uk_visuals_release(uk_description *description) {
    for (int i = 0; i < description->visuals.count; i++) {
        const uk_visual_spec *visual = &description->visuals.items[i];
        free((void *)visual->name);
        free((void *)visual->mesh_path);
        uk_mesh_release(visual->mesh);
    }
}
