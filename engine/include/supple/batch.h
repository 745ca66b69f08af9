// Many worlds of one model, stepped together in SIMD lanes and on threads.
//
// A world is its mjSTATE_INTEGRATION row. Calls that take `ids` run those `nid` worlds, or all if
// it is null, and give the number that raised an error. Those keep the states that they had. One
// call may run on a batch at a time.
#ifndef SUPPLE_BATCH_H_
#define SUPPLE_BATCH_H_

#include <supple/data.h>
#include <supple/scene_types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mjBatch_ mjBatch;
typedef const mjModel* mjtModelPointer;
typedef void (*mjfBatchFunc)(const mjModel* m, mjData* d, int sim, void* arg);

// The parts of a step, as mjb_perWorld reports on them.
typedef enum mjtBatchStage_ {
  mjBATCH_KINEMATICS = 0,
  mjBATCH_COLLISION,
  mjBATCH_FORCES,
  mjBATCH_CONSTRAINTS,
  mjBATCH_SENSORS,
  mjBATCH_INTEGRATION,
  mjNBATCHSTAGE
} mjtBatchStage;

typedef struct mjBatchConfig_ {
  int nthread;         // threads, the caller's included; 0 or less for one per CPU
  mjtBool persistent;  // keep an mjData for each world, and use no lanes
  mjtBool single;      // compute in floats, which doubles the lanes
} mjBatchConfig;

// Something that mjb_rollout writes down after each step.
typedef struct mjBatchRecord_ {
  const char* field;  // a field of mjData, or null for a state
  int spec;           // mjtState flags of that state
  void* buf;          // worlds x steps x entries
} mjBatchRecord;

// The gradient of a loss by a field of mjModel, as mjb_gradient writes it.
typedef struct mjBatchFieldGradient_ {
  const char* field;  // as mjb_expand names it
  mjtNum* buf;        // worlds x entries
} mjBatchFieldGradient;

// The arrays of mjb_gradient, of which any may be null. States are mjSTATE_FULLPHYSICS.
typedef struct mjBatchGradient_ {
  const mjtNum* by_state;       // given: by the state after each step, worlds x steps x entries
  const mjtNum* by_sensordata;  // given: by each step's readings, worlds x steps x entries
  mjtNum* by_first_state;       // found: worlds x entries
  mjtNum* by_control;           // found: shaped as the controls
  const mjBatchFieldGradient* by_field;  // found: each with all other fields held fixed
  int nfield;
} mjBatchGradient;

// What mjb_render draws. Each picture has its top row first, and any of the arrays may be null.
typedef struct mjBatchPictures_ {
  int height;               // in pixels
  int width;                // in pixels
  mjtByte* rgb;             // worlds x height x width x 3
  float* depth;             // worlds x height x width: the distance ahead of the camera
  int* segmentation;        // worlds x height x width x 2: an id and its mjtObj, or -1 and -1
  const mjvOption* option;  // what is shown, or null for the defaults without sites
  mjtBool shadows;          // whether lights cast shadows
  mjtBool reflections;      // whether the first geom that has reflectance is a mirror
} mjBatchPictures;

// A thread per CPU, in doubles.
MJAPI void mjb_defaultConfig(mjBatchConfig* config);
// Makes `nsim` worlds of a copy of the model, all reset. On failure it gives null and a message.
// `config` and `error` may be null.
MJAPI mjBatch* mjb_makeBatch(const mjModel* m, int nsim, const mjBatchConfig* config, char* error,
                             int error_sz);
// Frees a batch, which may be null.
MJAPI void mjb_deleteBatch(mjBatch* b);

// The number of worlds.
MJAPI int mjb_nsim(const mjBatch* b);
// The number of threads.
MJAPI int mjb_nthread(const mjBatch* b);
// How many worlds a thread steps at once.
MJAPI int mjb_nlane(const mjBatch* b);
// Whether each world has its own mjData.
MJAPI int mjb_persistent(const mjBatch* b);
// The batch's copy of the model.
MJAPI const mjModel* mjb_model(const mjBatch* b);
// Null if an mjtBatchStage runs in lanes. Otherwise, what makes all or part of it run per world.
MJAPI const char* mjb_perWorld(mjBatch* b, int stage);

// The length of a row.
MJAPI int mjb_nstate(const mjBatch* b);
// The rows, nsim x nstate, laid out as by mj_getState. Writing to them sets the states.
MJAPI mjtNum* mjb_state(mjBatch* b);
// Where the part with one mjtState flag starts in the first row. `size` may be null.
MJAPI mjtNum* mjb_stateComponent(mjBatch* b, int component, int* size);
// Gives the nsim x size entries of a field of mjData, which each call updates, or null if there
// is no such field of fixed size outside the state. `size` and `elemsize` may be null.
MJAPI void* mjb_output(mjBatch* b, const char* name, int* size, int* elemsize);
// The same for the first `ncontact` contacts of each world, whose count is the output "ncon". The
// name is that of a member of mjContact ("dist", "pos", "frame", "dim" or "geom"), or "force" for
// the six numbers of mj_contactForce. Gives null for any other. `size` is `ncontact` times the
// member's length. A place with no contact has zeros, and -1 for its geoms. An extension.
MJAPI void* mjb_contactOutput(mjBatch* b, const char* name, int ncontact, int* size, int* elemsize);
// The warnings of each world, nsim x mjNWARNING.
MJAPI mjWarningStat* mjb_warning(mjBatch* b);
// For each world, whether its last call raised an error.
MJAPI const int* mjb_status(const mjBatch* b);
// The message of that error, or "".
MJAPI const char* mjb_error(const mjBatch* b, int sim);

// Takes `nstep` steps, then computes the new state up to an mjtStage.
MJAPI int mjb_step(mjBatch* b, const int* ids, int nid, int nstep, int stage);
// Computes up to an mjtStage.
MJAPI int mjb_forward(mjBatch* b, const int* ids, int nid, int stage);
// Resets each world of the call to its keyframe in `key`, or to the defaults for -1 or null, then
// computes up to an mjtStage.
MJAPI int mjb_reset(mjBatch* b, const int* ids, int nid, const int* key, int stage);
// Resets the worlds whose entry in `mask` is set, all to one keyframe or to the defaults for -1.
MJAPI int mjb_resetMask(mjBatch* b, const mjtBool* mask, int key, int stage);
// Before each step, sets the parts of the state in `control_spec` from `control`, which is worlds x
// steps x entries or null; after it, fills the records. A world that warns stops, and repeats its
// last record.
MJAPI int mjb_rollout(mjBatch* b, const int* ids, int nid, int nstep, const mjtNum* control,
                      int control_spec, const mjBatchRecord* record, int nrecord);
// The gradient of a loss of what mjb_rollout would record from the present states, which it leaves
// as they are. It computes in doubles. A world that warns raises an error. An extension.
MJAPI int mjb_gradient(mjBatch* b, const int* ids, int nid, int nstep, const mjtNum* control,
                       int control_spec, const mjBatchGradient* gradient);
// Draws each world's present state, as a fixed, free or tracking camera sees it. It casts rays, and
// needs no OpenGL. An extension.
MJAPI int mjb_render(mjBatch* b, const int* ids, int nid, const mjvCamera* cam,
                     const mjBatchPictures* pictures);
// Calls `func` on an mjData that holds each world's state, and keeps the state if `save` is set.
// An error in a function that it calls unwinds through it, and is that world's error.
MJAPI int mjb_apply(mjBatch* b, const int* ids, int nid, mjfBatchFunc func, void* arg, int save);

// Gives each world its own values of an array of mjModel, or of an option such as "opt.gravity".
// Gives the nsim x size entries, or null if the field cannot differ.
MJAPI void* mjb_expand(mjBatch* b, const char* name, int* size, int* elemsize);
// The same, but null if the field is still shared.
MJAPI const void* mjb_expanded(mjBatch* b, const char* name, int* size, int* elemsize);
// Runs mj_setConst for each world, and expands the fields that it changes.
MJAPI int mjb_setConst(mjBatch* b, const int* ids, int nid);
// Runs each world on a model of the caller's, or on the batch's again for null. The models must
// outlive their use, and be set again after an edit.
MJAPI void mjb_setModels(mjBatch* b, const mjtModelPointer* models);
// Writes a world's model into a copy of mjb_model.
MJAPI void mjb_getModel(mjBatch* b, int sim, mjModel* m);
// Writes a world's state into an mjData, and all the rest too if the batch is persistent.
MJAPI void mjb_getData(mjBatch* b, int sim, mjData* d);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_BATCH_H_
