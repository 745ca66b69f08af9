// Several worlds of one model, one in each SIMD lane. lanes/ has this for each instruction
// set. A world is its mjSTATE_INTEGRATION row, and no result depends on the other lanes.
#pragma once

#include <memory>
#include <span>

#include "engine/batch/job.h"
#include "engine/batch/plan.h"

namespace supple {

struct StepLog;

// Along which two convex geoms of a world were last found apart. It only spares searches, and so
// is no part of the state. lanes/collision.h explains the numbers.
struct KeptAxis {
  int pair;
  int vertices[2];
  float direction[3], turned[3], gap_at_origin;
};
using KeptAxes = std::vector<KeptAxis>;

class Lanes {
 public:
  static constexpr int kMost = 16;

  virtual ~Lanes() = default;
  virtual int count() const = 0;

  // Takes the plan's varied parameters from a model for each lane. They must outlive the steps.
  virtual void setModels(std::span<const mjModel* const> models) = 0;
  // Forgets what it has worked out from the model's assets, and sets aside the memory that steps
  // would otherwise allocate when they first need it.
  virtual void startAfresh() = 0;
  // From now on steps add to it. Only in doubles.
  virtual void keepLog(StepLog* log) = 0;
  // After setModels, those of the world in each lane. Steps update them.
  virtual void lendAxes(std::span<KeptAxes* const> kept) = 0;
  // Takes the parts in `spec` from a row for each lane. Spare lanes repeat the first.
  virtual void load(std::span<double* const> rows, int spec) = 0;

  // Each computes the `extras` too, and gives a bit for each lane that must be run alone instead,
  // since it has diverged or does not fit. A step updates the rows of the others.
  virtual unsigned step(std::span<double* const> rows, unsigned extras) = 0;
  virtual unsigned forward(std::span<double* const> rows, int stage, unsigned extras) = 0;
  // For so many positions of the job.
  virtual unsigned castRays(const RayJob& job, int first, int count) = 0;

  // A rough measure of the work that each lane caused in the last step.
  virtual std::array<float, kMost> efforts() const = 0;

  // Copies out a field that the plan has in lanes. A target may be null.
  virtual void read(const Field& field, std::span<double* const> targets) const = 0;
  // After a call with kContacts. It has one lane's ncon and contacts, which hold their forces, and
  // lasts until the next call.
  virtual const mjData& contactsOf(int lane) = 0;
};

// Takes the gradient of a loss back through single steps of a pack of worlds.
class LaneGradients {
 public:
  virtual ~LaneGradients() = default;
  virtual int count() const = 0;

  // One for each world. It starts new sums for the fields.
  virtual void setModels(std::span<const mjModel* const> models) = 0;
  // Each world has the row from which it steps, the gradient by the row after the step, and that by
  // the readings, which may be null. The second becomes the gradient by the row before the step.
  // Gives a bit for each world whose step must be differenced instead. Those are left as they are.
  virtual unsigned pullBack(std::span<double* const> rows, std::span<double* const> costates,
                            std::span<const double* const> by_readings) = 0;
  // Adds what the steps have summed for one of the fields, in one world.
  virtual void addSums(int field, int lane, double* gradient) const = 0;
};

// The plan must outlive these.
std::unique_ptr<Lanes> makeLanes(const BatchPlan& plan, bool single);
// The plan must list the fields as varied. The inputs in `control_spec` get gradients too.
std::unique_ptr<LaneGradients> makeLaneGradients(const BatchPlan& plan, int control_spec,
                                                 std::span<const ModelField* const> fields);

}  // namespace supple
