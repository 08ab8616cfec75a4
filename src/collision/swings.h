/* Solids that swing into another and out again, which a sweep along straight lines cannot show. */
#ifndef UK_COLLISION_SWINGS_H
#define UK_COLLISION_SWINGS_H

#include "src/collision/search.h"

/* Of the motion last searched. A lenient check lets links that others carry dip deeper. */
bool uk_any_swings_through(uk_search *search, bool is_lenient);

#endif
