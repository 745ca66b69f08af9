// mjSpec: a model before it is compiled. Members mean what the MJCF attributes in docs/mjcf.md do.
#ifndef SUPPLE_SPEC_H_
#define SUPPLE_SPEC_H_

#include <supple/model.h>

// Strings and vectors belong to their element, and are opaque in C.
#ifdef __cplusplus
#include <cstddef>
#include <string>
#include <vector>
using mjString = std::string;
using mjStringVec = std::vector<std::string>;
using mjIntVec = std::vector<int>;
using mjIntVecVec = std::vector<std::vector<int>>;
using mjFloatVec = std::vector<float>;
using mjFloatVecVec = std::vector<std::vector<float>>;
using mjDoubleVec = std::vector<double>;
using mjByteVec = std::vector<std::byte>;
#else
typedef void mjString;
typedef void mjStringVec;
typedef void mjIntVec;
typedef void mjIntVecVec;
typedef void mjFloatVec;
typedef void mjFloatVecVec;
typedef void mjDoubleVec;
typedef void mjByteVec;
#endif

// Where a geom's mass lies.
typedef enum mjtGeomInertia_ { mjINERTIA_VOLUME, mjINERTIA_SHELL } mjtGeomInertia;

// How a mesh's inertia is integrated.
typedef enum mjtMeshInertia_ {
  mjMESH_INERTIA_CONVEX,
  mjMESH_INERTIA_EXACT,
  mjMESH_INERTIA_LEGACY,
  mjMESH_INERTIA_SHELL,
  mjMESH_INERTIA_AUTO = 1000
} mjtMeshInertia;

// Generated textures.
typedef enum mjtBuiltin_ {
  mjBUILTIN_NONE,
  mjBUILTIN_GRADIENT,
  mjBUILTIN_CHECKER,
  mjBUILTIN_FLAT
} mjtBuiltin;

// Marks on a generated texture.
typedef enum mjtMark_ { mjMARK_NONE, mjMARK_EDGE, mjMARK_CROSS, mjMARK_RANDOM } mjtMark;

// Whether a range applies. AUTO: if one is given.
typedef enum mjtLimited_ { mjLIMITED_FALSE, mjLIMITED_TRUE, mjLIMITED_AUTO } mjtLimited;

// Whether a free body's frame moves to its inertial frame.
typedef enum mjtAlignFree_ { mjALIGNFREE_FALSE, mjALIGNFREE_TRUE, mjALIGNFREE_AUTO } mjtAlignFree;

// Whether geoms give bodies their inertia.
typedef enum mjtInertiaFromGeom_ {
  mjINERTIAFROMGEOM_FALSE,
  mjINERTIAFROMGEOM_TRUE,
  mjINERTIAFROMGEOM_AUTO
} mjtInertiaFromGeom;

// Ways to write an orientation.
typedef enum mjtOrientation_ {
  mjORIENTATION_QUAT,
  mjORIENTATION_AXISANGLE,
  mjORIENTATION_XYAXES,
  mjORIENTATION_ZAXIS,
  mjORIENTATION_EULER
} mjtOrientation;

// What happens when an attached model sets an option differently.
typedef enum mjtConflict_ { mjCONFLICT_WARNING, mjCONFLICT_MERGE, mjCONFLICT_ERROR } mjtConflict;

// Cross-sections of a flex of one dimension.
typedef enum mjtFlexSection_ { mjFLEXSECTION_CIRCLE, mjFLEXSECTION_BOX } mjtFlexSection;

// Kinds of asset that a model names and does not hold, as bits of a mask.
typedef enum mjtPassthrough_ { mjPASSTHROUGH_NONE, mjPASSTHROUGH_TEXTURES } mjtPassthrough;

// Whether a model holds an asset's contents. AUTO: unless the compiler passes its kind through.
typedef enum mjtEmbed_ { mjEMBED_FALSE, mjEMBED_TRUE, mjEMBED_AUTO } mjtEmbed;

// What a frame's scale applies to: every quantity by its dimension, or only shapes and masses.
typedef enum mjtScaling_ { mjSCALING_SIMILAR, mjSCALING_GEOMETRY } mjtScaling;

// The tags that an actuator can be written with.
typedef enum mjtActuator_ {
  mjACTUATOR_GENERAL,
  mjACTUATOR_MOTOR,
  mjACTUATOR_POSITION,
  mjACTUATOR_VELOCITY,
  mjACTUATOR_INTVELOCITY,
  mjACTUATOR_DAMPER,
  mjACTUATOR_CYLINDER,
  mjACTUATOR_MUSCLE,
  mjACTUATOR_ADHESION,
  mjACTUATOR_PID,
  mjACTUATOR_ORIENTATION,
  mjACTUATOR_DCMOTOR
} mjtActuator;

// Handle of an element.
typedef struct mjsElement_ {
  mjtObj elemtype;
  uint64_t signature;
} mjsElement;

// Options of the compiler.
typedef struct mjsCompiler_ {
  mjtBool autolimits;
  double boundmass;
  double boundinertia;
  double settotalmass;
  mjtBool balanceinertia;
  mjtBool fitaabb;
  mjtBool degree;
  char eulerseq[3];
  mjtBool discardvisual;
  mjtBool usethread;
  mjtBool fusestatic;
  mjtInertiaFromGeom inertiafromgeom;
  int inertiagrouprange[2];
  mjtBool saveinertial;
  mjtBool savecompiled;
  mjtBool savecanonical;
  mjtBool alignfree;
  mjtConflict conflict;
  mjtPassthrough passthrough;
  mjLROpt LRopt;
  mjString* meshdir;
  mjString* texturedir;
} mjsCompiler;

// A whole model.
typedef struct mjSpec_ {
  mjsElement* element;
  mjString* modelname;
  mjsCompiler compiler;
  mjtBool strippath;
  mjOption option;
  mjVisual visual;
  mjStatistic stat;
  mjtSize memory;
  int nemax;
  int nuserdata;
  int nuser_body;
  int nuser_jnt;
  int nuser_geom;
  int nuser_site;
  int nuser_cam;
  int nuser_tendon;
  int nuser_actuator;
  int nuser_sensor;
  int nkey;
  int njmax;
  int nconmax;
  mjtSize nstack;
  mjString* comment;
  mjString* modelfiledir;
} mjSpec;

// An orientation given otherwise than by a quaternion.
typedef struct mjsOrientation_ {
  mjtOrientation type;
  double axisangle[4];
  double xyaxes[6];
  double zaxis[3];
  double euler[3];
} mjsOrientation;

// Link to a plugin instance.
typedef struct mjsPlugin_ {
  mjsElement* element;
  mjString* name;
  mjString* plugin_name;
  mjtBool active;
  mjString* info;
} mjsPlugin;

// A rigid body.
typedef struct mjsBody_ {
  mjsElement* element;
  mjString* childclass;
  double pos[3];
  double quat[4];
  mjsOrientation alt;
  double mass;
  double ipos[3];
  double iquat[4];
  double inertia[3];
  mjsOrientation ialt;
  double fullinertia[6];
  mjtBool mocap;
  double gravcomp;
  mjtSleepPolicy sleep;
  mjtByte simple;
  mjtByte fuse;
  mjDoubleVec* userdata;
  mjtBool explicitinertial;
  mjsPlugin plugin;
  mjString* info;
} mjsBody;

// A pose applied to the elements inside it.
typedef struct mjsFrame_ {
  mjsElement* element;
  mjString* childclass;
  double pos[3];
  double quat[4];
  mjsOrientation alt;
  double scale[3];
  mjtScaling scaling;
  double massscale;
  mjString* info;
} mjsFrame;

// A joint between a body and its parent.
typedef struct mjsJoint_ {
  mjsElement* element;
  mjtJoint type;
  double pos[3];
  double axis[3];
  double ref;
  mjtAlignFree align;
  double stiffness[mjNPOLY + 1];
  double springref;
  double springyield;
  double springdamper[2];
  mjtLimited limited;
  double range[2];
  double margin;
  mjtNum solref_limit[mjNREF];
  mjtNum solimp_limit[mjNIMP];
  mjtLimited actfrclimited;
  double actfrcrange[2];
  double armature;
  double damping[mjNPOLY + 1];
  double frictionloss;
  mjtNum solref_friction[mjNREF];
  mjtNum solimp_friction[mjNIMP];
  int group;
  mjtBool actgravcomp;
  mjDoubleVec* userdata;
  mjString* info;
} mjsJoint;

// A shape that collides, is drawn and has mass.
typedef struct mjsGeom_ {
  mjsElement* element;
  mjtGeom type;
  double pos[3];
  double quat[4];
  mjsOrientation alt;
  double fromto[6];
  double size[3];
  int contype;
  int conaffinity;
  int condim;
  int priority;
  double friction[3];
  double solmix;
  mjtNum solref[mjNREF];
  mjtNum solimp[mjNIMP];
  double margin;
  double gap;
  double surfacevel[6];
  double adhesion;
  double restitution;
  double mass;
  double density;
  mjtGeomInertia typeinertia;
  mjtNum fluid_ellipsoid;
  mjtNum fluid_coefs[5];
  mjString* material;
  float rgba[4];
  int group;
  mjtBool castshadow;
  mjString* hfieldname;
  mjString* meshname;
  double fitscale;
  mjDoubleVec* userdata;
  mjsPlugin plugin;
  mjString* info;
} mjsGeom;

// A marked place on a body.
typedef struct mjsSite_ {
  mjsElement* element;
  double pos[3];
  double quat[4];
  mjsOrientation alt;
  double fromto[6];
  double size[3];
  mjtGeom type;
  mjString* material;
  int group;
  float rgba[4];
  mjString* meshname;
  mjDoubleVec* userdata;
  mjString* info;
} mjsSite;

// A camera.
typedef struct mjsCamera_ {
  mjsElement* element;
  double pos[3];
  double quat[4];
  mjsOrientation alt;
  mjtCamLight mode;
  mjString* targetbody;
  mjtProjection proj;
  int resolution[2];
  int output;
  double fovy;
  double ipd;
  float intrinsic[4];
  float sensor_size[2];
  float focal_length[2];
  float focal_pixel[2];
  float principal_length[2];
  float principal_pixel[2];
  float distortion[mjNDISTCOEF];
  mjDoubleVec* userdata;
  mjString* info;
} mjsCamera;

// A light.
typedef struct mjsLight_ {
  mjsElement* element;
  double pos[3];
  double dir[3];
  mjtCamLight mode;
  mjString* targetbody;
  mjtBool active;
  mjtLightType type;
  mjString* texture;
  mjtBool castshadow;
  float bulbradius;
  float intensity;
  float range;
  float attenuation[3];
  float cutoff;
  float softness;
  float exponent;
  float ambient[3];
  float diffuse[3];
  float specular[3];
  mjString* info;
} mjsLight;

// A triangle mesh.
typedef struct mjsMesh_ {
  mjsElement* element;
  mjString* content_type;
  mjString* file;
  double refpos[3];
  double refquat[4];
  double scale[3];
  mjtMeshInertia inertia;
  mjtBool smoothnormal;
  mjtBool needsdf;
  mjtBool needhull;
  mjtBool convex;
  mjtBool ros;
  int maxhullvert;
  mjFloatVec* uservert;
  mjFloatVec* usernormal;
  mjFloatVec* usertexcoord;
  mjIntVec* userface;
  mjIntVec* userfacenormal;
  mjIntVec* userfacetexcoord;
  mjDoubleVec* usernode;
  mjIntVec* usertet;
  mjsPlugin plugin;
  mjString* material;
  int octree_maxdepth;
  mjString* info;
} mjsMesh;

// A grid of heights.
typedef struct mjsHField_ {
  mjsElement* element;
  mjString* content_type;
  mjString* file;
  double size[4];
  int nrow;
  int ncol;
  mjFloatVec* userdata;
  mjString* info;
} mjsHField;

// A line, a sheet or a solid that deforms.
typedef struct mjsFlex_ {
  mjsElement* element;
  int contype;
  int conaffinity;
  int condim;
  int priority;
  double friction[3];
  double solmix;
  mjtNum solref[mjNREF];
  mjtNum solimp[mjNIMP];
  double margin;
  double gap;
  double adhesion;
  int adhesionside;
  mjtBool ipc;
  int dim;
  double radius;
  double size[3];
  mjtBool internal;
  mjtBool flatskin;
  mjtFlexSelf selfcollide;
  int passive;
  int activelayers;
  int group;
  double edgestiffness;
  double edgedamping;
  float rgba[4];
  mjStringVec* material;  // one for all, or one for each element
  double young;
  double poisson;
  double shear;
  double damping;
  double thickness;
  double stressyield[2];
  int elastic2d;
  int elastic3d;
  mjtFlexSection section;
  double sectionsize[2];
  int cellcount[3];
  int order;
  mjStringVec* nodebody;
  mjStringVec* vertbody;
  mjDoubleVec* node;
  mjDoubleVec* vert;
  mjIntVec* elem;
  mjFloatVec* texcoord;
  mjIntVec* elemtexcoord;
  mjString* info;
} mjsFlex;

// A drawn surface that follows bodies.
typedef struct mjsSkin_ {
  mjsElement* element;
  mjString* file;
  mjString* material;
  float rgba[4];
  float inflate;
  int group;
  mjFloatVec* vert;
  mjFloatVec* texcoord;
  mjIntVec* face;
  mjStringVec* bodyname;
  mjFloatVec* bindpos;
  mjFloatVec* bindquat;
  mjIntVecVec* vertid;
  mjFloatVecVec* vertweight;
  mjString* info;
} mjsSkin;

// An image.
typedef struct mjsTexture_ {
  mjsElement* element;
  mjtTexture type;
  mjtColorSpace colorspace;
  mjtBuiltin builtin;
  mjtMark mark;
  double rgb1[3];
  double rgb2[3];
  double markrgb[3];
  double random;
  int height;
  int width;
  int nchannel;
  mjString* content_type;
  mjString* file;
  int gridsize[2];
  char gridlayout[12];
  mjStringVec* cubefiles;
  mjByteVec* data;
  mjtBool hflip;
  mjtBool vflip;
  mjtEmbed embed;
  mjString* info;
} mjsTexture;

// A surface's appearance.
typedef struct mjsMaterial_ {
  mjsElement* element;
  mjStringVec* textures;
  mjtBool texuniform;
  float texrepeat[2];
  float emission;
  float specular;
  float shininess;
  float reflectance;
  float metallic;
  float roughness;
  float rgba[4];
  mjString* info;
} mjsMaterial;

// Two geoms that collide with their own parameters.
typedef struct mjsPair_ {
  mjsElement* element;
  mjString* geomname1;
  mjString* geomname2;
  int condim;
  mjtNum solref[mjNREF];
  mjtNum solreffriction[mjNREF];
  mjtNum solimp[mjNIMP];
  double margin;
  double gap;
  double adhesion;
  double restitution;
  double friction[5];
  mjString* info;
} mjsPair;

// Two bodies that never collide.
typedef struct mjsExclude_ {
  mjsElement* element;
  mjString* bodyname1;
  mjString* bodyname2;
  mjString* info;
} mjsExclude;

// An equality constraint.
typedef struct mjsEquality_ {
  mjsElement* element;
  mjtEq type;
  double data[mjNEQDATA];
  mjtBool active;
  mjString* name1;
  mjString* name2;
  mjtObj objtype;
  mjtNum solref[mjNREF];
  mjtNum solimp[mjNIMP];
  mjString* info;
} mjsEquality;

// A tendon.
typedef struct mjsTendon_ {
  mjsElement* element;
  double stiffness[mjNPOLY + 1];
  double springlength[2];
  double springyield;
  double damping[mjNPOLY + 1];
  double frictionloss;
  mjtTendonRef tensionref;
  mjtNum solref_friction[mjNREF];
  mjtNum solimp_friction[mjNIMP];
  double armature;
  mjtLimited limited;
  mjtLimited actfrclimited;
  double range[2];
  double actfrcrange[2];
  double margin;
  mjtNum solref_limit[mjNREF];
  mjtNum solimp_limit[mjNIMP];
  mjString* material;
  double width;
  float rgba[4];
  int group;
  mjDoubleVec* userdata;
  mjString* info;
} mjsTendon;

// An actuator.
typedef struct mjsActuator_ {
  mjsElement* element;
  mjtActuator type;
  mjtGain gaintype;
  double gainprm[mjNGAIN];
  mjtBias biastype;
  double biasprm[mjNBIAS];
  mjtDyn dyntype;
  double dynprm[mjNDYN];
  int actdim;
  int ctrlspec;
  double velrange[2];
  double ffrange[2];
  mjtBool actearly;
  mjtTrn trntype;
  double gear[6];
  mjString* target;
  mjString* refsite;
  mjString* slidersite;
  double cranklength;
  double lengthrange[2];
  double inheritrange;
  double damping[mjNPOLY + 1];
  double armature;
  mjtLimited ctrllimited;
  double ctrlrange[2];
  mjtLimited forcelimited;
  double forcerange[2];
  mjtLimited actlimited;
  double actrange[2];
  int group;
  int nsample;
  int interp;
  double delay;
  mjDoubleVec* userdata;
  mjsPlugin plugin;
  mjString* info;
} mjsActuator;

// A sensor.
typedef struct mjsSensor_ {
  mjsElement* element;
  mjtSensor type;
  mjtObj objtype;
  mjString* objname;
  mjtObj reftype;
  mjString* refname;
  int intprm[mjNSENS];
  mjtDataType datatype;
  mjtStage needstage;
  int dim;
  double cutoff;
  double noise;
  int nsample;
  int interp;
  double delay;
  double interval[2];
  mjDoubleVec* userdata;
  mjsPlugin plugin;
  mjString* info;
} mjsSensor;

// Custom numbers.
typedef struct mjsNumeric_ {
  mjsElement* element;
  mjDoubleVec* data;
  int size;
  mjString* info;
} mjsNumeric;

// Custom text.
typedef struct mjsText_ {
  mjsElement* element;
  mjString* data;
  mjString* info;
} mjsText;

// A custom list of objects.
typedef struct mjsTuple_ {
  mjsElement* element;
  mjIntVec* objtype;
  mjStringVec* objname;
  mjDoubleVec* objprm;
  mjString* info;
} mjsTuple;

// A tree of jointless bodies that trail and swing behind their parent.
typedef struct mjsSpringBone_ {
  mjsElement* element;
  mjString* bodyname;
  double frequency;
  double dampratio;
  double drag;
  double stiffness;
  double stretch;
  double inertia;
  double radius;
  double gravity;
  double force[3];
  double end[3];
  mjStringVec* geomname;  // its colliders
  mjIntVec* inside;       // whether its nodes stay inside each
  mjString* info;
} mjsSpringBone;

// A stored state.
typedef struct mjsKey_ {
  mjsElement* element;
  double time;
  mjDoubleVec* qpos;
  mjDoubleVec* qvel;
  mjDoubleVec* act;
  mjDoubleVec* mpos;
  mjDoubleVec* mquat;
  mjDoubleVec* ctrl;
  mjDoubleVec* plastic;
  mjString* info;
} mjsKey;

#endif  // SUPPLE_SPEC_H_
