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

/* base + a x rows + extra */
static uk_row3 record_cross(uk_tape *tape, uk_row3 base, uk_vec3 a, uk_row3 rows, uk_row3 extra) {
    const uk_row bases[3] = {base.x, base.y, base.z};
    const uk_row extras[3] = {extra.x, extra.y, extra.z};
    const uk_row crossed[3] = {rows.x, rows.y, rows.z};
    const double weights[3] = {a.x, a.y, a.z};
    uk_row sums[3] = {0};
    uk_pen pen;
    if (!uk_tape_take_pen(tape, 12, &pen)) {
        return base;
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        uk_pen_add(&pen, 1, bases[i]);
        uk_pen_add(&pen, -weights[(i + 2) % 3], crossed[(i + 1) % 3]);
        uk_pen_add(&pen, weights[(i + 1) % 3], crossed[(i + 2) % 3]);
        if (extras[i]) {
            uk_pen_add(&pen, 1, extras[i]);
        }
        sums[i] = uk_pen_close(&pen);
    }
    uk_tape_return_pen(tape, pen);
    return (uk_row3){sums[0], sums[1], sums[2]};
}

static uk_row3 plus_cross(uk_tape *tape, uk_row3 base, uk_vec3 a, uk_row3 rows) {
    return uk_rows_any(rows) ? record_cross(tape, base, a, rows, (uk_row3){0}) : base;
}

UK_KERNEL uk_row3 uk_tape_move_point(uk_tape *tape, const uk_row6 *twist, uk_vec3 point,
                                     uk_row3 extra) {
    return uk_rows_any(uk_rows_angular(twist))
               ? record_cross(tape, uk_rows_linear(twist), uk_vec3_scale(-1, point),
                              uk_rows_angular(twist), extra)
               : uk_tape_plus3(tape, uk_rows_linear(twist), 1, extra);
}

UK_KERNEL void uk_tape_add_force(uk_tape *tape, uk_row6 *wrench, double scale, uk_vec3 point,
                                 uk_row3 d_point, uk_vec3 force, uk_row3 d_force) {
    uk_row3 moment =
        plus_cross(tape, uk_rows_angular(wrench), uk_vec3_scale(-scale, force), d_point);
    moment = plus_cross(tape, moment, uk_vec3_scale(scale, point), d_force);
    const uk_row3 linear = uk_tape_plus3(tape, uk_rows_linear(wrench), scale, d_force);
    *wrench = (uk_row6){{moment.x, moment.y, moment.z, linear.x, linear.y, linear.z}};
}
