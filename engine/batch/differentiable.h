// What the derivatives of one step and the gradients of rollouts share.
#pragma once

#include <vector>

#include "engine/batch/plan.h"

namespace supple {

// These throw an Error: for a model that may sleep, and also for one with delays.
void checkAwake(const Model& m);
void checkDifferentiable(const Model& m);

// A shallow copy whose solver reaches the optimum, since that is what is differentiated.
Model convergent(const mjModel& m);

// Whether lanes can carry derivatives through the steps of a convergent model, callbacks aside.
bool hasExactSlopes(const BatchPlan& plan);
// The entries of sensordata that they cannot.
std::vector<int> differencedReadings(const BatchPlan& plan);

// A shallow copy of a model, with its own copy of one field of real numbers.
class NudgedModel {
 public:
  NudgedModel(const mjModel& m, const ModelField& field);
  NudgedModel(const NudgedModel&) = delete;
  NudgedModel& operator=(const NudgedModel&) = delete;

  Model model;
  std::span<double> numbers;

 private:
  std::vector<double> copy_;
};

void copyData(const mjModel& m, const mjData& source, mjData& target);

// By which a number of the model is changed, to be differenced.
double nudgeFor(double parameter);

}  // namespace supple
