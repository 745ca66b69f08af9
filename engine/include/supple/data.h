// mjData: the state of one simulation, and all that is computed from it.
//
// Spatial vectors (cdof, cvel, cacc, cfrc) put rotation first, use world axes, and are taken about
// the center of mass of their kinematic tree. Shapes are read by the build, as in model.h.
#ifndef SUPPLE_DATA_H_
#define SUPPLE_DATA_H_

#include <supple/model.h>

// One point of contact.
typedef struct mjContact_ {
  mjtNum dist;                    // gap, negative when overlapping
  mjtNum pos[3];                  // point midway between the surfaces
  mjtNum frame[9];                // normal from the first geom to the second, then two tangents
  mjtNum includemargin;           // distance below which it pushes
  mjtNum friction[5];             // two sliding, one spinning, two rolling
  mjtNum solref[mjNREF];          // time constant and damping ratio
  mjtNum solreffriction[mjNREF];  // solref of elliptic friction rows, or zeros
  mjtNum solimp[mjNIMP];          // impedance curve
  mjtNum adhesion;                // pull that each contact can exert
  mjtNum restitution;             // share of the speed that an impact keeps
  mjtNum heading[2];              // turn of a pyramid from the first tangent: cosine - 1, and sine
  mjtNum surfacevel[3];           // of the second surface against the first: two tangents, and spin
  mjtNum mu;                      // friction of the regularized cone
  int dim;                        // 1, 3, 4 or 6
  int geom1;                      // same as geom[0]
  int geom2;                      // same as geom[1]
  int geom[2];                    // geoms, or -1
  int flex[2];                    // flexes, or -1
  int elem[2];                    // flex elements, or -1
  int vert[2];                    // flex vertices, or -1
  int exclude;                    // 0: acts, 1: in the gap, 3: nothing can move, 4: passive
  int efc_address;                // first constraint row, or -1
  mjtNum span[3];                 // if speculative, the geoms are pushed at pos -+ span / 2
  mjtNum wrench[6];               // force and torque in its frame, if it acts with no rows
} mjContact;

// Tally of one kind of warning.
typedef struct mjWarningStat_ {
  int lastinfo;  // detail of the latest one
  int number;    // occurrences
} mjWarningStat;

// Tally of one timed stage.
typedef struct mjTimerStat_ {
  mjtNum duration;  // total time
  int number;       // occurrences
} mjTimerStat;

// One iteration of the solver.
typedef struct mjSolverStat_ {
  mjtNum improvement;  // scaled fall in cost
  mjtNum gradient;     // scaled gradient norm
  mjtNum lineslope;    // slope where the line search ended
  int nactive;         // rows that carry force
  int nchange;         // rows that changed state
  int neval;           // line search steps
  int nupdate;         // factorizations
} mjSolverStat;

typedef struct mjData_ {
  // Memory.
  mjtSize narena;        // first guess at working memory, in bytes
  mjtSize nbuffer;       // bytes in buffer
  int nplugin;           // plugin instances
  size_t pstack;         // bytes of scratch memory in use
  size_t pbase;          // depth of mj_markStack
  size_t parena;         // bytes of contacts and constraint arrays
  uintptr_t threadpool;  // worker threads, or 0
  mjtBool threadlock;    // whether workers are running
  mjtSize maxuse_stack;  // most scratch bytes so far
  mjtSize maxuse_arena;  // most working bytes so far
  int maxuse_con;        // most contacts so far
  int maxuse_efc;        // most constraint rows so far

  // Diagnostics.
  mjSolverStat solver[mjNISLAND * mjNSOLVER];  // progress per island and iteration
  int solver_niter[mjNISLAND];                 // iterations per island
  int solver_nnz[mjNISLAND];                   // matrix entries per island
  mjtNum solver_fwdinv[2];                     // disagreement of forward and inverse dynamics
  mjWarningStat warning[mjNWARNING];           // counts per mjtWarning
  mjTimerStat timer[mjNTIMER];                 // durations per mjtTimer

  // Counts that change from step to step.
  int ncon;                // contacts
  int ne;                  // equality rows
  int nf;                  // dry friction rows
  int nl;                  // limit rows
  int nefc;                // constraint rows
  int nJ;                  // entries of efc_J
  int efm_active;          // whether the flex metric is in use
  int nefmK;               // entries of efm_K_val
  int nefmcon;             // entries of efm_con_val
  int nefmconK;            // entries of efm_conK
  int nefmT;               // tendons in the metric
  int nefmA;               // actuators in the metric
  int nefmdof;             // blocks of the flex preconditioner
  int nefmL;               // entries of efm_L
  int nY;                  // entries of efc_Y
  int nA;                  // entries of efc_AR
  int nisland;             // islands
  int nidof;               // degrees of freedom in islands
  int ntree_awake;         // trees awake
  int nbody_awake;         // bodies not asleep
  int nparent_awake;       // bodies whose parent is not asleep
  int nv_awake;            // degrees of freedom awake
  mjtBool flg_energypos;   // whether potential energy is current
  mjtBool flg_energyvel;   // whether kinetic energy is current
  mjtBool flg_subtreevel;  // whether subtree velocities are current
  mjtBool flg_rnepost;     // whether cacc and cfrc are current

  // Scalars and storage.
  mjtNum time;       // simulated seconds
  mjtNum energy[2];  // potential and kinetic
  void* buffer;      // one block that holds the fixed-size arrays
  void* arena;       // the engine's growing working memory, opaque

  // State and inputs.
  mjtNum* qpos;            // joint positions (nq x 1)
  mjtNum* qvel;            // joint velocities (nv x 1)
  mjtNum* act;             // activations (na x 1)
  mjtNum* history;         // past controls and readings (nhistory x 1)
  mjtNum* plastic;         // how far the rest points of springs have yielded (nplastic x 1)
  mjtNum* qacc_warmstart;  // where the solver starts (nv x 1)
  mjtNum* plugin_state;    // state of plugins (npluginstate x 1)
  mjtNum* ctrl;            // controls (nu x 1)
  mjtNum* qfrc_applied;    // the user's joint forces (nv x 1)
  mjtNum* xfrc_applied;    // the user's force and torque on each body (nbody x 6)
  mjtBool* eq_active;      // whether each equality holds (neq x 1)
  mjtNum* mocap_pos;       // mocap positions (nmocap x 3)
  mjtNum* mocap_quat;      // mocap orientations (nmocap x 4)

  // The last step's constraint forces. With mjINT_DISCRETE, they are part of mjSTATE_WARMSTART.
  mjtNum* eq_warmstart;        // of each equality's rows (neq x 6)
  mjtNum* ten_warmstart;       // along each tendon, from its limits and friction (ntendon x 1)
  mjtNum* flexedge_warmstart;  // along each edge, from its equality (nflexedge x 1)

  // What the guards carry from one step to the next. Zeros are a fresh start. Unless opt.compat is
  // set, these end a state that has all of mjSTATE_INTEGRATION.
  mjtNum* body_carry;   // its contacts' hardening, their clocks, and the slip to undo (nbody x 14)
  mjtNum* jnt_carry;    // hardening of its limits or, if negative, their clock (njnt x 1)
  mjtNum* dof_carry;    // what its dry friction holds (nv x 1)
  mjtNum* qacc_carry;   // the last step's acceleration (nv x 1)
  mjtNum* ten_carry;    // as jnt_carry and dof_carry, for a tendon (ntendon x 2)
  mjtNum* eq_carry;     // hardening of its rows (neq x 1)
  mjtNum* mocap_carry;  // how it moved in the last step (nmocap x 14)

  // The same for contact with ipc. If the model has any, this ends that state, whatever opt.compat.
  mjtNum* flexvert_carry;  // its load, and on two sides its slip and its bond (nflexvert x 9)

  // Main results.
  mjtNum* qacc;            // joint accelerations (nv x 1)
  mjtNum* act_dot;         // rates of the activations (na x 1)
  mjtNum* userdata;        // the user's own state (nuserdata x 1)
  mjtNum* sensordata;      // sensor readings (nsensordata x 1)
  int* tree_asleep;        // negative while awake (ntree x 1)
  int* plugin;             // slot of each instance (nplugin x 1)
  uintptr_t* plugin_data;  // private pointer of each instance (nplugin x 1)

  // Computed from positions.
  mjtNum* xpos;                 // body positions (nbody x 3)
  mjtNum* xquat;                // body orientations (nbody x 4)
  mjtNum* xmat;                 // body orientations (nbody x 9)
  mjtNum* xipos;                // centers of mass (nbody x 3)
  mjtNum* xiquat;               // principal axes (nbody x 4)
  mjtNum* ximat;                // principal axes (nbody x 9)
  mjtNum* xanchor;              // joint anchors (njnt x 3)
  mjtNum* xaxis;                // joint axes (njnt x 3)
  mjtNum* geom_xpos;            // world position (ngeom x 3)
  mjtNum* geom_xquat;           // world orientation (ngeom x 4)
  mjtNum* geom_xmat;            // world orientation (ngeom x 9)
  mjtNum* site_xpos;            // world position (nsite x 3)
  mjtNum* site_xquat;           // world orientation (nsite x 4)
  mjtNum* site_xmat;            // world orientation (nsite x 9)
  mjtNum* cam_xpos;             // world position (ncam x 3)
  mjtNum* cam_xmat;             // world orientation (ncam x 9)
  mjtNum* light_xpos;           // world position (nlight x 3)
  mjtNum* light_xdir;           // world direction (nlight x 3)
  mjtNum* subtree_com;          // center of mass of each subtree (nbody x 3)
  mjtNum* cdof;                 // motion per unit joint velocity (nv x 6)
  mjtNum* cinert;               // body inertia about the tree's center (nbody x 10)
  mjtNum* flexvert_xpos;        // world position (nflexvert x 3)
  mjtNum* flexelem_aabb;        // center and half sizes (nflexelem x 6)
  mjtNum* flexelem_krot;        // rotated element stiffness (nflexstiffness x 1)
  mjtBool* flex_hessian_valid;  // whether the next two are current (nflex x 1)
  mjtNum* flexvert_hessian;     // diagonal blocks of the stretch stiffness (nflexvert x 6)
  mjtNum* flexedge_hessian;     // its other blocks (nflexedge x 9)
  mjtNum* flexedge_J;           // Jacobian entries (nJfe x 1)
  mjtNum* flexedge_length;      // current length (nflexedge x 1)
  mjtNum* flexvert_J;           // Jacobian entries (nJfv x 2)
  mjtNum* flexvert_length;      // current length (nflexvert x 2)
  mjtNum* bvh_aabb_dyn;         // moving boxes (nbvhdynamic x 6)
  mjtNum* flexvert_lambda;      // its share of the normal forces of ipc (nflexvert x 1)
  int* flexvert_conage;         // steps since that contact carried a load (nflexvert x 1)
  int* ten_wrapadr;             // first of its path points (ntendon x 1)
  int* ten_wrapnum;             // count of its path points (ntendon x 1)
  mjtNum* ten_J;                // Jacobian entries (nJten x 1)
  mjtNum* ten_Jslip;            // Jacobian entries of the slip at bends (nJtenslip x 1)
  mjtNum* ten_length;           // current length (ntendon x 1)
  int* wrap_obj;            // geom at each path point, -1 for a site, -2 for a pulley (nwrap x 2)
  mjtNum* wrap_xpos;        // path points (nwrap x 6)
  mjtNum* cap_beta;         // a bend's friction coefficient times its angle (ncap x 1)
  mjtNum* cap_weight;       // weight of the path after a bend in the reference tension (ncap x 1)
  mjtNum* actuator_length;  // current length (nout x 1)
  int* moment_rownnz;       // entries per row (nout x 1)
  int* moment_rowadr;       // start of each row (nout x 1)
  int* moment_colind;       // column of each entry (nJmom x 1)
  mjtNum* actuator_moment;  // sparse gradient of actuator_length (nJmom x 1)
  mjtNum* crb;              // inertia of each subtree (nbody x 10)
  mjtNum* M;                // lower triangle of the inertia matrix (nC x 1)
  mjtNum* qLD;              // its L'DL factor (nC x 1)
  mjtNum* qLDiagInv;        // reciprocals of D (nv x 1)
  mjtBool* bvh_active;      // nodes visited (nbvh x 1)
  int* tree_awake;          // whether each tree is awake (ntree x 1)
  int* body_awake;          // mjtSleepState (nbody x 1)
  int* body_awake_ind;      // ids counted by nbody_awake (nbody x 1)
  int* parent_awake_ind;    // ids counted by nparent_awake (nbody x 1)
  int* dof_awake_ind;       // ids counted by nv_awake (nv x 1)

  // Computed from velocities.
  mjtNum* flexedge_velocity;  // rate of change of length (nflexedge x 1)
  mjtNum* ten_velocity;       // rate of change of length (ntendon x 1)
  mjtNum* actuator_velocity;  // rate of change of length (nout x 1)
  mjtNum* cvel;               // body velocities (nbody x 6)
  mjtNum* cdof_dot;           // rate of cdof (nv x 6)
  mjtNum* qfrc_bias;          // gravity and velocity-product forces (nv x 1)
  mjtNum* qfrc_spring;        // spring forces (nv x 1)
  mjtNum* qfrc_damper;        // damper forces (nv x 1)
  mjtNum* qfrc_gravcomp;      // gravity compensation (nv x 1)
  mjtNum* qfrc_fluid;         // fluid forces (nv x 1)
  mjtNum* qfrc_adhesion;      // pull of sticky contacts (nv x 1)
  mjtNum* qfrc_passive;       // all passive forces (nv x 1)
  mjtNum* subtree_linvel;     // velocity of each subtree's center (nbody x 3)
  mjtNum* subtree_angmom;     // angular momentum about it (nbody x 3)
  mjtNum* qH;                 // factor of the integrator's symmetric matrix (nC x 1)
  mjtNum* qHDiagInv;          // reciprocals of its diagonal (nv x 1)
  mjtNum* qDeriv;             // velocity derivative of the smooth force (nD x 1)
  mjtNum* qLU;                // factor of the implicit integrator's matrix (nD x 1)

  // Computed from controls and forces.
  mjtNum* actuator_force;  // force of each output (nout x 1)
  mjtNum* qfrc_actuator;   // actuator forces on joints (nv x 1)
  mjtNum* qfrc_smooth;     // all forces but constraints (nv x 1)
  mjtNum* qacc_smooth;     // acceleration without constraints (nv x 1)
  mjtNum* ten_tref;        // reference tension of a tendon with friction at its bends (ntendon x 1)
  mjtNum* qfrc_constraint;  // constraint forces on joints (nv x 1)
  mjtNum* qfrc_inverse;     // force that explains qacc (nv x 1)
  mjtNum* cacc;             // body accelerations (nbody x 6)
  mjtNum* cfrc_int;         // force from the parent (nbody x 6)
  mjtNum* cfrc_ext;         // outside force on each body (nbody x 6)

  // Arrays that move and change size at every step. One that was not computed is null.
  mjContact* contact;         // contacts (ncon x 1)
  int* efc_type;              // mjtConstraint (nefc x 1)
  int* efc_id;                // object behind the row (nefc x 1)
  int* efc_J_rownnz;          // entries per row (nefc x 1)
  int* efc_J_rowadr;          // start of each row (nefc x 1)
  int* efc_J_rowsuper;        // following rows with the same columns (nefc x 1)
  int* efc_J_colind;          // column of each entry (nJ x 1)
  mjtNum* efc_J;              // constraint Jacobian, dense unless mj_isSparse (nJ x 1)
  mjtNum* efc_pos;            // violation or distance (nefc x 1)
  mjtNum* efc_margin;         // distance at which force starts (nefc x 1)
  mjtNum* efc_frictionloss;   // dry friction (nefc x 1)
  mjtNum* efc_diagA;          // inverse inertia along the row (nefc x 1)
  mjtNum* efc_KBIP;           // stiffness, damping, impedance and its slope (nefc x 4)
  mjtNum* efc_D;              // reciprocal of efc_R (nefc x 1)
  mjtNum* efc_R;              // softness (nefc x 1)
  int* tendon_efcadr;         // first row of each tendon, or -1 (ntendon x 1)
  int* tree_island;           // island, or -1 (ntree x 1)
  int* island_ntree;          // trees (nisland x 1)
  int* island_itreeadr;       // first of its trees, in island order (nisland x 1)
  int* map_itree2tree;        // trees in island order (ntree x 1)
  int* dof_island;            // island, or -1 (nv x 1)
  int* island_nv;             // degrees of freedom (nisland x 1)
  int* island_idofadr;        // first of its degrees of freedom, in island order (nisland x 1)
  int* island_dofadr;         // first of its degrees of freedom (nisland x 1)
  int* map_dof2idof;          // place of each dof in island order (nv x 1)
  int* map_idof2dof;          // dofs in island order (nv x 1)
  mjtNum* ifrc_smooth;        // qfrc_smooth in island order (nidof x 1)
  mjtNum* iacc_smooth;        // qacc_smooth in island order (nidof x 1)
  mjtNum* iacc;               // qacc in island order (nidof x 1)
  int* efc_island;            // island of each row (nefc x 1)
  int* island_ne;             // equality rows (nisland x 1)
  int* island_nf;             // dry friction rows (nisland x 1)
  int* island_nefc;           // rows (nisland x 1)
  int* island_iefcadr;        // first of its rows, in island order (nisland x 1)
  int* map_efc2iefc;          // place of each row in island order (nefc x 1)
  int* map_iefc2efc;          // rows in island order (nefc x 1)
  int* iefc_type;             // efc_type in island order (nefc x 1)
  int* iefc_id;               // efc_id in island order (nefc x 1)
  mjtNum* iefc_frictionloss;  // efc_frictionloss in island order (nefc x 1)
  mjtNum* iefc_D;             // efc_D in island order (nefc x 1)
  mjtNum* iefc_R;             // efc_R in island order (nefc x 1)
  int* efc_Y_rownnz;          // entries per row (nefc x 1)
  int* efc_Y_rowadr;          // start of each row (nefc x 1)
  int* efc_Y_colind;          // column of each entry (nY x 1)
  mjtNum* efc_Y;              // Jacobian times the inverse root of M (nY x 1)
  int* efc_AR_rownnz;         // entries per row (nefc x 1)
  int* efc_AR_rowadr;         // start of each row (nefc x 1)
  int* efc_AR_colind;         // column of each entry (nA x 1)
  mjtNum* efc_AR;             // matrix of the dual problem (nA x 1)
  mjtNum* efc_vel;            // velocity along the row (nefc x 1)
  mjtNum* efc_aref;           // acceleration that the row aims for (nefc x 1)
  mjtNum* efm_c;              // force shift of the flex metric (nv x 1)
  mjtNum* efm_diag;           // what dampers and springs add to the metric's diagonal (nv x 1)
  mjtNum* efm_ck;             // joint stiffness times the timestep (nv x 1)
  mjtNum* efm_sdiag;          // what is added to the diagonal of M's factor (nv x 1)
  mjtNum* efm_fluid;          // what drag adds, laid out as M (nC x 1)
  int* efm_tid;               // tendons counted by nefmT (ntendon x 1)
  mjtNum* efm_ts;             // their weights in the metric (ntendon x 1)
  mjtNum* efm_tk;             // their stiffness times the timestep (ntendon x 1)
  int* efm_aid;               // actuators counted by nefmA (nactuator x 1)
  mjtNum* efm_as;             // their weights in the metric (nactuator x 1)
  mjtNum* efm_ak;             // their stiffness times the timestep (nactuator x 1)
  mjtNum* efm_ca;             // force shift of the actuators (nv x 1)
  int* efm_K_rownnz;          // entries per row (nv x 1)
  int* efm_K_rowadr;          // start of each row (nv x 1)
  int* efm_K_colind;          // column of each entry (nefmK x 1)
  mjtNum* efm_K_val;          // flex stiffness entries (nefmK x 1)
  int* efm_dofid;             // first dof of each block (nefmdof x 1)
  int* efm_con_ind;           // patterns of the contacts in the metric (nefmcon x 1)
  mjtNum* efm_con_val;        // their entries (nefmcon x 1)
  mjtNum* efm_conK;           // their sum, as a lower triangle (nefmconK x 1)
  mjtNum* efm_L;              // factored blocks (nefmL x 1)
  mjtNum* efc_b;              // unconstrained acceleration less efc_aref (nefc x 1)
  mjtNum* iefc_aref;          // efc_aref in island order (nefc x 1)
  int* iefc_state;            // efc_state in island order (nefc x 1)
  mjtNum* iefc_force;         // efc_force in island order (nefc x 1)
  int* efc_state;             // mjtConstraintState (nefc x 1)
  mjtNum* efc_force;          // force of each row (nefc x 1)
  mjtNum* ifrc_constraint;    // qfrc_constraint in island order (nidof x 1)
  uint64_t signature;         // identifies the compiled spec
} SUPPLE_MAY_ALIAS mjData;

#endif  // SUPPLE_DATA_H_
