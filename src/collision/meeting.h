/* Two convex solids on their way through a step, and the moment at which they are taken to meet. */
#ifndef UK_COLLISION_MEETING_H
#define UK_COLLISION_MEETING_H

#include "src/collision/on_face.h"
#include "src/collision/patch.h"
#include "src/collision/separation.h"

typedef struct uk_meeting {
    uk_search *search;
    const uk_solid *solids[2];
    uk_place places[2][UK_MOMENTS];
    uk_vec3 turns[2]; /* rad, over the step. */
    double travel;    /* m: bounds how far any point of one moves against the other, */
    double bulge;     /* and how far the two stray from straight lines. */

    /* Now: */
    double time; /* From 0 to 1. */
    uk_separation separation;
    uk_patch patches[2];
    uk_feature_pair closest;
    bool has_closest; /* Whether some candidate stands for it. */
    bool is_grazing;  /* The patches share no more than an edge. */
} uk_meeting;

static inline uk_couple uk_meeting_couple(const uk_meeting *meeting, int moment) {
    return (uk_couple){{meeting->solids[0], meeting->solids[1]},
                       {meeting->places[0][moment], meeting->places[1][moment]}};
}

/* Emits the points at which the patch that best faces the other solid holds it, if any does. */
void uk_find_on_patches(uk_meeting *meeting);
/* Emits the closest features, or what can stand for them. */
void uk_find_closest(uk_meeting *meeting);
/* Emits the closest points of this moment, as a plane and a point that are fixed in the solids. */
void uk_find_frozen(uk_meeting *meeting);

#endif
