/* The closest features of any two geoms, whether or not they may collide. */
#ifndef UK_COLLISION_DISTANCE_H
#define UK_COLLISION_DISTANCE_H

#include "src/collision/search.h"
#include "src/collision/simplex.h"
#include "src/collision/touch.h"

/* Opens `touch` on them; its sides may be in either order. `frames` are a pose and the same pose
 * advanced by nothing. Both geoms exist, and at most one is a plane. False when memory runs out. */
bool uk_touch_closest(uk_touch *touch, uk_search *search, const uk_frames *const frames[2],
                      const int geoms[2]);

/* m: the gap, or some number from `enough` up to it. Only the first solid may be a plane. A concave
 * mesh counts as its triangles, so a cut into it may be deeper than this says. */
double uk_least_gap(const uk_couple *couple, double enough);

#endif
