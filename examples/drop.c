/* Loads a model, drops it from half a metre, and linearizes a step once it has landed.
 *
 *   cc examples/drop.c $(pkg-config --cflags --libs ukemi) -o drop
 *   ./drop examples/quadruped.xml */
#include <stdio.h>
#include <stdlib.h>

#include <ukemi/ukemi.h>

enum { HEIGHT = 2 }; /* Where a leading free joint keeps z, in qpos and in a tangent. */

static uk_status drop(const uk_model *model, uk_simulation *simulation, double *state,
                      uk_error *error) {
    uk_simulation_state(simulation, state);
    state[HEIGHT] += 0.5;
    uk_status status = uk_simulation_set_state(simulation, state, error);
    const int steps = (int)(2.0 / uk_model_timestep(model));
    for (int step = 0; step < steps && status == UK_OK; step++) {
        status = uk_simulation_step(simulation, NULL, 0, NULL, error);
    }
    uk_simulation_state(simulation, state);
    return status;
}

static int run(const uk_model *model) {
    uk_joint_type root = UK_JOINT_HINGE;
    if (uk_model_joint(model, 0, &root, NULL, NULL, NULL) != UK_OK || root != UK_JOINT_FREE) {
        (void)fputs("the model's first joint must be free\n", stderr);
        return EXIT_FAILURE;
    }
    const size_t ndx = (size_t)uk_model_ndx(model);
    double *state = calloc((size_t)uk_model_nx(model), sizeof *state);
    double *a = calloc(ndx * ndx, sizeof *a);
    uk_simulation *simulation = NULL;
    uk_error error = {.message = "out of memory"};

    const int succeeded =
        state && a && uk_simulation_create(model, NULL, &simulation, &error) == UK_OK &&
        drop(model, simulation, state, &error) == UK_OK &&
        uk_simulation_linearize(simulation, NULL, 1e-4, NULL, 0, a, NULL, NULL, NULL, &error) ==
            UK_OK;
    if (succeeded) {
        printf("height at rest: %.9f m\n", state[HEIGHT]);
        printf("d(next height)/d(height): %.9f\n", a[HEIGHT * ndx + HEIGHT]);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    uk_simulation_free(simulation);
    free(a);
    free(state);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        (void)fputs("usage: drop MODEL\n", stderr);
        return EXIT_FAILURE;
    }
    uk_model *model = NULL;
    uk_error error;
    if (uk_model_load(argv[1], NULL, &model, &error) != UK_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    const int exit_status = run(model);
    uk_model_free(model);
    return exit_status;
}
