/* Keeps light links stable under heavy loads.
 *
 * A link of length l under a tension T resists turning as a spring of stiffness T l does. Like any
 * force that acts at the start of a step, that is stable only while T l h^2 < 4 J. So a link whose
 * own inertia J falls short gets a ballast of about 2 T l h^2 added to it, with T the weight that
 * hangs from it. That damps nothing, and slows a swing of frequency w by about (w h)^2. A step
 * takes it off again where that weight does not pull; see src/dynamics/trim.h. */
#ifndef UK_MODEL_BALLAST_H
#define UK_MODEL_BALLAST_H

#include "src/model/frames.h"

/* Given the frames and each link's mobility at qpos0. `scratch` has two places for each link.
 * `original`, or NULL, is the model whose parameters were replaced. It also weighs
 * the spans' braces. Returns whether any link was
 * given ballast. */
bool uk_ballast_links(uk_model *model, const uk_model *original, const uk_frames *frames,
                      const uk_mat6 *mobilities, double *scratch);

/* What a link turns about, from its tree's origin. */
uk_vec3 uk_link_pivot(const uk_model *model, const uk_frames *frames, int link);

/* The link with only a share of its ballast; with 0, it has the bodies' own inertia. */
uk_link uk_link_ballasted(const uk_link *link, double share);

#endif
