// The sections of the side panels. Each needs a session with a world, and its lock.
#pragma once

#include "viewer/app/session.h"

namespace supple::viewer {

// A row of an array of mjData.
struct Watch {
  char field[64] = "qpos";
  int row = 0;
};

void viewSection(Session& session);
void physicsSection(Session& session);
void simulationSection(Session& session);
void watchSection(Session& session, Watch& watch);
void visualSection(Session& session);
void renderingSection(Session& session, bool& show_targets);
void groupSection(Session& session);
void bodySection(Session& session);

void parameterSection(Session& session);
void controlSection(Session& session);
void jointSection(Session& session);
void equalitySection(Session& session);

}  // namespace supple::viewer
