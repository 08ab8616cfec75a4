/* The series and Jacobians of the exponential map, against libm and differences. */
#include "src/math/wide.h"
#include "tests/c/building.h"

/* From 1e-4 to 5 rad, so that both sides of every switch between formulas are met. */
static uk_vec3 random_turn(uint64_t *seed, int i) {
    double direction[3];
    fill_random(seed, 1, direction, 3);
    return uk_vec3_scale(5 * pow(0.95, i), uk_vec3_normalize(uk_vec3_load(direction)));
}

enum { TURNS = 210 };

static void test_exponential_is_the_half_angle_formula_and_the_logarithm_undoes_it(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < TURNS; i++) {
        const uk_vec3 phi = random_turn(&seed, i);
        const double t = uk_vec3_norm(phi);
        const uk_quat q = uk_quat_exp(phi);
        assert_near(q.w, cos(t / 2), 1e-15);
        assert_near(q.y, sin(t / 2) * phi.y / t, 1e-15);
        assert_near(uk_vec3_norm(uk_vec3_sub(uk_quat_log(q), phi)), 0, 2e-15 * t);
    }
}

static void test_jacobians_match_differences_and_invert_each_other(void **state) {
    (void)state;
    const double step = 1e-6;
    const uk_vec3 nudge = {0.6, -0.48, 0.64};
    uint64_t seed = 2;
    for (int i = 0; i < TURNS; i++) {
        const uk_vec3 phi = random_turn(&seed, i);
        uk_vec3 slope = {0};
        for (int sign = -1; sign <= 1; sign += 2) {
            const uk_quat moved =
                uk_quat_multiply(uk_quat_exp(phi), uk_quat_exp(uk_vec3_scale(sign * step, nudge)));
            slope = uk_vec3_add_scaled(slope, sign / (2 * step), uk_quat_log(moved));
        }
        const uk_vec3 expected = uk_mat3_apply(uk_log_jacobian(phi), nudge);
        assert_near(uk_vec3_norm(uk_vec3_sub(slope, expected)), 0, 1e-8);
        const uk_vec3 back = uk_mat3_apply(uk_exp_jacobian(phi), expected);
        assert_near(uk_vec3_norm(uk_vec3_sub(back, nudge)), 0, 1e-14);

        const double t2 = uk_vec3_dot(phi, phi);
        const double change = uk_log_coefficient(t2 + 1e-4) - uk_log_coefficient(t2 - 1e-4);
        const uk_wide_turn turn = {.squared = {t2}, .coefficient = {uk_log_coefficient(t2)}};
        assert_near(uk_wide_log_coefficient_slope(turn)[0], change / 2e-4, 1e-10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_exponential_is_the_half_angle_formula_and_the_logarithm_undoes_it),
        cmocka_unit_test(test_jacobians_match_differences_and_invert_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
