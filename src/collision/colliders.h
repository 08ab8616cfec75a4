/* The solids that can collide, placed in the world at the two ends of a motion and boxed. */
#ifndef UK_COLLISION_COLLIDERS_H
#define UK_COLLISION_COLLIDERS_H

#include "src/collision/solid.h"
#include "src/model/frames.h"

/* Arrays of two are for the start and the end. Only one that `is_swept` is sure to have its box and
 * its places; a plane has its centre and axis at the start. */
typedef struct uk_collider {
    uk_lanes low; /* A box round the whole sweep, in the first three lanes. */
    uk_lanes high;
    /* What rules out most pairs, close at hand. A geom in an explicit pair has every bit. */
    int link;
    int parent; /* A link that it may not meet either; or its own again. */
    unsigned contype;
    unsigned conaffinity;

    const uk_solid *solid;
    bool is_swept; /* It may meet one that is no plane. */
    double swing;  /* m: scratch for swings.c. */
    double travel; /* m: bounds how far any point of the core moves, */
    double bulge;  /* and how far it strays from a straight line. */
    uk_vec3 centre[2];
    uk_vec3 axis[2];      /* Its z. */
    uk_vec3 across[2][2]; /* Its x and y, times its extents. */
} uk_collider;

typedef struct uk_colliders {
    uk_collider *items; /* Padded to whole groups. */
    int count;
    struct uk_collider_group *groups;
    /* rad^2: while no link turns further, none swings a solid of its own by the unseen depth. */
    double straight_turn;
    /* Against the plane last scanned, at the start and the end; padded. */
    double *heights[2]; /* m: of each centre, less the radius. */
    double *tilts[2];   /* normal . axis */
} uk_colliders;

/* What is added round each box: the larger of `least` and  margin + per_travel travel. */
typedef struct uk_padding {
    double least;
    double margin;
    double per_travel;
} uk_padding;

/* The point of a link, in its frame, whose path bends least as the link turns: its last joint's
 * anchor, or its centre of mass if it can slide. */
static inline uk_vec3 uk_swing_pivot(const uk_model *model, int link) {
    const uk_link *own = &model->links[link];
    const uk_motion *motions = &model->motions[own->first_motion];
    for (int m = 0; m < own->motion_count; m++) {
        if (motions[m].type == UK_JOINT_SLIDE) {
            return own->inertia.com;
        }
    }
    return motions[own->motion_count - 1].anchor;
}

void uk_colliders_layout(uk_colliders *colliders, int most, uk_layout *layout);
/* Reads the items' solids, as it must whenever one of those changes. */
void uk_colliders_update(uk_colliders *colliders, const uk_model *model);

void uk_colliders_place(uk_colliders *colliders, const uk_frames *start);
/* From there to the end. It reads only the links' motions. */
void uk_colliders_move(uk_colliders *colliders, const uk_frames *end);
/* Fills the boxes, travels and bulges. Returns whether the box of each that `is_swept` lies within
 * its last predicted one. */
bool uk_colliders_bound(uk_colliders *colliders, const uk_frames *end, uk_padding padding,
                        bool is_predicted);

/* Lists, in order, those that may come within `least` of a plane at the start, or within the rest
 * of the padding at the end. Returns their count, and fills the heights and tilts. The list needs
 * room for padded colliders. */
int uk_colliders_list_near(uk_colliders *colliders, const uk_collider *plane, uk_padding padding,
                           int *list);

/* m: how far the core reaches from the centre along a unit direction, at most. */
static inline double uk_collider_reach(const uk_collider *c, int time, uk_vec3 direction) {
    const double along = c->solid->extents.z * fabs(uk_vec3_dot(direction, c->axis[time]));
    return c->solid->radius > 0 ? along
                                : along + fabs(uk_vec3_dot(direction, c->across[time][0])) +
                                      fabs(uk_vec3_dot(direction, c->across[time][1]));
}

#endif
