// The commands that write a file or fill the clipboard.
#include <fmt/format.h>

#include <utility>

#include "viewer/app/application.h"

namespace supple::viewer {
namespace {

namespace fs = std::filesystem;

// In the working folder, with the first number that is free.
fs::path freePath(const char* stem, const char* extension) {
  fs::path path;
  for (int number = 1; path.empty() || exists(path); number++)
    path = fmt::format("{}-{}{}", stem, number, extension);
  return absolute(path);
}

}  // namespace

void Application::chooseFileToSave(bool binary) {
  const fs::path& current = document_.path();
  if (!session_.world || (!binary && !session_.world.spec)) return;
  const std::string stem = current.empty() ? "model" : current.stem().string();
  saving_binary_ = binary;
  picker_.start(true, current.parent_path(), stem + (binary ? "_saved.mjb" : "_saved.xml"));
}

void Application::saveModel(const fs::path& path) {
  saveWorld(session_.world, path, saving_binary_);
  notify("Saved " + path.string());
}

void Application::print(bool model) {
  if (!session_.world) return;
  const fs::path path = freePath(model ? "model" : "data", ".txt");
  model ? mj_printModel(&session_.m(), path.c_str())
        : mj_printData(&session_.m(), &session_.d(), path.c_str());
  if (!exists(path)) throw std::runtime_error("cannot write " + path.string());
  notify("Saved " + path.string());
}

void Application::savePlots() {
  Selection all;
  for (const Chart& chart : session_.charts)
    all.insert(all.end(), chart.signals.begin(), chart.signals.end());
  const std::vector<int> signals = session_.signals.find(all);
  if (signals.empty()) return notify("No signal is plotted");
  const fs::path path = freePath("plot", ".csv");
  session_.signals.save(signals, path);
  notify("Saved " + path.string());
}

void Application::addKeyframe() {
  if (session_.world.spec)
    notify(fmt::format("Added the keyframe '{}'. Save XML keeps it.", session_.addKey()));
}

void Application::copyState() {
  if (!session_.world) return;
  glfwSetClipboardString(nullptr, keyframeText(session_.m(), session_.d()).c_str());
  notify("The state is on the clipboard, as a keyframe");
}

void Application::copyCamera() {
  if (!session_.world) return;
  const mjvGLCamera* eyes = stage_.scene().camera;
  glfwSetClipboardString(nullptr, cameraText(mjv_averageCamera(eyes, eyes + 1)).c_str());
  notify("The view is on the clipboard, as a camera");
}

void Application::saveScreenshot() {
  const fs::path path = freePath("screenshot", ".png");
  stage_.save(viewport_, path);
  notify("Saved " + path.string());
}

void Application::toggleRecording() {
  if (video_) return stopRecording();
  if (session_.world) startRecording(freePath("video", ".mp4"));
}

void Application::startRecording(const fs::path& path) {
  video_ = std::make_unique<Video>(path, viewport_.width, viewport_.height);
  video_start_ = session_.played;
  session_.hold_at = video_start_;
}

void Application::stopRecording() {
  session_.hold_at.reset();
  const auto video = std::move(video_);
  video->finish();
  notify("Saved " + video->path().string());
}

// The video's clock is the session's, so it leaves out pauses and is smooth on a slow machine.
// Physics that a script steps cannot be held, and there a frame is repeated to keep time.
void Application::recordFrame() {
  const auto nextFrameTime = [&] {
    return video_start_ + 1.0 * video_->frames() / Video::kFramesPerSecond;
  };
  if (nextFrameTime() > played_when_staged_) return;
  // A script that far outruns the clock would ask for frames faster than they can be written.
  constexpr double kLongestRepeatSeconds = 1;
  if (session_.passive)
    video_start_ += std::max(played_when_staged_ - nextFrameTime() - kLongestRepeatSeconds, 0.0);
  const std::vector<mjtByte> pixels = stage_.read(viewport_);
  while (nextFrameTime() <= played_when_staged_)
    video_->addFrame(pixels, viewport_.width, viewport_.height);
  const std::lock_guard lock(session_.mutex);
  session_.hold_at = nextFrameTime();
}

}  // namespace supple::viewer
