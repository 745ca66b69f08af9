#include "engine/batch/batch.h"

#include <thread>

#include "engine/base/error.h"
#include "engine/batch/differentiable.h"
#include "engine/batch/rollout_gradient.h"
#include "engine/batch/worker.h"
#include "engine/collision/shape/bounds.h"
#include "generated/api.h"

namespace supple {
namespace {

int checkedWorlds(int worlds) {
  if (worlds < 1) fail("a batch needs at least one world, not {}", worlds);
  return worlds;
}

int threadCount(int asked, int worlds) {
  static const int cpus = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
  return std::min(asked > 0 ? asked : cpus, worlds);
}

void checkJob(const Job& job) {
  if (job.steps < 0) fail("nstep is {}, but cannot be negative", job.steps);
  checkId(job.stage, mjSTAGE_ACC + 1, "stage");
  if (job.control_spec & ~mjSTATE_USER) fail("control_spec can only contain bits in mjSTATE_USER");
}

void checkJob(const PictureJob& job, const mjModel& m) {
  constexpr int kLongestSide = 1 << 16;  // floats still tell its pixels well apart
  for (int side : {job.pictures.height, job.pictures.width}) {
    if (side < 1 || side > kLongestSide)
      fail("a picture's sides must be from 1 to {} pixels, not {}", kLongestSide, side);
  }
  switch (job.camera.type) {
    case mjCAMERA_FREE: break;
    case mjCAMERA_TRACKING: checkId(job.camera.trackbodyid, m.nbody, "body"); break;
    case mjCAMERA_FIXED: checkId(job.camera.fixedcamid, m.ncam, "camera"); break;
    default: fail("a batch's camera must be free, tracking or fixed");
  }
}

void checkFields(std::span<const GradientJob::OfField> fields) {
  for (const auto& [field, gradient] : fields) {
    if (field->field->type != FieldType::kDouble)
      fail("{} has no gradient: it does not hold mjtNum", field->name);
    if (std::ranges::count(fields, field, &GradientJob::OfField::field) > 1)
      fail("{} is listed twice", field->name);
  }
}

// mj_setConst writes a few scalars too, which the shallow copy hands back.
void setConstantsButMeshes(mjModel& m, mjData& d) {
  mjModel meshless = m;
  meshless.nmesh = 0;
  api::mj_setConst(&meshless, &d);
  meshless.nmesh = m.nmesh;
  m = meshless;
}

}  // namespace

const Field* Target::findField(std::string_view name) {
  const auto fields = fieldsOf<mjData>();
  const auto found = std::ranges::find(fields, name, &Field::name);
  const bool fixed = found != fields.end() && found->storage != Storage::kArena &&
                     found->type != FieldType::kOther && found->type != FieldType::kUnsigned64;
  return fixed ? &*found : nullptr;
}

// Refuses a second call, from another thread or from a callback, while one runs.
class Batch::Turn {
 public:
  explicit Turn(Batch& batch) : in_use_(batch.in_use_) {
    if (in_use_.exchange(true)) fail("another call is running on this batch");
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { in_use_ = false; }

 private:
  std::atomic<bool>& in_use_;
};

// While it lives, jobs run on the states from which the worlds' last jobs ended, and fill one
// output. Their warnings and errors are dropped, since those jobs have reported them.
class Batch::Rewind {
 public:
  Rewind(Batch& batch, const Target& output)
      : batch_(batch),
        warnings_(batch.warnings_.size(), {.lastinfo = 0, .number = 1}),  // only a first is printed
        status_(batch.status_.size()),
        endings_(batch.endings_),
        outputs_{output} {
    exchange();
  }
  Rewind(const Rewind&) = delete;
  Rewind& operator=(const Rewind&) = delete;
  ~Rewind() {
    restoreStates();
    exchange();
  }

  // Puts these worlds back, and those that it was last given forward again.
  void rewind(std::span<const int> worlds) {
    restoreStates();
    const size_t width = batch_.row_.size();
    states_.resize(worlds.size() * width);
    worlds_ = worlds;
    for (int i : upTo(worlds.size())) {
      std::copy_n(batch_.stateOf(worlds[i]), width, &states_[i * width]);
      std::copy_n(batch_.lastStartOf(worlds[i]), width, batch_.stateOf(worlds[i]));
    }
  }

 private:
  void restoreStates() {
    const size_t width = batch_.row_.size();
    for (int i : upTo(worlds_.size()))
      std::copy_n(&states_[i * width], width, batch_.stateOf(worlds_[i]));
    worlds_ = {};
  }

  // A swap moves no element, so the caller's pointers stay good.
  void exchange() {
    warnings_.swap(batch_.warnings_);
    status_.swap(batch_.status_);
    errors_.swap(batch_.errors_);
    endings_.swap(batch_.endings_);
    kept_.swap(batch_.kept_);
    outputs_.swap(batch_.outputs_);
  }

  Batch& batch_;
  std::span<const int> worlds_;  // that are rewound
  std::vector<double> states_;   // their present ones
  std::vector<mjWarningStat> warnings_;
  std::vector<int> status_;
  std::map<int, std::string> errors_;
  std::vector<std::optional<Ending>> endings_;
  std::vector<DataPtr> kept_;
  std::vector<Target> outputs_;
};

Batch::Batch(const mjModel& model, int worlds, const mjBatchConfig& config,
             std::span<mjData* const> lent)
    : own_model_(lent.empty() ? api::mj_copyModel(nullptr, &model) : nullptr),
      model_(own_model_ ? *own_model_ : model),
      worlds_(checkedWorlds(worlds)),
      config_(config),
      row_(model_),
      models_(model_, worlds),
      states_(static_cast<size_t>(worlds) * row_.size()),
      warnings_(static_cast<size_t>(worlds) * mjNWARNING),
      status_(worlds),
      efforts_(worlds),
      axes_(worlds),
      last_starts_(states_.size()),
      endings_(worlds),
      pool_(threadCount(lent.empty() ? config.nthread : static_cast<int>(lent.size()), worlds)) {
  for (int thread : upTo(threads()))
    workers_.push_back(
        std::make_unique<Worker>(*this, thread, lent.empty() ? nullptr : lent[thread]));
  if (!lent.empty()) return;  // the lender sets the states
  const bool keeps = config.persistent || model.opt.enableflags & mjENBL_SLEEP;
  if (keeps) {
    for ([[maybe_unused]] int world : upTo(worlds)) kept_.push_back(makeData(model_));
  }
  if (run({.resets = true}) > 0) fail("{}", errors_.begin()->second);
  last_starts_ = states_;
}

Batch::~Batch() = default;

const BatchPlan& Batch::plan() {
  if (plan_ && planned_fields_ != models_.varied().size()) forgetPlan();
  planned_fields_ = models_.varied().size();
  if (!plan_) plan_.emplace(models_.first(), models_.varied());
  return *plan_;
}

void Batch::forgetPlan() {
  for (const auto& worker : workers_) worker->dropLanes();
  for (KeptAxes& axes : axes_) axes.clear();
  plan_.reset();
}

const char* Batch::whyAlone() {
  if (config_.persistent && !plan().stepsAlone()) return "the batch is persistent";
  return plan().stepsAlone() ? plan().per_world[0].c_str() : activeCallback();
}

const char* Batch::perWorld(int stage) {
  checkId(stage, mjNBATCHSTAGE, "stage");
  const Turn turn(*this);
  if (const char* reason = whyAlone()) return reason;
  const std::string& reason = plan().per_world[stage];
  return reason.empty() ? nullptr : reason.c_str();
}

int Batch::laneCount() {
  const Turn turn(*this);
  return whyAlone() ? 1 : workers_[0]->lanes().count();
}

const char* Batch::errorOf(int world) const {
  checkId(world, worlds_, "world");
  return status_[world] ? errors_.at(world).c_str() : "";
}

void Batch::noteError(int world, const char* message) {
  const std::scoped_lock lock(mutex_);
  errors_[world] = message;
  failures_ += !std::exchange(status_[world], 1);
}

std::byte* Batch::output(const Field& field) {
  return addOutput({.field = &field, .bytes = Target::countOf(field, model_) * field.element_size});
}

std::byte* Batch::contactOutput(const Field& member, int count) {
  constexpr int kMostContacts = 1 << 20;
  if (count < 1 || count > kMostContacts)
    fail("ncontact is {}, but must be from 1 to {}", count, kMostContacts);
  const Field& contacts =
      *std::ranges::find(fieldsOf<mjData>(), std::string_view("contact"), &Field::name);
  return addOutput(
      {.field = &contacts, .member = &member, .bytes = member.element_size * member.width * count});
}

std::byte* Batch::addOutput(Target output) {
  const Turn turn(*this);
  const auto keyOf = [](const Target& target) {
    return std::tuple(target.field, target.member, target.bytes);
  };
  const auto found = std::ranges::find(outputs_, keyOf(output), keyOf);
  if (found != outputs_.end()) return found->start;
  std::vector<std::byte> values(std::max<size_t>(output.bytes * worlds_, 1));
  output.start = values.data();
  recover(output);
  output_values_.push_back(std::move(values));
  outputs_.push_back(output);
  return output.start;
}

// Gives where to write the state from which the world ends its job.
double* Batch::noteEnding(int world, Ending ending) {
  endings_[world] = ending;
  return lastStartOf(world);
}

// Fills a new output, by repeating the end of each world's last job. A world that has not run gets
// the values of its reset state.
void Batch::recover(const Target& output) {
  std::map<std::pair<bool, int>, std::vector<int>> worlds_by_ending;
  for (int world : upTo(worlds_)) {
    if (isPersistent() && endings_[world]) {
      workers_[0]->copyKept(world, output);
      continue;
    }
    const Ending ending = endings_[world].value_or(Ending());
    worlds_by_ending[{ending.steps, ending.stage}].push_back(world);
  }
  constexpr size_t kMostRewound = 4096;  // worlds at a time, since their states are set aside
  Rewind rewind(*this, output);
  for (const auto& [ending, worlds] : worlds_by_ending) {
    for (size_t first = 0; first < worlds.size(); first += kMostRewound) {
      const std::span some(&worlds[first], std::min(kMostRewound, worlds.size() - first));
      rewind.rewind(some);
      execute({.ids = some.data(),
               .count = static_cast<int>(some.size()),
               .steps = ending.first ? 1 : 0,
               .stage = ending.second});
    }
  }
}

Target Batch::recordOf(const char* field, int spec, void* start) const {
  Target record{.spec = spec, .start = static_cast<std::byte*>(start)};
  if (field) {
    record.field = Target::findField(field);
    if (!record.field) fail("mjData has no field '{}' of fixed size", field);
    // These two parts are longer than their fields, or of another type.
    constexpr int kUnlike = mjSTATE_WARMSTART | mjSTATE_EQ_ACTIVE;
    const int part = 1 << (std::ranges::find(kStateFields, field) - kStateFields.begin());
    if (part & mjSTATE_INTEGRATION & ~kUnlike) {
      record.field = nullptr;
      record.spec = part;
    }
  }
  record.bytes = record.field ? Target::countOf(*record.field, model_) * record.field->element_size
                              : api::mj_stateSize(&model_, record.spec) * sizeof(double);
  if (!start && record.bytes > 0) fail("a record has no buffer");
  return record;
}

// Also clears the status of those worlds.
int Batch::checkedCount(const int* ids, int count) {
  failures_ = 0;
  if (!ids) {
    std::ranges::fill(status_, 0);
    return worlds_;
  }
  if (count < 0) fail("the number of ids is {}", count);
  std::vector<bool> seen(worlds_);
  for (int world : std::span(ids, count)) {
    checkId(world, worlds_, "world");
    if (seen[world]) fail("the world {} is listed twice", world);
    seen[world] = true;
  }
  for (int world : std::span(ids, count)) status_[world] = 0;
  return count;
}

// Calls work(worker, index) on the threads, until the call is interrupted.
template <class Work>
void Batch::share(int count, Work work) {
  Interruption interruption(interrupt_check_);
  interruption_ = &interruption;
  pool_.forEach(
      count,
      [&](int index, int thread) {
        if (!interruption.hasCome(thread)) work(*workers_[thread], index);
      },
      [&] { interruption.hasCome(0); });
  interruption.rethrow();
}

int Batch::run(Job job) {
  const Turn turn(*this);
  checkJob(job);
  job.count = checkedCount(job.ids, job.count);
  for (int key : job.keys ? std::span(job.keys, job.count) : std::span<const int>(&job.key, 1)) {
    if (key != -1) checkId(key, models_.first().nkey, "keyframe");
  }
  execute(job);
  if (job.leaves_data && job.count > 0 && failures_ == 0) leaveLastStep(job);
  return failures_;
}

// Calls work(worker, first, count) for runs of `width` positions in the job. A world that raises an
// error is put back in the state that it had before.
template <class Work>
void Batch::shareRuns(const Job& job, int width, Work work) {
  // A job of one part writes a row only when it has succeeded.
  const bool has_parts =
      int64_t{job.steps} + job.resets + (job.control != nullptr) + (job.stage != mjSTAGE_NONE) > 1;
  const size_t size = row_.size();
  share((job.count + width - 1) / width, [&](Worker& worker, int index) {
    const int first = index * width, count = std::min(width, job.count - first);
    if (!has_parts) return work(worker, first, count);
    std::vector<double>& before = worker.rows_before;
    before.resize(width * size);
    for (int i : upTo(count)) std::copy_n(stateOf(job.worldAt(first + i)), size, &before[i * size]);
    work(worker, first, count);
    for (int i : upTo(count)) {
      const int world = job.worldAt(first + i);
      if (status_[world]) std::copy_n(&before[i * size], size, stateOf(world));
    }
  });
}

// How many of a job's worlds a thread takes at a time. It regroups them as they go.
int Batch::worldsAtOnce(int count) {
  constexpr int kMostWorlds = 128;  // whose rows stay in the cache
  constexpr int kRunsPerThread = 4;
  const int lanes = workers_[0]->lanes().count();
  if (!plan().gains_by_regrouping || models_.differ()) return lanes;
  const int share = threads() == 1 ? count + lanes - 1 : count / (kRunsPerThread * threads());
  return std::clamp(share / lanes * lanes, lanes, kMostWorlds);
}

void Batch::execute(const Job& job) {
  if (whyAlone()) {
    return shareRuns(job, 1, [&](Worker& worker, int position, int /*count*/) {
      worker.runAlone(job, position);
    });
  }
  for (const std::span<Target> targets : {job.records, std::span(outputs_)}) {
    for (Target& target : targets)
      target.extras = target.field ? plan().extrasFor(*target.field) : std::nullopt;
  }
  shareRuns(job, job.steps > 0 ? worldsAtOnce(job.count) : workers_[0]->lanes().count(),
            [&](Worker& worker, int first, int count) { worker.runPacks(job, first, count); });
}

// Lanes fill no mjData, so there the step is taken again. A world that ran alone is copied instead,
// since its callbacks must not run twice.
void Batch::leaveLastStep(const Job& job) {
  const int world = job.worldAt(job.count - 1);
  mjData& d = workers_[0]->spareData();
  if (last_data_) {
    api::mj_copyData(&d, &model_, last_data_.get());
    last_data_.reset();
  } else if (job.steps > 0 && !whyAlone()) {
    workers_[0]->visit(world, false, [&](const mjModel& m, mjData& /*d*/) {
      api::mj_setState(&m, &d, lastStartOf(world), mjSTATE_INTEGRATION);
      for (mjWarningStat& warning : d.warning) warning.number++;  // only a first is printed
      api::mj_step(&m, &d);
    });
  }
  api::mj_setState(&model_, &d, stateOf(world), mjSTATE_INTEGRATION);
  std::copy_n(warningsOf(world), mjNWARNING, d.warning);
}

// Calls work(worker, position, world).
template <class Work>
int Batch::forEachWorld(const int* ids, int count, Work work) {
  const Turn turn(*this);
  share(checkedCount(ids, count), [&](Worker& worker, int position) {
    work(worker, position, ids ? ids[position] : position);
  });
  return failures_;
}

int Batch::apply(const int* ids, int count, const Function& function, bool save) {
  return forEachWorld(ids, count, [&](Worker& worker, int position, int world) {
    worker.visit(world, save, [&](const mjModel& m, mjData& d) { function(m, d, position); });
  });
}

int Batch::castRays(const RayJob& job) {
  const Turn turn(*this);
  const int count = checkedCount(job.ids, job.count);
  const int width = whyAlone() ? 1 : workers_[0]->lanes().count();
  share((count + width - 1) / width, [&](Worker& worker, int index) {
    if (width == 1) return worker.castAlone(job, index);
    worker.castPack(job, index * width, std::min(width, count - index * width));
  });
  return failures_;
}

int Batch::render(const PictureJob& job) {
  checkJob(job, model_);
  const Turn turn(*this);
  if (!photographer_) photographer_ = makePhotographer(models_.first(), threads());
  share(checkedCount(job.ids, job.count), [&](Worker& worker, int position) {
    worker.visit(job.ids ? job.ids[position] : position, false, [&](const mjModel& m, mjData& d) {
      photographer_->take(job, position, m, d, worker.thread());
    });
  });
  return failures_;
}

int Batch::differentiate(GradientJob job) {
  const Turn turn(*this);
  checkJob(job.rollout);
  checkFields(job.by_fields);
  checkDifferentiable(view(&models_.first()));
  const int count = checkedCount(job.rollout.ids, job.rollout.count);
  std::deque<RolloutGradient> of_threads;
  for (const auto& worker : workers_)
    of_threads.emplace_back(job, models_.first(), models_.varied(), worker->spareData());
  const int width = of_threads[0].width();
  share((count + width - 1) / width, [&](Worker& worker, int index) {
    const int first = index * width;
    std::vector<mjModel> rooms(std::min(width, count - first));
    std::vector<const mjModel*> models;
    std::vector<double*> starts;
    for (int position = first; mjModel & room : rooms) {
      const int world = job.rollout.worldAt(position++);
      models.push_back(&models_.of(world, room));
      starts.push_back(stateOf(world));
    }
    const std::vector<std::string> errors = of_threads[worker.thread()].run(
        first, models, starts, [&] { return worker.isInterrupted(); });
    for (int position = first; const std::string& error : errors) {
      if (!error.empty()) noteError(job.rollout.worldAt(position), error.c_str());
      position++;
    }
  });
  return failures_;
}

int Batch::setConstants(const int* ids, int count) {
  if (models_.areGiven()) fail("call mj_setConst on your own models, then set them again");
  // Meshes are large, so their tables are remade for each world only if their vertices call for it.
  bool refits = models_.find(*findModelField("mesh_vert")) != nullptr;
  for (int mesh : upTo(model_.nmesh)) refits |= !treeSeemsCurrent(view(&model_), mesh);
  std::mutex expanding;
  return forEachWorld(ids, count, [&](Worker& worker, int /*position*/, int world) {
    mjModel& m = worker.spareModel();
    std::unique_lock lock(expanding);
    models_.write(world, m);
    lock.unlock();
    try {
      if (refits) {  // a new data, which remembers no other world's meshes
        api::mj_setConst(&m, makeData(m).get());
      } else {
        setConstantsButMeshes(m, worker.spareData());
      }
    } catch (const Error& error) {
      return noteError(world, error.what());
    }
    lock.lock();
    models_.keepChanges(world, m, refits);
  });
}

bool Batch::takeEdits(const mjModel& edited) {
  const Turn turn(*this);
  if (!models_.takeEdits(edited, *own_model_)) return false;
  forgetPlan();
  photographer_.reset();
  for (const auto& worker : workers_) worker->forgetModel();
  return true;
}

std::byte* Batch::expand(const ModelField& field) {
  const Turn turn(*this);
  return models_.expand(field);
}

void Batch::setModels(std::span<const mjModel* const> models) {
  const Turn turn(*this);
  if (!models.empty() && std::ssize(models) != worlds_)
    fail("there are {} models for {} worlds", models.size(), worlds_);
  forgetPlan();
  photographer_.reset();
  models_.give(models);
}

void Batch::writeModel(int world, mjModel& target) const {
  checkId(world, worlds_, "world");
  models_.write(world, target);
}

void Batch::writeData(int world, mjData& target) {
  checkId(world, worlds_, "world");
  const Turn turn(*this);
  if (isPersistent()) api::mj_copyData(&target, &model_, kept_[world].get());
  api::mj_setState(&model_, &target, stateOf(world), mjSTATE_INTEGRATION);
  std::copy_n(warningsOf(world), mjNWARNING, target.warning);
}

}  // namespace supple
