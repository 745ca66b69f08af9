// Many worlds of one model, as supple/batch.h describes them.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "engine/base/threads.h"
#include "engine/batch/job.h"
#include "engine/batch/lanes.h"
#include "engine/batch/world_models.h"
#include "engine/data/allocation.h"

namespace supple {

class Batch {
 public:
  // With `lent` data, one for each thread, the batch copies nothing: it uses those, and the model
  // itself, which must not change while it lives. Then `persistent` only rules out lanes.
  Batch(const mjModel& model, int worlds, const mjBatchConfig& config,
        std::span<mjData* const> lent = {});
  ~Batch();

  const mjModel& model() const { return model_; }
  const StateRow& row() const { return row_; }
  int worlds() const { return worlds_; }
  int threads() const { return pool_.size(); }
  int laneCount();
  bool isPersistent() const { return !kept_.empty(); }
  const char* perWorld(int stage);

  double* stateOf(int world) { return states_.data() + static_cast<size_t>(world) * row_.size(); }
  mjWarningStat* warningsOf(int world) { return warnings_.data() + mjNWARNING * world; }
  const int* status() const { return status_.data(); }
  const char* errorOf(int world) const;

  // Has each later job copy the field out. Gives its values, world after world.
  std::byte* output(const Field& field);
  Target recordOf(const char* field, int spec, void* start) const;

  // These give the number of worlds that raised an error.
  int run(Job job);
  using Function = std::function<void(const mjModel& m, mjData& d, int position)>;
  int apply(const int* ids, int count, const Function& function, bool save);
  int setConstants(const int* ids, int count);

  std::byte* expand(const ModelField& field);
  std::byte* expanded(const ModelField& field) { return models_.find(field); }
  void setModels(std::span<const mjModel* const> models);
  void writeModel(int world, mjModel& target) const;
  void writeData(int world, mjData& target);

 private:
  class Worker;
  class Turn;

  const BatchPlan& plan();
  const char* whyAlone();
  int checkedCount(const int* ids, int count);
  template <class Work>
  int forEachWorld(const int* ids, int count, Work work);
  void noteError(int world, const char* message);
  void forgetPlan();

  ModelPtr own_model_;
  const mjModel& model_;
  const int worlds_;
  const mjBatchConfig config_;
  const StateRow row_;
  WorldModels models_;
  std::vector<double> states_;
  std::vector<mjWarningStat> warnings_;
  std::vector<int> status_;
  std::vector<DataPtr> kept_;  // for each world, if the batch is persistent
  std::vector<Target> outputs_;
  std::deque<std::vector<std::byte>> output_values_;

  std::optional<BatchPlan> plan_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<bool> in_use_ = false;
  std::mutex mutex_;  // of what workers share
  std::map<int, std::string> errors_;
  int failures_ = 0;
};

}  // namespace supple
