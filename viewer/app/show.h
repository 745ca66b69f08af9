// The viewer, as a program or a script starts it.
#pragma once

#include "viewer/app/document.h"

namespace supple::viewer {

struct WindowOptions {
  int width = 1280, height = 760;
  bool left_panel = true, right_panel = true;
  std::filesystem::path screenshot;  // if given, the window is drawn once, saved here and closed
  std::filesystem::path video;       // if given, recording starts at once

  // These are called on the window's thread, without the session's lock.
  std::function<void(int)> on_key;
  std::function<void()> on_tick;  // many times a second, from when the first frame is up
};

// Shows a session until its window is closed. There can be one window at a time.
void show(Session& session, Document& document, const WindowOptions& options);

}  // namespace supple::viewer
