// The window's contents. Its frames are in application.cc, its bars and panels in layout.cc, its
// commands and keys in commands.cc, and those that write files in exports.cc.
#pragma once

#include "viewer/app/gui.h"
#include "viewer/app/mouse.h"
#include "viewer/app/panels.h"
#include "viewer/app/picker.h"
#include "viewer/app/plots.h"
#include "viewer/app/show.h"
#include "viewer/app/stage.h"
#include "viewer/app/video.h"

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
  void fileMenu();
  void timeline();
  void messages();
  void statistics();
  void help();

  void handleKey(const Event& event);
  void handleShortcut(int key, bool shift);
  void toggleFlag(int key, bool shift);
  void chooseFileToOpen();
  void stepBy(int steps);
  void changeSpeed(int notches);
  void cycleCamera(int direction);
  void notify(const std::string& text);

  void chooseFileToSave(bool binary);
  void saveModel(const std::filesystem::path& path);
  void print(bool model);
  void savePlots();
  void addKeyframe();
  void copyState();
  void copyCamera();
  void saveScreenshot();
  void toggleRecording();
  void startRecording(const std::filesystem::path& path);
  void stopRecording();
  void recordFrame();

  Session& session_;
  Document& document_;
  const WindowOptions& options_;
  Window window_;
  Gui gui_{window_};
  Stage stage_;
  Plots plots_{session_};
  Picker picker_;
  Mouse mouse_;
  Watch watch_;

  std::unique_ptr<Video> video_;
  double video_start_ = 0, played_when_staged_ = 0;  // by the session's clock

  Mouse::Area scene_area_{0, 0, 1, 1};
  mjrRect viewport_{};
  bool left_panel_, right_panel_;
  bool show_help_ = false, show_statistics_ = false, show_targets_ = true,
       wants_screenshot_ = false, saving_binary_ = false;
  float zoom_ = 1;
  std::string notice_;
  double notice_until_ = 0;
  int warnings_seen_[mjNWARNING]{};
};

}  // namespace supple::viewer
