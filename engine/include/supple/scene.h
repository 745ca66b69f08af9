// Building scenes, and steering cameras and bodies with the mouse. None of this needs OpenGL.
//
// Drags (reldx, reldy) are in window heights, rightward and downward.
#ifndef SUPPLE_SCENE_H_
#define SUPPLE_SCENE_H_

#include <supple/data.h>
#include <supple/scene_types.h>

#ifdef __cplusplus
extern "C" {
#endif

MJAPI extern const char* mjLABELSTRING[mjNLABEL];
MJAPI extern const char* mjFRAMESTRING[mjNFRAME];
// For each flag: its name, its default as "0" or "1", and its key.
MJAPI extern const char* mjVISSTRING[mjNVISFLAG][3];
MJAPI extern const char* mjRNDSTRING[mjNRNDFLAG][3];

// Fills in a free camera that looks at the origin.
MJAPI void mjv_defaultCamera(mjvCamera* cam);
// Fills in a free camera that frames the model.
MJAPI void mjv_defaultFreeCamera(const mjModel* m, mjvCamera* cam);
// Selects nothing.
MJAPI void mjv_defaultPerturb(mjvPerturb* pert);
// Fills in the default choice of what is shown.
MJAPI void mjv_defaultOption(mjvOption* opt);
// Fills in an empty plot.
MJAPI void mjv_defaultFigure(mjvFigure* fig);
// Zeroes a scene that holds no memory yet.
MJAPI void mjv_defaultScene(mjvScene* scn);

// Frees a scene, then gives it room for `maxgeom` shapes and the model's flexes and skins.
// Sizes: m? = 1
MJAPI void mjv_makeScene(const mjModel* m, mjvScene* scn, int maxgeom);
// Frees a scene's memory.
MJAPI void mjv_freeScene(mjvScene* scn);
// Replaces the scene with the model in its present state. `catmask` holds mjtCatBit flags.
// Sizes: pert? = 1; cam? = 1
MJAPI void mjv_updateScene(const mjModel* m, mjData* d, const mjvOption* opt,
                           const mjvPerturb* pert, mjvCamera* cam, int catmask, mjvScene* scn);
// Adds the model's shapes to those already in the scene.
// Sizes: pert? = 1
MJAPI void mjv_addGeoms(const mjModel* m, mjData* d, const mjvOption* opt, const mjvPerturb* pert,
                        int catmask, mjvScene* scn);
// Replaces the scene's lights with the headlight and the model's.
MJAPI void mjv_makeLights(const mjModel* m, const mjData* d, mjvScene* scn);
// Places the scene's eyes. A tracking camera first moves to its body.
// Sizes: cam? = 1
MJAPI void mjv_updateCamera(const mjModel* m, const mjData* d, mjvCamera* cam, mjvScene* scn);
// Moves the scene's skins to follow their bones.
MJAPI void mjv_updateSkin(const mjModel* m, const mjData* d, mjvScene* scn);

// Fills in a shape of an mjtGeom type, with defaults for whatever is null.
// Sizes: size? = 3; pos? = 3; mat? = 9; rgba? = 4
MJAPI void mjv_initGeom(mjvGeom* geom, int type, const mjtNum size[3], const mjtNum pos[3],
                        const mjtNum mat[9], const float rgba[4]);
// Lays a capsule, cylinder, arrow or line between two points. A line's width is in pixels.
MJAPI void mjv_connector(mjvGeom* geom, int type, mjtNum width, const mjtNum from[3],
                         const mjtNum to[3]);

// Copies a model into one of equal sizes, leaving out meshes, textures and the like.
MJAPI void mjv_copyModel(mjModel* dest, const mjModel* src);
// Copies data for display, into a new one if `dest` is null.
MJAPI mjData* mjv_copyData(mjData* dest, const mjModel* m, const mjData* src);

// Where a camera is, and its axes.
// Sizes: headpos? = 3; forward? = 3; up? = 3; right? = 3
MJAPI void mjv_cameraFrame(mjtNum headpos[3], mjtNum forward[3], mjtNum up[3], mjtNum right[3],
                           const mjData* d, const mjvCamera* cam);
// How far a camera's frustum reaches: up and down, left and right, near and far.
// Sizes: zver? = 2; zhor? = 2; zclip? = 2
MJAPI void mjv_cameraFrustum(float zver[2], float zhor[2], float zclip[2], const mjModel* m,
                             const mjvCamera* cam);
// A camera as a single eye.
MJAPI mjvGLCamera mjv_camera2GLCamera(const mjModel* m, const mjData* d, const mjvCamera* cam);
// The eye midway between two.
MJAPI mjvGLCamera mjv_averageCamera(const mjvGLCamera* cam1, const mjvGLCamera* cam2);
// The height of the view at unit distance.
MJAPI mjtNum mjv_frustumHeight(const mjvScene* scn);
// Turns `vec` about z, by the angle that takes y to the heading of `forward`.
MJAPI void mjv_alignToCamera(mjtNum res[3], const mjtNum vec[3], const mjtNum forward[3]);
// Applies an mjtMouse drag to a free or tracking camera.
MJAPI void mjv_moveCamera(const mjModel* m, int action, mjtNum reldx, mjtNum reldy, mjvCamera* cam);

// A pose in the room, as the model sees it.
MJAPI void mjv_room2model(mjtNum modelpos[3], mjtNum modelquat[4], const mjtNum roompos[3],
                          const mjtNum roomquat[4], const mjvScene* scn);
// A pose in the model, as the room sees it.
MJAPI void mjv_model2room(mjtNum roompos[3], mjtNum roomquat[4], const mjtNum modelpos[3],
                          const mjtNum modelquat[4], const mjvScene* scn);
// The point between the eyes and its axes, in the model.
// Sizes: headpos? = 3; forward? = 3; up? = 3
MJAPI void mjv_cameraInModel(mjtNum headpos[3], mjtNum forward[3], mjtNum up[3],
                             const mjvScene* scn);
// The point between the eyes and its axes, in the room.
// Sizes: headpos? = 3; forward? = 3; up? = 3
MJAPI void mjv_cameraInRoom(mjtNum headpos[3], mjtNum forward[3], mjtNum up[3],
                            const mjvScene* scn);
// Applies an mjtMouse drag to the model's place in the room.
MJAPI void mjv_moveModel(const mjModel* m, int action, mjtNum reldx, mjtNum reldy,
                         const mjtNum roomup[3], mjvScene* scn);

// The body seen at a point of the view, or -1. relx and rely run from 0 to 1, from the lower left.
// Sizes: geomid? = 1; flexid? = 1; skinid? = 1
MJAPI int mjv_select(const mjModel* m, const mjData* d, const mjvOption* vopt, mjtNum aspectratio,
                     mjtNum relx, mjtNum rely, const mjvScene* scn, mjtNum selpnt[3], int geomid[1],
                     int flexid[1], int skinid[1]);
// Starts a drag: puts the target where the selected body is.
MJAPI void mjv_initPerturb(const mjModel* m, mjData* d, const mjvScene* scn, mjvPerturb* pert);
// Applies an mjtMouse drag to the target.
MJAPI void mjv_movePerturb(const mjModel* m, const mjData* d, int action, mjtNum reldx,
                           mjtNum reldy, const mjvScene* scn, mjvPerturb* pert);
// Puts a selected mocap body at the target. If `flg_paused`, moves a floating body there too.
MJAPI void mjv_applyPerturbPose(const mjModel* m, mjData* d, const mjvPerturb* pert,
                                int flg_paused);
// Sets the selected body's xfrc_applied to a damped spring toward the target.
MJAPI void mjv_applyPerturbForce(const mjModel* m, mjData* d, const mjvPerturb* pert);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_SCENE_H_
