#include "viewer/app/video.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

namespace supple::viewer {
namespace {

std::vector<std::string> encoderCommand(const std::filesystem::path& path, int width, int height) {
  // Players want 4:2:0 color, and that wants even sizes.
  const std::string filters =
      fmt::format("vflip,scale={0}:{1}:force_original_aspect_ratio=decrease,pad={0}:{1}:-1:-1",
                  width + width % 2, height + height % 2);
  const std::string rate = std::to_string(Video::kFramesPerSecond);
  const std::string output = "file:" + path.string();  // never an option or a URL
  return {"ffmpeg", "-loglevel", "error", "-y",    "-f",       "ppm_pipe", "-framerate", rate,
          "-i",     "pipe:0",    "-vf",   filters, "-pix_fmt", "yuv420p",  output};
}

}  // namespace

Video::Video(std::filesystem::path path, int width, int height) : path_(std::move(path)) {
  // Unlike a pipe, a socket can report that the encoder has gone without a signal.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start ffmpeg");
  std::vector<std::string> command = encoderCommand(path_, width, height);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  const int problem = posix_spawnp(&encoder_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  channel_ = ends[0];
  if (problem == 0) return;
  close(channel_);
  throw std::system_error(problem, std::generic_category(),
                          "recording needs the program ffmpeg, which cannot be run");
}

Video::~Video() { stopEncoder(); }

void Video::addFrame(std::span<const unsigned char> rgb, int width, int height) {
  const std::string header = fmt::format("P6\n{} {}\n255\n", width, height);
  send(std::as_bytes(std::span(header)));
  send(std::as_bytes(rgb));
  frames_++;
}

void Video::send(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(channel_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) throw std::runtime_error("ffmpeg cannot write " + path_.string());
    bytes = bytes.subspan(sent);
  }
}

// Gives whether it ended well.
bool Video::stopEncoder() {
  if (channel_ < 0) return true;
  // A child that the program has forked may hold the socket too.
  shutdown(channel_, SHUT_WR);
  close(std::exchange(channel_, -1));
  int status = 0;
  while (waitpid(encoder_, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

void Video::finish() {
  if (!stopEncoder()) throw std::runtime_error("ffmpeg cannot write " + path_.string());
}

}  // namespace supple::viewer
