#include "viewer/app/watcher.h"

#include <tinyxml2.h>

#include <string_view>
#include <utility>
#include <vector>

namespace supple::viewer {

namespace fs = std::filesystem;

Watcher::Watcher(const fs::path& model) { add(model, model.parent_path()); }

Watcher::Stamp Watcher::stampOf(const fs::path& file) {
  std::error_code missing;
  return {fs::last_write_time(file, missing), fs::file_size(file, missing)};
}

void Watcher::add(const fs::path& file, const fs::path& model_folder) {
  std::error_code unreachable;
  if (!stamps_.emplace(fs::weakly_canonical(file, unreachable), stampOf(file)).second) return;
  tinyxml2::XMLDocument document;
  if (!fs::is_regular_file(file, unreachable) ||
      document.LoadFile(file.c_str()) != tinyxml2::XML_SUCCESS)
    return;
  for (std::vector<const tinyxml2::XMLNode*> open{&document}; !open.empty();) {
    const tinyxml2::XMLElement* element = open.back()->FirstChildElement();
    for (open.pop_back(); element; element = element->NextSiblingElement()) {
      open.push_back(element);
      const std::string_view tag = element->Name();
      const char* named = element->Attribute("file");
      if (!named || (tag != "include" && tag != "model")) continue;
      for (const fs::path& folder : {model_folder, file.parent_path()}) {
        add(folder / named, tag == "model" ? (folder / named).parent_path() : model_folder);
      }
    }
  }
}

bool Watcher::changed() {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_look_) return false;
  next_look_ = now + std::chrono::milliseconds(200);
  bool moving = false;
  for (auto& [file, stamp] : stamps_) {
    const Stamp latest = stampOf(file);
    moving |= std::exchange(stamp, latest) != latest;
  }
  return std::exchange(settling_, moving) && !moving;
}

}  // namespace supple::viewer
