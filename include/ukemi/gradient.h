/* Exact derivatives of uk_simulation_step. Neither call advances or changes the simulation.
 *
 * States are differentiated along tangents (dq, dv), as uk_model_integrate and uk_model_difference
 * define them. `params` names parameters as in model.h; their entries, np in all, follow one
 * another in that order. Any output may be NULL.
 *
 * After the solver's last resort, when `info->converged` is false, the friction bounds count as
 * constants: the derivatives leave out how friction follows the normal force. */
#ifndef UKEMI_GRADIENT_H
#define UKEMI_GRADIENT_H

#include "ukemi/simulation.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Jacobians of the next state in the state, the controls and the parameters. */
UK_API uk_status uk_simulation_linearize(uk_simulation *simulation, const double *ctrl /* nu */,
                                         double smoothing, const char *const *params,
                                         int param_count, double *a /* ndx x ndx */,
                                         double *b /* ndx x nu */, double *p /* ndx x np */,
                                         uk_step_info *info, uk_error *error);

/* The products of `cotangent` with those three Jacobians, which are never formed. */
UK_API uk_status uk_simulation_vjp(uk_simulation *simulation, const double *ctrl /* nu */,
                                   double smoothing, const char *const *params, int param_count,
                                   const double *cotangent /* ndx */, double *d_state /* ndx */,
                                   double *d_ctrl /* nu */, double *d_params /* np */,
                                   uk_step_info *info, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif
