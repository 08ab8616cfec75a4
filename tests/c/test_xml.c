/* What both formats share: files, encodings, numbers and limits. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/c/loading.h"

#define ROBOT(name, mass)                                                                          \
    "<robot name='r'>\n<link name='" name "'>\n<inertial><mass value='" mass "'/></inertial>"      \
    "</link></robot>"
#define DECLARATION "<?xml version='1.0' encoding='UTF-8'?>\n"

static void assert_mass(uk_model *model, const char *link, double mass) {
    assert_near(body_named(model, link)->mass, mass, 0);
    uk_model_free(model);
}

static void test_what_surrounds_the_model_is_tolerated(void **state) {
    (void)state;
    const char *const with_prefixes =
        "<robot><xacro:property name='unused'/><link name='a'><visual><some:tag/></visual>"
        "<inertial><mass value='2'/></inertial></link></robot>";
    const char *const texts[] = {
        "\xEF\xBB\xBF" DECLARATION ROBOT("a", "2"),
        " \r\n\t" DECLARATION ROBOT("a", "2"),
        "Generated file <do@not.edit>, see <the manual>\n" DECLARATION ROBOT("a", "2"),
        "<!-- <robot> ------ -->" DECLARATION ROBOT("a", "2") "<!-- a -- b -->",
        DECLARATION "<!DOCTYPE robot>" ROBOT("a", "2"),
        with_prefixes,
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_mass(load(texts[i]), "a", 2);
    }
}

static void test_latin1_is_read_whatever_is_declared(void **state) {
    (void)state;
    assert_mass(load(DECLARATION ROBOT("t\xEAte", "2")), "t\xC3\xAAte", 2);
    assert_mass(load("<?xml version='1.0' encoding='ISO-8859-1'?>" ROBOT("t\xEAte", "2")),
                "t\xC3\xAAte", 2);
}

static void test_utf16_is_read_in_both_byte_orders(void **state) {
    (void)state;
    /* An accent, and a character that needs two units. */
    static const uint_least16_t units[] = u"\uFEFF\n" DECLARATION ROBOT("\u00E9\U0001F916", "2");
    enum { COUNT = sizeof units / sizeof *units - 1 };
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        char bytes[2 * COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            bytes[2 * i + big_endian] = (char)(units[i] & 0xFFU);
            bytes[2 * i + 1 - big_endian] = (char)(units[i] >> 8U);
        }
        const char *name = "\xC3\xA9\xF0\x9F\xA4\x96";
        assert_mass(load_bytes(bytes, sizeof bytes, NULL), name, 2);
        assert_mass(load_bytes(bytes + 2, sizeof bytes - 2, NULL), name, 2); /* With no mark. */
    }
}

static void test_numbers_take_every_decimal_form(void **state) {
    (void)state;
    assert_mass(load(ROBOT("a", "+2.5E-1")), "a", 0.25);
    assert_mass(load(ROBOT("a", " .25\t")), "a", 0.25);
    assert_mass(load(ROBOT("a", "25.")), "a", 25);
}

static void test_bad_numbers_are_refused_by_name(void **state) {
    (void)state;
    const message_case cases[] = {
        {ROBOT("forearm", "1,5"), "test.xml:3: link \"forearm\": mass \"1,5\" is not a number; "
                                  "write a decimal point, as in 1.5"},
        {ROBOT("a", "nan"), "mass \"nan\" is not a number"},
        {ROBOT("a", "1.5kg"), "mass \"1.5kg\" is not a number"},
        {ROBOT("a", "0x10"), "mass \"0x10\" is not a number"},
        {ROBOT("a", "1e999"), "mass \"1e999\" is not finite"},
        {ROBOT("a", "-1"), "mass \"-1\" is negative"},
        {ROBOT("a", "1 2"), "mass \"1 2\" has 2 values; it needs 1"},
        {ROBOT("a", ""), "mass needs the attribute \"value\""},
        {"<mujoco><option gravity='0 0 -9,81'/></mujoco>",
         "option gravity \"0 0 -9,81\" holds \"-9,81\", which is not a number; write a decimal"},
        {"<mujoco><option gravity='0, 0, -9.81'/></mujoco>", "separate numbers with spaces"},
        {"<mujoco><option gravity='0 -9.81'/></mujoco>", "has 2 values; it needs 3"},
    };
    assert_all_refused(cases);
}

static void test_what_is_no_model_is_refused_with_its_line(void **state) {
    (void)state;
    const message_case cases[] = {
        {"", "no XML element found"},
        {"version 1\nsize 2048\n", "no XML element found"},
        {"\n<sdf/>", "test.xml:2: the root element is <sdf>"},
        {"<robot>\r\n<link>\r\n</robot>",
         "test.xml:3: malformed XML: mismatched tag; <link> of line 2 is still open"},
        {"<robot>\n<link name='a'/>", "the text ends; <robot> of line 1 is still open"},
        {"<!--\n\n-->\n<robot name=r/>", "test.xml:4: malformed XML at column 13"},
        {ROBOT("a", "1") "<robot/>", "test.xml:3: malformed XML"},
        {"<!DOCTYPE robot [\n<!ENTITY m '1'>]>" ROBOT("a", "&m;"),
         "test.xml:2: entity \"m\": entity declarations are not accepted"},
        {"<robot>\n<xacro:include filename='a'/></robot>",
         "test.xml:2: xacro:include is unexpanded xacro; expand the file first: xacro FILE"},
        {ROBOT("a", "${m}"), "\"${m}\" is unexpanded xacro"},
        {ROBOT("a", "$(optenv MASS 1)"), "is unexpanded xacro"},
    };
    assert_all_refused(cases);
}

static char *nested_bodies(size_t depth) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    assert_non_null(stream);
    (void)fputs("<mujoco><worldbody>", stream);
    for (size_t i = 0; i < 2 * depth; i++) {
        (void)fputs(i < depth ? "<body pos='0 0 1'><joint/><geom size='.1'/>" : "</body>", stream);
    }
    (void)fputs("</worldbody></mujoco>", stream);
    assert_int_equal(fclose(stream), 0);
    return text;
}

static void test_nesting_is_deep_but_bounded(void **state) {
    (void)state;
    char *chain = nested_bodies(2000);
    uk_model *model = load(chain);
    assert_int_equal(uk_model_nv(model), 2000);
    uk_model_free(model);
    free(chain);

    char *too_deep = nested_bodies(100000);
    const message_case cases[] = {{too_deep, "nested more than 10000 deep"}};
    assert_all_refused(cases);
    free(too_deep);
}

static void test_unreadable_files_are_file_errors(void **state) {
    (void)state;
    uk_model *model = NULL;
    uk_error error;
    assert_int_equal(uk_model_load("no/such.urdf", NULL, &model, &error), UK_FILE_ERROR);
    assert_contains(error.message, "no/such.urdf: cannot read the file");
    assert_int_equal(uk_model_load(".", NULL, &model, &error), UK_FILE_ERROR);
    assert_null(model);
}

static void test_the_callers_timestep_wins_and_is_checked(void **state) {
    (void)state;
    const char text[] = "<mujoco><option timestep='0.002'/></mujoco>";
    uk_load_options options = UK_LOAD_OPTIONS_INIT;
    options.timestep = 0.05;
    uk_model *models[] = {load_bytes(text, sizeof text, &options), load(text), load("<mujoco/>")};
    const double timesteps[] = {0.05, 0.002, 0.01};
    for (int i = 0; i < 3; i++) {
        assert_near(uk_model_timestep(models[i]), timesteps[i], 0);
        uk_model_free(models[i]);
    }
    uk_model *model = NULL;
    options.timestep = -1;
    assert_int_equal(uk_model_load_text(text, sizeof text, NULL, &options, &model, NULL),
                     UK_BAD_ARGUMENT);
    assert_int_equal(uk_model_load_text(NULL, 0, NULL, NULL, &model, NULL), UK_BAD_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_what_surrounds_the_model_is_tolerated),
        cmocka_unit_test(test_latin1_is_read_whatever_is_declared),
        cmocka_unit_test(test_utf16_is_read_in_both_byte_orders),
        cmocka_unit_test(test_numbers_take_every_decimal_form),
        cmocka_unit_test(test_bad_numbers_are_refused_by_name),
        cmocka_unit_test(test_what_is_no_model_is_refused_with_its_line),
        cmocka_unit_test(test_nesting_is_deep_but_bounded),
        cmocka_unit_test(test_unreadable_files_are_file_errors),
        cmocka_unit_test(test_the_callers_timestep_wins_and_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
