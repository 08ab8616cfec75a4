#include "src/dynamics/memo.h"

#include <string.h>

#include "src/dynamics/braces.h"
#include "src/dynamics/constraints.h"
#include "src/dynamics/contact.h"
#include "src/dynamics/dry_friction.h"
#include "src/dynamics/equations.h"
#include "src/dynamics/limits.h"
#include "src/dynamics/projection.h"
#include "src/dynamics/pulls.h"
#include "src/dynamics/ties.h"
#include "src/support/error.h"

/* A contact whose stiffness gamma / s is under this part of its mass changes no derivative by
 * more than that, and is left out. */
static const double IDLE = 1e-8;

typedef enum memo_kind { NOTHING, WARM_START, SOLUTION } memo_kind;

/* Then come the forces of a warm start; or u, the contacts' features and the multipliers. */
typedef struct header {
    uint64_t checksum; /* Of all that follows it. */
    double smoothing;  /* Of a solution. */
    uint32_t kind;
    uint32_t length; /* Bytes after the header. */
    int contact_count;
    int count; /* Of the forces or the multipliers. */
} header;

typedef struct stored_force {
    uint64_t key;
    uk_remembered force;
} stored_force;

typedef struct stored_contact {
    uint64_t key;
    uk_feature_pair features;
} stored_contact;

typedef struct stored_multiplier {
    uint64_t key;
    uint64_t is_pinched;
    uk_cone_point point;
} stored_multiplier;

/* Loaded contacts are about as many as the freedoms that they take away. */
size_t uk_memo_size(const uk_model *model) {
    const size_t nv = (size_t)model->nv;
    const size_t contacts = model->description.geoms.count > 1 ? 4 + 2 * nv / 3 : 0;
    return sizeof(header) + nv * sizeof(double) + contacts * sizeof(stored_contact) +
           (nv + contacts + (size_t)model->linkage.end_tie) * sizeof(stored_multiplier);
}

static uint64_t checksum_of(const char *memo, size_t length) {
    uint64_t sum = 1;
    for (size_t at = sizeof sum; at < sizeof(header) + length; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, memo + at, sizeof word);
        sum = (sum << 7U | sum >> 57U) + word;
    }
    return sum;
}

typedef struct writer {
    char *body;
    size_t room;
    header head;
} writer;

static bool put(writer *out, const void *item, size_t size) {
    if (size > out->room - out->head.length) {
        return false;
    }
    memcpy(out->body + out->head.length, item, size);
    out->head.length += (uint32_t)size;
    return true;
}

/* The first ones that fit. The table's own order depends on its size, and so on earlier steps. */
static void put_warm_start(const uk_warm_start *warm, writer *out) {
    const size_t most = out->room / sizeof(stored_force);
    const int count = (int)(warm->index.count < most ? warm->index.count : most);
    out->head = (header){.kind = WARM_START,
                         .length = (uint32_t)((size_t)count * sizeof(stored_force)),
                         .count = count};
    memset(out->body, 0, out->head.length); /* A restored snapshot may have left gaps. */
    for (unsigned i = 0; i < warm->index.capacity; i++) {
        const uk_key_slot slot = warm->index.slots[i];
        if (slot.epoch == warm->index.epoch && slot.index < count) {
            const stored_force force = {slot.key, warm->forces.items[slot.index]};
            memcpy(out->body + (size_t)slot.index * sizeof force, &force, sizeof force);
        }
    }
}

static bool is_idle_contact(const uk_role *role, const uk_constraint *c) {
    return role->kind == UK_ROLE_CONTACT && role->clearance.softness == 0 &&
           c->point.impulse[0] < IDLE * c->mass * c->point.slack[0];
}

static bool put_solution(const uk_stepper *stepper, writer *out) {
    const uk_role *roles = stepper->roles.items;
    const uk_constraint *constraints = stepper->constraints.items;
    out->head = (header){.kind = SOLUTION, .smoothing = stepper->smoothing};
    bool fits = put(out, stepper->u, (size_t)stepper->model->nv * sizeof(double));
    for (int i = 0; i < stepper->constraints.count && fits; i++) {
        if (roles[i].kind == UK_ROLE_CONTACT && !is_idle_contact(&roles[i], &constraints[i])) {
            const stored_contact contact = {roles[i].key, roles[i].contact.touch.features};
            fits = put(out, &contact, sizeof contact);
            out->head.contact_count++;
        }
    }
    for (int i = 0; i < stepper->constraints.count && fits; i++) {
        if (is_idle_contact(&roles[i], &constraints[i])) {
            i += roles[i].contact.grip_count - 1;
            continue;
        }
        const stored_multiplier multiplier = {roles[i].key, roles[i].clearance.pinched,
                                              constraints[i].point};
        fits = put(out, &multiplier, sizeof multiplier);
        out->head.count++;
    }
    return fits;
}

void uk_memo_write(const uk_stepper *stepper, const uk_step_info *info, bool for_other_smoothing,
                   void *memo) {
    writer out = {.body = (char *)memo + sizeof(header),
                  .room = uk_memo_size(stepper->model) - sizeof(header)};
    const bool is_plain = info->converged && info->substeps == 1 && !stepper->bracing.any &&
                          stepper->h == stepper->model->description.options.timestep;
    if (for_other_smoothing) {
        put_warm_start(&stepper->kept, &out);
    } else if (!is_plain || !put_solution(stepper, &out)) {
        put_warm_start(&stepper->fresh, &out);
    }
    memcpy(memo, &out.head, sizeof out.head);
    out.head.checksum = checksum_of(memo, out.head.length);
    memcpy(memo, &out.head, sizeof out.head);
}

static header read_header(const uk_model *model, const void *memo) {
    header head = {0};
    if (memo) {
        memcpy(&head, memo, sizeof head);
    }
    const bool is_sound = memo && head.length % sizeof(uint64_t) == 0 &&
                          head.length <= uk_memo_size(model) - sizeof head &&
                          head.checksum == checksum_of(memo, head.length);
    return is_sound ? head : (header){0};
}

/* A warm start that memory cuts short is still one. */
static void restore_warm_start(header head, const char *body, uk_warm_start *warm) {
    const int count = head.kind == WARM_START ? head.count : 0;
    uk_key_map_clear(&warm->index);
    for (int i = 0; i < count && UK_RESERVE(warm->forces, count); i++) {
        stored_force force;
        memcpy(&force, body + (size_t)i * sizeof force, sizeof force);
        warm->forces.items[i] = force.force;
        (void)uk_key_map_set(&warm->index, force.key, i);
    }
}

/* The joints' own constraints are found again. Any that the step did not have is idle. */
static bool restore_joint_constraints(uk_stepper *stepper) {
    uk_gauges_update(stepper);
    if (!uk_ties_add(stepper) || !uk_ties_find_missed(stepper) || !uk_pulls_add(stepper) ||
        !uk_dry_friction_add(stepper) || !uk_limits_find(stepper, true) ||
        !uk_force_limits_find(stepper, true)) {
        return false;
    }
    for (int i = 0; i < stepper->constraints.count; i++) {
        stepper->constraints.items[i].point = (uk_cone_point){.slack = {1}};
    }
    return true;
}

static bool restore_multiplier(uk_stepper *stepper, const stored_multiplier *multiplier) {
    const int index = uk_key_map_get(&stepper->role_index, multiplier->key);
    if (index < 0) { /* A limit that was predicted, and that the solution stays far from. */
        return fabs(multiplier->point.impulse[0]) <
               IDLE * stepper->model->scales.total_mass * multiplier->point.slack[0];
    }
    uk_role *role = &stepper->roles.items[index];
    uk_constraint *c = &stepper->constraints.items[index];
    c->point = multiplier->point;
    if (multiplier->is_pinched) {
        role->clearance.pinched = true;
        uk_constraint_apply_clearance(stepper, role, c);
    }
    return true;
}

/* Leaves the stepper as the solve did. */
static bool restore_solution(header head, const char *body, uk_stepper *stepper) {
    const size_t u_bytes = (size_t)stepper->model->nv * sizeof(double);
    stepper->h = stepper->remaining = stepper->model->description.options.timestep;
    stepper->scheme = uk_scheme_plain(1);
    stepper->impacts.count = 0;
    stepper->warm = &stepper->kept;
    uk_braces_release(stepper);
    uk_equations_begin(stepper);
    uk_constraints_clear(stepper);
    memcpy(stepper->u, body, u_bytes);
    body += u_bytes;
    bool is_restored = uk_equations_settle(stepper) && restore_joint_constraints(stepper);
    for (int i = 0; i < head.contact_count && is_restored; i++, body += sizeof(stored_contact)) {
        stored_contact contact;
        memcpy(&contact, body, sizeof contact);
        is_restored = uk_contact_add(stepper, &contact.features, contact.key) == UK_CONTACT_ADDED;
    }
    for (int i = 0; i < head.count && is_restored; i++, body += sizeof(stored_multiplier)) {
        stored_multiplier multiplier;
        memcpy(&multiplier, body, sizeof multiplier);
        is_restored = restore_multiplier(stepper, &multiplier);
    }
    return is_restored && stepper->problem.evaluate(&stepper->problem, stepper->u) &&
           isfinite(uk_solver_balance(&stepper->ladder.solver, &stepper->problem)) &&
           uk_project(stepper, UK_RIGHT) == UK_SOLVED;
}

uk_status uk_memo_repeat(uk_stepper *stepper, const void *memo, const uk_observer *observer,
                         uk_error *error) {
    const header head = read_header(stepper->model, memo);
    const char *body = memo ? (const char *)memo + sizeof head : NULL;
    restore_warm_start(head, body, &stepper->kept);
    if (head.kind == SOLUTION && head.smoothing == stepper->smoothing &&
        restore_solution(head, body, stepper)) {
        const uk_factoring factoring = observer->solved(stepper, observer->context);
        if (factoring != UK_FACTOR_SINGULAR) {
            return factoring == UK_FACTORED ? UK_OK : UK_FAIL_MEMORY(error);
        }
    }
    uk_step_info info;
    return uk_step(stepper, observer, &info, error);
}
