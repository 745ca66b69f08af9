// mjModel: everything that stays constant during a simulation.
//
// This is the only list of its fields. The build reads each declaration, and the shape that ends an
// array's comment, to generate allocation, copying and the Python attributes. An array whose
// comment says "else -1" starts as -1, and any other as zeros.
#ifndef SUPPLE_MODEL_H_
#define SUPPLE_MODEL_H_

#include <supple/enums.h>
#include <supple/types.h>

// How the reach of an actuator is found by simulation.
typedef struct mjLROpt_ {
  int mode;          // mjtLRMode
  int useexisting;   // keep a range that is already given
  int uselimit;      // copy joint and tendon limits
  mjtNum accel;      // size of the probing acceleration
  mjtNum maxforce;   // cap on the probing force, or 0
  mjtNum timeconst;  // decay time of velocity
  mjtNum timestep;   // seconds per step
  mjtNum inttotal;   // seconds simulated
  mjtNum interval;   // final seconds that are measured
  mjtNum tolrange;   // drift allowed, as a share of the range
} mjLROpt;

// Files held in memory. They are found before files on disk.
typedef struct mjVFS_ {
  void* impl_;  // opaque
} mjVFS;

// Physics options. They may change between steps.
typedef struct mjOption_ {
  mjtNum timestep;          // seconds per step
  mjtNum impratio;          // hardness of friction against the normal
  mjtNum tolerance;         // where the solver stops
  mjtNum ls_tolerance;      // where the line search stops
  mjtNum noslip_tolerance;  // where the noslip pass stops
  mjtNum ccd_tolerance;     // accuracy of convex collisions
  mjtNum sleep_tolerance;   // speed below which trees may sleep
  mjtNum gravity[3];        // acceleration of free fall
  mjtNum wind[3];           // velocity of the medium
  mjtNum magnetic[3];       // field that magnetometers read
  mjtNum density;           // density of the medium
  mjtNum viscosity;         // viscosity of the medium
  mjtNum o_margin;          // margin under mjENBL_OVERRIDE
  mjtNum o_solref[mjNREF];  // solref under mjENBL_OVERRIDE
  mjtNum o_solimp[mjNIMP];  // solimp under mjENBL_OVERRIDE
  mjtNum o_friction[5];     // friction under mjENBL_OVERRIDE
  int integrator;           // mjtIntegrator
  int cone;                 // mjtCone
  int jacobian;             // mjtJacobian
  int solver;               // mjtSolver
  int iterations;           // most solver iterations
  int ls_iterations;        // most line search steps
  int noslip_iterations;    // most noslip sweeps
  int ccd_iterations;       // most steps of a convex collision
  int disableflags;         // mjtDisableBit flags
  int enableflags;          // mjtEnableBit flags
  int disableactuator;      // one bit per disabled actuator group
  int sdf_initpoints;       // starting points of a distance field search
  int sdf_iterations;       // steps from each
  int compat;               // mjtCompat; an extension
  int wide_substeps;        // substeps of mjSOL_WIDE in a step; an extension
  int wide_iterations;      // sweeps in each substep; an extension
  mjtNum maxrecovery;       // fastest that an overlap is undone, or 0 for no cap; an extension
  int fricmix;              // mjtFricMix
  int solmix;               // mjtSolMix
} mjOption;

// Display options, named as the attributes under <visual>.
typedef struct mjVisual_ {
  struct {
    int cameraid;
    int orthographic;
    float fovy;
    float ipd;
    float azimuth;
    float elevation;
    float linewidth;
    float glow;
    float realtime;
    int offwidth;
    int offheight;
    int ellipsoidinertia;
    int bvactive;
  } global;
  struct {
    int shadowsize;
    int offsamples;
    int numslices;
    int numstacks;
    int numquads;
  } quality;
  struct {
    float ambient[3];
    float diffuse[3];
    float specular[3];
    int active;
  } headlight;
  struct {
    float stiffness;
    float stiffnessrot;
    float force;
    float torque;
    float alpha;
    float fogstart;
    float fogend;
    float znear;
    float zfar;
    float haze;
    float shadowclip;
    float shadowscale;
    float actuatortendon;
  } map;
  struct {
    float forcewidth;
    float contactwidth;
    float contactheight;
    float connect;
    float com;
    float camera;
    float light;
    float selectpoint;
    float jointlength;
    float jointwidth;
    float actuatorlength;
    float actuatorwidth;
    float framelength;
    float framewidth;
    float constraint;
    float slidercrank;
    float frustum;
  } scale;
  struct {
    float fog[4];
    float haze[4];
    float force[4];
    float inertia[4];
    float joint[4];
    float actuator[4];
    float actuatornegative[4];
    float actuatorpositive[4];
    float com[4];
    float camera[4];
    float light[4];
    float selectpoint[4];
    float connect[4];
    float contactpoint[4];
    float contactforce[4];
    float contactfriction[4];
    float contacttorque[4];
    float contactgap[4];
    float rangefinder[4];
    float constraint[4];
    float slidercrank[4];
    float crankbroken[4];
    float frustum[4];
    float bv[4];
    float bvactive[4];
  } rgba;
} mjVisual;

// Typical magnitudes, which scale tolerances and decorations.
typedef struct mjStatistic_ {
  mjtNum meaninertia;  // mean diagonal of M
  mjtNum meanmass;     // mean body mass
  mjtNum meansize;     // mean body radius
  mjtNum extent;       // size of the scene
  mjtNum center[3];    // middle of the scene
} mjStatistic;

typedef struct mjModel_ {
  // Counts.
  mjtSize nq;               // position coordinates
  mjtSize nv;               // degrees of freedom
  mjtSize nu;               // controls
  mjtSize nactuator;        // actuators
  mjtSize nout;             // actuator force outputs
  mjtSize na;               // activations
  mjtSize nbody;            // bodies
  mjtSize nbvh;             // tree nodes
  mjtSize nbvhstatic;       // tree nodes with fixed boxes
  mjtSize nbvhdynamic;      // tree nodes with moving boxes
  mjtSize noct;             // octree nodes
  mjtSize njnt;             // joints
  mjtSize ntree;            // kinematic trees
  mjtSize nM;               // entries in the lower triangle of the tree pattern
  mjtSize nB;               // entries of the body-dof pattern
  mjtSize nC;               // entries of mjData.M
  mjtSize nD;               // entries of mjData.qDeriv
  mjtSize ngeom;            // geoms
  mjtSize nsite;            // sites
  mjtSize ncam;             // cameras
  mjtSize nlight;           // lights
  mjtSize nflex;            // flexes
  mjtSize nflexnode;        // flex nodes
  mjtSize nflexvert;        // flex vertices
  mjtSize nflexedge;        // flex edges
  mjtSize nflexelem;        // flex elements
  mjtSize nflexelemdata;    // flex element vertex ids
  mjtSize nflexstiffness;   // flex stiffness entries
  mjtSize nflexbending;     // flex bending entries
  mjtSize nefmCvert;        // entries of efmC_perm
  mjtSize nflexelemedge;    // flex element edge ids
  mjtSize nflexshelldata;   // flex shell vertex ids
  mjtSize nflexcell;        // cells of interpolated flexes
  mjtSize nflexcagevert;    // flex vertices that follow a cage
  mjtSize nflexevpair;      // flex element-vertex pairs
  mjtSize nflextexcoord;    // flex texture coordinates
  mjtSize nJfe;             // entries of flexedge_J
  mjtSize nJfv;             // entries per row set of flexvert_J
  mjtSize nmesh;            // meshes
  mjtSize nmeshvert;        // mesh vertices
  mjtSize nmeshnormal;      // mesh normals
  mjtSize nmeshtexcoord;    // mesh texture coordinates
  mjtSize nmeshface;        // mesh triangles
  mjtSize nmeshgraph;       // mesh hull graph entries
  mjtSize nmeshhullvert;    // rows of mesh_hullblk
  mjtSize nmeshhullblk;     // blocks of four hull edges
  mjtSize nmeshridge;       // ridges of concave meshes
  mjtSize nmeshobb;         // oriented boxes of concave meshes
  mjtSize nmeshpaint;       // triangles that have colors from their files
  mjtSize nmeshimage;       // images on those
  mjtSize nmeshpixel;       // pixels of those images
  mjtSize nmeshpoly;        // mesh hull polygons
  mjtSize nmeshpolyvert;    // mesh polygon corners
  mjtSize nmeshpolymap;     // mesh polygons at the vertex
  mjtSize nskin;            // skins
  mjtSize nskinvert;        // skin vertices
  mjtSize nskintexvert;     // skin texture coordinates
  mjtSize nskinface;        // skin triangles
  mjtSize nskinbone;        // skin bones
  mjtSize nskinbonevert;    // skin vertices of the bone
  mjtSize nhfield;          // height fields
  mjtSize nhfielddata;      // height samples
  mjtSize ntex;             // textures
  mjtSize ntexdata;         // texture bytes
  mjtSize nmat;             // materials
  mjtSize npair;            // explicit contact pairs
  mjtSize nexclude;         // excluded body pairs
  mjtSize neq;              // equalities
  mjtSize ntendon;          // tendons
  mjtSize nJten;            // entries of ten_J
  mjtSize nwrap;            // tendon path objects
  mjtSize ncap;             // tendon bends with friction
  mjtSize nJtenslip;        // entries of ten_Jslip
  mjtSize nsensor;          // sensors
  mjtSize nnumeric;         // custom numeric arrays
  mjtSize nnumericdata;     // custom numbers
  mjtSize ntext;            // custom texts
  mjtSize ntextdata;        // bytes of custom text
  mjtSize ntuple;           // custom tuples
  mjtSize ntupledata;       // tuple members
  mjtSize nkey;             // keyframes
  mjtSize nmocap;           // mocap bodies
  mjtSize nplugin;          // plugin instances
  mjtSize npluginattr;      // plugin attributes
  mjtSize nuser_body;       // user numbers for each of the bodies
  mjtSize nuser_jnt;        // user numbers for each of the joints
  mjtSize nuser_geom;       // user numbers for each of the geoms
  mjtSize nuser_site;       // user numbers for each of the sites
  mjtSize nuser_cam;        // user numbers for each of the cameras
  mjtSize nuser_tendon;     // user numbers for each of the tendons
  mjtSize nuser_actuator;   // user numbers for each of the actuators
  mjtSize nuser_sensor;     // user numbers for each of the sensors
  mjtSize nnames;           // bytes of names
  mjtSize npaths;           // bytes of paths
  mjtSize nnames_map;       // slots of names_map
  mjtSize nJmom;            // capacity of actuator_moment
  mjtSize ngravcomp;        // bodies with gravity compensation
  mjtSize nemax;            // most equality rows
  mjtSize njmax;            // legacy row limit, or -1
  mjtSize nconmax;          // legacy contact limit, or -1
  mjtSize npolygonmax;      // most corners of a hull polygon
  mjtSize nmeshdegmax;      // most polygons at a hull vertex
  mjtSize nuserdata;        // size of mjData.userdata
  mjtSize nsensordata;      // sensor outputs
  mjtSize npluginstate;     // plugin state entries
  mjtSize nspringbone;      // spring bones
  mjtSize nspringnode;      // nodes of all spring bones
  mjtSize nspringchain;     // unbranched runs of those nodes
  mjtSize nspringcollider;  // colliders of all spring bones
  mjtSize nhistory;         // history entries
  mjtSize nplastic;         // entries of the plastic state
  mjtSize narena;           // first guess at working memory, in bytes
  mjtSize nbuffer;          // bytes in buffer

  // Model-wide settings.
  mjtBool flg_gravcomp;    // whether any body compensates gravity
  mjtBool flg_surfacevel;  // whether any surface moves
  mjtBool flg_adhesion;    // whether any surface is sticky
  mjOption opt;            // physics options
  mjVisual vis;            // display options
  mjStatistic stat;        // typical magnitudes
  void* buffer;            // one block that holds the fixed-size arrays

  // Arrays. An address of an empty range is -1.
  mjtNum* qpos0;        // reference pose (nq x 1)
  mjtNum* qpos_spring;  // pose in which springs are slack (nq x 1)

  int* body_parentid;        // parent body (nbody x 1)
  int* body_rootid;          // ancestor that is a child of the world (nbody x 1)
  int* body_weldid;          // nearest ancestor that can move, itself included (nbody x 1)
  int* body_mocapid;         // mocap index, or -1 (nbody x 1)
  int* body_jntnum;          // count of its joints (nbody x 1)
  int* body_jntadr;          // first of its joints (nbody x 1)
  int* body_dofnum;          // count of its degrees of freedom (nbody x 1)
  int* body_dofadr;          // first of its degrees of freedom (nbody x 1)
  int* body_treeid;          // kinematic tree, or -1 (nbody x 1)
  int* body_geomnum;         // count of its geoms (nbody x 1)
  int* body_geomadr;         // first of its geoms (nbody x 1)
  mjtByte* body_simple;      // 1: diagonal inertia, 2: and only sliders (nbody x 1)
  mjtByte* body_sameframe;   // inertial frame against body frame: mjtSameFrame (nbody x 1)
  mjtNum* body_pos;          // position in the parent (nbody x 3)
  mjtNum* body_quat;         // orientation in the parent (nbody x 4)
  mjtNum* body_ipos;         // center of mass (nbody x 3)
  mjtNum* body_iquat;        // principal axes (nbody x 4)
  mjtNum* body_mass;         // mass (nbody x 1)
  mjtNum* body_subtreemass;  // mass with all descendants (nbody x 1)
  mjtNum* body_inertia;      // principal moments (nbody x 3)
  mjtNum* body_invweight0;   // linear and angular inverse inertia at qpos0 (nbody x 2)
  mjtNum* body_gravcomp;     // share of weight that is cancelled (nbody x 1)
  mjtNum* body_margin;       // largest margin plus gap of its geoms (nbody x 1)
  mjtNum* body_user;         // the user's own numbers (nbody x nuser_body)
  int* body_plugin;          // plugin instance, or -1 (nbody x 1)
  int* body_contype;         // union over its geoms (nbody x 1)
  int* body_conaffinity;     // union over its geoms (nbody x 1)
  int* body_bvhadr;          // first of its tree nodes (nbody x 1)
  int* body_bvhnum;          // count of its tree nodes (nbody x 1)

  int* bvh_depth;    // level of each node (nbvh x 1)
  int* bvh_child;    // children, or -1 (nbvh x 2)
  int* bvh_nodeid;   // item in a leaf, or -1 (nbvh x 1)
  mjtNum* bvh_aabb;  // center and half sizes (nbvhstatic x 6)

  int* oct_depth;     // level of each node (noct x 1)
  int* oct_child;     // children, or -1 (noct x 8)
  mjtNum* oct_aabb;   // center and half sizes (noct x 6)
  mjtNum* oct_coeff;  // distances at the corners (noct x 8)

  int* jnt_type;               // mjtJoint (njnt x 1)
  int* jnt_qposadr;            // start in qpos (njnt x 1)
  int* jnt_dofadr;             // start in qvel (njnt x 1)
  int* jnt_plasticadr;         // start in mjData.plastic if it yields, else -1 (njnt x 1)
  int* jnt_bodyid;             // body that carries it (njnt x 1)
  int* jnt_actuatorid;         // adds damping or armature; -1: none, -2: several (njnt x
                               // 1)
  int* jnt_group;              // display group (njnt x 1)
  mjtBool* jnt_limited;        // whether the range applies (njnt x 1)
  mjtBool* jnt_actfrclimited;  // whether actuator force is clamped (njnt x 1)
  mjtBool* jnt_actgravcomp;    // whether gravity compensation counts as actuation (njnt x 1)
  mjtNum* jnt_solref;          // time constant and damping ratio (njnt x mjNREF)
  mjtNum* jnt_solimp;          // impedance curve (njnt x mjNIMP)
  mjtNum* jnt_pos;             // anchor in its body (njnt x 3)
  mjtNum* jnt_axis;            // axis in its body (njnt x 3)
  mjtNum* jnt_stiffness;       // linear spring coefficient (njnt x 1)
  mjtNum* jnt_stiffnesspoly;   // higher spring coefficients (njnt x mjNPOLY)
  mjtNum* jnt_springyield;     // most stretch of its spring, or 0 (njnt x 1)
  mjtNum* jnt_range;           // lower and upper limit (njnt x 2)
  mjtNum* jnt_actfrcrange;     // bounds on total actuator force (njnt x 2)
  mjtNum* jnt_margin;          // distance at which force starts (njnt x 1)
  mjtNum* jnt_user;            // the user's own numbers (njnt x nuser_jnt)

  int* dof_bodyid;           // body that carries it (nv x 1)
  int* dof_jntid;            // joint that creates it (nv x 1)
  int* dof_parentid;         // parent, or -1 (nv x 1)
  int* dof_treeid;           // kinematic tree, or -1 (nv x 1)
  int* dof_Madr;             // start of its row in the full tree pattern (nv x 1)
  int* dof_simplenum;        // length of the run of diagonal dofs from here (nv x 1)
  mjtNum* dof_solref;        // time constant and damping ratio (nv x mjNREF)
  mjtNum* dof_solimp;        // impedance curve (nv x mjNIMP)
  mjtNum* dof_frictionloss;  // dry friction (nv x 1)
  mjtNum* dof_armature;      // added inertia (nv x 1)
  mjtNum* dof_damping;       // linear damping coefficient (nv x 1)
  mjtNum* dof_dampingpoly;   // higher damping coefficients (nv x mjNPOLY)
  mjtNum* dof_invweight0;    // inverse inertia at qpos0 (nv x 1)
  mjtNum* dof_M0;            // diagonal of M at qpos0 (nv x 1)
  mjtNum* dof_cable0;        // stiffness that a cable plugin gives it (nv x 1)
  mjtNum* dof_length;        // length that makes its velocity linear (nv x 1)

  int* tree_bodyadr;       // first of its bodies (ntree x 1)
  int* tree_bodynum;       // count of its bodies (ntree x 1)
  int* tree_dofadr;        // first of its degrees of freedom (ntree x 1)
  int* tree_dofnum;        // count of its degrees of freedom (ntree x 1)
  int* tree_sleep_policy;  // mjtSleepPolicy (ntree x 1)

  int* geom_type;            // mjtGeom (ngeom x 1)
  int* geom_contype;         // collision type bits (ngeom x 1)
  int* geom_conaffinity;     // collision affinity bits (ngeom x 1)
  int* geom_condim;          // contact dimension (ngeom x 1)
  int* geom_bodyid;          // body that carries it (ngeom x 1)
  int* geom_dataid;          // mesh or height field, or -1 (ngeom x 1)
  int* geom_matid;           // material, or -1 (ngeom x 1)
  int* geom_group;           // display group (ngeom x 1)
  int* geom_priority;        // the higher one sets contact parameters (ngeom x 1)
  int* geom_plugin;          // plugin instance, or -1 (ngeom x 1)
  mjtByte* geom_sameframe;   // frame that it coincides with: mjtSameFrame (ngeom x 1)
  mjtNum* geom_solmix;       // weight when mixing solref and solimp (ngeom x 1)
  mjtNum* geom_solref;       // time constant and damping ratio (ngeom x mjNREF)
  mjtNum* geom_solimp;       // impedance curve (ngeom x mjNIMP)
  mjtNum* geom_size;         // dimensions (ngeom x 3)
  mjtNum* geom_aabb;         // center and half sizes (ngeom x 6)
  mjtNum* geom_rbound;       // radius of the bounding sphere (ngeom x 1)
  mjtNum* geom_pos;          // position in its body (ngeom x 3)
  mjtNum* geom_quat;         // orientation in its body (ngeom x 4)
  mjtNum* geom_friction;     // friction coefficients (ngeom x 3)
  mjtNum* geom_margin;       // distance at which force starts (ngeom x 1)
  mjtNum* geom_gap;          // further distance at which contacts are listed (ngeom x 1)
  mjtNum* geom_surfacevel;   // linear and angular velocity of the surface (ngeom x 6)
  mjtNum* geom_adhesion;     // pull that each contact can exert (ngeom x 1)
  mjtNum* geom_restitution;  // share of the speed that an impact keeps (ngeom x 1)
  mjtNum* geom_fluid;        // switch, five coefficients, added mass and inertia (ngeom x mjNFLUID)
  mjtNum* geom_user;         // the user's own numbers (ngeom x nuser_geom)
  float* geom_rgba;          // color and opacity (ngeom x 4)
  mjtBool* geom_plainlink;   // a robot's link, which meets other such by hulls (ngeom x 1)
  mjtBool* geom_castshadow;  // whether it casts shadows (ngeom x 1)

  int* site_type;           // mjtGeom (nsite x 1)
  int* site_bodyid;         // body that carries it (nsite x 1)
  int* site_dataid;         // its mesh, else -1 (nsite x 1)
  int* site_matid;          // material, or -1 (nsite x 1)
  int* site_group;          // display group (nsite x 1)
  mjtByte* site_sameframe;  // frame that it coincides with: mjtSameFrame (nsite x 1)
  mjtNum* site_size;        // dimensions (nsite x 3)
  mjtNum* site_pos;         // position in its body (nsite x 3)
  mjtNum* site_quat;        // orientation in its body (nsite x 4)
  mjtNum* site_user;        // the user's own numbers (nsite x nuser_site)
  float* site_rgba;         // color and opacity (nsite x 4)

  int* cam_mode;          // how it follows bodies: mjtCamLight (ncam x 1)
  int* cam_bodyid;        // body that carries it (ncam x 1)
  int* cam_targetbodyid;  // body that it aims at, or -1 (ncam x 1)
  mjtNum* cam_pos;        // position in its body (ncam x 3)
  mjtNum* cam_quat;       // orientation in its body (ncam x 4)
  mjtNum* cam_poscom0;    // offset from the subtree's center at qpos0 (ncam x 3)
  mjtNum* cam_pos0;       // offset from its body at qpos0 (ncam x 3)
  mjtNum* cam_mat0;       // world orientation at qpos0 (ncam x 9)
  int* cam_projection;    // mjtProjection (ncam x 1)
  mjtNum* cam_fovy;       // vertical field of view (ncam x 1)
  mjtNum* cam_ipd;        // distance between the eyes (ncam x 1)
  int* cam_resolution;    // width and height in pixels (ncam x 2)
  int* cam_output;        // mjtCamOutBit flags (ncam x 1)
  float* cam_sensorsize;  // width and height of the sensor (ncam x 2)
  float* cam_intrinsic;   // focal lengths and principal point (ncam x 4)
  float* cam_distortion;  // k1 k2 p1 p2 k3 k4 k5 k6, as in OpenCV (ncam x mjNDISTCOEF)
  mjtNum* cam_user;       // the user's own numbers (ncam x nuser_cam)

  int* light_mode;            // how it follows bodies: mjtCamLight (nlight x 1)
  int* light_bodyid;          // body that carries it (nlight x 1)
  int* light_targetbodyid;    // body that it aims at, or -1 (nlight x 1)
  int* light_type;            // mjtLightType (nlight x 1)
  int* light_texid;           // texture, or -1 (nlight x 1)
  mjtBool* light_castshadow;  // whether it casts shadows (nlight x 1)
  float* light_bulbradius;    // size of the source (nlight x 1)
  float* light_intensity;     // brightness in candela (nlight x 1)
  float* light_range;         // reach (nlight x 1)
  mjtBool* light_active;      // whether it is on (nlight x 1)
  mjtNum* light_pos;          // position in its body (nlight x 3)
  mjtNum* light_dir;          // direction in its body (nlight x 3)
  mjtNum* light_poscom0;      // offset from the subtree's center at qpos0 (nlight x 3)
  mjtNum* light_pos0;         // offset from its body at qpos0 (nlight x 3)
  mjtNum* light_dir0;         // world direction at qpos0 (nlight x 3)
  float* light_attenuation;   // falloff polynomial (nlight x 3)
  float* light_cutoff;        // cone angle in degrees (nlight x 1)
  float* light_softness;      // soft share of the cone (nlight x 1)
  float* light_exponent;      // focus of the cone (nlight x 1)
  float* light_ambient;       // ambient color (nlight x 3)
  float* light_diffuse;       // diffuse color (nlight x 3)
  float* light_specular;      // highlight color (nlight x 3)

  int* flex_contype;        // collision type bits (nflex x 1)
  int* flex_conaffinity;    // collision affinity bits (nflex x 1)
  int* flex_condim;         // contact dimension (nflex x 1)
  int* flex_priority;       // the higher one sets contact parameters (nflex x 1)
  mjtNum* flex_solmix;      // weight when mixing solref and solimp (nflex x 1)
  mjtNum* flex_solref;      // time constant and damping ratio (nflex x mjNREF)
  mjtNum* flex_solimp;      // impedance curve (nflex x mjNIMP)
  mjtNum* flex_friction;    // friction coefficients (nflex x 3)
  mjtNum* flex_margin;      // distance at which force starts (nflex x 1)
  mjtNum* flex_gap;         // further distance at which contacts are listed (nflex x 1)
  mjtBool* flex_internal;   // whether it collides inside (nflex x 1)
  int* flex_selfcollide;    // mjtFlexSelf (nflex x 1)
  int* flex_activelayers;   // layers that collide (nflex x 1)
  int* flex_passive;        // whether contact is a passive force (nflex x 1)
  mjtNum* flex_adhesion;    // greatest pull per area (nflex x 1)
  int* flex_adhesionside;   // sticky side; 0: both, 1: front, 2: back (nflex x 1)
  mjtBool* flex_ipc;        // whether its contact never overlaps (nflex x 1)
  int* flex_dim;            // 1, 2 or 3 (nflex x 1)
  int* flex_matid;          // material of each element, or -1 (nflexelem x 1)
  int* flex_group;          // display group (nflex x 1)
  int* flex_interp;         // interpolation order (nflex x 1)
  int* flex_cellnum;        // cells along each axis (nflex x 3)
  int* flex_celladr;        // first of its cells, else -1 (nflex x 1)
  int* flex_cagevertadr;    // first of its vertices in a cage, else -1 (nflex x 1)
  int* flex_plasticadr;     // start in mjData.plastic if it yields, else -1 (nflex x 1)
  int* flex_plasticmode;    // what yields; 1: bending, 2: stretch, 3: both (nflex x 1)
  int* flex_nodeadr;        // first of its nodes (nflex x 1)
  int* flex_nodenum;        // count of its nodes (nflex x 1)
  int* flex_vertadr;        // first of its vertices (nflex x 1)
  int* flex_vertnum;        // count of its vertices (nflex x 1)
  int* flex_edgeadr;        // first of its edges (nflex x 1)
  int* flex_edgenum;        // count of its edges (nflex x 1)
  int* flex_elemadr;        // first of its elements (nflex x 1)
  int* flex_elemnum;        // count of its elements (nflex x 1)
  int* flex_elemdataadr;    // first of its element vertex ids (nflex x 1)
  int* flex_stiffnessadr;   // first of its stiffness entries (nflex x 1)
  int* flex_elemedgeadr;    // first of its element edge ids (nflex x 1)
  int* flex_bendingadr;     // first of its bending entries (nflex x 1)
  int* flex_shellnum;       // count of its shell pieces (nflex x 1)
  int* flex_shelldataadr;   // first of its shell vertex ids (nflex x 1)
  int* flex_evpairadr;      // first of its element-vertex pairs (nflex x 1)
  int* flex_evpairnum;      // count of its element-vertex pairs (nflex x 1)
  int* flex_texcoordadr;    // first of its texture coordinates (nflex x 1)
  int* flex_nodebodyid;     // body of each node (nflexnode x 1)
  int* flex_vertbodyid;     // body of each vertex (nflexvert x 1)
  int* flex_vertcell;       // cell around each vertex, else -1 (nflexvert x 1)
  mjtBool* flex_cellempty;  // whether a cell holds nothing (nflexcell x 1)
  mjtBool* flex_cagediag;   // whether a cage's quad is cut from corner 1 to 3 (nflexcell x 1)
  int* flex_vertnode;       // cage nodes that a vertex follows (nflexcagevert x 4)
  mjtNum* flex_vertweight;  // their weights (nflexcagevert x 4)
  int* flex_vertedgeadr;    // first of its edges at the vertex (nflexvert x 1)
  int* flex_vertedgenum;    // count of its edges at the vertex (nflexvert x 1)
  int* flex_vertedge;       // edges, listed by vertex (nflexedge x 2)
  int* flex_edge;           // end vertices (nflexedge x 2)
  int* flex_edgeflap;       // vertices opposite each edge (nflexedge x 2)
  int* flex_elem;           // vertices of the elements (nflexelemdata x 1)
  int* flex_elemtexcoord;   // texture ids of the elements (nflexelemdata x 1)
  int* flex_elemedge;       // edges of the elements (nflexelemedge x 1)
  int* flex_elemlayer;      // depth below the surface (nflexelem x 1)
  int* flex_shell;          // vertices of the shell (nflexshelldata x 1)
  int* flex_evpair;         // element and vertex (nflexevpair x 2)
  mjtNum* flex_vert;        // vertex positions (nflexvert x 3)
  mjtNum* flex_vert0;       // normalized vertices at qpos0 (nflexvert x 3)
  mjtNum* flex_vertmetric;  // rest shape at each vertex (nflexvert x 4)
  mjtNum* flex_node;        // nodes in their bodies (nflexnode x 3)
  mjtNum* flex_node0;       // nodes at qpos0 (nflexnode x 3)

  mjtNum* flexedge_length0;     // length at qpos0 (nflexedge x 1)
  mjtNum* flexedge_invweight0;  // inverse inertia at qpos0 (nflexedge x 1)
  mjtNum* flexvert_weight0;     // a vertex's weight in contact (nflexvert x 1)
  mjtNum* flexelem_weight0;     // an element's weight in contact (nflexelem x 1)

  mjtNum* flex_radius;     // thickness for contact (nflex x 1)
  mjtNum* flex_size;       // dimensions (nflex x 3)
  mjtNum* flex_stiffness;  // element stiffness (nflexstiffness x 1)
  mjtNum* flex_bending;    // bending stiffness (nflexbending x 1)
  int* efmC_perm;          // dofs of vertices in the order of a factor, else -1 (nefmCvert x 1)
  mjtNum* flex_yield;      // strains of stretch and bending that yield, or 0 (nflex x 2)

  mjtNum* flex_damping;        // linear damping coefficient (nflex x 1)
  mjtNum* flex_edgestiffness;  // edge springs (nflex x 1)
  mjtNum* flex_edgedamping;    // edge dampers (nflex x 1)
  mjtNum* flex_mode0;          // stiffness and damping per mass of its stiffest mode (nflex x 2)
  int* flex_edgeequality;      // kind of equality on it (nflex x 1)
  mjtBool* flex_rigid;         // whether one body holds it all (nflex x 1)

  mjtBool* flexedge_rigid;  // whether one body holds both ends (nflexedge x 1)

  mjtBool* flex_centered;  // whether vertices sit at body origins (nflex x 1)
  mjtBool* flex_flatskin;  // whether shading is flat (nflex x 1)
  int* flex_bvhadr;        // first of its tree nodes (nflex x 1)
  int* flex_bvhnum;        // count of its tree nodes (nflex x 1)

  int* flexedge_J_rownnz;  // entries per row (nflexedge x 1)
  int* flexedge_J_rowadr;  // start of each row (nflexedge x 1)
  int* flexedge_J_colind;  // column of each entry (nJfe x 1)

  int* flexvert_J_rownnz;  // entries per row (nflexvert x 2)
  int* flexvert_J_rowadr;  // start of each row (nflexvert x 2)
  int* flexvert_J_colind;  // column of each entry (nJfv x 2)

  float* flex_rgba;      // color and opacity (nflex x 4)
  float* flex_texcoord;  // texture coordinates (nflextexcoord x 2)

  int* mesh_vertadr;          // first of its vertices (nmesh x 1)
  int* mesh_vertnum;          // count of its vertices (nmesh x 1)
  int* mesh_faceadr;          // first of its triangles (nmesh x 1)
  int* mesh_facenum;          // count of its triangles (nmesh x 1)
  int* mesh_bvhadr;           // first of its tree nodes (nmesh x 1)
  int* mesh_bvhnum;           // count of its tree nodes (nmesh x 1)
  int* mesh_octadr;           // first of its octree nodes (nmesh x 1)
  int* mesh_octnum;           // count of its octree nodes (nmesh x 1)
  int* mesh_normaladr;        // first of its normals (nmesh x 1)
  int* mesh_normalnum;        // count of its normals (nmesh x 1)
  int* mesh_texcoordadr;      // first of its texture coordinates (nmesh x 1)
  int* mesh_texcoordnum;      // count of its texture coordinates (nmesh x 1)
  int* mesh_graphadr;         // first of its hull graph entries (nmesh x 1)
  int* mesh_extrema;          // hull vertex to start from, per direction (nmesh x 27)
  int* mesh_hullvertadr;      // first of its rows of mesh_hullblk, else -1 (nmesh x 1)
  int* mesh_hullblk;          // start and end of a hull vertex's blocks (nmeshhullvert x 2)
  float* mesh_hulledge_vert;  // x, y and z of four neighbours (nmeshhullblk x 12)
  int* mesh_hulledge_id;      // their ids in the hull (nmeshhullblk x 4)
  int* mesh_surface;          // what it collides as, an mjtSurface (nmesh x 1)
  mjtNum* mesh_thickness;     // of a concave mesh's thinner walls (nmesh x 1)
  int* mesh_ridgeadr;         // first of its ridges (nmesh x 1)
  int* mesh_ridgenum;         // count of its ridges (nmesh x 1)
  int* mesh_ridge;            // two ends, two wings, next ridge at each end (nmeshridge x 6)
  int* mesh_faceridge;        // ridges on the sides of the triangles, else -1 (nmeshface x 3)
  int* mesh_obbadr;           // first of its oriented boxes, one per tree node, else -1 (nmesh x 1)
  float* mesh_obb;            // three axes and the center, each then a half size (nmeshobb x 16)
  int* mesh_paintadr;         // first of its rows of mesh_paint, one per face, else -1 (nmesh x 1)
  mjtByte* mesh_paint;        // red, green and blue of the three corners (nmeshpaint x 9)
  int* mesh_paintimage;       // image that those tint, else -1 (nmeshpaint x 1)
  int* mesh_image;            // width, height and first pixel (nmeshimage x 3)
  mjtByte* mesh_pixel;        // red, green and blue, from the top row (nmeshpixel x 3)
  float* mesh_vert;           // vertex positions (nmeshvert x 3)
  float* mesh_normal;         // vertex normals (nmeshnormal x 3)
  float* mesh_texcoord;       // texture coordinates (nmeshtexcoord x 2)
  int* mesh_face;             // triangles (nmeshface x 3)
  int* mesh_facenormal;       // normal ids of the triangles (nmeshface x 3)
  int* mesh_facetexcoord;     // texture ids of the triangles (nmeshface x 3)
  int* mesh_graph;            // hull vertices, edges and faces (nmeshgraph x 1)
  mjtNum* mesh_scale;         // scale applied to the asset (nmesh x 3)
  mjtNum* mesh_pos;           // asset-frame position of the mesh's origin (nmesh x 3)
  mjtNum* mesh_quat;          // asset-frame orientation of the mesh's axes (nmesh x 4)
  int* mesh_pathadr;          // start of the file name in paths, or -1 (nmesh x 1)
  int* mesh_polynum;          // count of its hull polygons (nmesh x 1)
  int* mesh_polyadr;          // first of its hull polygons (nmesh x 1)
  mjtNum* mesh_polynormal;    // outward normals (nmeshpoly x 3)
  int* mesh_polyvertadr;      // first of its polygon corners (nmeshpoly x 1)
  int* mesh_polyvertnum;      // count of its polygon corners (nmeshpoly x 1)
  int* mesh_polyvert;         // corners, counterclockwise (nmeshpolyvert x 1)
  int* mesh_polymapadr;       // first of its polygons at the vertex (nmeshvert x 1)
  int* mesh_polymapnum;       // count of its polygons at the vertex (nmeshvert x 1)
  int* mesh_polymap;          // polygons, listed by vertex (nmeshpolymap x 1)

  int* skin_matid;             // material, or -1 (nskin x 1)
  int* skin_group;             // display group (nskin x 1)
  float* skin_rgba;            // color and opacity (nskin x 4)
  float* skin_inflate;         // offset along normals (nskin x 1)
  int* skin_vertadr;           // first of its vertices (nskin x 1)
  int* skin_vertnum;           // count of its vertices (nskin x 1)
  int* skin_texcoordadr;       // first of its texture coordinates (nskin x 1)
  int* skin_faceadr;           // first of its triangles (nskin x 1)
  int* skin_facenum;           // count of its triangles (nskin x 1)
  int* skin_boneadr;           // first of its bones (nskin x 1)
  int* skin_bonenum;           // count of its bones (nskin x 1)
  float* skin_vert;            // vertex positions (nskinvert x 3)
  float* skin_texcoord;        // texture coordinates (nskintexvert x 2)
  int* skin_face;              // triangles (nskinface x 3)
  int* skin_bonevertadr;       // first of its vertices of the bone (nskinbone x 1)
  int* skin_bonevertnum;       // count of its vertices of the bone (nskinbone x 1)
  float* skin_bonebindpos;     // body position in the bind pose (nskinbone x 3)
  float* skin_bonebindquat;    // body orientation in the bind pose (nskinbone x 4)
  int* skin_bonebodyid;        // body of each bone (nskinbone x 1)
  int* skin_bonevertid;        // vertices that bones move (nskinbonevert x 1)
  float* skin_bonevertweight;  // their weights (nskinbonevert x 1)
  int* skin_pathadr;           // start of the file name in paths, or -1 (nskin x 1)

  mjtNum* hfield_size;  // half widths, height and base depth (nhfield x 4)
  int* hfield_nrow;     // samples along y (nhfield x 1)
  int* hfield_ncol;     // samples along x (nhfield x 1)
  int* hfield_adr;      // start in hfield_data (nhfield x 1)
  float* hfield_data;   // heights from 0 to 1 (nhfielddata x 1)
  int* hfield_pathadr;  // start of the file name in paths, or -1 (nhfield x 1)

  int* tex_type;            // mjtTexture (ntex x 1)
  int* tex_colorspace;      // mjtColorSpace (ntex x 1)
  int* tex_height;          // rows (ntex x 1)
  int* tex_width;           // columns (ntex x 1)
  int* tex_nchannel;        // bytes per pixel (ntex x 1)
  mjtSize* tex_adr;         // start in tex_data, or -1 if it is only in its file (ntex x 1)
  mjtByte* tex_data;        // pixels (ntexdata x 1)
  int* tex_pathadr;         // start of the file name in paths, or -1 (ntex x 1)
  int* tex_contenttypeadr;  // start of the file's media type in paths, else -1 (ntex x 1)

  int* mat_texid;           // texture per role, or -1 (nmat x mjNTEXROLE)
  mjtBool* mat_texuniform;  // whether repeats are per unit length (nmat x 1)
  float* mat_texrepeat;     // repeats (nmat x 2)
  float* mat_emission;      // glow (nmat x 1)
  float* mat_specular;      // highlight strength (nmat x 1)
  float* mat_shininess;     // highlight tightness (nmat x 1)
  float* mat_reflectance;   // mirror strength (nmat x 1)
  float* mat_metallic;      // metalness, or -1 (nmat x 1)
  float* mat_roughness;     // roughness, or -1 (nmat x 1)
  float* mat_rgba;          // color and opacity (nmat x 4)

  int* pair_dim;                // contact dimension (npair x 1)
  int* pair_geom1;              // first geom (npair x 1)
  int* pair_geom2;              // second geom (npair x 1)
  int* pair_signature;          // both bodies, 16 bits each (npair x 1)
  mjtNum* pair_solref;          // time constant and damping ratio (npair x mjNREF)
  mjtNum* pair_solreffriction;  // solref of the friction rows (npair x mjNREF)
  mjtNum* pair_solimp;          // impedance curve (npair x mjNIMP)
  mjtNum* pair_margin;          // distance at which force starts (npair x 1)
  mjtNum* pair_gap;             // further distance at which contacts are listed (npair x 1)
  mjtNum* pair_adhesion;        // pull that each contact can exert (npair x 1)
  mjtNum* pair_restitution;     // share of the speed that an impact keeps (npair x 1)
  mjtNum* pair_friction;        // friction coefficients (npair x 5)

  int* exclude_signature;  // both bodies, 16 bits each (nexclude x 1)

  int* springbone_bodyid;        // root body (nspringbone x 1)
  int* springbone_nodeadr;       // first node, which is the root's (nspringbone x 1)
  int* springbone_nodenum;       // number of nodes (nspringbone x 1)
  int* springbone_collideradr;   // first collider (nspringbone x 1)
  int* springbone_collidernum;   // number of colliders (nspringbone x 1)
  int* springbone_historyadr;    // start of its state in history (nspringbone x 1)
  mjtNum* springbone_frequency;  // of a node's swing, in hertz (nspringbone x 1)
  mjtNum* springbone_dampratio;  // damping ratio of that swing (nspringbone x 1)
  mjtNum* springbone_drag;       // more damping, per second (nspringbone x 1)
  mjtNum* springbone_stiffness;  // cap on how far a node strays (nspringbone x 1)
  mjtNum* springbone_stretch;    // share by which a bone's length may change (nspringbone x 1)
  mjtNum* springbone_inertia;    // share of the root's travel passed on (nspringbone x 1)
  mjtNum* springbone_radius;     // of each node (nspringbone x 1)
  mjtNum* springbone_gravity;    // factor on gravity (nspringbone x 1)
  mjtNum* springbone_force;      // constant force per unit mass (nspringbone x 3)

  int* springnode_bodyid;    // body that it is fixed to (nspringnode x 1)
  int* springnode_parentid;  // parent node, or -1 (nspringnode x 1)
  int* springnode_aimid;     // its only child, or -1 (nspringnode x 1)
  mjtNum* springnode_pos;    // position in its body (nspringnode x 3)

  int* springchain_boneid;   // spring bone (nspringchain x 1)
  int* springchain_level;    // chains between it and the root, itself included (nspringchain x 1)
  int* springchain_nodeadr;  // first node (nspringchain x 1)
  int* springchain_nodenum;  // number of nodes (nspringchain x 1)

  int* springcollider_geomid;      // geom (nspringcollider x 1)
  mjtBool* springcollider_inside;  // whether nodes stay inside it (nspringcollider x 1)

  int* eq_type;         // mjtEq (neq x 1)
  int* eq_obj1id;       // first object (neq x 1)
  int* eq_obj2id;       // second object, or -1 (neq x 1)
  int* eq_objtype;      // mjtObj of both (neq x 1)
  mjtBool* eq_active0;  // whether it starts active (neq x 1)
  mjtNum* eq_solref;    // time constant and damping ratio (neq x mjNREF)
  mjtNum* eq_solimp;    // impedance curve (neq x mjNIMP)
  mjtNum* eq_data;      // anchors, pose or polynomial (neq x mjNEQDATA)

  int* tendon_type;        // mjtTendon (ntendon x 1)
  int* tendon_adr;         // start in the wrap arrays (ntendon x 1)
  int* tendon_num;         // objects on its path (ntendon x 1)
  int* tendon_matid;       // material, or -1 (ntendon x 1)
  int* tendon_actuatorid;  // adds damping or armature; -1: none, -2: several (ntendon x 1)
  int* tendon_group;       // display group (ntendon x 1)
  int* tendon_treenum;     // trees that it touches (ntendon x 1)
  int* tendon_treeid;      // the first two of them (ntendon x 2)
  int* tendon_tensionref;  // mjtTendonRef (ntendon x 1)
  int* tendon_capadr;      // first of its bends with friction, else -1 (ntendon x 1)
  int* tendon_capnum;      // count of those bends (ntendon x 1)
  int* tendon_slipadr;     // start in mjData.ten_Jslip, else -1 (ntendon x 1)
  int* tendon_plasticadr;  // start in mjData.plastic if it yields, else -1 (ntendon x 1)
  int* ten_J_rownnz;       // entries per row (ntendon x 1)
  int* ten_J_rowadr;       // start of each row (ntendon x 1)
  int* ten_J_colind;       // column of each entry (nJten x 1)

  mjtBool* tendon_halfplane;      // whether its side sites act as in MuJoCo 3.12 (ntendon x 1)
  mjtBool* tendon_limited;        // whether the range applies (ntendon x 1)
  mjtBool* tendon_actfrclimited;  // whether actuator force is clamped (ntendon x 1)
  mjtNum* tendon_width;           // drawn radius (ntendon x 1)
  mjtNum* tendon_solref_lim;      // solref of the limit (ntendon x mjNREF)
  mjtNum* tendon_solimp_lim;      // solimp of the limit (ntendon x mjNIMP)
  mjtNum* tendon_solref_fri;      // solref of dry friction (ntendon x mjNREF)
  mjtNum* tendon_solimp_fri;      // solimp of dry friction (ntendon x mjNIMP)
  mjtNum* tendon_range;           // lower and upper limit (ntendon x 2)
  mjtNum* tendon_actfrcrange;     // bounds on total actuator force (ntendon x 2)
  mjtNum* tendon_margin;          // distance at which force starts (ntendon x 1)
  mjtNum* tendon_stiffness;       // linear spring coefficient (ntendon x 1)
  mjtNum* tendon_stiffnesspoly;   // higher spring coefficients (ntendon x mjNPOLY)
  mjtNum* tendon_springyield;     // most stretch of its spring, or 0 (ntendon x 1)
  mjtNum* tendon_damping;         // linear damping coefficient (ntendon x 1)
  mjtNum* tendon_dampingpoly;     // higher damping coefficients (ntendon x mjNPOLY)
  mjtNum* tendon_armature;        // added inertia (ntendon x 1)
  mjtNum* tendon_frictionloss;    // dry friction (ntendon x 1)
  mjtNum* tendon_lengthspring;    // interval in which the spring is slack (ntendon x 2)
  mjtNum* tendon_length0;         // length at qpos0 (ntendon x 1)
  mjtNum* tendon_invweight0;      // inverse inertia at qpos0 (ntendon x 1)
  mjtNum* tendon_user;            // the user's own numbers (ntendon x nuser_tendon)
  float* tendon_rgba;             // color and opacity (ntendon x 4)

  int* wrap_type;        // mjtWrap (nwrap x 1)
  int* wrap_objid;       // joint, site or geom (nwrap x 1)
  mjtNum* wrap_prm;      // coefficient, divisor, side site or winding (nwrap x 1)
  mjtNum* wrap_capstan;  // friction coefficient of its bend (nwrap x 1)
  int* cap_tendonid;     // tendon of each bend with friction (ncap x 1)

  int* actuator_trntype;           // mjtTrn (nactuator x 1)
  int* actuator_dyntype;           // mjtDyn (nactuator x 1)
  int* actuator_gaintype;          // mjtGain (nactuator x 1)
  int* actuator_biastype;          // mjtBias (nactuator x 1)
  int* actuator_ctrladr;           // first of its controls (nactuator x 1)
  int* actuator_ctrlnum;           // count of its controls (nactuator x 1)
  int* actuator_ctrlspec;          // which inputs it takes (nactuator x 1)
  int* actuator_outadr;            // first of its force outputs (nactuator x 1)
  int* actuator_outnum;            // count of its force outputs (nactuator x 1)
  int* actuator_actadr;            // first of its activations (nactuator x 1)
  int* actuator_actnum;            // count of its activations (nactuator x 1)
  int* actuator_trnid;             // target, and reference or slider site (nactuator x 2)
  mjtNum* actuator_cranklength;    // length of the rod (nactuator x 1)
  mjtNum* actuator_dynprm;         // activation parameters (nactuator x mjNDYN)
  mjtNum* actuator_gainprm;        // gain parameters (nactuator x mjNGAIN)
  mjtNum* actuator_biasprm;        // bias parameters (nactuator x mjNBIAS)
  mjtBool* actuator_actlimited;    // whether activation is clamped (nactuator x 1)
  mjtNum* actuator_actrange;       // bounds on activation (nactuator x 2)
  mjtBool* actuator_actearly;      // whether force uses the next activation (nactuator x 1)
  int* actuator_history;           // samples kept and interpolation order (nactuator x 2)
  int* actuator_historyadr;        // start in mjData.history, or -1 (nactuator x 1)
  mjtNum* actuator_delay;          // lag in seconds (nactuator x 1)
  mjtNum* actuator_damping;        // linear damping coefficient (nactuator x 1)
  mjtNum* actuator_dampingpoly;    // higher damping coefficients (nactuator x mjNPOLY)
  mjtNum* actuator_armature;       // added inertia (nactuator x 1)
  int* actuator_group;             // display group (nactuator x 1)
  mjtNum* actuator_user;           // the user's own numbers (nactuator x nuser_actuator)
  int* actuator_plugin;            // plugin instance, or -1 (nactuator x 1)
  mjtBool* actuator_forcelimited;  // whether force is clamped (nactuator x 1)
  mjtNum* actuator_forcerange;     // bounds on force (nactuator x 2)
  mjtBool* actuator_ctrllimited;   // whether the control is clamped (nu x 1)
  mjtNum* actuator_ctrlrange;      // bounds on the control (nu x 2)
  mjtNum* actuator_gear;           // scale or direction of the transmission (nout x 6)
  mjtNum* actuator_acc0;           // acceleration per unit force at qpos0 (nout x 1)
  mjtNum* actuator_length0;        // length at qpos0 (nout x 1)
  mjtNum* actuator_lengthrange;    // lengths that it can reach (nout x 2)

  int* sensor_type;         // mjtSensor (nsensor x 1)
  int* sensor_datatype;     // mjtDataType (nsensor x 1)
  int* sensor_needstage;    // mjtStage (nsensor x 1)
  int* sensor_objtype;      // mjtObj of the object (nsensor x 1)
  int* sensor_objid;        // object (nsensor x 1)
  int* sensor_reftype;      // mjtObj of the reference (nsensor x 1)
  int* sensor_refid;        // reference, or -1 (nsensor x 1)
  int* sensor_intprm;       // integer parameters (nsensor x mjNSENS)
  int* sensor_dim;          // outputs (nsensor x 1)
  int* sensor_adr;          // start in sensordata (nsensor x 1)
  mjtNum* sensor_cutoff;    // largest magnitude, or 0 (nsensor x 1)
  mjtNum* sensor_noise;     // standard deviation, for the user to apply (nsensor x 1)
  int* sensor_history;      // samples kept and interpolation order (nsensor x 2)
  int* sensor_historyadr;   // start in mjData.history, or -1 (nsensor x 1)
  mjtNum* sensor_delay;     // lag in seconds (nsensor x 1)
  mjtNum* sensor_interval;  // period and phase (nsensor x 2)
  mjtNum* sensor_user;      // the user's own numbers (nsensor x nuser_sensor)
  int* sensor_plugin;       // plugin instance, or -1 (nsensor x 1)

  int* plugin;           // slot of each instance (nplugin x 1)
  int* plugin_stateadr;  // first of its state entries (nplugin x 1)
  int* plugin_statenum;  // count of its state entries (nplugin x 1)
  char* plugin_attr;     // attribute strings (npluginattr x 1)
  int* plugin_attradr;   // first of its attributes (nplugin x 1)

  int* numeric_adr;      // start in numeric_data (nnumeric x 1)
  int* numeric_size;     // count (nnumeric x 1)
  mjtNum* numeric_data;  // values (nnumericdata x 1)

  int* text_adr;    // start in text_data (ntext x 1)
  int* text_size;   // bytes with the terminator (ntext x 1)
  char* text_data;  // characters (ntextdata x 1)

  int* tuple_adr;        // first member (ntuple x 1)
  int* tuple_size;       // members (ntuple x 1)
  int* tuple_objtype;    // mjtObj of each member (ntupledata x 1)
  int* tuple_objid;      // id of each member (ntupledata x 1)
  mjtNum* tuple_objprm;  // number attached to each member (ntupledata x 1)

  mjtNum* key_time;     // time (nkey x 1)
  mjtNum* key_qpos;     // positions (nkey x nq)
  mjtNum* key_qvel;     // velocities (nkey x nv)
  mjtNum* key_act;      // activations (nkey x na)
  mjtNum* key_mpos;     // mocap positions (nkey x nmocap*3)
  mjtNum* key_mquat;    // mocap orientations (nkey x nmocap*4)
  mjtNum* key_ctrl;     // controls (nkey x nu)
  mjtNum* key_plastic;  // plastic state (nkey x nplastic)

  int* name_bodyadr;        // start in names (nbody x 1)
  int* name_jntadr;         // start in names (njnt x 1)
  int* name_geomadr;        // start in names (ngeom x 1)
  int* name_siteadr;        // start in names (nsite x 1)
  int* name_camadr;         // start in names (ncam x 1)
  int* name_lightadr;       // start in names (nlight x 1)
  int* name_flexadr;        // start in names (nflex x 1)
  int* name_meshadr;        // start in names (nmesh x 1)
  int* name_skinadr;        // start in names (nskin x 1)
  int* name_hfieldadr;      // start in names (nhfield x 1)
  int* name_texadr;         // start in names (ntex x 1)
  int* name_matadr;         // start in names (nmat x 1)
  int* name_pairadr;        // start in names (npair x 1)
  int* name_excludeadr;     // start in names (nexclude x 1)
  int* name_eqadr;          // start in names (neq x 1)
  int* name_tendonadr;      // start in names (ntendon x 1)
  int* name_actuatoradr;    // start in names (nactuator x 1)
  int* name_sensoradr;      // start in names (nsensor x 1)
  int* name_numericadr;     // start in names (nnumeric x 1)
  int* name_textadr;        // start in names (ntext x 1)
  int* name_tupleadr;       // start in names (ntuple x 1)
  int* name_keyadr;         // start in names (nkey x 1)
  int* name_pluginadr;      // start in names (nplugin x 1)
  int* name_springboneadr;  // start in names (nspringbone x 1)

  char* names;     // the model's name, then all others (nnames x 1)
  int* names_map;  // hash table over the names (nnames_map x 1)

  char* paths;  // asset file names (npaths x 1)

  int* B_rownnz;  // entries per row (nbody x 1)
  int* B_rowadr;  // start of each row (nbody x 1)
  int* B_colind;  // column of each entry (nB x 1)

  int* M_rownnz;  // entries per row (nv x 1)
  int* M_rowadr;  // start of each row (nv x 1)
  int* M_colind;  // column of each entry (nC x 1)
  int* mapM2M;    // entry of the full tree pattern for each of M (nC x 1)

  int* D_rownnz;  // entries per row (nv x 1)
  int* D_rowadr;  // start of each row (nv x 1)
  int* D_diag;    // place of the diagonal in each row (nv x 1)
  int* D_colind;  // column of each entry (nD x 1)
  int* mapM2D;    // entry of M for each of D, or -1 (nD x 1)

  int* mapD2M;         // entry of D for each of M (nC x 1)
  uint64_t signature;  // identifies the compiled spec
} SUPPLE_MAY_ALIAS mjModel;

#endif  // SUPPLE_MODEL_H_
