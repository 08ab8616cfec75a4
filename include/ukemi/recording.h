/* Recordings: a model and the frames of a run, in one file that needs no other.
 *
 * A frame holds the time and the state, and the controls, solver statistics and contacts of the
 * step that led there. Neither writing nor reading takes more memory for a longer run. */
#ifndef UKEMI_RECORDING_H
#define UKEMI_RECORDING_H

#include "ukemi/simulation.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uk_recorder uk_recorder;   /* For one thread at a time. */
typedef struct uk_recording uk_recording; /* Likewise. */

/* Replaces the file, and writes the model and the simulation's present frame. The simulation must
 * outlive the recorder's last frame. An earlier file stays as it was if the call fails, and for
 * any uk_recording that has it open. */
UK_API uk_status uk_recorder_create(const char *path, const uk_simulation *simulation,
                                    uk_recorder **recorder, uk_error *error);
/* Adds the simulation's present frame. NULL `ctrl` is all zeros, and NULL `info` is no step. Frames
 * reach the file in chunks. Once a write has failed, every later call fails too. */
UK_API uk_status uk_recorder_add(uk_recorder *recorder, const double *ctrl /* nu */,
                                 const uk_step_info *info, uk_error *error);
/* Writes the frames so far, so that they outlast a crash of the program. */
UK_API uk_status uk_recorder_flush(uk_recorder *recorder, uk_error *error);
/* Ends the file, and frees the recorder whether or not that succeeds. Accepts NULL. */
UK_API uk_status uk_recorder_close(uk_recorder *recorder, uk_error *error);

/* Checks the whole file. One that was cut short opens up to its last whole chunk, with a warning.
 * The model is the caller's to free, after the recording. */
UK_API uk_status uk_recording_open(const char *path, uk_recording **recording, uk_model **model,
                                   uk_error *error);
UK_API void uk_recording_free(uk_recording *recording); /* Accepts NULL. */

UK_API int uk_recording_frame_count(const uk_recording *recording); /* At least 1. */
UK_API int uk_recording_warning_count(const uk_recording *recording);
UK_API const char *uk_recording_warning(const uk_recording *recording, int index); /* Or NULL. */

/* Gives a simulation of the recorded model the frame's time, state and contacts, so that its own
 * calls tell poses, energy and the rest. Joint wrenches are not recorded, and become zero. `ctrl`
 * and `info` may be NULL. Frames are quickest to read in order. */
UK_API uk_status uk_recording_read(uk_recording *recording, int frame, uk_simulation *simulation,
                                   double *ctrl /* nu */, uk_step_info *info, uk_error *error);

#ifdef __cplusplus
}
#endif
#endif
