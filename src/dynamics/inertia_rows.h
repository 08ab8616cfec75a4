/* How the mass parameters of a body change the inertia of its link. */
#ifndef UK_DYNAMICS_INERTIA_ROWS_H
#define UK_DYNAMICS_INERTIA_ROWS_H

#include "src/model/frames.h"
#include "src/model/param_rows.h"

enum { UK_INERTIA_ENTRIES = 10 };

/* Per unit of one parameter entry, in the link's axes. */
typedef struct uk_inertia_change {
    uk_row row;
    double mass;
    uk_vec3 moment; /* The link's mass times the shift of its centre. */
    uk_mat3 tensor; /* About that centre. */
} uk_inertia_change;

static inline bool uk_any_inertia_rows(const uk_param_rows *params) {
    return params->used[UK_FIELD_BODY_MASS] || params->used[UK_FIELD_BODY_COM] ||
           params->used[UK_FIELD_BODY_INERTIA];
}

/* Returns how many changes the body has; none if it never moves. */
int uk_inertia_changes(const uk_model *model, const uk_param_rows *params, int body,
                       uk_inertia_change changes[UK_INERTIA_ENTRIES]);

/* The change in the momentum of a link that moves with `twist`. */
uk_vec6 uk_momentum_change(const uk_inertia_change *change, const uk_link_frame *frame,
                           const uk_vec6 *twist);

#endif
