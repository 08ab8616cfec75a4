/* Finds the pairs of features that come close while the links move from one pose to another. */
#ifndef UK_COLLISION_SEARCH_H
#define UK_COLLISION_SEARCH_H

#include "src/collision/colliders.h"
#include "src/collision/features.h"

typedef struct uk_query {
    const uk_frames *frames[2]; /* Start and end. */
    const uk_key_map *known;    /* Keys of the pairs that need not be found again. */
    double reach;               /* m: wanted are features this close at the start, */
    double margin;              /* m: and those this close at the end, */
    double margin_per_travel;   /* plus this much of how far they moved. */
    double fall;                /* m: about how far a body at rest falls in the step. */
    /* A solid that is taken to lie this far from where it does, or NULL. */
    const uk_solid *shifted;
    uk_vec3 shift;
    int most_found; /* The search breaks off after the two geoms that take it past this many. */
    bool predicted; /* Otherwise the motion was solved for, and is being checked. */
} uk_query;

typedef struct uk_candidate {
    uk_feature_pair features;
    /* Roughly, to choose among many: */
    uk_vec3 position;
    double gaps[2];      /* At the start and the end. */
    bool is_last_resort; /* Found cut at the end; dropped if the two geoms have any other. */

    uint64_t key;
    int group; /* See reduction.c. */
} uk_candidate;

/* A corner of an outline as it lies on a face, and the edge from it to the next. */
typedef struct uk_outline_point {
    int corner;
    uk_vec3 position;
    uk_vec3 inward; /* Unit, across the edge. */
} uk_outline_point;

typedef struct uk_search {
    const uk_model *model;
    uk_solid *solids; /* geoms */
    uk_colliders colliders;
    int *planes; /* Indices of colliders. */
    int plane_count;
    bool reads_end_frames; /* Balls, capsules and planes need only the links' motions. */
    int *near_plane;       /* Scratch. */
    int *sweep;            /* Colliders that may meet one that is no plane, sorted along an axis. */
    int sweep_count;
    /* The colliders whose boxes met in the last prediction, if there was room for them all. */
    int (*near)[2];
    int near_count;
    int near_room;
    uk_outline_point *outlines[2]; /* Scratch. */
    /* Directions in the world that once parted two solids, by a hash of the pair. Any direction
     * bounds a gap from below, so these only ever save time. */
    uk_vec3 *partings;
    unsigned parting_count;

    uk_query query;
    UK_ARRAY(uk_candidate) found;
    bool passes_through; /* Some solids go into each other in a way that no contact shows. */
    bool out_of_memory;
} uk_search;

void uk_search_layout(uk_search *search, const uk_model *model, uk_layout *layout);
void uk_search_init(uk_search *search, const uk_model *model);
void uk_search_free(uk_search *search);

/* Fills `found`. The start must be that of the last predicted motion. False when memory runs out.
 */
bool uk_search_run(uk_search *search, uk_query query);

#endif
