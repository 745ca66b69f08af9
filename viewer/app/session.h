// What the window, the physics thread and a script share. Hold the mutex to touch any of it.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "viewer/app/history.h"
#include "viewer/app/world.h"

namespace supple::viewer {

// Lets a busy holder see that others are waiting.
class PoliteMutex {
 public:
  void lock() {
    waiting_++;
    mutex_.lock();
    waiting_--;
  }
  void unlock() { mutex_.unlock(); }
  bool wanted() const { return waiting_ > 0; }

 private:
  std::recursive_mutex mutex_;
  std::atomic<int> waiting_ = 0;
};

// What a script draws over the scene.
struct Overlays {
  struct Text {
    int font, position;
    std::string left, right;
  };
  struct Figure {
    mjrRect area;
    std::shared_ptr<mjvFigure> figure;
  };
  struct Image {
    mjrRect area;
    std::shared_ptr<std::vector<mjtByte>> rgb;
  };

  std::vector<Text> texts;
  std::vector<Figure> figures;
  std::vector<Image> images;
};

// A reset to the reference pose.
constexpr int kNoKey = -1;

class Session {
 public:
  Session();

  mjModel& m() const { return *world.model; }
  mjData& d() const { return *world.data; }

  // Replaces the world. The view is kept if `same_subject`.
  void adopt(World next, bool same_subject);
  void frameModel();
  void reset(int key);
  void step();
  void visit(int history_index);
  // Brings all that is computed up to date with an edit of the state.
  void refresh();
  void select(int body);

  // Passes the mouse's pull to `data`, and takes back the last one. If `still`, it moves the body
  // outright.
  void applyPull(const mjModel& model, mjData& data, bool still);

  // Runs `work`. If it throws, pauses and shows the message.
  void attempt(const std::function<void()>& work);
  void complain(const std::string& message);

  ThrowingErrors throwing_errors;
  PoliteMutex mutex;
  World world;
  int generation = 0;  // counts the worlds
  History history;
  std::string error;

  bool paused = false;
  double speed = 1;           // simulated seconds per real second, as asked for
  double achieved_speed = 1;  // and as measured

  mjvCamera camera;
  mjvOption options;
  mjvPerturb perturb;
  std::array<mjtByte, mjNRNDFLAG> effects;

  // In a passive session a script steps its own data, and `world` is a copy of it.
  bool passive = false;
  std::optional<int> wanted_reset;  // a keyframe, or kNoKey
  std::vector<mjvGeom> script_geoms;
  Overlays overlays;
  std::vector<std::pair<mjtObj, int>> stale_assets;
  mjrRect viewport{};

  // These need no lock.
  std::atomic<bool> closing = false;
  std::atomic<bool> changed = true;  // since it was last drawn

 private:
  int pulled_body_ = 0;
  std::set<int> dragged_bodies_;
};

// Steps a session in real time for as long as it lives.
class PhysicsThread {
 public:
  explicit PhysicsThread(Session& session);

 private:
  std::jthread thread_;
};

}  // namespace supple::viewer
