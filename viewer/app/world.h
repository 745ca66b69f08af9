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

// Writes the model as it is now. Unless `binary`, that is as MJCF, and the world must have a spec.
void saveWorld(const World& world, const std::filesystem::path& path, bool binary);

// Loads a library of plugins, or each one in a folder.
void loadPlugins(const std::filesystem::path& path);

// The object's name, or else `kind` and its id.
std::string nameOf(const mjModel& m, mjtObj type, int id, const char* kind);

// While one lives, the library's errors are thrown as exceptions, where they would end the program.
// Those of the threads that it does not reach go to the program's handler, as before.
class ThrowingErrors {
 public:
  enum Reach { kThisThread, kAllThreads };

  explicit ThrowingErrors(Reach reach);
  ThrowingErrors(const ThrowingErrors&) = delete;
  ThrowingErrors& operator=(const ThrowingErrors&) = delete;
  ~ThrowingErrors();

 private:
  Reach reach_;
};

}  // namespace supple::viewer
