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
#include "viewer/app/noise.h"
#include "viewer/app/signals.h"
#include "viewer/app/world.h"

namespace supple::viewer {

// Lets a busy holder see that others are waiting.
class PoliteMutex {
 public:
  void lock() {
    waiting_++;
    mutex_.lock();
    waiting_--;
    depth_++;
  }
  void unlock() {
    depth_--;
    mutex_.unlock();
  }
  // Undoes every lock that the calling thread holds.
  void abandon() {
    lock();
    for (int held = depth_; held > 0; held--) unlock();
  }
  bool wanted() const { return waiting_ > 0; }

 private:
  std::recursive_mutex mutex_;
  std::atomic<int> waiting_ = 0;
  int depth_ = 0;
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

struct Chart {
  Selection signals;
  std::optional<Interval> values;  // the range of its axis, if the person has set one
};

// A number of a script's, with a slider.
struct Parameter {
  std::string name;
  double value, low, high;
};

// What a new world takes over from the last.
enum class Keep { kNothing, kView, kViewAndState };

// A reset to the reference pose.
constexpr int kNoKey = -1;

class Session {
 public:
  Session();

  mjModel& m() const { return *world.model; }
  mjData& d() const { return *world.data; }

  void adopt(World next, Keep keep);
  void frameModel();
  void reset(int key);
  // Stores the state in a keyframe.
  void saveKey(int key);
  // The same in a new one, whose name it gives. The world must have a spec.
  std::string addKey();
  void step();
  // Logs the signals of the data that is stepped, which in a passive session is the script's.
  void sample(const mjModel& model, mjData& data);
  void visit(int history_index);
  // Brings all that is computed up to date with an edit of the state.
  void refresh();
  void select(int body);
  // Threads in all, for each step.
  void setThreads(int count);

  // Takes names with commas between them. Throws if one matches no signal.
  void addChart(const std::string& names);
  // Whether a chart has a signal of a kind, such as "energy".
  bool plots(std::string_view kind) const;

  // Passes the mouse's pull to `data`, and takes back the last one. If `still`, it moves the body
  // outright.
  void applyPull(const mjModel& model, mjData& data, bool still);

  // Runs `work`. If it throws, pauses and shows the message.
  void attempt(const std::function<void()>& work);
  void complain(const std::string& message);

  PoliteMutex mutex;
  World world;
  int generation = 0;  // counts the worlds
  History history;
  SignalLog signals;
  std::vector<Chart> charts;
  ControlNoise noise;
  int threads = 1;
  std::string error;

  bool paused = false;
  double speed = 1;           // simulated seconds per real second, as asked for
  double achieved_speed = 1;  // and as measured
  // Seconds for which it has run, had it always kept up. A reset does not turn this back.
  double played = 0;
  std::optional<double> hold_at;  // physics waits once it has played this long
  std::optional<double>
      end_time;  // of the simulation, at which the window closes, as it then does at an error

  mjvCamera camera;
  mjvOption options;
  mjvPerturb perturb;
  std::array<mjtByte, mjNRNDFLAG> effects;

  // In a passive session a script steps its own data, and `world` is a copy of it.
  bool passive = false;
  std::optional<int> wanted_reset;  // a keyframe, or kNoKey
  std::optional<int> wanted_key_save;
  std::vector<Parameter> parameters;
  std::vector<mjvGeom> script_geoms;
  Overlays overlays;
  std::vector<std::pair<mjtObj, int>> stale_assets;
  mjrRect viewport{};

  // These need no lock.
  std::atomic<bool> closing = false;
  std::atomic<bool> changed = true;  // since it was last drawn

 private:
  bool keepView(const mjModel& before);
  void restartHistory();

  int pulled_body_ = 0;
  std::set<int> dragged_bodies_;
};

}  // namespace supple::viewer
