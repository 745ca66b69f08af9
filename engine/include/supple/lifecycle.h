// Loading, creating, copying and resetting models and data.
#ifndef SUPPLE_LIFECYCLE_H_
#define SUPPLE_LIFECYCLE_H_

#include <supple/data.h>
#include <supple/spec.h>

#ifdef __cplusplus
extern "C" {
#endif

// Starts an empty set of in-memory files.
MJAPI void mj_defaultVFS(mjVFS* vfs);
// Copies a file from disk. Gives 0, or 2 if the name is taken, or -1 if it cannot be read.
MJAPI int mj_addFileVFS(mjVFS* vfs, const char* directory, const char* filename);
// Copies a buffer. Gives 0, or 2 if the name is taken.
MJAPI int mj_addBufferVFS(mjVFS* vfs, const char* name, const void* buffer, int nbuffer);
// Gives 0, or -1 if there is no such file.
MJAPI int mj_deleteFileVFS(mjVFS* vfs, const char* filename);
// Frees all the files.
MJAPI void mj_deleteVFS(mjVFS* vfs);

// Reads and compiles MJCF. On failure gives null and fills `error`. `vfs` may be null.
MJAPI mjModel* mj_loadXML(const char* filename, const mjVFS* vfs, char* error, int error_sz);
// Reads an MJCF file without compiling it.
MJAPI mjSpec* mj_parseXML(const char* filename, const mjVFS* vfs, char* error, int error_sz);
// Reads MJCF text without compiling it.
MJAPI mjSpec* mj_parseXMLString(const char* xml, const mjVFS* vfs, char* error, int error_sz);
// Compiles a spec. On failure gives null, and mjs_getError has the reason.
MJAPI mjModel* mj_compile(mjSpec* s, const mjVFS* vfs);
// Why the last compilation failed, or an empty string.
MJAPI const char* mjs_getError(mjSpec* s);
// Frees a spec.
MJAPI void mj_deleteSpec(mjSpec* s);

// Fills in the default physics options.
MJAPI void mj_defaultOption(mjOption* opt);
// Fills in the default display options.
MJAPI void mj_defaultVisual(mjVisual* vis);
// Fills in the default options of the length range search.
MJAPI void mj_defaultLROpt(mjLROpt* opt);

// Copies a model into one of equal sizes, or into a new one if `dest` is null.
MJAPI mjModel* mj_copyModel(mjModel* dest, const mjModel* src);
// Frees a model.
MJAPI void mj_deleteModel(mjModel* m);
// Creates data for a model, at its reference pose.
MJAPI mjData* mj_makeData(const mjModel* m);
// Copies data, into a new one if `dest` is null. The copy continues exactly as the original.
MJAPI mjData* mj_copyData(mjData* dest, const mjModel* m, const mjData* src);
// Frees data.
MJAPI void mj_deleteData(mjData* d);
// Gives the data `nthread` threads that help the caller's with each step, or none if it is 0. They
// do not change the results, and end with the data.
MJAPI void mju_threadpool(mjData* d, int nthread);
// Returns to the reference pose, at rest, at time zero.
MJAPI void mj_resetData(const mjModel* m, mjData* d);
// Sets neutral controls: zeros, but the identity for a quaternion.
MJAPI void mj_resetCtrl(const mjModel* m, mjData* d);
// Resets, then loads keyframe `key` if there is one.
MJAPI void mj_resetDataKeyframe(const mjModel* m, mjData* d, int key);
// Stores the state as keyframe `k`.
MJAPI void mj_setKeyframe(mjModel* m, const mjData* d, int k);
// Clears every mjcb_ hook.
MJAPI void mj_resetCallbacks(void);

// How many numbers the mjtState parts in `sig` take.
MJAPI int mj_stateSize(const mjModel* m, int sig);
// Packs the parts in `sig` into one vector.
// Sizes: state = mj_stateSize(m, sig)
MJAPI void mj_getState(const mjModel* m, const mjData* d, mjtNum* state, int sig);
// Unpacks a vector made by mj_getState.
// Sizes: state = mj_stateSize(m, sig)
MJAPI void mj_setState(const mjModel* m, mjData* d, const mjtNum* state, int sig);

// An actuator's controls as they arrive at `time`, after its delay. Gives the stored values, or
// fills `result` and gives null if it had to interpolate. `interp` is 0 to hold, 1 for lines, 2 for
// cubics, or -1 for the actuator's own choice.
MJAPI const mjtNum* mj_readCtrl(const mjModel* m, const mjData* d, int id, mjtNum time,
                                mjtNum* result, int interp);
// The same for a sensor's reading.
MJAPI const mjtNum* mj_readSensor(const mjModel* m, const mjData* d, int id, mjtNum time,
                                  mjtNum* result, int interp);
// Sets an actuator's nsample samples, oldest first. With null `times`, theirs are kept.
MJAPI void mj_initCtrlHistory(const mjModel* m, mjData* d, int id, const mjtNum* times,
                              const mjtNum* values);
// The same for a sensor. `phase` is the time at which it was last due.
MJAPI void mj_initSensorHistory(const mjModel* m, mjData* d, int id, const mjtNum* times,
                                const mjtNum* values, mjtNum phase);

// The name of one of an actuator's controls, such as "qw" or "vel", or null if it has none.
MJAPI const char* mj_actuatorInputName(const mjModel* m, int id, int input);
// The id of the mjtObj with this name, or -1.
MJAPI int mj_name2id(const mjModel* m, int type, const char* name);
// The name of an object, or null if it has none.
MJAPI const char* mj_id2name(const mjModel* m, int type, int id);
// Counts a warning, and reports the first of its kind.
MJAPI void mj_warning(mjData* d, int warning, int info);

// The API level as a number: mjVERSION_HEADER.
MJAPI int mj_version(void);
// The API level as text.
MJAPI const char* mj_versionString(void);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_LIFECYCLE_H_
