#include "src/model/ballast.h"

#include "src/model/linkage/gauges.h"

/* A link needs ballast when T l h^2 / J passes the first, and the load's m l^2 / J the second. */
static const double UNSTABLE = 1;
static const double HEAVY = 100;
static const double SHARE = 1.5;
/* A chain that is bent at qpos0 steadies its links, until it straightens. So a link also counts as
 * having at most this many times its own inertia. */
static const double STEADIED = 10;
/* A link that turns by phi couples J phi^2 / 12 into its twist, which must not swamp its own. */
static const double TWIST_SHARE = 0.01;
static const double IN_LINE = 1e-3; /* rad */

typedef struct scales {
    uk_model *model;
    const uk_frames *frames;
    const uk_mat6 *mobilities;
    double *loads;   /* links: kg that hang from its joint. */
    double *springs; /* links: T l h^2 of the loads that are too much for it. */
} scales;

/* What a loop holds up may hang from either side of it. Returns whether any load grew. */
static bool share_load_round_loop(const scales *s, const uk_gauge *gauge) {
    const uk_model *model = s->model;
    double most = 0;
    bool grew = false;
    for (int pass = 0; pass < 2; pass++) {
        for (int r = gauge->first_reach; r < gauge->end_reach; r++) {
            const int link =
                model->joints[model->dofs[model->linkage.reaches.items[r].dof].joint].link;
            grew = grew || s->loads[link] < most;
            s->loads[link] = most = uk_max(most, s->loads[link]);
        }
    }
    return grew;
}

/* A chain of closures hands its load on from one to the next, in whatever order they are listed. */
static void share_loads_round_loops(const scales *s) {
    const uk_linkage *linkage = &s->model->linkage;
    for (bool grew = true; grew;) {
        grew = false;
        for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
            const uk_gauge *gauge = &linkage->gauges.items[g];
            if (!gauge->is_coupling && gauge->kind == UK_CLOSURE) {
                grew = share_load_round_loop(s, gauge) || grew;
            }
        }
    }
}

/* Tension does not resist a twist about its own line, so one line is left with little ballast. */
static void note_line(const scales *s, int link, uk_vec3 direction) {
    uk_vec3 *axis = &s->model->links[link].ballast_axis;
    const uk_vec3 own = uk_mat3_apply_transposed(s->frames->links[link].matrix, direction);
    if (s->springs[link] == 0) {
        *axis = own;
    } else if (uk_vec3_norm(uk_vec3_cross(*axis, own)) > IN_LINE) {
        *axis = (uk_vec3){0};
    }
}

/* kg m^2: the most that the link has about its pivot on its own. */
static double own_inertia(const scales *s, int link, uk_vec3 pivot) {
    const uk_inertia *inertia = &s->model->links[link].inertia;
    const uk_tree_node node = s->model->tree.nodes[link];
    const uk_vec3 arm = uk_vec3_sub(s->frames->links[link].com, pivot);
    const uk_vec3 *rows = inertia->tensor.row;
    return inertia->mass * uk_vec3_dot(arm, arm) + (rows[0].x + rows[1].y + rows[2].z) / 2 +
           uk_dof_joint(s->model, node.first + node.count - 1)->armature;
}

uk_vec3 uk_link_pivot(const uk_model *model, const uk_frames *frames, int link) {
    const uk_link *own = &model->links[link];
    return uk_link_is_free(model, link)
               ? frames->links[link].com
               : frames->motions[own->first_motion + own->motion_count - 1].anchor;
}

static void hang(const scales *s, int link, uk_vec3 point, double mass) {
    const uk_model *model = s->model;
    const uk_vec3 pivot = uk_link_pivot(model, s->frames, link);
    const uk_vec3 lever = uk_vec3_sub(point, pivot);
    const double length = uk_vec3_norm(lever);
    double mobility = 0; /* 1 / J across the lever, times length^2. */
    for (int axis = 0; axis < 3; axis++) {
        const uk_vec6 torque = uk_spatial(uk_vec3_cross(lever, uk_vec3_basis(axis)), (uk_vec3){0});
        mobility += uk_mat6_weigh(&s->mobilities[link], &torque);
    }
    if (mobility > 0) {
        mobility = uk_max(mobility, length * length / (STEADIED * own_inertia(s, link, pivot)));
    }
    const uk_builder_options *options = &model->description.options;
    const double gravity = uk_vec3_norm(uk_vec3_load(options->gravity));
    const double fall = gravity * options->timestep * options->timestep;
    if (!(mass * mobility > HEAVY)) {
        return;
    }
    model->links[link].bearing = uk_max(model->links[link].bearing, length * length / mobility);
    if (mass * mobility * fall > UNSTABLE * length) {
        note_line(s, link, uk_vec3_scale(1 / length, lever));
        s->springs[link] += mass * fall * length;
        model->links[link].load = uk_max(model->links[link].load, mass * gravity);
    }
}

static void hang_from_closures(const scales *s) {
    const uk_linkage *linkage = &s->model->linkage;
    for (int c = 0; c < s->model->description.closures.count; c++) {
        const int g = linkage->closure_gauges[c];
        if (g == linkage->closure_gauges[c + 1] || linkage->gauges.items[g].is_coupling) {
            continue;
        }
        const uk_strand *strand = &linkage->strands.items[linkage->gauges.items[g].first_strand];
        for (int end = 0; end < 2; end++) {
            const int link = strand->ends[end].link;
            if (strand->ends[end].tap >= 0) {
                /* A free body's own weight swings it as a pendulum, with all of its mass. */
                const double own =
                    uk_link_is_free(s->model, link) ? s->model->links[link].inertia.mass : 0;
                hang(s, link, uk_strand_point(strand, end, s->frames), s->loads[link] - own);
            }
        }
    }
}

/* A rope hands its load on as a closure does. */
static void weigh_spans(const scales *s) {
    const uk_linkage *linkage = &s->model->linkage;
    for (bool grew = true; grew;) {
        grew = false;
        for (int b = 0; b < linkage->braces.count; b++) {
            grew =
                share_load_round_loop(s, &linkage->gauges.items[linkage->braces.items[b].owner]) ||
                grew;
        }
    }
    for (int b = 0; b < linkage->braces.count; b++) {
        uk_brace *brace = &linkage->braces.items[b];
        const uk_strand *strand = &linkage->strands.items[brace->strand];
        double mobility = 0;
        for (int end = 0; end < 2; end++) {
            const int link = strand->ends[end].link;
            if (link != UK_WORLD) {
                const uk_vec3 point = uk_strand_point(strand, end, s->frames);
                mobility += uk_mean_mobility(&s->mobilities[link], point, 0);
                brace->load = uk_max(brace->load, s->loads[link]);
            }
        }
        brace->mass = 1 / mobility;
    }
}

static uk_mat3 ballast_tensor(const uk_link *link) {
    return uk_mat3_add_scaled(uk_mat3_diagonal(TWIST_SHARE * link->ballast),
                              (1 - TWIST_SHARE) * link->ballast,
                              uk_mat3_projector(link->ballast_axis));
}

uk_link uk_link_ballasted(const uk_link *link, double share) {
    uk_link changed = *link;
    changed.inertia.tensor =
        uk_mat3_add_scaled(link->inertia.tensor, share - 1, ballast_tensor(link));
    changed.ballast *= share;
    return changed;
}

bool uk_ballast_links(uk_model *model, const uk_model *original, const uk_frames *frames,
                      const uk_mat6 *mobilities, double *scratch) {
    const int count = model->tree.node_count;
    const scales s = {model, frames, mobilities, scratch, scratch + count};
    for (int i = 0; i < count; i++) {
        s.loads[i] = model->links[i].inertia.mass;
        s.springs[i] = 0;
    }
    for (int i = count - 1; i >= 0; i--) {
        if (model->tree.nodes[i].parent != UK_WORLD) {
            s.loads[model->tree.nodes[i].parent] += s.loads[i];
        }
    }
    share_loads_round_loops(&s);
    for (int i = 0; i < count; i++) {
        if (model->tree.nodes[i].parent != UK_WORLD) {
            hang(&s, model->tree.nodes[i].parent,
                 frames->motions[model->links[i].first_motion].anchor, s.loads[i]);
        }
    }
    hang_from_closures(&s);
    weigh_spans(&s);
    bool any = false;
    for (int i = 0; i < count; i++) {
        if (s.springs[i] > 0) { /* A power of two, which has no derivative to carry. */
            uk_link *link = &model->links[i];
            link->ballast = ldexp(2, ilogb(SHARE * s.springs[i]));
            link->bearing += link->ballast;
            if (original && original->links[i].ballast > 0) { /* Likewise no derivative. */
                link->ballast_axis = original->links[i].ballast_axis;
            }
            link->inertia.tensor =
                uk_mat3_add_scaled(link->inertia.tensor, 1, ballast_tensor(link));
            any = true;
        }
    }
    return any;
}
