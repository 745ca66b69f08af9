#pragma once

#include "viewer/app/session.h"

namespace supple::viewer {

// Ties a session to a model and data that a script steps. They are touched only in these calls.
class PassiveLink {
 public:
  PassiveLink(Session& session, mjModel& m, mjData& d, mjvScene& script_scene);

  // Passes the person's edits to the script's side, then the script's state to the window's.
  void sync(bool state_only);

  // Only logs the script's signals.
  void sample();

  // `source` is kept equal to the slider at each sync.
  void addParameter(const Parameter& parameter, double& source);

  // Takes a mesh, texture or height field that the script has edited.
  void updateAsset(mjtObj type, int id);

 private:
  void passEdits();
  void remember();

  Session& session_;
  mjModel& m_;
  mjData& d_;
  mjvScene& script_scene_;
  std::vector<double*> parameter_sources_;
  double sampled_time_;

  // As they were after the last sync. Whatever differs now, the person has changed.
  mjOption options_;
  mjVisual visual_;
  mjStatistic statistic_;
  std::vector<double> parameters_;
  std::vector<mjtNum> qpos_, ctrl_;
  std::vector<mjtByte> equalities_, effects_;
};

}  // namespace supple::viewer
