// A model with its data, and where it came from.
#pragma once

#include <supple/supple.h>

#include <filesystem>
#include <memory>

namespace supple::viewer {

struct World {
  std::shared_ptr<mjModel> model;
  std::shared_ptr<mjData> data;
  std::shared_ptr<mjSpec> spec;  // if it was compiled here

  explicit operator bool() const { return model != nullptr; }
};

// Takes over the model, and gives it fresh data.
World worldOf(mjModel* model);

// Throws the compiler's message if the file is not a model.
World loadWorld(const std::filesystem::path& path);

// Writes a world that has a spec as MJCF, with the options as they are now.
void saveWorld(const World& world, const std::filesystem::path& path);

// The object's name, or else `kind` and its id.
std::string nameOf(const mjModel& m, mjtObj type, int id, const char* kind);

// While one lives, the library's errors are thrown as exceptions, where they would end the program.
class ThrowingErrors {
 public:
  ThrowingErrors();
  ThrowingErrors(const ThrowingErrors&) = delete;
  ThrowingErrors& operator=(const ThrowingErrors&) = delete;
  ~ThrowingErrors();
};

}  // namespace supple::viewer
