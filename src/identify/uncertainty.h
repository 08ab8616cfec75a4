/* Standard errors, and what the logs cannot determine. */
#ifndef UK_IDENTIFY_UNCERTAINTY_H
#define UK_IDENTIFY_UNCERTAINTY_H

#include "src/identify/study.h"

/* Whether a change as large as the variable itself would be lost far under the noise. */
bool uk_has_no_effect(const uk_study *study, int variable);

/* Whether gravity and contact are the only forces, so that only ratios of inertias count. */
bool uk_has_no_unit_of_mass(const uk_model *model);
/* Whether the variable is the mass of a lone tossed body whose inertia is held. A fit would only
 * use it to change the ratio of the two. */
bool uk_is_lone_mass(const uk_study *study, int variable);

/* Residuals with a correlation r from one sample to the next are worth (1 - r) / (1 + r) as many
 * independent ones. Returns the inverse of that, and at least 1. */
double uk_redundancy(const uk_study *study);

/* Sets the study's `errors` and `shares`, from its Hessian and its tracks' chains. */
uk_status uk_find_errors(const uk_study *study, uk_error *error);

#endif
