#include "src/math/wide.h"
#include "src/model/frames.h"

static void fill(bool is_half, const uk_link *links, const uk_link_frame *frames, int count,
                 uk_mat6 *inertias) {
    uk_spacing of_links = uk_spacing_of(count, sizeof *links);
    uk_spacing of_frames = uk_spacing_of(count, sizeof *frames);
    uk_spacing of_inertias = uk_spacing_of(count, sizeof *inertias);
    of_links.is_half = of_frames.is_half = of_inertias.is_half = is_half;
    const uk_wide3 com = uk_wide3_gather(&frames->com, of_frames);
    const uk_wide33 tensor =
        uk_wide33_congruence(uk_wide33_gather(&frames->matrix, of_frames),
                             uk_wide33_gather(&links->inertia.tensor, of_links));
    uk_wide_inertia_scatter(uk_wide_gather(&links->inertia.mass, of_links), com, com, tensor,
                            inertias, of_inertias);
}

UK_WIDE_KERNEL(void, uk_link_inertias)(const uk_link *links, const uk_link_frame *frames, int count,
                                       uk_mat6 *inertias) {
    int i = 0;
    for (; i + UK_WIDTH <= count; i += UK_WIDTH) {
        fill(false, links + i, frames + i, UK_WIDTH, inertias + i);
    }
    if (i < count) {
        UK_ON_GROUP(count - i, fill, links + i, frames + i, count - i, inertias + i);
    }
}
