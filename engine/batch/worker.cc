#include "engine/batch/worker.h"

#include "engine/base/error.h"
#include "engine/base/prefetch.h"
#include "engine/batch/contact_output.h"
#include "engine/data/fixed_poses.h"
#include "generated/api.h"

namespace supple {
namespace {

std::byte* placeOf(const Job& job, const Target& record, size_t position, int step) {
  return record.start + (position * job.steps + step) * record.bytes;
}
std::byte* placeOf(const Target& output, int world) { return output.start + world * output.bytes; }

void copyOut(const Target& target, const mjModel& m, const mjData& d, std::byte* place) {
  if (!target.field) return api::mj_getState(&m, &d, reinterpret_cast<double*>(place), target.spec);
  if (target.member) return writeContacts(*target.member, m, d, {place, target.bytes});
  const auto* own = reinterpret_cast<const std::byte*>(&d) + target.field->offset;
  std::copy_n(target.field->storage == Storage::kBuffer ? target.field->pointerIn(&d) : own,
              target.bytes, place);
}

// A step computes these only for the sensors that need them.
void computeExtras(std::span<const Target> targets, int stage, const mjModel& m, mjData& d) {
  const auto asked = [&](auto... members) {
    return std::ranges::any_of(targets, [&](const Target& target) {
      return target.field && ((target.field->offset == members) || ...);
    });
  };
  if (stage >= mjSTAGE_VEL && !d.flg_subtreevel &&
      asked(offsetof(mjData, subtree_linvel), offsetof(mjData, subtree_angmom)))
    api::mj_subtreeVel(&m, &d);
  if (stage == mjSTAGE_ACC && !d.flg_rnepost &&
      asked(offsetof(mjData, cacc), offsetof(mjData, cfrc_int), offsetof(mjData, cfrc_ext)))
    api::mj_rnePostConstraint(&m, &d);
}

void computeStages(int stage, const mjModel& m, mjData& d) {
  const bool energy = m.opt.enableflags & mjENBL_ENERGY;
  if (stage == mjSTAGE_ACC) return api::mj_forward(&m, &d);
  api::mj_fwdPosition(&m, &d);
  api::mj_sensorPos(&m, &d);
  if (energy) api::mj_energyPos(&m, &d);
  if (stage == mjSTAGE_POS) return;
  api::mj_fwdVelocity(&m, &d);
  api::mj_sensorVel(&m, &d);
  if (energy) api::mj_energyVel(&m, &d);
}

// A world that diverges is reset, and its counts start again.
bool hasWarned(const std::array<mjWarningStat, mjNWARNING>& before, double time, const mjData& d) {
  return d.time <= time ||
         !std::ranges::equal(before, d.warning, {}, &mjWarningStat::number, &mjWarningStat::number);
}

// For a world that has stopped after a step.
void repeatRecords(const Job& job, int position, int step) {
  for (const Target& record : job.records) {
    for (int later = step + 1; later < job.steps; later++) {
      std::copy_n(placeOf(job, record, position, step), record.bytes,
                  placeOf(job, record, position, later));
    }
  }
}

struct Needs {
  void add(std::span<const Target> targets) {
    for (const Target& target : targets) {
      extras |= target.extras.value_or(0);
      lone_data |= target.field && !target.extras;
    }
  }

  unsigned extras = 0;
  bool lone_data = false;  // some field is not in lanes
};

}  // namespace

Lanes& Batch::Worker::lanes() {
  if (!lanes_) lanes_ = makeLanes(batch_.plan(), batch_.config_.single);
  return *lanes_;
}

mjData& Batch::Worker::spareData() {
  if (!data_) own_data_.reset(data_ = makeData(batch_.model_).release());
  return *data_;
}

mjModel& Batch::Worker::spareModel() {
  if (!spare_model_) spare_model_.reset(api::mj_copyModel(nullptr, &batch_.model_));
  return *spare_model_;
}

void Batch::Worker::forgetModel() {
  spare_model_.reset();
  rooms_.clear();
  reset_key_.reset();
}

void Batch::Worker::copyKept(int world, const Target& output) {
  const mjModel& m = batch_.models_.of(world, room_);
  mjData& d = *batch_.kept_[world];
  const Ending ending = batch_.endings_[world].value_or(Ending());
  computeExtras({&output, 1}, ending.steps ? mjSTAGE_ACC : ending.stage, m, d);
  copyOut(output, m, d, placeOf(output, world));
}

// The job is about to end from the world's present row.
void Batch::Worker::noteEnding(const Job& job, int position) {
  const int world = job.worldAt(position);
  std::copy_n(batch_.stateOf(world), batch_.row_.size(),
              batch_.noteEnding(world, {job.steps > 0, job.stage}));
}

bool Batch::Worker::visit(int world, bool save,
                          const std::function<void(const mjModel&, mjData&)>& work) {
  try {
    const mjModel& m = batch_.models_.of(world, room_);
    mjData& d = batch_.isPersistent() ? *batch_.kept_[world] : spareData();
    if (&m == &room_ && api::mj_stateSize(&m, mjSTATE_INTEGRATION) != batch_.row_.size())
      fail("the options of this world give its state another size than the batch's");
    // Which trees sleep is not part of the state.
    if (m.opt.enableflags & mjENBL_SLEEP && !batch_.isPersistent()) api::mj_resetData(&m, &d);
    api::mj_setState(&m, &d, batch_.stateOf(world), mjSTATE_INTEGRATION);
    std::copy_n(batch_.warningsOf(world), mjNWARNING, d.warning);
    work(m, d);
    if (!save) return true;
    api::mj_getState(&m, &d, batch_.stateOf(world), mjSTATE_INTEGRATION);
    std::copy_n(d.warning, mjNWARNING, batch_.warningsOf(world));
    return true;
  } catch (const Error& error) {
    batch_.noteError(world, error.what());
    return false;
  }
}

void Batch::Worker::reset(const Job& job, int position) {
  const int world = job.worldAt(position), key = job.keys ? job.keys[position] : job.key;
  double* row = batch_.stateOf(world);
  const bool alike = !batch_.models_.differ() && !batch_.isPersistent() && !batch_.model_.nplugin;
  if (alike && reset_key_ == key) {
    std::ranges::copy(reset_row_, row);
    std::fill_n(batch_.warningsOf(world), mjNWARNING, mjWarningStat{});
    return;
  }
  const bool done = visit(
      world, true, [&](const mjModel& m, mjData& d) { api::mj_resetDataKeyframe(&m, &d, key); });
  if (done && alike) {
    reset_row_.assign(row, row + batch_.row_.size());
    reset_key_ = key;
  }
}

// Gives true if the world stops there.
bool Batch::Worker::advanceAlone(const Job& job, int position, int step, const mjModel& m,
                                 mjData& d) {
  const std::array before = std::to_array(d.warning);
  const double time = d.time;
  if (job.control) api::mj_setState(&m, &d, job.controlAt(position, step), job.control_spec);
  if (step + 1 == job.steps || job.stops_at_warning) {
    double* start = batch_.noteEnding(job.worldAt(position), {true, job.stage});
    api::mj_getState(&m, &d, start, mjSTATE_INTEGRATION);
  }
  api::mj_step(&m, &d);
  computeExtras(job.records, mjSTAGE_ACC, m, d);
  for (const Target& record : job.records)
    copyOut(record, m, d, placeOf(job, record, position, step));
  if (!job.stops_at_warning || !hasWarned(before, time, d)) return false;
  repeatRecords(job, position, step);
  return true;
}

void Batch::Worker::finishAlone(const Job& job, int position, const mjModel& m, mjData& d) {
  if (job.steps > 0 && job.stage != mjSTAGE_ACC) computeExtras(batch_.outputs_, mjSTAGE_ACC, m, d);
  if (job.stage != mjSTAGE_NONE) computeStages(job.stage, m, d);
  computeExtras(batch_.outputs_, job.stage, m, d);
  for (const Target& output : batch_.outputs_)
    copyOut(output, m, d, placeOf(output, job.worldAt(position)));
}

void Batch::Worker::runAlone(const Job& job, int position) {
  if (job.resets) reset(job, position);
  if (job.steps == 0 && job.stage == mjSTAGE_NONE) return;
  if (job.steps == 0) noteEnding(job, position);
  visit(job.worldAt(position), true, [&](const mjModel& m, mjData& d) {
    forgetFixedPoses(view(&d));  // the world's model may have changed since the last call
    for (int step : upTo(job.steps)) {
      if (advanceAlone(job, position, step, m, d) || isInterrupted()) break;
    }
    finishAlone(job, position, m, d);
    // With several threads, any of them may go on to another world.
    if (job.leaves_data && position + 1 == job.count && batch_.threads() > 1)
      batch_.last_data_ = cloneData(batch_.model_, d);
  });
}

void Batch::Worker::loadPack(const Job& job) {
  KeptAxes* axes[Lanes::kMost];
  rows_.clear();
  models_.clear();
  if (batch_.models_.differ()) rooms_.resize(lanes().count(), batch_.model_);
  for (int position : positions_) {
    const int world = job.worldAt(position);
    axes[rows_.size()] = &batch_.axes_[world];
    rows_.push_back(batch_.stateOf(world));
    if (batch_.models_.differ())
      models_.push_back(&batch_.models_.again(world, rooms_[models_.size()]));
  }
  if (!models_.empty()) lanes().setModels(models_);
  if (rows_.empty()) return;
  lanes().lendAxes({axes, rows_.size()});
  lanes().load(rows_, mjSTATE_INTEGRATION);
}

void Batch::Worker::runPack(const Job& job, int first, int count) {
  positions_.clear();
  for (int position : supple::run(first, count)) {
    if (job.resets) reset(job, position);
    positions_.push_back(position);
  }
  if (job.steps == 0 && job.stage == mjSTAGE_NONE) return;
  loadPack(job);
  if (job.steps == 0) {
    Needs needs;
    needs.add(batch_.outputs_);
    for (int position : positions_) {
      noteEnding(job, position);
      if (!needs.lone_data) continue;
      visit(job.worldAt(position), false,
            [&](const mjModel& m, mjData& d) { finishAlone(job, position, m, d); });
    }
    return finishPack(job, 0);
  }
  for (int step = 0; step < job.steps && !positions_.empty(); step++) {
    if (step > 0 && isInterrupted()) return;
    advancePack(job, step);
  }
}

// A pack iterates for as long as its hardest world does, and has the contacts of all. A world's
// last steps foretell its next, so before every other step like worlds are put with like.
void Batch::Worker::runPacks(const Job& job, int first, int count) {
  const int width = lanes().count();
  if (count <= width) return runPack(job, first, count);
  queue_.clear();
  for (int position : supple::run(first, count)) {
    if (job.resets) reset(job, position);
    queue_.emplace_back(0, position);
  }
  constexpr int kStepsInPack = 2;
  for (int step = 0; step < job.steps && (step == 0 || !isInterrupted()); step += kStepsInPack) {
    const int steps = std::min(kStepsInPack, job.steps - step);
    for (auto& [effort, position] : queue_) effort = batch_.efforts_[job.worldAt(position)];
    std::ranges::sort(queue_, {}, [](const auto& entry) { return entry.first; });
    size_t going_on = 0;
    for (size_t next = 0; next < queue_.size();) {
      positions_.clear();
      while (next < queue_.size() && std::ssize(positions_) < width)
        positions_.push_back(queue_[next++].second);
      loadPack(job);
      for (int i = 0; i < steps && !positions_.empty(); i++) advancePack(job, step + i);
      for (int position : positions_) queue_[going_on++].second = position;
    }
    queue_.resize(going_on);
  }
}

void Batch::Worker::advancePack(const Job& job, int step) {
  const bool last = step + 1 == job.steps;
  const int count = static_cast<int>(positions_.size());
  Needs needs;
  needs.add(job.records);
  if (last) needs.add(batch_.outputs_);
  if (job.control) {
    const double* controls[Lanes::kMost];
    for (int i : upTo(count)) controls[i] = job.controlAt(positions_[i], step);
    batch_.row_.insert(controls, job.control_spec, rows_);
    lanes().load(rows_, job.control_spec);
  }
  if (last) {
    for (int position : positions_) noteEnding(job, position);
  }

  // What lanes do not compute comes from a step alone, of which nothing else is kept.
  if (needs.lone_data) {
    for (int position : positions_) {
      visit(job.worldAt(position), false, [&](const mjModel& m, mjData& d) {
        for (mjWarningStat& warning : d.warning) warning.number++;  // the kept step will print it
        advanceAlone(job, position, step, m, d);
        if (last) finishAlone(job, position, m, d);
      });
    }
  }

  for (const Target& record : job.records) {
    constexpr size_t kMostFetched = 1024;  // bytes; the processor foresees the rest
    for (int position : positions_)
      prefetch<kToWrite>(placeOf(job, record, position, step),
                         std::min(record.bytes + kAlignment, kMostFetched));
  }
  const unsigned failed = lanes().step(rows_, needs.extras);
  const std::array efforts = lanes().efforts();
  for (int i : upTo(count)) {
    constexpr float kRemembered = 0.35;
    float& effort = batch_.efforts_[job.worldAt(positions_[i])];
    effort = kRemembered * effort + efforts[i];
  }
  for (const Target& record : job.records) {
    double* places[Lanes::kMost];
    for (int i : upTo(count)) {
      places[i] = reinterpret_cast<double*>(placeOf(job, record, positions_[i], step));
    }
    if (!record.field) batch_.row_.extract(rows_, record.spec, places);
    if (record.extras) readLanes(record, {places, places + count});
  }

  unsigned stopped = 0;
  forEachBit(failed, [&](int i) {
    bool stops = false;
    const bool done = visit(job.worldAt(positions_[i]), true, [&](const mjModel& m, mjData& d) {
      stops = advanceAlone(job, positions_[i], step, m, d);
      if (stops || last) finishAlone(job, positions_[i], m, d);
    });
    if (stops || !done) stopped |= 1U << i;
  });
  if (last) return finishPack(job, failed);
  if (failed == 0) return;
  for (int i : downFrom(count)) {
    if (stopped >> i & 1) positions_.erase(positions_.begin() + i);
  }
  loadPack(job);
}

void Batch::Worker::castPack(const RayJob& job, int first, int count) {
  positions_.clear();
  for (int position : supple::run(first, count)) positions_.push_back(position);
  loadPack({.ids = job.ids});
  forEachBit(lanes().castRays(job, first, count), [&](int i) { castAlone(job, first + i); });
}

void Batch::Worker::castAlone(const RayJob& job, int position) {
  visit(job.ids ? job.ids[position] : position, false, [&](const mjModel& m, mjData& d) {
    api::mj_kinematics(&m, &d);
    for (int64_t i = position * job.rays; i < (position + 1) * job.rays; i++) {
      const double* line = job.lines + RayJob::kRayNumbers * i;
      double* hit = job.hits + RayJob::kHitNumbers * i;
      int geom = -1;
      hit[0] = api::mj_ray(&m, &d, line, line + 3, job.groups, job.with_static,
                           job.excluded_bodies[i], &geom, hit + 2);
      hit[1] = geom;
    }
  });
}

// A place may be null.
void Batch::Worker::readLanes(const Target& target, std::span<double* const> places) {
  if (target.extras != kContacts) return lanes().read(*target.field, places);
  for (int i : upTo(std::ssize(places))) {
    if (places[i])
      copyOut(target, batch_.model_, lanes().contactsOf(i),
              reinterpret_cast<std::byte*>(places[i]));
  }
}

// The lanes that are `done` have finished alone.
void Batch::Worker::finishPack(const Job& job, unsigned done) {
  if (job.stage != mjSTAGE_NONE) {
    Needs needs;
    needs.add(batch_.outputs_);
    if (done) lanes().load(rows_, mjSTATE_INTEGRATION);
    const unsigned failed = lanes().forward(rows_, job.stage, needs.extras) & ~done;
    forEachBit(failed, [&](int i) {
      Job stages = job;
      stages.steps = 0;
      visit(job.worldAt(positions_[i]), true,
            [&](const mjModel& m, mjData& d) { finishAlone(stages, positions_[i], m, d); });
    });
    done |= failed;
  }
  for (const Target& output : batch_.outputs_) {
    if (!output.extras) continue;
    double* places[Lanes::kMost];
    for (int i : upTo(std::ssize(positions_))) {
      std::byte* place = done >> i & 1 ? nullptr : placeOf(output, job.worldAt(positions_[i]));
      places[i] = reinterpret_cast<double*>(place);
    }
    readLanes(output, {places, positions_.size()});
  }
}

}  // namespace supple
