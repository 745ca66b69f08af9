#include "compiler/assets/obj_materials.h"

#include <tiny_obj_loader.h>

#include <sstream>

#include "compiler/assets/encoding.h"
#include "compiler/assets/lines.h"
#include "compiler/schema/values.h"

namespace supple {

ObjMaterials::ObjMaterials(const File& obj, MeshReading& reading) {
  constexpr std::string_view kKeyword = "mtllib";
  const auto take = [&](std::string_view name) {
    const std::optional<File> file = reading.findCompanion(obj.path, std::string(name));
    if (file) read(*file);
    return file.has_value();
  };
  try {
    forEachLine(withLineFeeds(decodeText(obj)), [&](std::string_view line) {
      if (lowercase(std::string(line.substr(0, kKeyword.size()))) != kKeyword) return;
      // It is one name that may have spaces, or several.
      const std::string_view names = trimmed(line.substr(kKeyword.size()));
      if (names.empty() || take(names)) return;
      for (std::string_view name : splitWords(names)) take(name);
    });
  } catch (const Error& error) {
    reading.warn(
        fmt::format("'{}' is drawn without its materials: {}", obj.path.string(), error.what()));
  }
}

void ObjMaterials::read(const File& file) {
  std::istringstream lines(withLineFeeds(decodeText(file)));
  std::map<std::string, int> places;
  std::vector<tinyobj::material_t> found;
  std::string ignored;
  tinyobj::LoadMtl(&places, &found, &lines, &ignored, &ignored);
  for (const tinyobj::material_t& material : found) {
    const std::string name = lowercase(asNumericText(material.name));
    materials_.emplace(trimmed(name), Material{Vec3d::load(material.diffuse), file.path,
                                               material.diffuse_texname});
  }
}

Paint::Face ObjMaterials::paintOf(const std::string& name, MeshReading& reading, MeshData& mesh) {
  const auto found = materials_.find(name);
  if (found == materials_.end()) return {{Paint::kNone, Paint::kNone, Paint::kNone}, -1};
  const auto& [color, file, texture] = found->second;
  int image = -1;
  if (!texture.empty() && !mesh.texcoords.empty()) {
    const auto [entry, is_unread] = images_.try_emplace(texture);
    if (is_unread) entry->second = reading.addImage(file, texture, mesh.paint);
    image = entry->second;
  }
  const Paint::Color tint = Paint::colorOf(image < 0 ? color : Vec3d{1, 1, 1});
  return {{tint, tint, tint}, image};
}

}  // namespace supple
