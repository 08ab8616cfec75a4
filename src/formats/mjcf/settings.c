/* `compiler` and `option`. Each may appear many times; the last word on an attribute holds. */
#include "src/formats/mjcf/internal.h"

enum { ACTUATOR_GROUPS = 31 };

static uk_status read_angle_settings(const uk_reader *reader, const uk_element *compiler,
                                     uk_mjcf_settings *settings) {
    int in_radians = settings->angle_unit == 1;
    UK_TRY(uk_read_keyword(reader, compiler, "angle", "degree radian", &in_radians));
    settings->angle_unit = in_radians ? 1 : UK_PI / 180;
    const char *sequence = uk_element_attribute(compiler, "eulerseq");
    if (sequence && (strlen(sequence) != 3 || strspn(sequence, "xyzXYZ") != 3)) {
        return UK_REFUSE(reader, compiler, "eulerseq \"%s\" must be three letters of xyzXYZ",
                         sequence);
    }
    settings->euler_sequence = sequence ? sequence : settings->euler_sequence;
    return UK_OK;
}

static uk_status read_mass_settings(const uk_reader *reader, const uk_element *compiler,
                                    uk_mjcf_settings *settings) {
    UK_TRY(uk_read_keyword(reader, compiler, "inertiafromgeom", "false true auto",
                           &settings->inertia_from_geom));
    UK_TRY(uk_read_list(reader, compiler, "inertiagrouprange", (uk_number_list){UK_INTEGER, 2, 2},
                        settings->inertia_groups, NULL));
    UK_TRY(uk_read_number(reader, compiler, "boundmass", UK_FINITE, &settings->least_mass));
    UK_TRY(uk_read_number(reader, compiler, "boundinertia", UK_FINITE, &settings->least_inertia));
    return uk_read_flag(reader, compiler, "balanceinertia", &settings->balance_inertia);
}

static uk_status read_mesh_settings(const uk_reader *reader, const uk_element *compiler,
                                    uk_mjcf_settings *settings) {
    const char *meshes = uk_element_attribute(compiler, "meshdir");
    const char *assets = uk_element_attribute(compiler, "assetdir");
    settings->mesh_folder = meshes ? meshes : settings->mesh_folder;
    settings->asset_folder = assets ? assets : settings->asset_folder;
    UK_TRY(uk_read_flag(reader, compiler, "strippath", &settings->strip_path));
    UK_TRY(uk_read_flag(reader, compiler, "fitaabb", &settings->fit_box));
    return uk_read_flag(reader, compiler, "exactmeshinertia", &settings->exact_mesh_inertia);
}

static uk_status read_compiler(const uk_reader *reader, const uk_element *compiler,
                               uk_mjcf_settings *settings, uk_builder_options *options) {
    int global = 0;
    UK_TRY(uk_read_keyword(reader, compiler, "coordinate", "local global", &global));
    if (global) {
        return UK_REFUSE(reader, compiler,
                         "coordinate \"global\" is not supported; saving the file from MuJoCo "
                         "2.3.3 makes its coordinates local");
    }
    UK_TRY(read_angle_settings(reader, compiler, settings));
    UK_TRY(read_mass_settings(reader, compiler, settings));
    UK_TRY(read_mesh_settings(reader, compiler, settings));
    UK_TRY(uk_read_number(reader, compiler, "settotalmass", UK_FINITE, &options->total_mass));
    options->total_mass = fmax(options->total_mass, 0); /* MJCF's "none" is -1. */
    UK_TRY(uk_read_flag(reader, compiler, "alignfree", &settings->align_free));
    return uk_read_flag(reader, compiler, "autolimits", &settings->auto_limits);
}

static uk_status read_disabled_groups(const uk_reader *reader, const uk_element *option,
                                      unsigned *mask) {
    double groups[ACTUATOR_GROUPS];
    int count = 0;
    UK_TRY(uk_read_list(reader, option, "actuatorgroupdisable",
                        (uk_number_list){UK_INTEGER, 1, ACTUATOR_GROUPS}, groups, &count));
    for (int i = 0; i < count; i++) {
        if (groups[i] < 0 || groups[i] >= ACTUATOR_GROUPS) {
            return UK_REFUSE(reader, option, "actuatorgroupdisable holds %g; groups are 0 to %d",
                             groups[i], ACTUATOR_GROUPS - 1);
        }
        *mask |= 1U << (unsigned)groups[i];
    }
    return UK_OK;
}

static uk_status read_option(const uk_reader *reader, const uk_element *option,
                             uk_mjcf_settings *settings, uk_builder_options *options) {
    UK_TRY(uk_read_number(reader, option, "timestep", UK_POSITIVE, &options->timestep));
    UK_TRY(uk_read_vector(reader, option, "gravity", 3, options->gravity));
    return read_disabled_groups(reader, option, &settings->disabled_actuator_groups);
}

static uk_status read_feature(const uk_reader *reader, const char *attribute, bool by_default,
                              bool *enabled) {
    int index = by_default;
    UK_FOR_CHILDREN(option, reader->root, "option"){UK_FOR_CHILDREN(flag, option, "flag"){
        UK_TRY(uk_read_keyword(reader, flag, attribute, "disable enable", &index));
}
}
*enabled = index != 0;
return UK_OK;
}

static uk_status read_features(const uk_reader *reader, uk_mjcf_features *enabled) {
    const bool always = true;
    const struct {
        const char *attribute;
        bool *flag;
        const bool *needs; /* An earlier flag that also switches this one off. */
    } flags[] = {
        {"constraint", &enabled->constraint, &always},
        {"contact", &enabled->contact, &enabled->constraint},
        {"equality", &enabled->equality, &enabled->constraint},
        {"limit", &enabled->limit, &enabled->constraint},
        {"frictionloss", &enabled->friction_loss, &enabled->constraint},
        {"passive", &enabled->passive, &always},
        {"spring", &enabled->spring, &enabled->passive},
        {"damper", &enabled->damper, &enabled->passive},
        {"filterparent", &enabled->filter_parent, &always},
        {"gravity", &enabled->gravity, &always},
        {"actuation", &enabled->actuation, &always},
        {"clampctrl", &enabled->clamp_ctrl, &always},
    };
    for (size_t i = 0; i < UK_COUNT_OF(flags); i++) {
        UK_TRY(read_feature(reader, flags[i].attribute, true, flags[i].flag));
        *flags[i].flag = *flags[i].flag && *flags[i].needs;
    }
    return read_feature(reader, "override", false, &enabled->contact_override);
}

static uk_status warn_of_option(uk_mjcf *mjcf, const uk_element *option) {
    if (mjcf->settings.enabled.contact_override && uk_element_attribute(option, "o_friction")) {
        UK_TRY(uk_reader_warn(mjcf->reader, option,
                              "o_friction is not honoured; each geom keeps its own friction"));
    }
    return uk_mjcf_warn_of_attributes(mjcf, &(uk_mjcf_layer){.element = option});
}

uk_status uk_mjcf_read_settings(uk_mjcf *mjcf) {
    uk_reader *reader = mjcf->reader;
    uk_mjcf_settings *settings = &mjcf->settings;
    *settings = (uk_mjcf_settings){.angle_unit = UK_PI / 180,
                                   .euler_sequence = "xyz",
                                   .inertia_from_geom = UK_MJCF_AUTO,
                                   .inertia_groups = {0, 5},
                                   .auto_limits = true};
    uk_builder_options options = UK_BUILDER_OPTIONS_INIT;
    UK_FOR_CHILDREN(compiler, reader->root, "compiler") {
        UK_TRY(read_compiler(reader, compiler, settings, &options));
    }
    UK_FOR_CHILDREN(option, reader->root, "option") {
        UK_TRY(read_option(reader, option, settings, &options));
    }
    UK_TRY(read_features(reader, &settings->enabled));
    if (!settings->enabled.gravity) {
        memset(options.gravity, 0, sizeof options.gravity);
    }
    options.no_contact = !settings->enabled.contact;
    options.parents_collide = !settings->enabled.filter_parent;
    UK_TRY(uk_mjcf_read_custom_options(reader, &options));
    UK_TRY(uk_reader_begin(reader, options));
    UK_FOR_CHILDREN(option, reader->root, "option") {
        UK_TRY(warn_of_option(mjcf, option));
    }
    return UK_OK;
}
