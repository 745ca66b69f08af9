// Forward and inverse dynamics of one world, stage by stage.
#pragma once

#include "engine/data/view.h"

namespace supple {

void positionStage(const Model& m, WorldData& d);
// Leaves out what only the forward solvers need.
void inversePositionStage(const Model& m, WorldData& d);
void velocityStage(const Model& m, WorldData& d);
void actuationStage(const Model& m, WorldData& d);
void constraintStage(const Model& m, WorldData& d);
void inverseConstraintStage(const Model& m, WorldData& d);

// The sensors and the energy of one stage.
void observe(const Model& m, WorldData& d, mjtStage stage);

// The stages up to `skipped` are taken to be current.
void forward(const Model& m, WorldData& d, int skipped, bool with_sensors);
// The same, with the solver's options from a copy of the model. Callbacks get the model itself.
void forward(const Model& m, WorldData& d, int skipped, bool with_sensors, const Model& for_solver);
void inverse(const Model& m, WorldData& d, int skipped, bool with_sensors);
// With `as_given`, qacc means what it does to `inverse`.
void compareForwardWithInverse(const Model& m, WorldData& d, bool as_given);

// Each warns and resets the data if its vector has diverged.
void checkPositions(const Model& m, WorldData& d);
void checkVelocities(const Model& m, WorldData& d);
void checkAccelerations(const Model& m, WorldData& d);

void integrate(const Model& m, WorldData& d, int scheme);

void step(const Model& m, WorldData& d);
void stepBeforeControl(const Model& m, WorldData& d);
void stepAfterControl(const Model& m, WorldData& d);

}  // namespace supple
