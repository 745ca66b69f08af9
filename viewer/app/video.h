#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>

namespace supple::viewer {

// A video file, which the program ffmpeg writes in the format that its name asks for.
class Video {
 public:
  static constexpr int kFramesPerSecond = 30;

  // Frames of another size are fitted into this one.
  Video(std::filesystem::path path, int width, int height);
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;
  ~Video();

  // The lowest row comes first.
  void addFrame(std::span<const unsigned char> rgb, int width, int height);
  // Throws unless the file is complete.
  void finish();

  const std::filesystem::path& path() const { return path_; }
  int64_t frames() const { return frames_; }

 private:
  void send(std::span<const std::byte> bytes);
  bool stopEncoder();

  std::filesystem::path path_;
  pid_t encoder_ = 0;
  int channel_ = -1;
  int64_t frames_ = 0;
};

}  // namespace supple::viewer
