#include "compiler/build/build.h"

#include "compiler/spec/asset_file.h"
#include "engine/data/quirks.h"

namespace supple {

Build::Build(Spec& spec, const MemoryFiles* files) : spec(spec), files(files) {}
Build::~Build() = default;

void Build::list() {
  forEachKind([&]<class N>() {
    if constexpr (!kInTree<N>) {
      for (N& node : spec.all<N>()) all<N>().push_back(&node);
    }
  });
  walkTree(spec.world(), [&](Element& element) {
    withType(element, [&]<class N>(N& node) { all<N>().push_back(&node); });
  });
}

void Build::number() {
  names_.clear();
  forEachKind([&]<class N>() {
    int id = 0;
    each<N>([&](N& node) {
      node.id = id++;
      if (node.name.empty() || std::is_same_v<N, Frame>) return;
      const auto [entry, added] = names_[node.elemtype].emplace(node.name, &node);
      if (added) return;
      const Source& first = entry->second->source;
      if (!first.file) fail("the name is already used");
      fail("the name is already used on line {} of {}", first.line, *first.file);
    });
  });
}

Element& Build::find(int type, const std::string& name) const {
  const auto kind = names_.find(namespaceOf(type));
  if (kind != names_.end()) {
    if (const auto found = kind->second.find(name); found != kind->second.end())
      return *found->second;
  }
  fail("there is no {} named '{}'{}", splitWords(kObjectTypes).at(namespaceOf(type)), name,
       kind == names_.end() ? "" : suggestKey(name, kind->second));
}

int Build::optionalId(int type, const std::string& name) const {
  const bool discarded =
      spec.compiler.discardvisual && (type == mjOBJ_MATERIAL || type == mjOBJ_TEXTURE);
  return name.empty() || discarded ? -1 : idOf(type, name);
}

File Build::readAsset(const Element& element, const std::string& name) const {
  File file = readAssetOf(element, name, files);
  paths_read_[&element] = tidied(file.path).string();
  return file;
}

int Build::storePath(const Element& asset, const std::string& name) {
  if (name.empty()) return -1;
  if (hasQuirk(spec.option, quirk::kPathsAsWritten))
    return storeAmongPaths(spec.strippath ? portablePath(name).filename().string() : name);
  const auto read = paths_read_.find(&asset);
  return storeAmongPaths(read == paths_read_.end() ? resolvedPathOf(asset, name).string()
                                                   : read->second);
}

int Build::storeAmongPaths(const std::string& text) {
  if (text.empty()) return -1;
  const int address = draft.extend(&mjModel::npaths, text.size() + 1);
  std::ranges::copy(text, m.paths + address);
  return address;
}

bool resolveLimit(const Element& element, mjtLimited limited, const double* range,
                  const char* attribute) {
  const bool given = range[0] != 0 || range[1] != 0;
  if (limited == mjLIMITED_AUTO && given && !element.origin->compiler.autolimits) {
    fail("{} is given, but with autolimits off, its switch must say whether it applies", attribute);
  }
  if (limited == mjLIMITED_TRUE && range[0] >= range[1])
    fail("{} must run from low to high", attribute);
  return limited != mjLIMITED_FALSE && range[0] < range[1];
}

}  // namespace supple
