/* The descents that make up a fit, from a forgiving loss to the final one. */
#ifndef UK_IDENTIFY_STAGES_H
#define UK_IDENTIFY_STAGES_H

#include "src/identify/study.h"

/* Leaves the study at the fitted values, with their standard errors. */
uk_status uk_run_stages(uk_study *study, uk_error *error);

#endif
