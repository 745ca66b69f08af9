// The mjb_ functions.
#include "engine/batch/batch.h"

#include "engine/api/guard.h"
#include "engine/base/user_code.h"
#include "engine/batch/contact_output.h"
#include "engine/data/view.h"
#include "generated/tools.h"

struct mjBatch_ : supple::Batch {
  using Batch::Batch;
};

namespace supple::api {
namespace {

template <class Handle>
Handle& batchOf(Handle* b) {
  if (!b) fail("the batch is null");
  return *b;
}

// While it lives, an error in a C function of ours unwinds through its caller.
class ErrorsPassThrough {
 public:
  ErrorsPassThrough() : before_(std::exchange(errors_pass_through, true)) {}
  ErrorsPassThrough(const ErrorsPassThrough&) = delete;
  ErrorsPassThrough& operator=(const ErrorsPassThrough&) = delete;
  ~ErrorsPassThrough() { errors_pass_through = before_; }

 private:
  bool before_;
};

void tell(int* out, size_t value) {
  if (out) *out = static_cast<int>(value);
}

template <class Get>
void* modelValues(mjBatch* b, const char* name, int* size, int* elemsize, Get get) {
  const ModelField* field = name ? findModelField(name) : nullptr;
  if (!field) return nullptr;
  tell(size, field->count(batchOf(b).model()));
  tell(elemsize, field->field->element_size);
  return (b->*get)(*field);
}

Job rolloutOf(mjBatch* b, const int* ids, int count, int steps, const double* control,
              int control_spec) {
  const int64_t width = stateSize(batchOf(b).model(), control_spec);
  return {.ids = ids,
          .count = count,
          .steps = steps,
          .stops_at_warning = true,
          .control = control,
          .control_world_stride = width * steps,
          .control_step_stride = width,
          .control_spec = control_spec};
}

}  // namespace

void mjb_defaultConfig(mjBatchConfig* config) { *config = {}; }

mjBatch* mjb_makeBatch(const mjModel* m, int nsim, const mjBatchConfig* config, char* error,
                       int error_sz) {
  try {
    copyMessage("", error, error_sz);
    return new mjBatch(*raw(view(m)), nsim, config ? *config : mjBatchConfig{});
  } catch (const std::exception& problem) {
    copyMessage(problem.what(), error, error_sz);
    return nullptr;
  }
}

void mjb_deleteBatch(mjBatch* b) { delete b; }

int mjb_nsim(const mjBatch* b) { return batchOf(b).worlds(); }
int mjb_nthread(const mjBatch* b) { return batchOf(b).threads(); }
int mjb_nlane(const mjBatch* b) { return batchOf(const_cast<mjBatch*>(b)).laneCount(); }
int mjb_persistent(const mjBatch* b) { return batchOf(b).isPersistent(); }
const mjModel* mjb_model(const mjBatch* b) { return &batchOf(b).model(); }
const char* mjb_perWorld(mjBatch* b, int stage) { return batchOf(b).perWorld(stage); }

int mjb_nstate(const mjBatch* b) { return batchOf(b).row().size(); }
mjtNum* mjb_state(mjBatch* b) { return batchOf(b).stateOf(0); }

mjtNum* mjb_stateComponent(mjBatch* b, int component, int* size) {
  if (!std::has_single_bit<unsigned>(component) || component >= 1 << mjNSTATE)
    fail("{} is not one mjtState flag", component);
  tell(size, batchOf(b).row().sizeOf(component));
  return b->stateOf(0) + b->row().startOf(component);
}

void* mjb_output(mjBatch* b, const char* name, int* size, int* elemsize) {
  const Field* field = name ? Target::findField(name) : nullptr;
  if (!field || std::ranges::count(kStateFields, name)) return nullptr;
  tell(size, Target::countOf(*field, batchOf(b).model()));
  tell(elemsize, field->element_size);
  return b->output(*field);
}

void* mjb_contactOutput(mjBatch* b, const char* name, int ncontact, int* size, int* elemsize) {
  const Field* member = name ? findContactMember(name) : nullptr;
  if (!member) return nullptr;
  void* values = batchOf(b).contactOutput(*member, ncontact);
  tell(size, static_cast<size_t>(ncontact) * member->width);
  tell(elemsize, member->element_size);
  return values;
}

mjWarningStat* mjb_warning(mjBatch* b) { return batchOf(b).warningsOf(0); }
const int* mjb_status(const mjBatch* b) { return batchOf(b).status(); }
const char* mjb_error(const mjBatch* b, int sim) { return batchOf(b).errorOf(sim); }

int mjb_step(mjBatch* b, const int* ids, int nid, int nstep, int stage) {
  return batchOf(b).run({.ids = ids, .count = nid, .steps = nstep, .stage = stage});
}

int mjb_forward(mjBatch* b, const int* ids, int nid, int stage) {
  return batchOf(b).run({.ids = ids, .count = nid, .stage = stage});
}

int mjb_reset(mjBatch* b, const int* ids, int nid, const int* key, int stage) {
  return batchOf(b).run({.ids = ids, .count = nid, .resets = true, .keys = key, .stage = stage});
}

int mjb_resetMask(mjBatch* b, const mjtBool* mask, int key, int stage) {
  if (!mask) fail("the mask is null");
  std::vector<int> ids;
  for (int world : upTo(batchOf(b).worlds())) {
    if (mask[world]) ids.push_back(world);
  }
  if (ids.empty()) return 0;
  const int count = static_cast<int>(ids.size());
  return b->run({.ids = ids.data(), .count = count, .resets = true, .key = key, .stage = stage});
}

int mjb_rollout(mjBatch* b, const int* ids, int nid, int nstep, const mjtNum* control,
                int control_spec, const mjBatchRecord* record, int nrecord) {
  Job job = rolloutOf(b, ids, nid, nstep, control, control_spec);
  std::vector<Target> records;
  for (int i : upTo(nrecord))
    records.push_back(b->recordOf(record[i].field, record[i].spec, record[i].buf));
  job.records = records;
  return b->run(job);
}

int mjb_gradient(mjBatch* b, const int* ids, int nid, int nstep, const mjtNum* control,
                 int control_spec, const mjBatchGradient* gradient) {
  if (!gradient) fail("the gradient is null");
  std::vector<GradientJob::OfField> fields;
  for (int i : upTo(gradient->nfield)) {
    const auto [name, buffer] = gradient->by_field[i];
    if (!name || !buffer) fail("the field {} of the gradient has no name or no buffer", i);
    fields.push_back({findModelField(name), buffer});
    if (!fields.back().field) fail("mjModel has no field '{}'", name);
  }
  return batchOf(b).differentiate({rolloutOf(b, ids, nid, nstep, control, control_spec),
                                   gradient->by_state, gradient->by_sensordata,
                                   gradient->by_first_state, gradient->by_control, fields});
}

int mjb_render(mjBatch* b, const int* ids, int nid, const mjvCamera* cam,
               const mjBatchPictures* pictures) {
  if (!cam || !pictures) fail("the camera or the pictures are null");
  return batchOf(b).render({ids, nid, *cam, *pictures});
}

int mjb_apply(mjBatch* b, const int* ids, int nid, mjfBatchFunc func, void* arg, int save) {
  if (!func) fail("the function is null");
  const auto call = [&](const mjModel& m, mjData& d, int position) {
    const ErrorsPassThrough to_the_batch;
    runUserCode(func, &m, &d, ids ? ids[position] : position, arg);
  };
  return batchOf(b).apply(ids, nid, call, save);
}

void* mjb_expand(mjBatch* b, const char* name, int* size, int* elemsize) {
  return modelValues(b, name, size, elemsize, &Batch::expand);
}

const void* mjb_expanded(mjBatch* b, const char* name, int* size, int* elemsize) {
  return modelValues(b, name, size, elemsize, &Batch::expanded);
}

int mjb_setConst(mjBatch* b, const int* ids, int nid) { return batchOf(b).setConstants(ids, nid); }

void mjb_setModels(mjBatch* b, const mjtModelPointer* models) {
  batchOf(b).setModels({models, models ? static_cast<size_t>(batchOf(b).worlds()) : 0});
}

void mjb_getModel(mjBatch* b, int sim, mjModel* m) { batchOf(b).writeModel(sim, *raw(view(m))); }
void mjb_getData(mjBatch* b, int sim, mjData* d) { batchOf(b).writeData(sim, *raw(view(d))); }

}  // namespace supple::api
