/* Turns tendons, cone limits, closures and prescribed motions into gauges. */
#include <stdlib.h>
#include <string.h>

#include "src/model/linkage/circuits.h"
#include "src/model/objects.h"
#include "src/support/error.h"

/* A circuit's rows are sifted as a dense matrix, with two more of rows by rows. */
enum { MOST_ROWS = 5000, MOST_ENTRIES = 25000000 };
/* Each end of a strand is reached by every joint above it. */
enum { MOST_REACHES = 25000000 };

typedef struct maker {
    uk_model *model;
    uk_linkage *linkage;
    uk_frames frames;
    double *qpos;
    bool has_failed;
    bool is_too_large; /* It failed by a limit, which the last gauge passed. */
} maker;

#define APPEND(m, array, item)                                                                     \
    (UK_RESERVE(array, (array).count + 1) ? (void)((array).items[(array).count++] = (item))        \
                                          : (void)((m)->has_failed = true))

static int add_tap(maker *m, int index, bool is_coordinate) {
    const int tap = m->linkage->taps.count;
    APPEND(m, m->linkage->taps, ((uk_tap){.index = index, .is_coordinate = is_coordinate}));
    return tap;
}

static void tap_ends(maker *m, uk_strand *strand) {
    for (int end = 0; end < 2; end++) {
        const int link = strand->ends[end].link;
        const bool is_idle = link == UK_WORLD || link == strand->ends[!end].link;
        strand->ends[end].tap = is_idle ? -1 : add_tap(m, link, false);
    }
}

/* Joints above both ends move them together, which changes no strand. */
static void add_ends(maker *m, uk_strand *strand) {
    int path[2] = {strand->ends[0].link, strand->ends[1].link};
    tap_ends(m, strand);
    while (path[0] != path[1] && m->linkage->reaches.count <= MOST_REACHES) {
        const int end = path[1] > path[0];
        const uk_tree_node node = m->model->tree.nodes[path[end]];
        for (int j = node.first; j < node.first + node.count; j++) {
            APPEND(m, m->linkage->reaches, ((uk_reach){j, strand->ends[end].tap}));
        }
        path[end] = node.parent;
    }
}

static void add_strand(maker *m, uk_strand strand) {
    if (uk_strand_has_ends(&strand)) {
        add_ends(m, &strand);
    } else {
        const uk_motion *motion = &m->model->motions[strand.motion];
        strand.first_tap = m->linkage->taps.count;
        for (int j = motion->dof; j < motion->dof + uk_joint_nv(motion->type); j++) {
            const uk_reach reach = {j, add_tap(m, j, true)};
            APPEND(m, m->linkage->reaches, reach);
        }
    }
    APPEND(m, m->linkage->strands, strand);
}

static uk_gauge begin_gauge(const maker *m, uk_object kind, int object) {
    return (uk_gauge){.kind = kind,
                      .object = object,
                      .first_strand = m->linkage->strands.count,
                      .first_tap = m->linkage->taps.count,
                      .first_reach = m->linkage->reaches.count};
}

static void end_gauge(maker *m, uk_gauge gauge) {
    if (m->has_failed) {
        return;
    }
    gauge.end_strand = m->linkage->strands.count;
    gauge.tap_count = m->linkage->taps.count - gauge.first_tap;
    gauge.end_reach = m->linkage->reaches.count;
    if (gauge.end_strand > gauge.first_strand) {
        const uk_strand *first = &m->linkage->strands.items[gauge.first_strand];
        gauge.is_angle = uk_strand_has_ends(first)
                             ? first->kind >= UK_STRAND_TILT
                             : m->model->motions[first->motion].type != UK_JOINT_SLIDE;
    }
    APPEND(m, m->linkage->gauges, gauge);
    if (!m->has_failed && gauge.end_reach > MOST_REACHES) {
        m->has_failed = m->is_too_large = true;
    }
}

static uk_strand_end end_on(const uk_model *model, int body, uk_pose pose, uk_field field,
                            int object) {
    const uk_placement place = uk_place_on_body(model, body, pose);
    return (uk_strand_end){body, place.link, place.pose, field, object, -1};
}

static uk_strand_end end_at_site(const uk_model *model, int site) {
    const uk_site_spec *spec = &model->description.sites.items[site];
    return end_on(model, spec->body, uk_pose_load(spec->position, spec->quaternion),
                  UK_FIELD_SITE_POS, site);
}

static void add_coordinate(maker *m, int joint, double weight, bool leads) {
    add_strand(m, (uk_strand){.kind = UK_STRAND_COORDINATE,
                              .leads = leads,
                              .weight = weight,
                              .motion = m->model->joints[joint].last_motion});
}

/* A joint's or a tendon's. */
static void add_length(maker *m, bool is_tendon, int object, double weight, bool leads) {
    const uk_description *description = &m->model->description;
    if (!is_tendon) {
        add_coordinate(m, object, weight, leads);
        return;
    }
    for (int i = 0; i < description->tendon_parts.count; i++) {
        const uk_tendon_part *part = &description->tendon_parts.items[i];
        if (part->tendon == object && part->joint >= 0) {
            add_coordinate(m, part->joint, weight * part->coefficient, leads);
        } else if (part->tendon == object) {
            add_strand(m, (uk_strand){.kind = UK_STRAND_SPAN,
                                      .leads = leads,
                                      .weight = weight * part->coefficient,
                                      .ends = {end_at_site(m->model, part->sites[0]),
                                               end_at_site(m->model, part->sites[1])}});
        }
    }
}

/* At the maker's pose. */
static double length_of(const maker *m, bool is_tendon, int object) {
    if (!is_tendon) {
        return m->qpos[m->model->joints[object].qpos];
    }
    const uk_gauge_pose pose = {.frames = &m->frames, .qpos = m->qpos};
    return uk_gauge_measure(m->model, object, &pose, m->linkage->taps.items, UK_LEFT);
}

static void add_coupling(maker *m, int closure) {
    uk_closure_spec *spec = &m->model->description.closures.items[closure];
    const bool is_tendon = spec->type == UK_CLOSE_TENDONS;
    if (spec->given != UK_GIVEN_BOTH) {
        spec->references[0] = length_of(m, is_tendon, spec->child);
        spec->references[1] = spec->parent < 0 ? 0 : length_of(m, is_tendon, spec->parent);
    }
    uk_gauge gauge = begin_gauge(m, UK_CLOSURE, closure);
    gauge.is_coupling = true;
    add_length(m, is_tendon, spec->child, 1, false);
    if (spec->parent >= 0) {
        add_length(m, is_tendon, spec->parent, 1, true);
    }
    end_gauge(m, gauge);
}

static uk_pose world_pose(const maker *m, int body) {
    const uk_placement place = uk_place_on_body(m->model, body, (uk_pose){.rotation.w = 1});
    const uk_link_frame *frame = &m->frames.links[place.link];
    return uk_pose_multiply((uk_pose){uk_vec3_add(frame->origin, frame->position), frame->rotation},
                            place.pose);
}

/* Lays the frame that is not given onto the one that is. */
static void complete_frames(const maker *m, uk_closure_spec *spec) {
    const int bodies[2] = {spec->child, spec->parent};
    double *positions[2] = {spec->position, spec->parent_position};
    double *quaternions[2] = {spec->quaternion, spec->parent_quaternion};
    const int given = spec->given == UK_GIVEN_PARENT;
    const uk_pose between = uk_pose_multiply(uk_pose_inverse(world_pose(m, bodies[!given])),
                                             world_pose(m, bodies[given]));
    const uk_pose pose =
        uk_pose_multiply(between, uk_pose_load(positions[given], quaternions[given]));
    uk_vec3_store(pose.position, positions[!given]);
    uk_quat_store(pose.rotation, quaternions[!given]);
}

static void add_thread(maker *m, int closure, uk_strand strand) {
    const double pitch = m->model->description.closures.items[closure].pitch;
    uk_gauge gauge = begin_gauge(m, UK_CLOSURE, closure);
    gauge.period = fabs(pitch);
    strand.kind = UK_STRAND_SHIFT;
    strand.axis = 2;
    add_strand(m, strand);
    strand.kind = UK_STRAND_TWIST;
    strand.weight = -pitch / (2 * UK_PI);
    add_strand(m, strand);
    end_gauge(m, gauge);
}

static void add_joint_rows(maker *m, int closure) {
    uk_closure_spec *spec = &m->model->description.closures.items[closure];
    if (spec->given != UK_GIVEN_BOTH) {
        complete_frames(m, spec);
    }
    uk_strand strand = {
        .weight = 1,
        .ends = {end_on(m->model, spec->parent,
                        uk_pose_load(spec->parent_position, spec->parent_quaternion),
                        UK_FIELD_CLOSURE_PARENT_POS, closure),
                 end_on(m->model, spec->child, uk_pose_load(spec->position, spec->quaternion),
                        UK_FIELD_CLOSURE_POS, closure)}};
    const bool is_universal = __builtin_popcount(spec->freedoms & (unsigned)UK_BALL) == 2;
    const uk_strand_kind turning = is_universal ? UK_STRAND_CROSSING : UK_STRAND_TILT;
    for (unsigned k = 0; k < 6; k++) {
        if (!(spec->freedoms & 1U << k)) {
            const uk_gauge gauge = begin_gauge(m, UK_CLOSURE, closure);
            strand.kind = k < 3 ? UK_STRAND_SHIFT : turning;
            strand.axis = (int)k % 3;
            add_strand(m, strand);
            end_gauge(m, gauge);
        }
    }
    if (spec->pitch != 0) {
        add_thread(m, closure, strand);
    }
}

static void add_ties(maker *m) {
    uk_description *description = &m->model->description;
    m->linkage->first_tie = m->linkage->gauges.count;
    for (int c = 0; c < description->closures.count && !m->has_failed; c++) {
        (description->closures.items[c].type == UK_CLOSE_BODIES ? add_joint_rows : add_coupling)(m,
                                                                                                 c);
        description->closures.items[c].given = UK_GIVEN_BOTH;
    }
    for (int a = 0; a < description->actuators.count; a++) {
        const uk_actuator_spec *spec = &description->actuators.items[a];
        const bool is_tendon = spec->transmission == UK_DRIVES_TENDON;
        if (uk_actuator_is_prescribed(spec->type) && (is_tendon || spec->joint >= 0)) {
            const uk_gauge gauge = begin_gauge(m, UK_ACTUATOR, a);
            add_length(m, is_tendon, is_tendon ? spec->target : spec->joint, spec->gear[0], false);
            end_gauge(m, gauge);
        }
    }
}

/* `axes` has a bit for each gauge. Braces join no circuit, and so need no reaches. */
static void add_brace(maker *m, int owner, int owned, uk_strand_kind kind, unsigned axes) {
    const uk_gauge own = m->linkage->gauges.items[owner];
    uk_strand strand = m->linkage->strands.items[owned];
    uk_brace brace = {.owner = owner, .strand = owned, .first_gauge = m->linkage->gauges.count};
    for (unsigned k = 0; k < 3; k++) {
        if (axes & 1U << k) {
            const uk_gauge gauge = begin_gauge(m, UK_BODY, own.object);
            strand = (uk_strand){.kind = kind,
                                 .weight = 1,
                                 .axis = (int)k,
                                 .ends = {strand.ends[0], strand.ends[1]}};
            tap_ends(m, &strand);
            APPEND(m, m->linkage->strands, strand);
            end_gauge(m, gauge);
        }
    }
    brace.end_gauge = m->linkage->gauges.count;
    APPEND(m, m->linkage->braces, brace);
}

/* For each span that can turn, and each closure that pins two free links together. */
static void add_braces(maker *m) {
    const uk_linkage *linkage = m->linkage;
    for (int g = 0; g < linkage->end_tie && !m->has_failed; g++) {
        const uk_gauge gauge = linkage->gauges.items[g];
        for (int s = gauge.first_strand; s < gauge.end_strand; s++) {
            const uk_strand strand = linkage->strands.items[s];
            const int moving = (strand.ends[0].tap >= 0) + (strand.ends[1].tap >= 0);
            if (strand.kind == UK_STRAND_SPAN && moving > 0) {
                add_brace(m, g, s, UK_STRAND_HEADING, 7);
            } else if (strand.kind == UK_STRAND_SHIFT && strand.axis == 0 && moving == 2 &&
                       uk_link_is_free(m->model, strand.ends[0].link) &&
                       uk_link_is_free(m->model, strand.ends[1].link)) {
                const unsigned freedoms =
                    m->model->description.closures.items[gauge.object].freedoms;
                if (freedoms && !(freedoms & ~(unsigned)UK_BALL)) {
                    add_brace(m, g, s, UK_STRAND_TILT, freedoms >> 3U);
                }
            }
        }
    }
}

/* Places the frames at qpos0, or where the joints' springs rest. */
static void pose_maker(maker *m, bool at_rest) {
    const uk_model *model = m->model;
    memcpy(m->qpos, model->qpos0, (size_t)model->nq * sizeof(double));
    for (int i = 0; i < model->motion_count && at_rest; i++) {
        if (model->motions[i].type != UK_JOINT_BALL) {
            m->qpos[model->motions[i].qpos] = model->motions[i].rest;
        }
    }
    uk_frames_place(model, m->qpos, &m->frames);
}

static void add_gauges(maker *m) {
    uk_description *description = &m->model->description;
    pose_maker(m, true);
    for (int t = 0; t < description->tendons.count; t++) {
        const uk_gauge gauge = begin_gauge(m, UK_TENDON, t);
        add_length(m, true, t, 1, false);
        end_gauge(m, gauge);
        uk_tendon_spec *spec = &description->tendons.items[t];
        if (!spec->has_rest && !m->has_failed) {
            spec->rest[0] = spec->rest[1] = length_of(m, true, t);
            spec->has_rest = 1;
        }
    }
    pose_maker(m, false);
    for (int j = 0; j < description->joints.count; j++) {
        if (description->joints.items[j].type == UK_JOINT_BALL &&
            description->joints.items[j].limited) {
            const uk_gauge gauge = begin_gauge(m, UK_JOINT, j);
            add_strand(m, (uk_strand){.kind = UK_STRAND_SWING,
                                      .weight = 1,
                                      .motion = m->model->joints[j].last_motion});
            end_gauge(m, gauge);
        }
    }
    add_ties(m);
    m->linkage->end_tie = m->linkage->gauges.count;
    add_braces(m);
}

static void lay_out_tables(uk_model *model, uk_layout *layout) {
    uk_linkage *linkage = &model->linkage;
    const int closures = model->description.closures.count;
    const int ties = linkage->end_tie - linkage->first_tie;
    UK_TAKE(layout, linkage->closure_gauges, closures + 1);
    UK_TAKE(layout, linkage->circuits, ties);
    UK_TAKE(layout, linkage->members, ties);
    UK_TAKE(layout, linkage->column_dofs, model->nv);
    UK_TAKE(layout, linkage->dof_columns, model->nv);
    UK_TAKE(layout, linkage->redundant_rows, closures);
    linkage->redundancy_notes = (char **)uk_layout_take(layout, (size_t)closures * sizeof(char *));
    UK_TAKE(layout, model->scales.gauge_mass, linkage->gauges.count);
}

static bool make_tables(uk_model *model) {
    uk_linkage *linkage = &model->linkage;
    uk_layout layout = {0};
    lay_out_tables(model, &layout);
    if (!uk_layout_allocate(&layout)) {
        return false;
    }
    lay_out_tables(model, &layout);
    linkage->memory = layout.block;
    int g = linkage->first_tie;
    for (int c = 0; c <= model->description.closures.count; c++) {
        while (g < linkage->end_tie && linkage->gauges.items[g].kind == UK_CLOSURE &&
               linkage->gauges.items[g].object < c) {
            g++;
        }
        linkage->closure_gauges[c] = g;
    }
    return true;
}

static void lay_out_maker(maker *m, uk_layout *layout) {
    uk_frames_layout(&m->frames, m->model, layout);
    UK_TAKE(layout, m->qpos, m->model->nq);
}

static uk_status refuse_size(const uk_model *model, int gauge, int limit, const char *counted,
                             uk_error *error) {
    const uk_gauge *last = &model->linkage.gauges.items[gauge];
    const uk_label label = uk_object_label(&model->description, last->kind, last->object);
    return UK_FAIL_AT(error, UK_BAD_MODEL, model->description.options.source, label.line,
                      "%s \"%s\" takes the model past the limit of %d %s",
                      uk_object_word(last->kind), *label.name, limit, counted);
}

static uk_status check_circuits(const uk_model *model, uk_error *error) {
    const uk_linkage *linkage = &model->linkage;
    /* One matrix serves every circuit, so it is as wide as the widest. */
    const int fitting = MOST_ENTRIES / (linkage->most_columns > 0 ? linkage->most_columns : 1);
    for (int c = 0; c < linkage->circuit_count; c++) {
        const uk_circuit *circuit = &linkage->circuits[c];
        if (circuit->member_count > MOST_ROWS) {
            return refuse_size(model, uk_circuit_member(model, circuit, MOST_ROWS), MOST_ROWS,
                               "rows in closures that share joints", error);
        }
        if (circuit->member_count > fitting) {
            return refuse_size(model, uk_circuit_member(model, circuit, fitting), MOST_ENTRIES,
                               "for rows times degrees of freedom, in closures that share joints",
                               error);
        }
    }
    return UK_OK;
}

uk_status uk_linkage_build(uk_model *model, uk_error *error) {
    maker m = {.model = model, .linkage = &model->linkage};
    uk_layout layout = {0};
    lay_out_maker(&m, &layout);
    if (!uk_layout_allocate(&layout)) {
        return UK_FAIL_MEMORY(error);
    }
    lay_out_maker(&m, &layout);
    add_gauges(&m);
    const bool is_built = !m.has_failed && make_tables(model) && uk_circuits_find(model, &m.frames);
    free(layout.block);
    if (m.is_too_large) {
        return refuse_size(model, model->linkage.gauges.count - 1, MOST_REACHES,
                           "degrees of freedom spanned by tendons and closures", error);
    }
    return is_built ? check_circuits(model, error) : UK_FAIL_MEMORY(error);
}

void uk_linkage_free(uk_model *model) {
    uk_linkage *linkage = &model->linkage;
    for (int c = 0; linkage->memory && c < model->description.closures.count; c++) {
        free(linkage->redundancy_notes[c]);
    }
    free(linkage->gauges.items);
    free(linkage->strands.items);
    free(linkage->taps.items);
    free(linkage->reaches.items);
    free(linkage->braces.items);
    free(linkage->memory);
}
