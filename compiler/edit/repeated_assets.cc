// Merging the textures and meshes that would compile alike. No file is read.
#include "compiler/edit/editing.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/asset_file.h"
#include "compiler/spec/references.h"

namespace supple {
namespace {

using Description = std::vector<std::string>;
using Renaming = std::map<TypedName, std::string>;

template <class T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Files of one name are the same only if their models look in the same folders.
template <class N>
Description describe(const N& asset) {
  using S = typename N::Struct;
  Description parts;
  for (const Attribute<S>& row : attributesOf<S>()) {
    if (!row.write) continue;
    std::string& text = parts.emplace_back(row.write(asset, row.traits).value_or(""));
    if (std::string_view(row.name).starts_with("file") && !text.empty())
      text = resolvedPathOf(asset, text).string();
  }
  if constexpr (std::is_same_v<N, Texture>) {
    parts.push_back(bytesOf(*asset.data));
  } else {
    parts.insert(parts.end(),
                 {bytesOf(*asset.userfacenormal), bytesOf(*asset.usernode), bytesOf(*asset.usertet),
                  fmt::format("{} {}", asset.needsdf, asset.needhull)});
  }
  return parts;
}

template <class N>
void findRepeats(Spec& spec, Renaming& renaming, std::vector<Element*>& repeats) {
  std::map<Description, const N*> firsts;
  for (N& asset : spec.all<N>()) {
    if constexpr (kLinksToPlugin<N>) {
      if (asset.plugin.active) continue;
    }
    if (asset.name.empty()) continue;
    const auto [first, is_new] =
        firsts.emplace(blame(asset, [&] { return describe(asset); }), &asset);
    if (is_new) continue;
    renaming[{kObjectType<N>, asset.name}] = first->second->name;
    repeats.push_back(&asset);
  }
}

}  // namespace

int mergeRepeatedAssets(Spec& spec) {
  if (spec.departures) fail("the spec has been attached: merge the assets of its parent");
  completeElements(spec);
  Renaming renaming;
  std::vector<Element*> repeats;
  findRepeats<Texture>(spec, renaming, repeats);
  findRepeats<Mesh>(spec, renaming, repeats);
  for (Element* repeat : repeats) spec.discard(*repeat);

  const auto rename = [&](mjtObj type, std::string& name) {
    if (const auto found = renaming.find({type, name}); found != renaming.end())
      name = found->second;
  };
  for (Element* element : spec.elements()) forEachReference(*element, rename);
  for (auto& [name, values] : spec.classes) forEachReference(values, rename);
  return static_cast<int>(repeats.size());
}

}  // namespace supple
