// A scene: shapes, lights and cameras, with no tie to any graphics library.
//
// The build reads these declarations to generate the Python classes.
#ifndef SUPPLE_SCENE_TYPES_H_
#define SUPPLE_SCENE_TYPES_H_

#include <supple/types.h>

#define mjNGROUP 6         // groups that can be shown or hidden
#define mjMAXLIGHT 100     // most lights in a scene
#define mjMAXOVERLAY 500   // a good size for a buffer of overlay text
#define mjMAXLINE 100      // most lines in a figure
#define mjMAXLINEPNT 1001  // most points on a line

// Kinds of shape, as bits of a mask.
typedef enum mjtCatBit_ {
  mjCAT_STATIC = 1,
  mjCAT_DYNAMIC = 2,
  mjCAT_DECOR = 4,
  mjCAT_ALL = 7
} mjtCatBit;

// What a drag does. V keeps to a vertical plane and H to a horizontal one; REL follows the view.
typedef enum mjtMouse_ {
  mjMOUSE_NONE,
  mjMOUSE_ROTATE_V,
  mjMOUSE_ROTATE_H,
  mjMOUSE_MOVE_V,
  mjMOUSE_MOVE_H,
  mjMOUSE_ZOOM,
  mjMOUSE_MOVE_V_REL,
  mjMOUSE_MOVE_H_REL,
  mjMOUSE_TURN_V,
  mjMOUSE_TURN_H
} mjtMouse;

typedef enum mjtPertBit_ { mjPERT_TRANSLATE = 1, mjPERT_ROTATE = 2 } mjtPertBit;

// A user camera leaves mjvScene.camera as the caller set it.
typedef enum mjtCamera_ {
  mjCAMERA_FREE,
  mjCAMERA_TRACKING,
  mjCAMERA_FIXED,
  mjCAMERA_USER
} mjtCamera;

typedef enum mjtLabel_ {
  mjLABEL_NONE,
  mjLABEL_BODY,
  mjLABEL_JOINT,
  mjLABEL_GEOM,
  mjLABEL_SITE,
  mjLABEL_CAMERA,
  mjLABEL_LIGHT,
  mjLABEL_TENDON,
  mjLABEL_ACTUATOR,
  mjLABEL_CONSTRAINT,
  mjLABEL_FLEX,
  mjLABEL_SKIN,
  mjLABEL_SELECTION,
  mjLABEL_SELPNT,
  mjLABEL_CONTACTPOINT,
  mjLABEL_CONTACTFORCE,
  mjLABEL_ISLAND,
  mjNLABEL
} mjtLabel;

typedef enum mjtFrame_ {
  mjFRAME_NONE,
  mjFRAME_BODY,
  mjFRAME_GEOM,
  mjFRAME_SITE,
  mjFRAME_CAMERA,
  mjFRAME_LIGHT,
  mjFRAME_CONTACT,
  mjFRAME_WORLD,
  mjNFRAME
} mjtFrame;

// Indices into mjvOption.flags, which choose what goes into a scene.
typedef enum mjtVisFlag_ {
  mjVIS_CONVEXHULL,
  mjVIS_TEXTURE,
  mjVIS_JOINT,
  mjVIS_CAMERA,
  mjVIS_ACTUATOR,
  mjVIS_ACTIVATION,
  mjVIS_LIGHT,
  mjVIS_TENDON,
  mjVIS_RANGEFINDER,
  mjVIS_CONSTRAINT,
  mjVIS_INERTIA,
  mjVIS_SCLINERTIA,
  mjVIS_PERTFORCE,
  mjVIS_PERTOBJ,
  mjVIS_CONTACTPOINT,
  mjVIS_ISLAND,
  mjVIS_CONTACTFORCE,
  mjVIS_CONTACTSPLIT,
  mjVIS_TRANSPARENT,
  mjVIS_AUTOCONNECT,
  mjVIS_COM,
  mjVIS_SELECT,
  mjVIS_STATIC,
  mjVIS_SKIN,
  mjVIS_FLEXVERT,
  mjVIS_FLEXEDGE,
  mjVIS_FLEXFACE,
  mjVIS_FLEXSKIN,
  mjVIS_BODYBVH,
  mjVIS_MESHBVH,
  mjVIS_SDFITER,
  mjNVISFLAG
} mjtVisFlag;

// Indices into mjvScene.flags, which choose how a scene is drawn.
typedef enum mjtRndFlag_ {
  mjRND_SHADOW,
  mjRND_WIREFRAME,
  mjRND_REFLECTION,
  mjRND_ADDITIVE,
  mjRND_SKYBOX,
  mjRND_FOG,
  mjRND_HAZE,
  mjRND_DEPTH,
  mjRND_SEGMENT,
  mjRND_IDCOLOR,
  mjRND_CULL_FACE,
  mjRND_POST_PROCESSING,
  mjNRNDFLAG
} mjtRndFlag;

typedef enum mjtStereo_ { mjSTEREO_NONE, mjSTEREO_QUADBUFFERED, mjSTEREO_SIDEBYSIDE } mjtStereo;

// The selected body, and the pose that the mouse pulls it toward.
typedef struct mjvPerturb_ {
  int select;           // body, or 0 for none
  int flexselect;       // flex, or -1
  int skinselect;       // skin, or -1
  int active;           // mjtPertBit flags
  int active2;          // the same, for a second device
  mjtNum refpos[3];     // target of the body's center of mass
  mjtNum refquat[4];    // target of its principal axes
  mjtNum refselpos[3];  // target of the grabbed point
  mjtNum localpos[3];   // the grabbed point, in the body's frame
  mjtNum localmass;     // mass felt at that point
  mjtNum scale;         // length that one window height of dragging covers
} mjvPerturb;

// A camera as the user steers it.
typedef struct mjvCamera_ {
  int type;          // mjtCamera
  int fixedcamid;    // the model's camera, if fixed
  int trackbodyid;   // the body followed, if tracking
  mjtNum lookat[3];  // point in the middle of the view
  mjtNum distance;   // from the eye to that point
  mjtNum azimuth;    // heading of the view, in degrees from x toward y
  mjtNum elevation;  // its tilt above the horizon, in degrees
  int orthographic;  // whether the model asks for parallel projection
} mjvCamera;

// One eye. The frustum's edges are measured on the near plane.
typedef struct mjvGLCamera_ {
  float pos[3];                   // position
  float forward[3];               // direction of view
  float up[3];                    // toward the top of the image
  float frustum_center;           // midway between the left and right edges
  float frustum_width;            // from the middle to either side, or 0 to follow the viewport
  float frustum_bottom;           // lower edge
  float frustum_top;              // upper edge
  float frustum_near;             // nearest depth drawn
  float frustum_far;              // farthest depth drawn
  int orthographic;               // whether projection is parallel
  int projection;                 // mjtProjection
  float distortion[mjNDISTCOEF];  // of the lens, for other renderers
} mjvGLCamera;

// One shape to draw.
typedef struct mjvGeom_ {
  int type;             // mjtGeom
  int dataid;           // height field or plane; twice the mesh, plus 1 for its hull; or -1
  int objtype;          // mjtObj that it shows
  int objid;            // id of that object
  int category;         // mjtCatBit
  int matid;            // material, or -1
  int texid;            // texture, or -1 to take the material's
  int texuniform;       // whether the texture repeats per unit length
  int texcoord;         // whether the mesh has texture coordinates
  int segid;            // number in a segmentation image, or -1 to be left out
  float size[3];        // half-sizes along x, y and z; arrows and lines have their length in z
  float pos[3];         // position
  float mat[9];         // orientation
  float rgba[4];        // color and opacity
  float emission;       // share of the color that shows without light
  float specular;       // brightness of highlights
  float shininess;      // tightness of highlights
  float reflectance;    // strength of the mirror image
  float texrepeat[2];   // repeats of a 2D texture
  char label[100];      // text drawn at pos
  float camdist;        // distance from the eye; set by mjr_render
  float modelrbound;    // bounding radius of the model's geom, or 0
  mjtByte transparent;  // whether it was blended; set by mjr_render
  mjtByte castshadow;   // whether it casts shadows
} mjvGeom;

// One light.
typedef struct mjvLight_ {
  int id;                // in the model, or -1 for the headlight
  float pos[3];          // position
  float dir[3];          // direction in which it shines
  int type;              // mjtLightType
  int texid;             // texture of an image light
  float attenuation[3];  // constant, linear and quadratic terms of the divisor
  float cutoff;          // half-angle of a spot's cone, in degrees
  float exponent;        // how fast a spot dims off its axis
  float ambient[3];      // light from all sides
  float diffuse[3];      // light on surfaces that face it
  float specular[3];     // color of highlights
  mjtByte headlight;     // whether it moves with the camera
  mjtByte castshadow;    // whether it casts shadows
  float bulbradius;      // size of the source, for other renderers
  float intensity;       // candelas, for other renderers
  float range;           // reach, for other renderers
  float softness;        // blur of a spot's rim, for other renderers
} mjvLight;

// What goes into a scene.
typedef struct mjvOption_ {
  int label;                        // mjtLabel
  int frame;                        // mjtFrame
  mjtByte geomgroup[mjNGROUP];      // groups of geoms shown
  mjtByte sitegroup[mjNGROUP];      // groups of sites shown
  mjtByte jointgroup[mjNGROUP];     // groups of joints shown
  mjtByte tendongroup[mjNGROUP];    // groups of tendons shown
  mjtByte actuatorgroup[mjNGROUP];  // groups of actuators shown
  mjtByte flexgroup[mjNGROUP];      // groups of flexes shown
  mjtByte skingroup[mjNGROUP];      // groups of skins shown
  mjtByte flags[mjNVISFLAG];        // by mjtVisFlag
  int bvh_depth;                    // level of the bounding box trees shown
  int flex_layer;                   // layer of a solid flex's elements shown
  float offset[3];                  // added to the position of all that is shown
} mjvOption;

// All that one image shows.
typedef struct mjvScene_ {
  int maxgeom;     // room in geoms
  int ngeom;       // shapes in use
  mjvGeom* geoms;  // the shapes
  int* geomorder;  // the blended shapes, farthest first; set by mjr_render

  int nflex;            // flexes
  int* flexedgeadr;     // first edge of each
  int* flexedgenum;     // its edges
  int* flexvertadr;     // first vertex of each
  int* flexvertnum;     // its vertices
  int* flexfaceadr;     // first triangle of each
  int* flexfacenum;     // room for its triangles
  int* flexfaceused;    // its triangles in use
  int* flexedge;        // two vertices per edge
  float* flexvert;      // three coordinates per vertex
  float* flexface;      // three corners per triangle
  float* flexnormal;    // a normal per corner
  float* flextexcoord;  // two texture coordinates per corner
  mjtByte flexvertopt;  // whether vertices are drawn
  mjtByte flexedgeopt;  // whether edges are drawn
  mjtByte flexfaceopt;  // whether the faces of elements are drawn
  mjtByte flexskinopt;  // whether a smooth surface replaces those three

  int nskin;          // skins
  int* skinfacenum;   // triangles of each
  int* skinvertadr;   // first vertex of each
  int* skinvertnum;   // its vertices
  float* skinvert;    // three coordinates per vertex
  float* skinnormal;  // a normal per vertex

  int nlight;                   // lights in use
  mjvLight lights[mjMAXLIGHT];  // the lights
  mjvGLCamera camera[2];        // left and right eye, in the room

  mjtByte enabletransform;  // whether the next three place the model in the room
  float translate[3];       // where its origin is
  float rotate[4];          // how it is turned
  float scale;              // how much it is enlarged

  int stereo;                 // mjtStereo
  mjtByte flags[mjNRNDFLAG];  // by mjtRndFlag
  int framewidth;             // pixels of border around the image
  float framergb[3];          // color of the border
  int status;                 // 1 once geoms has overflowed
} mjvScene;

// A line plot.
typedef struct mjvFigure_ {
  int flg_legend;        // whether lines are named
  int flg_ticklabel[2];  // whether the x and y ticks have numbers
  int flg_extend;        // whether the ranges grow to hold the data
  int flg_barplot;       // whether points are joined in pairs only
  int flg_selection;     // whether a vertical line marks `selection`
  int flg_symmetric;     // whether the y range is centered on zero

  float linewidth;              // of the data, in pixels
  float gridwidth;              // of the grid, in pixels
  int gridsize[2];              // ticks along x and y
  float gridrgb[3];             // color of the grid
  float figurergba[4];          // color of the margins
  float panergba[4];            // color behind the data
  float legendrgba[4];          // color behind the legend
  float textrgb[3];             // color of text
  float linergb[mjMAXLINE][3];  // color of each line
  float range[2][2];            // limits of x and y; an empty range fits the data
  char xformat[20];             // printf format of the x ticks
  char yformat[20];             // printf format of the y ticks
  char minwidth[20];            // the y ticks get at least the room of this text

  char title[1000];               // two spaces part the titles of subplots
  char xlabel[100];               // text under the x axis
  char linename[mjMAXLINE][100];  // name of each line

  int legendoffset;  // entries of the legend that are skipped
  int subplot;       // which part of the title stands out
  int highlight[2];  // a pixel; the legend entry under it stands out
  int highlightid;   // the line that stands out otherwise, or -1
  float selection;   // x of the vertical line

  int linepnt[mjMAXLINE];                       // points on each line
  float linedata[mjMAXLINE][2 * mjMAXLINEPNT];  // x and y of each point

  int xaxispixel[2];   // ends of the x axis in pixels; set by mjr_figure
  int yaxispixel[2];   // ends of the y axis in pixels; set by mjr_figure
  float xaxisdata[2];  // values at the ends of the x axis; set by mjr_figure
  float yaxisdata[2];  // values at the ends of the y axis; set by mjr_figure
} mjvFigure;

#endif  // SUPPLE_SCENE_TYPES_H_
