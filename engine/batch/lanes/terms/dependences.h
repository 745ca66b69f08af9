// What the terms other than the tree and the contacts depend on, by the model's structure.
#pragma once

#include "engine/batch/lanes/terms/compressed_jacobian.h"
#include "engine/batch/plan.h"
#include "engine/dynamics/tree/body_run.h"

namespace supple::lanes {

// Where each part starts. The first is the force on each dof.
struct Outputs {
  explicit Outputs(const Model& m)
      : damping(static_cast<int>(m.nv)),
        tumbling(2 * damping),
        act(3 * damping),
        sensordata(act + static_cast<int>(m.na)),
        end(sensordata + static_cast<int>(m.nsensordata)) {}

  int damping;   // D x, for the integrator's damping D and a fixed acceleration x
  int tumbling;  // what it adds to the acceleration of a rigid free body
  int act;       // after the step
  int sensordata, end;
};

struct Dependences {
  Dependences(const BatchPlan& plan, bool with_sensors);

  // False if the model has anything whose dependences are not known here.
  bool are_known = true;
  std::vector<Dependence> list;
  // The bodies that must be placed, from a root up to the last that is needed, or else all.
  std::vector<BodyRun> placed;
  bool places_all = false;
};

}  // namespace supple::lanes
