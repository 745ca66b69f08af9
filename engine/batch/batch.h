// Many worlds of one model, as supple/batch.h describes them.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "engine/base/threads.h"
#include "engine/batch/interruption.h"
#include "engine/batch/job.h"
#include "engine/batch/lanes.h"
#include "engine/batch/photographer.h"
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

  // Gives a field's values, world after world, as each world's last job left them. Each later job
  // copies them out.
  std::byte* output(const Field& field);
  // The same for a member of the first `count` contacts, from findContactMember.
  std::byte* contactOutput(const Field& member, int count);
  Target recordOf(const char* field, int spec, void* start) const;

  // These give the number of worlds that raised an error.
  int run(Job job);
  using Function = std::function<void(const mjModel& m, mjData& d, int position)>;
  int apply(const int* ids, int count, const Function& function, bool save);
  int setConstants(const int* ids, int count);
  int castRays(const RayJob& job);
  int render(const PictureJob& job);
  int differentiate(GradientJob job);

  // A call that this ends leaves each world after some whole number of its steps.
  void setInterruptCheck(Interruption::Check check) { interrupt_check_ = check; }

  // Takes over what was edited in a copy of the batch's model. Gives whether there was anything.
  bool takeEdits(const mjModel& edited);
  std::byte* expand(const ModelField& field);
  std::byte* expanded(const ModelField& field) { return models_.find(field); }
  void setModels(std::span<const mjModel* const> models);
  void writeModel(int world, mjModel& target) const;
  void writeData(int world, mjData& target);

 private:
  class Worker;
  class Turn;
  class Rewind;

  // How a world's last job ended: from its row of `last_starts_`, a step or none, and then a stage.
  struct Ending {
    bool steps = false;
    int stage = mjSTAGE_ACC;
  };

  const BatchPlan& plan();
  const char* whyAlone();
  int checkedCount(const int* ids, int count);
  template <class Work>
  void share(int count, Work work);
  template <class Work>
  int forEachWorld(const int* ids, int count, Work work);
  template <class Work>
  void shareRuns(const Job& job, int width, Work work);
  int worldsAtOnce(int count);
  void execute(const Job& job);
  double* lastStartOf(int world) {
    return last_starts_.data() + static_cast<size_t>(world) * row_.size();
  }
  double* noteEnding(int world, Ending ending);
  std::byte* addOutput(Target output);
  void recover(const Target& output);
  void leaveLastStep(const Job& job);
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
  std::vector<float> efforts_;  // of each world's last steps in lanes
  std::vector<KeptAxes> axes_;  // of each world
  std::vector<DataPtr> kept_;   // for each world, if the batch is persistent
  std::vector<double> last_starts_;
  std::vector<std::optional<Ending>> endings_;  // none for a world that has not run
  DataPtr last_data_;                           // on its way to the first lent data
  std::vector<Target> outputs_;
  std::deque<std::vector<std::byte>> output_values_;

  std::optional<BatchPlan> plan_;
  size_t planned_fields_ = 0;  // how many varied when it was made
  ThreadPool pool_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::unique_ptr<Photographer> photographer_;  // from the first picture until the models change
  std::atomic<bool> in_use_ = false;
  Interruption::Check interrupt_check_ = nullptr;
  Interruption* interruption_ = nullptr;  // of the loop that is running
  std::mutex mutex_;                      // of what workers share
  std::map<int, std::string> errors_;
  int failures_ = 0;
};

}  // namespace supple
