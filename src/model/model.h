/* A built model: its description, and the tables that a step reads.
 *
 * Bodies that are welded together move as one link. Links are numbered parents first, and their
 * degrees of freedom likewise; only qpos and qvel follow the author's order of joints. */
#ifndef UK_MODEL_MODEL_H
#define UK_MODEL_MODEL_H

#include "solvers/tree.h"
#include "src/geometry/surface.h"
#include "src/math/rotation.h"
#include "src/model/description.h"
#include "src/model/linkage/linkage.h"
#include "src/support/key_map.h"

typedef struct uk_inertia {
    double mass;
    uk_vec3 com;
    uk_mat3 tensor; /* About the com. */
} uk_inertia;

typedef struct uk_link {
    int body;      /* The one that has the joints, and whose frame is the link's. */
    int root;      /* First link of its tree. */
    int mechanism; /* First link of all the trees that closures can join to its own. */
    int first_motion;
    int motion_count;
    uk_pose offset;       /* In the parent link's frame, before the motions. */
    uk_inertia inertia;   /* In the link's frame. */
    double ballast;       /* kg m^2, which `inertia` includes; see ballast.h. */
    uk_vec3 ballast_axis; /* The one that has little, in the link's frame; or zero. */
    double load;          /* N: the weight that the ballast is sized for. */
    double bearing; /* kg m^2: what resists its turning under a heavy load; 0 if it has none. */
} uk_link;

/* A hinge, slide or ball. A free joint is three slides and a ball. */
typedef struct uk_motion {
    uk_joint_type type;
    int joint;
    int qpos;
    int dof;
    uk_vec3 axis; /* In the frame that the motion leaves behind, as is the anchor. */
    uk_vec3 anchor;
    double reference; /* qpos of no motion. */
    double rest;      /* qpos of no spring force. A ball's spring rests at qpos0. */
} uk_motion;

typedef struct uk_dof {
    int joint;
    int qvel;
    int circuit; /* Of the ties that it changes, or -1. */
    bool slides;
    bool is_free;      /* Of a free joint. */
    bool stiff_spring; /* Too stiff for the step, so it acts at the step's end. */
} uk_dof;

typedef struct uk_placement {
    int link;     /* UK_WORLD for what never moves. */
    uk_pose pose; /* In the link's frame. */
} uk_placement;

typedef struct uk_joint_address {
    int qpos;
    int qvel;
    int dof;
    int link;
    int last_motion;
} uk_joint_address;

/* Magnitudes that set the solver's units and the barrier's strength. A model with replaced
 * parameters keeps them, so they add no term to parameter gradients. */
typedef struct uk_scales {
    double *dof_mass;      /* nv: inertia felt by a degree of freedom while all others are free. */
    double *balance_mass;  /* nv: turns what is left of its equation into a velocity. */
    double *geom_mobility; /* geoms: 1/kg, the mean inverse effective mass at the surface. */
    double *gauge_mass;    /* gauges: as dof_mass. */
    double total_mass;     /* kg */
    double length;         /* m: the size of the largest tree. */
    /* The one that is not kept: the most by which replaced parameters multiply any inertia above,
     * and at least 1. It bounds honest impulses, and enters no equation. */
    double mass_growth;
} uk_scales;

struct uk_model {
    uk_description description;
    int nq;
    int nv;
    int na; /* Activations. */
    int motion_count;
    uk_tree tree;                /* The links' parents and degrees of freedom. */
    uk_link *links;              /* tree.node_count */
    uk_motion *motions;          /* motion_count */
    uk_dof *dofs;                /* nv */
    uk_placement *bodies;        /* bodies */
    int *body_order;             /* bodies: parents first. */
    int *activations;            /* actuators: each one's place among the activations, or -1. */
    uk_placement *geoms;         /* geoms */
    const uk_surface **surfaces; /* geoms: the hull or mesh of one that can collide, else NULL. */
    uk_joint_address *joints;    /* joints */
    double *qpos0;               /* nq */
    int *sensor_addresses;       /* sensors + 1 */
    uk_linkage linkage;
    uk_scales scales;
    uk_key_map pairs;      /* Two geoms to their entry in the description. */
    uk_key_map exclusions; /* Two bodies, likewise. */
    void *memory;          /* Holds the tables above. */

    /* Found on first use, from any thread. */
    _Atomic(struct uk_appearance *) appearance;
    _Atomic(uint64_t) fingerprint; /* 0 until then. */
};

static inline const uk_joint_spec *uk_dof_joint(const uk_model *model, int dof) {
    return &model->description.joints.items[model->dofs[dof].joint];
}

static inline bool uk_link_is_free(const uk_model *model, int link) {
    return model->dofs[model->tree.nodes[link].first].is_free;
}

/* `pose` is in the frame of `body`, which may be the world. */
static inline uk_placement uk_place_on_body(const uk_model *model, int body, uk_pose pose) {
    if (body == UK_WORLD) {
        return (uk_placement){UK_WORLD, pose};
    }
    return (uk_placement){model->bodies[body].link,
                          uk_pose_multiply(model->bodies[body].pose, pose)};
}

/* Makes a model of a description that is as description.h promises, and takes the description
 * over whether or not it succeeds. Refuses cycles of bodies, misplaced free joints and planes, and
 * joints that move no mass. With an `original`, its scales are kept and no warning is added. */
uk_status uk_model_compile(uk_description *description, const uk_model *original, uk_model **model,
                           uk_error *error);

/* Refuses NaN and zero quaternions; `name` is what messages call the array. */
uk_status uk_model_check_qpos(const uk_model *model, const char *name, const double *qpos,
                              uk_error *error);
/* Leaves the bits of quaternions that are already unit to rounding error. */
void uk_model_normalize_qpos(const uk_model *model, double *qpos);

/* Two bodies as one; all three in the same frame. */
uk_inertia uk_inertia_combine(uk_inertia a, uk_inertia b);
/* The same body, described in the frame in which its own has `pose`. */
uk_inertia uk_inertia_transform(uk_pose pose, uk_inertia inertia);
uk_inertia uk_body_inertia(const uk_body_spec *body);

#endif
