// The enumerations of the model and the simulation. Supple's own values lie far above MuJoCo's, and
// the counts leave them out.
#ifndef SUPPLE_ENUMS_H_
#define SUPPLE_ENUMS_H_

// Standard features that opt.disableflags turns off.
typedef enum mjtDisableBit_ {
  mjDSBL_CONSTRAINT = 1 << 0,
  mjDSBL_EQUALITY = 1 << 1,
  mjDSBL_FRICTIONLOSS = 1 << 2,
  mjDSBL_LIMIT = 1 << 3,
  mjDSBL_CONTACT = 1 << 4,
  mjDSBL_SPRING = 1 << 5,
  mjDSBL_DAMPER = 1 << 6,
  mjDSBL_GRAVITY = 1 << 7,
  mjDSBL_CLAMPCTRL = 1 << 8,
  mjDSBL_WARMSTART = 1 << 9,
  mjDSBL_FILTERPARENT = 1 << 10,
  mjDSBL_ACTUATION = 1 << 11,
  mjDSBL_REFSAFE = 1 << 12,
  mjDSBL_SENSOR = 1 << 13,
  mjDSBL_MIDPHASE = 1 << 14,
  mjDSBL_EULERDAMP = 1 << 15,
  mjDSBL_AUTORESET = 1 << 16,
  mjDSBL_NATIVECCD = 1 << 17,
  mjDSBL_ISLAND = 1 << 18,
  mjDSBL_MULTICCD = 1 << 19,
  mjNDISABLE = 20
} mjtDisableBit;

// Optional features that opt.enableflags turns on.
typedef enum mjtEnableBit_ {
  mjENBL_OVERRIDE = 1 << 0,
  mjENBL_ENERGY = 1 << 1,
  mjENBL_FWDINV = 1 << 2,
  mjENBL_INVDISCRETE = 1 << 3,
  mjENBL_SLEEP = 1 << 4,
  mjENBL_DIAGEXACT = 1 << 5,
  mjENBL_IPC = 1 << 6,
  mjENBL_SPECULATIVE = 1 << 7,
  mjENBL_PRIMALNOSLIP = 1 << 8,
  mjNENABLE = 9,
  mjENBL_HARD = 1 << 28
} mjtEnableBit;

// Kinds of joint.
typedef enum mjtJoint_ { mjJNT_FREE, mjJNT_BALL, mjJNT_SLIDE, mjJNT_HINGE } mjtJoint;

// Shapes. Those from 100 on are only drawn.
typedef enum mjtGeom_ {
  mjGEOM_PLANE,
  mjGEOM_HFIELD,
  mjGEOM_SPHERE,
  mjGEOM_CAPSULE,
  mjGEOM_ELLIPSOID,
  mjGEOM_CYLINDER,
  mjGEOM_BOX,
  mjGEOM_MESH,
  mjGEOM_SDF,
  mjNGEOMTYPES,
  mjGEOM_ARROW = 100,
  mjGEOM_ARROW1,
  mjGEOM_ARROW2,
  mjGEOM_LINE,
  mjGEOM_LINEBOX,
  mjGEOM_FLEX,
  mjGEOM_SKIN,
  mjGEOM_LABEL,
  mjGEOM_TRIANGLE,
  mjGEOM_DISC,
  mjGEOM_NONE = 1001
} mjtGeom;

// Camera projections.
typedef enum mjtProjection_ {
  mjPROJ_PERSPECTIVE,
  mjPROJ_ORTHOGRAPHIC,
  mjPROJ_FISHEYE
} mjtProjection;

// How a camera or light follows the bodies.
typedef enum mjtCamLight_ {
  mjCAMLIGHT_FIXED,
  mjCAMLIGHT_TRACK,
  mjCAMLIGHT_TRACKCOM,
  mjCAMLIGHT_TARGETBODY,
  mjCAMLIGHT_TARGETBODYCOM
} mjtCamLight;

// Kinds of light.
typedef enum mjtLightType_ {
  mjLIGHT_SPOT,
  mjLIGHT_DIRECTIONAL,
  mjLIGHT_POINT,
  mjLIGHT_IMAGE
} mjtLightType;

// How an image is wrapped.
typedef enum mjtTexture_ { mjTEXTURE_2D, mjTEXTURE_CUBE, mjTEXTURE_SKYBOX } mjtTexture;

// What a material uses a texture for.
typedef enum mjtTextureRole_ {
  mjTEXROLE_USER,
  mjTEXROLE_RGB,
  mjTEXROLE_OCCLUSION,
  mjTEXROLE_ROUGHNESS,
  mjTEXROLE_METALLIC,
  mjTEXROLE_NORMAL,
  mjTEXROLE_OPACITY,
  mjTEXROLE_EMISSIVE,
  mjTEXROLE_RGBA,
  mjTEXROLE_ORM,
  mjNTEXROLE
} mjtTextureRole;

// Encoding of a texture's colors.
typedef enum mjtColorSpace_ {
  mjCOLORSPACE_AUTO,
  mjCOLORSPACE_LINEAR,
  mjCOLORSPACE_SRGB
} mjtColorSpace;

// Time-stepping schemes.
typedef enum mjtIntegrator_ {
  mjINT_EULER,
  mjINT_RK4,
  mjINT_IMPLICIT,
  mjINT_IMPLICITFAST,
  mjINT_DISCRETE
} mjtIntegrator;

// Shapes of the friction cone.
typedef enum mjtCone_ { mjCONE_PYRAMIDAL, mjCONE_ELLIPTIC } mjtCone;

// Storage of efc_J.
typedef enum mjtJacobian_ { mjJAC_DENSE, mjJAC_SPARSE, mjJAC_AUTO } mjtJacobian;

// What a mesh collides as: its hull whatever its shape, its hull because it is convex, a closed
// concave solid, or an open surface with two sides.
typedef enum mjtSurface_ {
  mjSURFACE_HULL,
  mjSURFACE_CONVEX,
  mjSURFACE_SOLID,
  mjSURFACE_SHEET
} mjtSurface;

// Constraint solvers.
typedef enum mjtSolver_ { mjSOL_PGS, mjSOL_CG, mjSOL_NEWTON, mjSOL_WIDE = 1000 } mjtSolver;

// Kinds of equality.
typedef enum mjtEq_ {
  mjEQ_CONNECT,
  mjEQ_WELD,
  mjEQ_JOINT,
  mjEQ_TENDON,
  mjEQ_FLEX,
  mjEQ_FLEXVERT,
  mjEQ_FLEXSTRAIN,
  mjEQ_DISTANCE
} mjtEq;

// Kinds of tendon.
typedef enum mjtTendon_ { mjTENDON_FIXED, mjTENDON_SPATIAL } mjtTendon;

// Which tension a tendon's force sets, where friction at its bends makes them differ.
typedef enum mjtTendonRef_ { mjTENREF_MEAN, mjTENREF_FIRST, mjTENREF_LAST } mjtTendonRef;

// Objects on a tendon's path.
typedef enum mjtWrap_ {
  mjWRAP_NONE,
  mjWRAP_JOINT,
  mjWRAP_PULLEY,
  mjWRAP_SITE,
  mjWRAP_SPHERE,
  mjWRAP_CYLINDER,
  mjWRAP_SPOOL
} mjtWrap;

// What an actuator pushes on.
typedef enum mjtTrn_ {
  mjTRN_JOINT,
  mjTRN_JOINTINPARENT,
  mjTRN_SLIDERCRANK,
  mjTRN_TENDON,
  mjTRN_SITE,
  mjTRN_BODY,
  mjTRN_SO3,
  mjTRN_UNDEFINED = 1000
} mjtTrn;

// Laws of activation.
typedef enum mjtDyn_ {
  mjDYN_NONE,
  mjDYN_INTEGRATOR,
  mjDYN_FILTER,
  mjDYN_FILTEREXACT,
  mjDYN_MUSCLE,
  mjDYN_DCMOTOR,
  mjDYN_PID,
  mjDYN_USER
} mjtDyn;

// Laws of actuator gain.
typedef enum mjtGain_ {
  mjGAIN_FIXED,
  mjGAIN_AFFINE,
  mjGAIN_MUSCLE,
  mjGAIN_DCMOTOR,
  mjGAIN_SO3,
  mjGAIN_PID,
  mjGAIN_USER
} mjtGain;

// Laws of actuator bias.
typedef enum mjtBias_ {
  mjBIAS_NONE,
  mjBIAS_AFFINE,
  mjBIAS_MUSCLE,
  mjBIAS_DCMOTOR,
  mjBIAS_SO3,
  mjBIAS_USER
} mjtBias;

// Coordinates of an orientation target.
typedef enum mjtCtrlChart_ { mjCHART_EXPMAP = 1, mjCHART_QUAT } mjtCtrlChart;

// Inputs of an actuator.
typedef enum mjtCtrlInput_ {
  mjINPUT_POS = 1 << 0,
  mjINPUT_VEL = 1 << 1,
  mjINPUT_FF = 1 << 2,
  mjINPUT_VOLTAGE = 1 << 3,
  mjINPUT_NONE = 1 << 4,
  mjINPUT_PRESSURE = 1 << 5
} mjtCtrlInput;

// Kinds of object. BODY is the inertial frame and XBODY the body frame.
typedef enum mjtObj_ {
  mjOBJ_UNKNOWN,
  mjOBJ_BODY,
  mjOBJ_XBODY,
  mjOBJ_JOINT,
  mjOBJ_DOF,
  mjOBJ_GEOM,
  mjOBJ_SITE,
  mjOBJ_CAMERA,
  mjOBJ_LIGHT,
  mjOBJ_FLEX,
  mjOBJ_MESH,
  mjOBJ_SKIN,
  mjOBJ_HFIELD,
  mjOBJ_TEXTURE,
  mjOBJ_MATERIAL,
  mjOBJ_PAIR,
  mjOBJ_EXCLUDE,
  mjOBJ_EQUALITY,
  mjOBJ_TENDON,
  mjOBJ_ACTUATOR,
  mjOBJ_SENSOR,
  mjOBJ_NUMERIC,
  mjOBJ_TEXT,
  mjOBJ_TUPLE,
  mjOBJ_KEY,
  mjOBJ_PLUGIN,
  mjNOBJECT,
  mjOBJ_FRAME = 100,
  mjOBJ_DEFAULT,
  mjOBJ_MODEL,
  mjOBJ_SPRINGBONE = 1000
} mjtObj;

// Kinds of sensor.
typedef enum mjtSensor_ {
  mjSENS_TOUCH,
  mjSENS_ACCELEROMETER,
  mjSENS_VELOCIMETER,
  mjSENS_GYRO,
  mjSENS_FORCE,
  mjSENS_TORQUE,
  mjSENS_MAGNETOMETER,
  mjSENS_RANGEFINDER,
  mjSENS_CAMPROJECTION,
  mjSENS_JOINTPOS,
  mjSENS_JOINTVEL,
  mjSENS_TENDONPOS,
  mjSENS_TENDONVEL,
  mjSENS_ACTUATORPOS,
  mjSENS_ACTUATORVEL,
  mjSENS_ACTUATORFRC,
  mjSENS_JOINTACTFRC,
  mjSENS_TENDONACTFRC,
  mjSENS_BALLQUAT,
  mjSENS_BALLANGVEL,
  mjSENS_JOINTLIMITPOS,
  mjSENS_JOINTLIMITVEL,
  mjSENS_JOINTLIMITFRC,
  mjSENS_TENDONLIMITPOS,
  mjSENS_TENDONLIMITVEL,
  mjSENS_TENDONLIMITFRC,
  mjSENS_FRAMEPOS,
  mjSENS_FRAMEQUAT,
  mjSENS_FRAMEXAXIS,
  mjSENS_FRAMEYAXIS,
  mjSENS_FRAMEZAXIS,
  mjSENS_FRAMELINVEL,
  mjSENS_FRAMEANGVEL,
  mjSENS_FRAMELINACC,
  mjSENS_FRAMEANGACC,
  mjSENS_SUBTREECOM,
  mjSENS_SUBTREELINVEL,
  mjSENS_SUBTREEANGMOM,
  mjSENS_INSIDESITE,
  mjSENS_GEOMDIST,
  mjSENS_GEOMNORMAL,
  mjSENS_GEOMFROMTO,
  mjSENS_CONTACT,
  mjSENS_E_POTENTIAL,
  mjSENS_E_KINETIC,
  mjSENS_CLOCK,
  mjSENS_TACTILE,
  mjSENS_PLUGIN,
  mjSENS_USER
} mjtSensor;

// Stages of the pipeline.
typedef enum mjtStage_ { mjSTAGE_NONE, mjSTAGE_POS, mjSTAGE_VEL, mjSTAGE_ACC } mjtStage;

// What a sensor's numbers are.
typedef enum mjtDataType_ {
  mjDATATYPE_REAL,
  mjDATATYPE_POSITIVE,
  mjDATATYPE_AXIS,
  mjDATATYPE_QUATERNION
} mjtDataType;

// Outputs of a contact sensor.
typedef enum mjtConDataField_ {
  mjCONDATA_FOUND,
  mjCONDATA_FORCE,
  mjCONDATA_TORQUE,
  mjCONDATA_DIST,
  mjCONDATA_POS,
  mjCONDATA_NORMAL,
  mjCONDATA_TANGENT,
  mjCONDATA_LINVEL,
  mjCONDATA_ANGVEL,
  mjNCONDATA
} mjtConDataField;

// Outputs of a rangefinder.
typedef enum mjtRayDataField_ {
  mjRAYDATA_DIST,
  mjRAYDATA_DIR,
  mjRAYDATA_ORIGIN,
  mjRAYDATA_POINT,
  mjRAYDATA_NORMAL,
  mjRAYDATA_DEPTH,
  mjNRAYDATA
} mjtRayDataField;

// Images that a camera offers.
typedef enum mjtCamOutBit_ {
  mjCAMOUT_RGB = 1 << 0,
  mjCAMOUT_DEPTH = 1 << 1,
  mjCAMOUT_DIST = 1 << 2,
  mjCAMOUT_NORMAL = 1 << 3,
  mjCAMOUT_SEG = 1 << 4,
  mjNCAMOUT = 5
} mjtCamOutBit;

// Frames that an object may coincide with.
typedef enum mjtSameFrame_ {
  mjSAMEFRAME_NONE,
  mjSAMEFRAME_BODY,
  mjSAMEFRAME_INERTIA,
  mjSAMEFRAME_BODYROT,
  mjSAMEFRAME_INERTIAROT
} mjtSameFrame;

// When a tree may sleep.
typedef enum mjtSleepPolicy_ {
  mjSLEEP_AUTO,
  mjSLEEP_AUTO_NEVER,
  mjSLEEP_AUTO_ALLOWED,
  mjSLEEP_NEVER,
  mjSLEEP_ALLOWED,
  mjSLEEP_INIT
} mjtSleepPolicy;

// Actuators whose length range is computed.
typedef enum mjtLRMode_ {
  mjLRMODE_NONE,
  mjLRMODE_MUSCLE,
  mjLRMODE_MUSCLEUSER,
  mjLRMODE_ALL
} mjtLRMode;

// Searches for flex self-collision.
typedef enum mjtFlexSelf_ {
  mjFLEXSELF_NONE,
  mjFLEXSELF_NARROW,
  mjFLEXSELF_BVH,
  mjFLEXSELF_SAP,
  mjFLEXSELF_AUTO
} mjtFlexSelf;

// How the friction of two surfaces of equal priority combines.
typedef enum mjtFricMix_ { mjFRICMIX_MAX, mjFRICMIX_GEOMETRIC, mjFRICMIX_MIN } mjtFricMix;

// How their solref and solimp combine.
typedef enum mjtSolMix_ { mjSOLMIX_AVERAGE, mjSOLMIX_SERIES } mjtSolMix;

// Parts of the state, for mj_getState.
typedef enum mjtState_ {
  mjSTATE_TIME = 1 << 0,
  mjSTATE_QPOS = 1 << 1,
  mjSTATE_QVEL = 1 << 2,
  mjSTATE_ACT = 1 << 3,
  mjSTATE_HISTORY = 1 << 4,
  mjSTATE_WARMSTART = 1 << 5,
  mjSTATE_CTRL = 1 << 6,
  mjSTATE_QFRC_APPLIED = 1 << 7,
  mjSTATE_XFRC_APPLIED = 1 << 8,
  mjSTATE_EQ_ACTIVE = 1 << 9,
  mjSTATE_MOCAP_POS = 1 << 10,
  mjSTATE_MOCAP_QUAT = 1 << 11,
  mjSTATE_USERDATA = 1 << 12,
  mjSTATE_PLUGIN = 1 << 13,
  mjSTATE_PLASTIC = 1 << 14,
  mjNSTATE = 15,
  mjSTATE_PHYSICS = mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_ACT | mjSTATE_HISTORY | mjSTATE_PLASTIC,
  mjSTATE_FULLPHYSICS = mjSTATE_TIME | mjSTATE_PHYSICS | mjSTATE_PLUGIN,
  mjSTATE_USER = mjSTATE_CTRL | mjSTATE_QFRC_APPLIED | mjSTATE_XFRC_APPLIED | mjSTATE_EQ_ACTIVE |
                 mjSTATE_MOCAP_POS | mjSTATE_MOCAP_QUAT | mjSTATE_USERDATA,
  mjSTATE_INTEGRATION = mjSTATE_FULLPHYSICS | mjSTATE_USER | mjSTATE_WARMSTART
} mjtState;

// Kinds of constraint row.
typedef enum mjtConstraint_ {
  mjCNSTR_EQUALITY,
  mjCNSTR_FRICTION_DOF,
  mjCNSTR_FRICTION_TENDON,
  mjCNSTR_LIMIT_JOINT,
  mjCNSTR_LIMIT_TENDON,
  mjCNSTR_CONTACT_FRICTIONLESS,
  mjCNSTR_CONTACT_PYRAMIDAL,
  mjCNSTR_CONTACT_ELLIPTIC,
  mjCNSTR_FRICTION_CAPSTAN
} mjtConstraint;

// Piece of its cost that a row is on.
typedef enum mjtConstraintState_ {
  mjCNSTRSTATE_SATISFIED,
  mjCNSTRSTATE_QUADRATIC,
  mjCNSTRSTATE_LINEARNEG,
  mjCNSTRSTATE_LINEARPOS,
  mjCNSTRSTATE_CONE
} mjtConstraintState;

// Troubles that a simulation can run into.
typedef enum mjtWarning_ {
  mjWARN_INERTIA,
  mjWARN_CONTACTFULL,
  mjWARN_CNSTRFULL,
  mjWARN_BADQPOS,
  mjWARN_BADQVEL,
  mjWARN_BADQACC,
  mjWARN_BADCTRL,
  mjNWARNING
} mjtWarning;

// Timed stages.
typedef enum mjtTimer_ {
  mjTIMER_STEP,
  mjTIMER_FORWARD,
  mjTIMER_INVERSE,
  mjTIMER_POSITION,
  mjTIMER_VELOCITY,
  mjTIMER_ACTUATION,
  mjTIMER_CONSTRAINT,
  mjTIMER_ADVANCE,
  mjTIMER_POS_KINEMATICS,
  mjTIMER_POS_INERTIA,
  mjTIMER_POS_COLLISION,
  mjTIMER_POS_MAKE,
  mjTIMER_POS_PROJECT,
  mjTIMER_COL_BROAD,
  mjTIMER_COL_NARROW,
  mjNTIMER
} mjtTimer;

// Whether an object sleeps.
typedef enum mjtSleepState_ { mjS_STATIC = -1, mjS_ASLEEP, mjS_AWAKE } mjtSleepState;

// Whose formulas apply where physics and releases of MuJoCo disagree. An extension.
typedef enum mjtCompat_ { mjCOMPAT_NONE, mjCOMPAT_3_12, mjCOMPAT_4_2 } mjtCompat;

#endif  // SUPPLE_ENUMS_H_
