#include "src/math/rows.h"

uk_row3 uk_tape_sum3(uk_tape *tape, const uk_term3 *terms, int count) {
    uk_row sums[3];
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < count; k++) {
            uk_tape_add3(tape, 1, terms[k].matrix.row[i], terms[k].rows);
        }
        sums[i] = uk_tape_close(tape);
    }
    return (uk_row3){sums[0], sums[1], sums[2]};
}

void uk_tape_add_force(uk_tape *tape, uk_row6 *wrench, double scale, uk_vec3 point, uk_row3 d_point,
                       uk_vec3 force, uk_row3 d_force) {
    const uk_row3 moment =
        UK_SUM3(tape, uk_term_scaled(1, uk_rows_angular(wrench)),
                uk_term_cross(-scale, force, d_point), uk_term_cross(scale, point, d_force));
    *wrench = (uk_row6){{moment.x, moment.y, moment.z, wrench->v[3], wrench->v[4], wrench->v[5]}};
    wrench->v[3] = uk_tape_sum(tape, 1, wrench->v[3], scale, d_force.x);
    wrench->v[4] = uk_tape_sum(tape, 1, wrench->v[4], scale, d_force.y);
    wrench->v[5] = uk_tape_sum(tape, 1, wrench->v[5], scale, d_force.z);
}
