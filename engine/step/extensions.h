// The one place where the options that go beyond MuJoCo's soft model join the step: the flags hard
// and speculative, the discrete integrator and the Wide solver. With none of them, each function
// here is the ordinary stage. data/extensions.h has what they need from the stages below.
#pragma once

#include "engine/data/view.h"

namespace supple {

void findContacts(const Model& m, WorldData& d);

// The rows of all constraints, and of those that the solver needs as rows.
void makeRows(const Model& m, WorldData& d);
void makeRowsForSolver(const Model& m, WorldData& d);
// Those, their islands and their references, after the contacts have changed.
void remakeRows(const Model& m, WorldData& d);

// qfrc_smooth and qacc_smooth.
void accelerationStage(const Model& m, WorldData& d);
// As much of that as solveRows needs.
void accelerationForSolver(const Model& m, WorldData& d);

// qacc, qfrc_constraint and efc_force.
void solveRows(const Model& m, WorldData& d);
// For a later stage of RK4, whose step has been swept already.
void solveRowsWithinStep(const Model& m, WorldData& d);

// Solves again if a step at this acceleration has an impact that solveRows did not see to. Gives
// true if it had.
bool solveImpacts(const Model& m, WorldData& d, const double* acceleration);

// Before inverse dynamics. If qacc is a difference of velocities, it becomes what the solver gives.
void prepareInverse(const Model& m, WorldData& d, bool is_difference);
// Adds the force that qacc takes in the solver's metric, beyond M qacc.
void addForceBeyondInertia(const Model& m, WorldData& d, double* force);

// The integrator that can use the forces that were solved for, in place of `scheme`.
int schemeForForces(const Model& m, const WorldData& d, int scheme);
// Whether qacc is the step's own acceleration, with implicit damping included.
bool foreseesIntegrator(const Model& m, const WorldData& d);

// A step with an impact is abrupt by design, and is not checked against smaller ones.
bool maySubstep(const Model& m, const WorldData& d);

void beforeAdvance(const Model& m, WorldData& d);
void afterAdvance(const Model& m, WorldData& d);

}  // namespace supple
