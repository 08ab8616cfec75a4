/* The tables of a model's tendons, closures and cone limits.
 *
 * Each is made of gauges: scalar functions of the pose. Tendon t is gauge t. After the cone limits
 * come the ties, which are held to a value: the rows of the closures, then the prescribed motions.
 * The last gauges are the braces'. */
#ifndef UK_MODEL_LINKAGE_LINKAGE_H
#define UK_MODEL_LINKAGE_LINKAGE_H

#include "solvers/problem.h"
#include "src/math/rotation.h"
#include "src/model/params.h"

/* With r the turn of the second end's frame in that of the first: */
typedef enum uk_strand_kind {
    UK_STRAND_COORDINATE, /* The qpos of a hinge or slide. */
    UK_STRAND_SWING,      /* The angle of a ball. */
    UK_STRAND_SPAN,       /* The distance between the ends. */
    UK_STRAND_SHIFT,      /* The second end's place along the first's `axis`. */
    UK_STRAND_HEADING,    /* The cosine between the span and the world's `axis`. */
    UK_STRAND_TILT,       /* Twice the part of r's vector along `axis`. */
    UK_STRAND_CROSSING,   /* The cosine between one axis of each end, neither of them `axis`. */
    UK_STRAND_TWIST       /* r's angle about z. */
} uk_strand_kind;

typedef struct uk_strand_end {
    int body;
    int link;
    uk_pose pose;   /* In the link's frame. */
    uk_field field; /* The parameter that moves it in its body, */
    int object;     /* and whose that is. */
    int tap;        /* -1 on the world. */
} uk_strand_end;

typedef struct uk_strand {
    uk_strand_kind kind;
    bool leads; /* It is part of a coupling's parent. */
    double weight;
    int axis;
    int motion;    /* Of a coordinate or a swing, */
    int first_tap; /* which has a tap for each degree of freedom. */
    uk_strand_end ends[2];
} uk_strand;

/* A degree of freedom that changes a gauge through one of its taps. */
typedef struct uk_reach {
    int dof;
    int tap;
} uk_reach;

/* The weighted sum of its strands; in a coupling, less a polynomial in those that lead. */
typedef struct uk_gauge {
    uk_object kind; /* What it belongs to. */
    int object;
    int first_strand;
    int end_strand;
    int first_tap;
    int tap_count;
    int first_reach;
    int end_reach;
    bool is_coupling;
    bool is_angle; /* In rad rather than m. */
    double period; /* Of a thread, modulo which it counts; else 0. */
    double unit;   /* Of a tie: about how far it changes as its joints turn by a radian. */
} uk_gauge;

/* Ties that share degrees of freedom, and so may repeat one another. */
typedef struct uk_circuit {
    int first_member;
    int member_count;
    int first_column;
    int column_count;
    double length; /* m: its size, which makes slides comparable with turns. */
    /* In units of the ties: a row that the others match this closely is redundant. */
    double threshold;
} uk_circuit;

/* The ways in which a span turns, or a pin between two free links. They are idle unless its
 * tension is too much for the step; see src/dynamics/braces.h. */
typedef struct uk_brace {
    int owner;  /* The gauge that has the span, or the first of the pin's three shifts, */
    int strand; /* and its strand. */
    int first_gauge;
    int end_gauge;
    double mass; /* kg: what a span's ends have against turning it, */
    double load; /* and the most that is tied to them. */
} uk_brace;

typedef struct uk_linkage {
    UK_ARRAY(uk_gauge) gauges;
    UK_ARRAY(uk_strand) strands;
    UK_ARRAY(uk_tap) taps; /* Without slopes: users copy them. */
    UK_ARRAY(uk_reach) reaches;
    UK_ARRAY(uk_brace) braces;
    int first_tie;
    int end_tie;
    int *closure_gauges; /* closures + 1: where each one's begin. */

    int circuit_count;
    uk_circuit *circuits; /* At most one for each tie. */
    int *members;         /* ties: gauges, circuit by circuit. */
    int *column_dofs;     /* nv: likewise. */
    int *dof_columns;     /* nv: each one's place in its circuit. */
    int most_members;
    int most_columns;

    int *redundant_rows;     /* closures */
    char **redundancy_notes; /* closures: owned, or NULL. */
    void *memory;
} uk_linkage;

static inline bool uk_strand_has_ends(const uk_strand *strand) {
    return strand->kind >= UK_STRAND_SPAN;
}

/* Fills the tables, and what the description's closures and tendons leave to qpos0. */
uk_status uk_linkage_build(uk_model *model, uk_error *error);
/* Finds the redundant rows. Unless `is_replacing`, it warns of loops that do not close. */
uk_status uk_linkage_survey(uk_model *model, bool is_replacing, uk_error *error);
void uk_linkage_free(uk_model *model);

#endif
