#include "src/model/linkage/circuits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/model/objects.h"
#include "src/support/error.h"

static const double LEAST_LENGTH = 1e-3; /* m */

static int find_set(int *sets, int item) {
    while (sets[item] != item) {
        item = sets[item] = sets[sets[item]];
    }
    return item;
}

/* The smaller number leads. */
static void join_sets(int *sets, int a, int b) {
    a = find_set(sets, a);
    b = find_set(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

static int link_of(const uk_model *model, int dof) {
    return model->joints[model->dofs[dof].joint].link;
}

static void find_mechanisms(uk_model *model, int *sets) {
    const uk_linkage *linkage = &model->linkage;
    for (int i = 0; i < model->tree.node_count; i++) {
        sets[i] = model->links[i].root;
    }
    for (int g = linkage->first_tie; g < linkage->end_tie; g++) {
        const uk_gauge *gauge = &linkage->gauges.items[g];
        for (int r = gauge->first_reach + 1; r < gauge->end_reach; r++) {
            join_sets(sets, link_of(model, linkage->reaches.items[r - 1].dof),
                      link_of(model, linkage->reaches.items[r].dof));
        }
    }
    for (int i = 0; i < model->tree.node_count; i++) {
        model->links[i].mechanism = find_set(sets, i);
    }
}

/* The sets are of the ties, then of the degrees of freedom. `numbers` becomes each one's circuit.
 */
static void number_circuits(uk_model *model, int *sets, int *numbers) {
    uk_linkage *linkage = &model->linkage;
    const int ties = linkage->end_tie - linkage->first_tie;
    for (int i = 0; i < ties + model->nv; i++) {
        sets[i] = i;
    }
    for (int t = 0; t < ties; t++) {
        const uk_gauge *gauge = &linkage->gauges.items[linkage->first_tie + t];
        for (int r = gauge->first_reach; r < gauge->end_reach; r++) {
            join_sets(sets, t, ties + linkage->reaches.items[r].dof);
        }
    }
    for (int i = 0; i < ties + model->nv; i++) {
        const int leader = find_set(sets, i);
        if (leader < ties) {
            numbers[i] = leader == i ? linkage->circuit_count++ : numbers[leader];
            uk_circuit *circuit = &linkage->circuits[numbers[i]];
            ++*(i < ties ? &circuit->member_count : &circuit->column_count);
        } else {
            numbers[i] = -1;
        }
    }
}

static void list_members(uk_model *model, const int *numbers) {
    uk_linkage *linkage = &model->linkage;
    const int ties = linkage->end_tie - linkage->first_tie;
    uk_circuit next = {.threshold = UK_EXACT_THRESHOLD};
    for (int c = 0; c < linkage->circuit_count; c++) {
        const uk_circuit counted = linkage->circuits[c];
        linkage->circuits[c] = next;
        next.first_member += counted.member_count;
        next.first_column += counted.column_count;
        linkage->most_members = counted.member_count > linkage->most_members
                                    ? counted.member_count
                                    : linkage->most_members;
        linkage->most_columns = counted.column_count > linkage->most_columns
                                    ? counted.column_count
                                    : linkage->most_columns;
    }
    for (int t = 0; t < ties; t++) {
        uk_circuit *circuit = &linkage->circuits[numbers[t]];
        linkage->members[circuit->first_member + circuit->member_count++] = linkage->first_tie + t;
    }
    for (int j = 0; j < model->nv; j++) {
        model->dofs[j].circuit = numbers[ties + j];
        if (numbers[ties + j] >= 0) {
            uk_circuit *circuit = &linkage->circuits[numbers[ties + j]];
            linkage->dof_columns[j] = circuit->column_count++;
            linkage->column_dofs[circuit->first_column + linkage->dof_columns[j]] = j;
        }
    }
}

/* m: the most that a turn of any joint moves the gauge's last end, per radian. */
static double longest_lever(const uk_model *model, const uk_gauge *gauge, const uk_frames *frames) {
    const uk_linkage *linkage = &model->linkage;
    double longest = 0;
    for (int s = gauge->first_strand; s < gauge->end_strand; s++) {
        const uk_strand *strand = &linkage->strands.items[s];
        for (int r = gauge->first_reach; r < gauge->end_reach && uk_strand_has_ends(strand); r++) {
            const uk_reach reach = linkage->reaches.items[r];
            const int end = reach.tap == strand->ends[1].tap;
            if (reach.tap == strand->ends[end].tap && !model->dofs[reach.dof].slides) {
                const uk_vec3 point = uk_strand_point(strand, end, frames);
                longest =
                    uk_max(longest, uk_vec3_norm(uk_velocity_at(&frames->axes[reach.dof], point)));
            }
        }
    }
    return longest;
}

static double unit_of(const uk_model *model, const uk_circuit *circuit, const uk_gauge *gauge) {
    double sum = 0;
    for (int s = gauge->first_strand; s < gauge->end_strand; s++) {
        const uk_strand *strand = &model->linkage.strands.items[s];
        double unit = strand->kind < UK_STRAND_TILT ? circuit->length : 1;
        if (!uk_strand_has_ends(strand)) {
            unit = uk_circuit_unit(model, circuit, model->motions[strand->motion].dof);
        }
        const double ratio =
            strand->leads ? model->description.closures.items[gauge->object].coefficients[1] : 1;
        sum += fabs(ratio * strand->weight) * unit;
    }
    return sum > 0 ? sum : 1;
}

static void measure_circuit(uk_model *model, uk_circuit *circuit, const uk_frames *frames) {
    uk_gauge *gauges = model->linkage.gauges.items;
    double longest = 0;
    for (int i = 0; i < circuit->member_count; i++) {
        longest = uk_max(
            longest, longest_lever(model, &gauges[uk_circuit_member(model, circuit, i)], frames));
    }
    /* A power of two, which has no derivative to carry. It doubles at no round length. */
    circuit->length = longest < LEAST_LENGTH ? 1 : ldexp(1, ilogb(1.37 * longest));
    for (int i = 0; i < circuit->member_count; i++) {
        uk_gauge *gauge = &gauges[uk_circuit_member(model, circuit, i)];
        gauge->unit = unit_of(model, circuit, gauge);
    }
}

bool uk_circuits_find(uk_model *model, const uk_frames *frames) {
    uk_linkage *linkage = &model->linkage;
    const size_t count = (size_t)(linkage->end_tie - linkage->first_tie) + (size_t)model->nv;
    int *sets = calloc(2 * count + 1, sizeof *sets);
    if (!sets) {
        return false;
    }
    find_mechanisms(model, sets);
    number_circuits(model, sets, sets + count);
    list_members(model, sets + count);
    free(sets);
    for (int c = 0; c < linkage->circuit_count; c++) {
        measure_circuit(model, &linkage->circuits[c], frames);
    }
    return true;
}

UK_KERNEL void uk_circuit_load(const uk_model *model, const uk_circuit *circuit,
                               uk_tie_slopes slopes, uk_sieve *sieve) {
    const uk_linkage *linkage = &model->linkage;
    sieve->count = circuit->member_count;
    sieve->width = circuit->column_count;
    memset(sieve->rows, 0, (size_t)sieve->count * (size_t)sieve->width * sizeof(double));
    for (int i = 0; i < sieve->count; i++) {
        const int member = uk_circuit_member(model, circuit, i);
        const uk_gauge *gauge = &linkage->gauges.items[member];
        const double scale = 1 / gauge->unit;
        double *row = sieve->rows + (size_t)i * (size_t)sieve->width;
        for (int r = gauge->first_reach; r < gauge->end_reach && slopes.is_active[member]; r++) {
            const uk_reach reach = linkage->reaches.items[r];
            const uk_tap *tap = &slopes.taps[reach.tap];
            const double slope = tap->is_coordinate ? tap->slopes[slopes.side].v[0]
                                                    : uk_vec6_dot(&tap->slopes[slopes.side],
                                                                  &slopes.frames->axes[reach.dof]);
            row[linkage->dof_columns[reach.dof]] +=
                scale * slope * uk_circuit_unit(model, circuit, reach.dof);
        }
    }
}

double uk_tie_allowance(const uk_model *model, const uk_circuit *circuit, int gauge) {
    const double least = 1e-4;
    return uk_max(least, circuit->threshold * model->linkage.gauges.items[gauge].unit);
}

static void list_joints(const uk_model *model, const uk_gauge *gauge, char *text, size_t room) {
    const uk_reach *reaches = model->linkage.reaches.items;
    (void)snprintf(text, room, "%s", gauge->end_reach > gauge->first_reach ? "" : "none");
    for (int j = 0; j < model->description.joints.count; j++) {
        bool is_reached = false;
        for (int r = gauge->first_reach; r < gauge->end_reach && !is_reached; r++) {
            is_reached = model->dofs[reaches[r].dof].joint == j;
        }
        const size_t used = strlen(text);
        if (is_reached) {
            (void)snprintf(text + used, room - used, "%s\"%s\"", used > 0 ? ", " : "",
                           model->description.joints.items[j].name);
        }
    }
}

uk_status uk_tie_refuse(const uk_model *model, int gauge, const double *gaps, uk_error *error) {
    const uk_gauge *gauges = model->linkage.gauges.items;
    const uk_gauge *own = &gauges[gauge];
    double sizes[2] = {0}; /* m, rad */
    for (int g = model->linkage.first_tie; g < model->linkage.end_tie; g++) {
        if (gauges[g].kind == own->kind && gauges[g].object == own->object) {
            sizes[gauges[g].is_angle] = hypot(sizes[gauges[g].is_angle], gaps[g]);
        }
    }
    const double negligible = 1e-9;
    char gap[64];
    if (sizes[!own->is_angle] > negligible) {
        (void)snprintf(gap, sizeof gap, "%.3g m and %.3g rad", sizes[0], sizes[1]);
    } else {
        (void)snprintf(gap, sizeof gap, "%.3g %s", sizes[own->is_angle],
                       own->is_angle ? "rad" : "m");
    }
    char joints[768];
    list_joints(model, own, joints, sizeof joints);
    const uk_label label = uk_object_label(&model->description, own->kind, own->object);
    return UK_FAIL_AT(error, UK_OPEN_LOOP, model->description.options.source, label.line,
                      "%s \"%s\": %s; a gap of %s remains. Its joints: %s",
                      uk_object_word(own->kind), *label.name,
                      own->kind == UK_CLOSURE ? "the loop cannot close"
                                              : "the motion cannot be followed",
                      gap, joints);
}
