/* The way that a solid takes between the ends of a motion, if every link turns at a steady rate. */
#ifndef UK_COLLISION_WAYS_H
#define UK_COLLISION_WAYS_H

#include "src/collision/search.h"

/* Its own link's and those of the nearest that carry it; the rest are taken to go straight. */
enum { UK_MOST_ARCS = 5 };

/* A link's turn, which swings a lever from its pivot to the next one, or to the solid's centre. */
typedef struct uk_arc {
    uk_vec3 turn;
    uk_vec3 lever; /* At the start. */
} uk_arc;

/* The centre goes along a straight line, plus what each arc strays from its chord. */
typedef struct uk_way {
    const uk_solid *solid;
    uk_place start;
    uk_vec3 centre; /* At the start, in the world. */
    uk_vec3 travel;
    uk_arc arcs[UK_MOST_ARCS];
    int arc_count;
    double bulge; /* m: bounds how far the solid's shape strays from a straight line, */
    double pace;  /* and its speed per unit of `time`, less that of `travel`. */
} uk_way;

/* In the motion last searched. */
uk_way uk_way_of(const uk_search *search, const uk_solid *solid);
/* At a `time` from 0 to 1. */
uk_place uk_way_place(const uk_way *way, double time);

#endif
