// The window's contents. Its frames are in application.cc, its bars and panels in layout.cc, and
// its commands and keys in commands.cc.
#pragma once

#include "viewer/app/gui.h"
#include "viewer/app/mouse.h"
#include "viewer/app/picker.h"
#include "viewer/app/plots.h"
#include "viewer/app/show.h"
#include "viewer/app/stage.h"

namespace supple::viewer {

class Application {
 public:
  Application(Session& session, Document& document, const WindowOptions& options);

  void run();

 private:
  void update();
  void draw();
  void respond(const std::vector<Event>& events);
  float scale() const { return window_.scale() * zoom_; }

  void layOut();
  void toolbar();
  void timeline();
  void messages();
  void statistics();
  void help();

  void handleKey(const Event& event);
  void handleShortcut(int key);
  void toggleFlag(int key, bool shift);
  void chooseFile(bool saving);
  void saveModel(const std::filesystem::path& path);
  void copyState();
  void saveScreenshot();
  void stepBy(int steps);
  void changeSpeed(int notches);
  void cycleCamera(int direction);
  void notify(const std::string& text);

  Session& session_;
  Document& document_;
  const WindowOptions& options_;
  Window window_;
  Gui gui_{window_};
  Stage stage_;
  Plots plots_;
  Picker picker_;
  Mouse mouse_;

  Mouse::Area scene_area_{0, 0, 1, 1};
  mjrRect viewport_{};
  bool left_panel_, right_panel_;
  bool show_help_ = false, show_statistics_ = false, show_targets_ = true,
       wants_screenshot_ = false;
  float zoom_ = 1;
  std::string notice_;
  double notice_until_ = 0;
  int warnings_seen_[mjNWARNING]{};
};

}  // namespace supple::viewer
