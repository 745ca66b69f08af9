#pragma once

#include "viewer/app/session.h"

namespace supple::viewer {

// Steps a session in real time for as long as it lives.
class PhysicsThread {
 public:
  explicit PhysicsThread(Session& session);

 private:
  std::jthread thread_;
};

}  // namespace supple::viewer
