// Forward and inverse dynamics of one world, stage by stage.
#pragma once

#include "engine/data/view.h"

namespace supple {

void positionStage(const Model& m, State& d);
// Leaves out what only the forward solvers need.
void inversePositionStage(const Model& m, State& d);
void velocityStage(const Model& m, State& d);
void actuationStage(const Model& m, State& d);
void constraintStage(const Model& m, State& d);
void inverseConstraintStage(const Model& m, State& d);

// The sensors and the energy of one stage.
void observe(const Model& m, State& d, mjtStage stage);

// The stages up to `skipped` are taken to be current.
void forward(const Model& m, State& d, int skipped, bool with_sensors);
void inverse(const Model& m, State& d, int skipped, bool with_sensors);
void compareForwardWithInverse(const Model& m, State& d);

// Each warns and resets the data if its vector has diverged.
void checkPositions(const Model& m, State& d);
void checkVelocities(const Model& m, State& d);
void checkAccelerations(const Model& m, State& d);

void integrate(const Model& m, State& d, int scheme);

void step(const Model& m, State& d);
void stepBeforeControl(const Model& m, State& d);
void stepAfterControl(const Model& m, State& d);

}  // namespace supple
