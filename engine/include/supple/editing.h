// Building and editing an mjSpec. An element lives as long as the spec that it is in.
#ifndef SUPPLE_EDITING_H_
#define SUPPLE_EDITING_H_

#include <supple/data.h>
#include <supple/spec.h>

#ifdef __cplusplus
extern "C" {
#endif

// Generated meshes.
typedef enum mjtMeshBuiltin_ {
  mjMESH_BUILTIN_NONE,
  mjMESH_BUILTIN_SPHERE,
  mjMESH_BUILTIN_HEMISPHERE,
  mjMESH_BUILTIN_CONE,
  mjMESH_BUILTIN_SUPERSPHERE,
  mjMESH_BUILTIN_SUPERTORUS,
  mjMESH_BUILTIN_WEDGE,
  mjMESH_BUILTIN_PLATE,
  mjMESH_BUILTIN_GRID,
  mjMESH_BUILTIN_BOX,
  mjMESH_BUILTIN_CYLINDER,
  mjMESH_BUILTIN_ELLIPSOID,
  mjMESH_BUILTIN_SQUARE,
  mjMESH_BUILTIN_DISC
} mjtMeshBuiltin;

// Timed parts of a compilation.
typedef enum mjtCTimer_ {
  mjCTIMER_TOTAL,
  mjCTIMER_ASSETS,
  mjCTIMER_TEXTURE,
  mjCTIMER_MESH_LOAD,
  mjCTIMER_MESH_HULL,
  mjCTIMER_MESH_POLYGON,
  mjCTIMER_MESH_INERTIA,
  mjCTIMER_MESH_BVH,
  mjCTIMER_MESH_OCTREE,
  mjNCTIMER
} mjtCTimer;

// A default class: the values that new elements start from.
typedef struct mjsDefault_ {
  mjsElement* element;
  mjsJoint* joint;
  mjsGeom* geom;
  mjsSite* site;
  mjsCamera* camera;
  mjsLight* light;
  mjsFlex* flex;
  mjsMesh* mesh;
  mjsTexture* texture;
  mjsMaterial* material;
  mjsPair* pair;
  mjsEquality* equality;
  mjsTendon* tendon;
  mjsActuator* actuator;
} mjsDefault;

// One object on a tendon's path.
typedef struct mjsWrap_ {
  mjsElement* element;
  mjtWrap type;
  double turns;    // wound on a spool at qpos0, or NaN if it is not one
  double capstan;  // friction coefficient of its bend
  mjString* info;
} mjsWrap;

// Frees a user's value.
typedef void (*mjfCleanup)(const void* data);

// An empty model.
MJAPI mjSpec* mj_makeSpec(void);
// A copy that shares nothing with the original.
MJAPI mjSpec* mj_copySpec(const mjSpec* s);
// Compiles into `m` and `d`, which may be null, keeping the state of the elements that remain.
// Gives 0, or -1, sets mjs_getError and leaves both as they were.
MJAPI int mj_recompile(mjSpec* s, const mjVFS* vfs, mjModel* m, mjData* d);
// Declares a plugin. Gives 0, or -1 if it is not registered.
MJAPI int mjs_activatePlugin(mjSpec* s, const char* name);
// Whether attaching to this spec copies the child. By default it moves it. Gives 0.
MJAPI int mjs_setDeepCopy(mjSpec* s, int deepcopy);
// How many warnings the last compilation gave.
MJAPI int mjs_numWarnings(const mjSpec* spec);
// One of them, or null.
MJAPI const char* mjs_getWarning(const mjSpec* spec, int index);
// Whether it gave warnings but no error.
MJAPI int mjs_isWarning(mjSpec* s);
// The seconds that it spent on each mjtCTimer.
MJAPI const double* mjs_getTimer(mjSpec* s);

// Puts a body, a frame or a whole spec into a frame, a body or the place of a site, with all that
// refers to it. Gives the body or frame there, or null and sets mjs_getError.
MJAPI mjsElement* mjs_attach(mjsElement* parent, const mjsElement* child, const char* prefix,
                             const char* suffix);
// Removes an element. A body or a frame takes its contents, and all that refers to them. Gives 0,
// or -1 and sets mjs_getError.
MJAPI int mjs_delete(mjSpec* spec, mjsElement* element);
// Replaces a body by a frame with its contents, and sets `body` to null.
MJAPI mjsFrame* mjs_bodyToFrame(mjsBody** body);
// Merges each body that cannot move into its parent, and leaves a frame in its place. These three
// give how many elements went, or -1 and set mjs_getError. `vfs` may be null.
MJAPI int mjs_fuseStatic(mjSpec* s, const mjVFS* vfs);
// Removes what is only drawn. `vfs` may be null.
MJAPI int mjs_discardVisual(mjSpec* s, const mjVFS* vfs);
// Keeps one of each set of meshes or textures that would compile alike.
MJAPI int mjs_dedupAssets(mjSpec* s);
// Gives a body, as its own, the inertia that compiling would infer. Gives 0, or -1 and sets
// mjs_getError. `vfs` may be null.
MJAPI int mjs_adoptInertial(mjsBody* body, const mjVFS* vfs);

// Adds a body to a body. `def` may be null.
MJAPI mjsBody* mjs_addBody(mjsBody* body, const mjsDefault* def);
// Adds a site to a body. `def` may be null.
MJAPI mjsSite* mjs_addSite(mjsBody* body, const mjsDefault* def);
// Adds a joint to a body. `def` may be null.
MJAPI mjsJoint* mjs_addJoint(mjsBody* body, const mjsDefault* def);
// Adds a geom to a body. `def` may be null.
MJAPI mjsGeom* mjs_addGeom(mjsBody* body, const mjsDefault* def);
// Adds a camera to a body. `def` may be null.
MJAPI mjsCamera* mjs_addCamera(mjsBody* body, const mjsDefault* def);
// Adds a light to a body. `def` may be null.
MJAPI mjsLight* mjs_addLight(mjsBody* body, const mjsDefault* def);
// Adds a free joint, which no default class affects.
MJAPI mjsJoint* mjs_addFreeJoint(mjsBody* body);
// Adds a frame. `parentframe` may be null.
MJAPI mjsFrame* mjs_addFrame(mjsBody* body, mjsFrame* parentframe);
// Adds an actuator. `def` may be null.
MJAPI mjsActuator* mjs_addActuator(mjSpec* s, const mjsDefault* def);
// Adds a pair. `def` may be null.
MJAPI mjsPair* mjs_addPair(mjSpec* s, const mjsDefault* def);
// Adds an equality. `def` may be null.
MJAPI mjsEquality* mjs_addEquality(mjSpec* s, const mjsDefault* def);
// Adds a tendon. `def` may be null.
MJAPI mjsTendon* mjs_addTendon(mjSpec* s, const mjsDefault* def);
// Adds a mesh. `def` may be null.
MJAPI mjsMesh* mjs_addMesh(mjSpec* s, const mjsDefault* def);
// Adds a material. `def` may be null.
MJAPI mjsMaterial* mjs_addMaterial(mjSpec* s, const mjsDefault* def);
// Adds a sensor.
MJAPI mjsSensor* mjs_addSensor(mjSpec* s);
// Adds a flex.
MJAPI mjsFlex* mjs_addFlex(mjSpec* s);
// The same, in a class. `def` may be null.
MJAPI mjsFlex* mjs_addFlexDefault(mjSpec* s, const mjsDefault* def);
// Adds an exclusion.
MJAPI mjsExclude* mjs_addExclude(mjSpec* s);
// Adds a numeric.
MJAPI mjsNumeric* mjs_addNumeric(mjSpec* s);
// Adds a text.
MJAPI mjsText* mjs_addText(mjSpec* s);
// Adds a tuple.
MJAPI mjsTuple* mjs_addTuple(mjSpec* s);
// Adds a keyframe.
MJAPI mjsKey* mjs_addKey(mjSpec* s);
// Adds a plugin instance.
MJAPI mjsPlugin* mjs_addPlugin(mjSpec* s);
// Adds a height field.
MJAPI mjsHField* mjs_addHField(mjSpec* s);
// Adds a skin.
MJAPI mjsSkin* mjs_addSkin(mjSpec* s);
// Adds a spring bone.
MJAPI mjsSpringBone* mjs_addSpringBone(mjSpec* s);
// Adds a texture. `def` may be null.
MJAPI mjsTexture* mjs_addTexture(mjSpec* s, const mjsDefault* def);
// Adds a class inside `parent`, or else the main one. Gives null if the name is taken.
MJAPI mjsDefault* mjs_addDefault(mjSpec* s, const char* classname, const mjsDefault* parent);
// Does what <flexcomp> does. A pointer may be null. On failure gives null and sets mjs_getError.
MJAPI mjsFlex* mjs_makeFlex(mjsBody* body, const char* name, const char* type, int dim,
                            const char* dof, const int count[3], const int cellcount[3],
                            const double spacing[3], const double scale[3], double radius,
                            double mass, double inertiabox, int equality, int rigid, int flatskin,
                            int elastic2d, const double pos[3], const double quat[4],
                            const double origin[3], const char* file, const mjVFS* vfs);
// The same, in a class. `def` may be null.
MJAPI mjsFlex* mjs_makeFlexDefault(mjsBody* body, const char* name, const char* type, int dim,
                                   const char* dof, const int count[3], const int cellcount[3],
                                   const double spacing[3], const double scale[3], double radius,
                                   double mass, double inertiabox, int equality, int rigid,
                                   int flatskin, int elastic2d, const double pos[3],
                                   const double quat[4], const double origin[3], const char* file,
                                   const mjVFS* vfs, const mjsDefault* def);
// Generates the vertices of a mesh. Gives 0, or -1 and sets mjs_getError.
MJAPI int mjs_makeMesh(mjsMesh* mesh, mjtMeshBuiltin builtin, double* params, int nparams);

// Extends a tendon's path through a site.
MJAPI mjsWrap* mjs_wrapSite(mjsTendon* tendon, const char* name);
// Extends it around a geom. `sidesite` may be null.
MJAPI mjsWrap* mjs_wrapGeom(mjsTendon* tendon, const char* name, const char* sidesite);
// Adds a joint to a fixed tendon.
MJAPI mjsWrap* mjs_wrapJoint(mjsTendon* tendon, const char* name, double coef);
// Starts a branch of the path.
MJAPI mjsWrap* mjs_wrapPulley(mjsTendon* tendon, double divisor);
// The number of objects on the path.
MJAPI int mjs_getWrapNum(const mjsTendon* tendonspec);
// One of them.
MJAPI mjsWrap* mjs_getWrap(const mjsTendon* tendonspec, int i);
// Its site, geom or joint, or null.
MJAPI mjsElement* mjs_getWrapTarget(const mjsWrap* wrap);
// Its side site, or null.
MJAPI mjsSite* mjs_getWrapSideSite(const mjsWrap* wrap);
// The divisor of a pulley.
MJAPI double mjs_getWrapDivisor(const mjsWrap* wrap);
// The weight of a joint.
MJAPI double mjs_getWrapCoef(const mjsWrap* wrap);

// Does what <motor> does. Each of these gives an empty string, or else the error. Their pointers
// may be null.
MJAPI const char* mjs_setToMotor(mjsActuator* actuator);
// Does what <position> does.
MJAPI const char* mjs_setToPosition(mjsActuator* actuator, double kp, double kv[1],
                                    double dampratio[1], double timeconst[1], double inheritrange);
// Does what <intvelocity> does.
MJAPI const char* mjs_setToIntVelocity(mjsActuator* actuator, double kp, double kv[1],
                                       double dampratio[1], double timeconst[1],
                                       double inheritrange);
// Does what <velocity> does.
MJAPI const char* mjs_setToVelocity(mjsActuator* actuator, double kv);
// Does what <orientation> does.
MJAPI const char* mjs_setToOrientation(mjsActuator* actuator, double kp, double kv[1],
                                       double dampratio[1], int ctrlspec);
// Does what <pid> does.
MJAPI const char* mjs_setToPID(mjsActuator* actuator, double kp, double kv[1], double dampratio[1],
                               double ki[1], double imax[1], double slewmax[1], double inheritrange,
                               int ctrlspec);
// Does what <damper> does.
MJAPI const char* mjs_setToDamper(mjsActuator* actuator, double kv);
// Does what <cylinder> does. A negative diameter is not given.
MJAPI const char* mjs_setToCylinder(mjsActuator* actuator, double timeconst, double bias,
                                    double area, double diameter);
// Does what <muscle> does. A negative number is not given.
MJAPI const char* mjs_setToMuscle(mjsActuator* actuator, double timeconst[2], double tausmooth,
                                  double range[2], double force, double scale, double lmin,
                                  double lmax, double vmax, double fpmax, double fvmax);
// Does what <adhesion> does.
MJAPI const char* mjs_setToAdhesion(mjsActuator* actuator, double gain);
// Does what <dcmotor> does.
MJAPI const char* mjs_setToDCMotor(mjsActuator* actuator, double motorconst[2], double resistance,
                                   double nominal[3], double saturation[3], double inductance[2],
                                   double cogging[3], double controller[6], double thermal[6],
                                   double lugre[5], int ctrlspec);

// The spec that an element is in.
MJAPI mjSpec* mjs_getSpec(const mjsElement* element);
// A spec with the settings of the one that it was made in.
MJAPI mjSpec* mjs_getOriginSpec(const mjsElement* element);
// The compiler options that apply to it.
MJAPI mjsCompiler* mjs_getCompiler(const mjsElement* element);
// A model among the assets, or null.
MJAPI mjSpec* mjs_findSpec(const mjSpec* spec, const char* name);
// The element of this type and name, or null.
MJAPI mjsElement* mjs_findElement(const mjSpec* s, mjtObj type, const char* name);
// The body of this name, or null.
MJAPI mjsBody* mjs_findBody(const mjSpec* s, const char* name);
// The frame of this name, or null.
MJAPI mjsFrame* mjs_findFrame(const mjSpec* s, const char* name);
// The body of this name below `body`, or null.
MJAPI mjsBody* mjs_findChild(const mjsBody* body, const char* name);
// The body that an element is in, or null.
MJAPI mjsBody* mjs_getParent(const mjsElement* element);
// The frame that it is in, or null.
MJAPI mjsFrame* mjs_getFrame(const mjsElement* element);
// Puts it in a frame of its body. Gives 0, or -1 and sets mjs_getError.
MJAPI int mjs_setFrame(mjsElement* dest, mjsFrame* frame);
// Its default class.
MJAPI mjsDefault* mjs_getDefault(const mjsElement* element);
// Sets the class that it is saved with, or that of a body's new children. Its values stay.
MJAPI void mjs_setDefault(mjsElement* element, const mjsDefault* def);
// The class of this name, or null.
MJAPI mjsDefault* mjs_findDefault(const mjSpec* s, const char* classname);
// The main class.
MJAPI mjsDefault* mjs_getSpecDefault(const mjSpec* s);
// Its id in the last compiled model, or -1.
MJAPI int mjs_getId(const mjsElement* element);
// Its name.
MJAPI mjString* mjs_getName(mjsElement* element);
// Names it. Gives 0. A name that is used twice is an error when the spec is compiled.
MJAPI int mjs_setName(mjsElement* element, const char* name);
// The first element of a type in a body or, with `recurse`, at any depth below it. Null if there is
// none.
MJAPI mjsElement* mjs_firstChild(const mjsBody* body, mjtObj type, int recurse);
// The one after `child`, or null.
MJAPI mjsElement* mjs_nextChild(const mjsBody* body, const mjsElement* child, int recurse);
// The first element of a type, or null.
MJAPI mjsElement* mjs_firstElement(const mjSpec* s, mjtObj type);
// The next of its type, or null.
MJAPI mjsElement* mjs_nextElement(const mjSpec* s, const mjsElement* element);
// How many numbers a sensor gives, or -1 if only compiling can tell.
MJAPI int mjs_sensorDim(const mjsSensor* sensor);
// Fills `quat` unless the orientation is one already. Gives null, or else the error.
MJAPI const char* mjs_resolveOrientation(double quat[4], mjtByte degree, const char* sequence,
                                         const mjsOrientation* orientation);

// Sets a string.
MJAPI void mjs_setString(mjString* dest, const char* text);
// Its characters.
MJAPI const char* mjs_getString(const mjString* source);
// Sets a list of strings to the words of `text`.
MJAPI void mjs_setStringVec(mjStringVec* dest, const char* text);
// Sets one string of a list. False if there is no such place.
MJAPI mjtBool mjs_setInStringVec(mjStringVec* dest, int i, const char* text);
// One string of a list, or null if there is no such place.
MJAPI const char* mjs_getInStringVec(const mjStringVec* source, int i);
// Extends a list of strings.
MJAPI void mjs_appendString(mjStringVec* dest, const char* text);
// Sets a list of bytes.
MJAPI void mjs_setBuffer(mjByteVec* dest, const void* array, int size);
// Sets a list of integers.
MJAPI void mjs_setInt(mjIntVec* dest, const int* array, int size);
// Sets a list of floats.
MJAPI void mjs_setFloat(mjFloatVec* dest, const float* array, int size);
// Sets a list of doubles.
MJAPI void mjs_setDouble(mjDoubleVec* dest, const double* array, int size);
// Its numbers. `size` may be null.
MJAPI const double* mjs_getDouble(const mjDoubleVec* source, int* size);
// Extends a list of lists of integers.
MJAPI void mjs_appendIntVec(mjIntVecVec* dest, const int* array, int size);
// Extends a list of lists of floats.
MJAPI void mjs_appendFloatVec(mjFloatVecVec* dest, const float* array, int size);
// Configures an instance from a std::map<std::string, std::string, std::less<>>.
MJAPI void mjs_setPluginAttributes(mjsPlugin* plugin, void* attributes);
// Its configuration, as such a map.
MJAPI const void* mjs_getPluginAttributes(const mjsPlugin* plugin);
// Keeps a pointer of the user's with an element.
MJAPI void mjs_setUserValue(mjsElement* element, const char* key, const void* data);
// The same, with a function to call when no element holds it any longer.
MJAPI void mjs_setUserValueWithCleanup(mjsElement* element, const char* key, const void* data,
                                       mjfCleanup cleanup);
// That pointer, or null.
MJAPI const void* mjs_getUserValue(mjsElement* element, const char* key);
// Forgets it.
MJAPI void mjs_deleteUserValue(mjsElement* element, const char* key);

// The element as a body, or null if it is of another kind.
MJAPI mjsBody* mjs_asBody(mjsElement* element);
// The element as a site, or null if it is of another kind.
MJAPI mjsSite* mjs_asSite(mjsElement* element);
// The element as a joint, or null if it is of another kind.
MJAPI mjsJoint* mjs_asJoint(mjsElement* element);
// The element as a geom, or null if it is of another kind.
MJAPI mjsGeom* mjs_asGeom(mjsElement* element);
// The element as a camera, or null if it is of another kind.
MJAPI mjsCamera* mjs_asCamera(mjsElement* element);
// The element as a light, or null if it is of another kind.
MJAPI mjsLight* mjs_asLight(mjsElement* element);
// The element as a frame, or null if it is of another kind.
MJAPI mjsFrame* mjs_asFrame(mjsElement* element);
// The element as an actuator, or null if it is of another kind.
MJAPI mjsActuator* mjs_asActuator(mjsElement* element);
// The element as a pair, or null if it is of another kind.
MJAPI mjsPair* mjs_asPair(mjsElement* element);
// The element as an equality, or null if it is of another kind.
MJAPI mjsEquality* mjs_asEquality(mjsElement* element);
// The element as a tendon, or null if it is of another kind.
MJAPI mjsTendon* mjs_asTendon(mjsElement* element);
// The element as a mesh, or null if it is of another kind.
MJAPI mjsMesh* mjs_asMesh(mjsElement* element);
// The element as a material, or null if it is of another kind.
MJAPI mjsMaterial* mjs_asMaterial(mjsElement* element);
// The element as a sensor, or null if it is of another kind.
MJAPI mjsSensor* mjs_asSensor(mjsElement* element);
// The element as a flex, or null if it is of another kind.
MJAPI mjsFlex* mjs_asFlex(mjsElement* element);
// The element as an exclusion, or null if it is of another kind.
MJAPI mjsExclude* mjs_asExclude(mjsElement* element);
// The element as a numeric, or null if it is of another kind.
MJAPI mjsNumeric* mjs_asNumeric(mjsElement* element);
// The element as a text, or null if it is of another kind.
MJAPI mjsText* mjs_asText(mjsElement* element);
// The element as a tuple, or null if it is of another kind.
MJAPI mjsTuple* mjs_asTuple(mjsElement* element);
// The element as a keyframe, or null if it is of another kind.
MJAPI mjsKey* mjs_asKey(mjsElement* element);
// The element as a plugin instance, or null if it is of another kind.
MJAPI mjsPlugin* mjs_asPlugin(mjsElement* element);
// The element as a height field, or null if it is of another kind.
MJAPI mjsHField* mjs_asHField(mjsElement* element);
// The element as a skin, or null if it is of another kind.
MJAPI mjsSkin* mjs_asSkin(mjsElement* element);
// The element as a spring bone, or null if it is of another kind.
MJAPI mjsSpringBone* mjs_asSpringBone(mjsElement* element);
// The element as a texture, or null if it is of another kind.
MJAPI mjsTexture* mjs_asTexture(mjsElement* element);

// Fills a struct of the user's own with the initial values. Its strings and lists are null.
MJAPI void mjs_defaultSpec(mjSpec* spec);
// The same for an orientation.
MJAPI void mjs_defaultOrientation(mjsOrientation* orient);
// The same for a body.
MJAPI void mjs_defaultBody(mjsBody* body);
// The same for a site.
MJAPI void mjs_defaultSite(mjsSite* site);
// The same for a joint.
MJAPI void mjs_defaultJoint(mjsJoint* joint);
// The same for a geom.
MJAPI void mjs_defaultGeom(mjsGeom* geom);
// The same for a camera.
MJAPI void mjs_defaultCamera(mjsCamera* camera);
// The same for a light.
MJAPI void mjs_defaultLight(mjsLight* light);
// The same for a frame.
MJAPI void mjs_defaultFrame(mjsFrame* frame);
// The same for an actuator.
MJAPI void mjs_defaultActuator(mjsActuator* actuator);
// The same for a pair.
MJAPI void mjs_defaultPair(mjsPair* pair);
// The same for an equality.
MJAPI void mjs_defaultEquality(mjsEquality* equality);
// The same for a tendon.
MJAPI void mjs_defaultTendon(mjsTendon* tendon);
// The same for a mesh.
MJAPI void mjs_defaultMesh(mjsMesh* mesh);
// The same for a material.
MJAPI void mjs_defaultMaterial(mjsMaterial* material);
// The same for a sensor.
MJAPI void mjs_defaultSensor(mjsSensor* sensor);
// The same for a flex.
MJAPI void mjs_defaultFlex(mjsFlex* flex);
// The same for a numeric.
MJAPI void mjs_defaultNumeric(mjsNumeric* numeric);
// The same for a text.
MJAPI void mjs_defaultText(mjsText* text);
// The same for a tuple.
MJAPI void mjs_defaultTuple(mjsTuple* tuple);
// The same for a keyframe.
MJAPI void mjs_defaultKey(mjsKey* key);
// The same for a plugin instance.
MJAPI void mjs_defaultPlugin(mjsPlugin* plugin);
// The same for a height field.
MJAPI void mjs_defaultHField(mjsHField* hfield);
// The same for a skin.
MJAPI void mjs_defaultSkin(mjsSkin* skin);
// The same for a spring bone.
MJAPI void mjs_defaultSpringBone(mjsSpringBone* springbone);
// The same for a texture.
MJAPI void mjs_defaultTexture(mjsTexture* texture);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_EDITING_H_
