// The functions of supple/viewer.h.
#include <fmt/format.h>
#include <supple/viewer.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "viewer/app/passive.h"
#include "viewer/app/show.h"

namespace supple::viewer {
namespace {

constexpr int kMostUserGeoms = 100000, kMessageSize = 1000;
constexpr size_t kMostKeysWaiting = 256;

struct UserScene : mjvScene {
  UserScene() {
    mjv_defaultScene(this);
    mjv_makeScene(nullptr, this, kMostUserGeoms);
  }
  UserScene(const UserScene&) = delete;
  UserScene& operator=(const UserScene&) = delete;
  ~UserScene() { mjv_freeScene(this); }
};

// Gives whether `work` succeeded, and else fills `error`.
template <class Work>
bool succeeds(char* error, int error_size, Work work) {
  try {
    const ThrowingErrors throwing(ThrowingErrors::kThisThread);
    work();
    return true;
  } catch (const std::exception& failure) {
    if (error && error_size > 0) mju_strncpy(error, failure.what(), error_size);
    return false;
  }
}

// The program's handler may longjmp, so it is called with no lock held and no destructor pending.
template <class Work>
void reporting(Work work) {
  char error[kMessageSize];
  if (!succeeds(error, sizeof error, work)) mju_error("%s", error);
}

}  // namespace
}  // namespace supple::viewer

using namespace supple::viewer;

struct mjViewer_ {  // NOLINT(readability-identifier-naming)
  mjViewer_(mjModel& m, mjData& d) : link(session, m, d, user_scene) {}

  // Returns once the first frame is up, or throws what kept it from that.
  void start(const mjViewerConfig& config) {
    std::promise<void> opened;
    std::future<void> outcome = opened.get_future();
    thread = std::thread([this, config, opened = std::move(opened)]() mutable {
      bool up = false;
      WindowOptions options{.left_panel = !config.hide_left_ui,
                            .right_panel = !config.hide_right_ui};
      if (config.width != 0) options.width = config.width;
      if (config.height != 0) options.height = config.height;
      options.on_tick = [&] {
        if (!std::exchange(up, true)) opened.set_value();
      };
      options.on_key = [&](int key) {
        const std::lock_guard lock(session.mutex);
        if (keys.size() == kMostKeysWaiting) keys.pop_front();
        keys.push_back(key);
      };
      try {
        Document none;
        show(session, none, options);
      } catch (const std::exception& failure) {
        if (up) mju_warning("The viewer has closed: %s", failure.what());
        if (!up) opened.set_exception(std::current_exception());
      }
      session.closing = true;
    });
    outcome.get();
  }

  void stop() {
    session.closing = true;
    if (thread.joinable()) thread.join();
  }

  ~mjViewer_() { stop(); }

  Session session;
  UserScene user_scene;
  PassiveLink link;
  std::deque<int> keys;
  std::thread thread;
};

namespace {

std::atomic<mjViewer*> latest_viewer = nullptr;

// A window that is still drawing when the graphics driver is torn down would crash the exit.
void closeAtExit() {
  mjViewer* viewer = latest_viewer;
  if (!viewer) return;
  viewer->session.mutex.abandon();
  viewer->stop();
}

}  // namespace

mjViewer* mjview_open(mjModel* m, mjData* d, const mjViewerConfig* config, char* error,
                      int error_sz) {
  std::unique_ptr<mjViewer> viewer;
  const auto open = [&] {
    if (!m || !d) throw std::invalid_argument("the viewer needs a model and its data");
    mj_forward(m, d);
    viewer = std::make_unique<mjViewer>(*m, *d);
    viewer->start(config ? *config : mjViewerConfig{});
  };
  if (!succeeds(error, error_sz, open)) return nullptr;
  // Only now that the driver is loaded, so that this runs before the driver's own.
  [[maybe_unused]] static const int registered = std::atexit(closeAtExit);
  return latest_viewer = viewer.release();
}

void mjview_close(mjViewer* viewer) {
  mjViewer* expected = viewer;
  latest_viewer.compare_exchange_strong(expected, nullptr);
  delete viewer;
}

int mjview_isRunning(const mjViewer* viewer) { return viewer && !viewer->session.closing; }

void mjview_sync(mjViewer* viewer) {
  if (mjview_isRunning(viewer)) reporting([&] { viewer->link.sync(false); });
}

void mjview_sample(mjViewer* viewer) {
  if (mjview_isRunning(viewer)) reporting([&] { viewer->link.sample(); });
}

int mjview_nextKey(mjViewer* viewer) {
  const std::lock_guard lock(viewer->session.mutex);
  if (viewer->keys.empty()) return 0;
  const int key = viewer->keys.front();
  viewer->keys.pop_front();
  return key;
}

void mjview_addPlot(mjViewer* viewer, const char* signals) {
  reporting([&] {
    const std::lock_guard lock(viewer->session.mutex);
    viewer->session.addChart(signals ? signals : "");
  });
}

void mjview_addSlider(mjViewer* viewer, const char* name, mjtNum* value, mjtNum low, mjtNum high) {
  reporting([&] {
    if (!name || !value) throw std::invalid_argument("a slider needs a name and a value");
    if (!(low < high) || !std::isfinite(high - low))
      throw std::invalid_argument(
          fmt::format("the slider '{}' cannot span {} to {}", name, low, high));
    viewer->link.addParameter({name, *value, low, high}, *value);
  });
}

void mjview_setText(mjViewer* viewer, int gridpos, const char* left, const char* right) {
  reporting([&] {
    if (gridpos < mjGRID_TOPLEFT || gridpos > mjGRID_RIGHT)
      throw std::invalid_argument(fmt::format("{} is not an mjtGridPos", gridpos));
    const std::lock_guard lock(viewer->session.mutex);
    std::vector<Overlays::Text>& texts = viewer->session.overlays.texts;
    std::erase_if(texts, [&](const Overlays::Text& text) { return text.position == gridpos; });
    if (left || right)
      texts.push_back({mjFONT_NORMAL, gridpos, left ? left : "", right ? right : ""});
    viewer->session.changed = true;
  });
}

mjvScene* mjview_userScene(mjViewer* viewer) { return &viewer->user_scene; }

void mjview_lock(mjViewer* viewer) { viewer->session.mutex.lock(); }

void mjview_unlock(mjViewer* viewer) {
  viewer->session.changed = true;
  viewer->session.mutex.unlock();
}

mjvCamera* mjview_camera(mjViewer* viewer) { return &viewer->session.camera; }

mjvOption* mjview_option(mjViewer* viewer) { return &viewer->session.options; }

mjvPerturb* mjview_perturb(mjViewer* viewer) { return &viewer->session.perturb; }
