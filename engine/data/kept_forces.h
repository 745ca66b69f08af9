// The constraint forces of the last step, from which hard constraints and the Wide solver start.
// They are part of mjSTATE_WARMSTART, and count only while qacc_warmstart is what that step left:
// whoever resets a warm start the usual way resets these too.
#pragma once

#include <span>
#include <vector>

#include "engine/base/arena.h"
#include "engine/data/extensions.h"

namespace supple {

struct KeptForce {
  double key;  // names the constraint, or the two sides of a contact
  Vec3d place;
  Force<double> force;
};

struct KeptForces {
  std::vector<KeptForce> last;    // in order of key
  std::vector<KeptForce> solved;  // by the latest solve; the integrator makes them the last
  double seal = 0;                // a checksum of the qacc_warmstart that goes with `last`
  // By how much each dof's mean velocity over Wide's substeps exceeds its final one.
  std::vector<double> lag;
  bool is_stiff = false;  // the latest solve, as step/stiff_steps.h has it
};

// Empty if the warm start is disabled or was changed.
std::span<const KeptForce> lastForces(const Model& m, const WorldData& d);
// At the end of a step, once qacc_warmstart is set.
void keepSolvedForces(const Model& m, WorldData& d);

// Their part of a state vector.
mjtSize keptStateSize(const Model& m);
void getKeptState(const Model& m, const WorldData& d, double* state);
void setKeptState(const Model& m, WorldData& d, const double* state);

// The first two functions, for a world that is only a state vector. `warm_start` is its
// qacc_warmstart, and `state` the part that holds these forces.
std::span<const KeptForce> lastForces(const Model& m, const double* warm_start,
                                      const double* state);
void keepForces(const Model& m, std::span<const KeptForce> solved, const double* warm_start,
                double* state, Arena& arena);

}  // namespace supple
