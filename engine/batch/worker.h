// One thread's share of a job: a pack of worlds in lanes, or a world alone.
#pragma once

#include "engine/batch/batch.h"

namespace supple {

class Batch::Worker {
 public:
  Worker(Batch& batch, int thread, mjData* lent) : batch_(batch), thread_(thread), data_(lent) {}

  Lanes& lanes();
  void dropLanes() { lanes_.reset(); }
  // After an edit of the batch's model.
  void forgetModel();

  // The positions in the job from `first` on.
  void runPacks(const Job& job, int first, int count);
  void runAlone(const Job& job, int position);
  void castPack(const RayJob& job, int first, int count);
  void castAlone(const RayJob& job, int position);

  // Fills a world's part of an output from the data that a persistent batch keeps.
  void copyKept(int world, const Target& output);

  // Calls work(model, data) with the world's state in the data. Gives false if that raised an
  // error.
  bool visit(int world, bool save, const std::function<void(const mjModel&, mjData&)>& work);

  // These belong to no world. The model has its own arrays.
  mjModel& spareModel();
  mjData& spareData();

  std::vector<double> rows_before;  // of the worlds that it runs, as the job found them

  bool isInterrupted() { return batch_.interruption_->hasCome(thread_); }
  int thread() const { return thread_; }

 private:
  void noteEnding(const Job& job, int position);
  void reset(const Job& job, int position);
  void runPack(const Job& job, int first, int count);
  void loadPack(const Job& job);
  void advancePack(const Job& job, int step);
  void readLanes(const Target& target, std::span<double* const> places);
  void finishPack(const Job& job, unsigned done);
  bool advanceAlone(const Job& job, int position, int step, const mjModel& m, mjData& d);
  void finishAlone(const Job& job, int position, const mjModel& m, mjData& d);

  Batch& batch_;
  int thread_;
  std::unique_ptr<Lanes> lanes_;
  mjData* data_;
  DataPtr own_data_;
  ModelPtr spare_model_;
  mjModel room_{};

  // The pack: positions in the job, and their worlds' rows and models.
  std::vector<int> positions_;
  std::vector<double*> rows_;
  std::vector<const mjModel*> models_;
  std::vector<mjModel> rooms_;

  std::vector<std::pair<float, int>> queue_;  // positions, by their efforts

  std::vector<double> reset_row_;
  std::optional<int> reset_key_;  // of that row
};

}  // namespace supple
