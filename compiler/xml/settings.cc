// The top level of a file, and its sections of settings and defaults.
#include "compiler/assets/providers.h"
#include "compiler/schema/limits.h"
#include "compiler/spec/asset_file.h"
#include "compiler/xml/archive.h"
#include "compiler/xml/reader.h"
#include "compiler/xml/urdf.h"
#include "engine/data/names.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// How many elements there will be, at least, once those in <replicate> are copied.
double expandedCount(const XmlNode& node) {
  double count = 1;
  for (const XmlNode& child : node.children) count += expandedCount(child);
  if (node.tag() != "replicate") return count;
  return blame(node, [&] {
    int copies = 1;
    AttributeReader(node).take("count", copies, {.bound = Bound::kPositive});
    limits.elements.check(count * copies);
    return count * copies;
  });
}

}  // namespace

std::unique_ptr<Spec> readModelFile(const std::string& path, const MemoryFiles* files,
                                    bool with_visuals) {
  const File file = readFile(std::array{std::filesystem::path(path), portablePath(path)}, files);
  return isArchive(file.contents) ? readArchive(file) : Reader(files, with_visuals).read(file);
}

std::unique_ptr<Spec> readModelText(std::string text, const MemoryFiles* files) {
  return Reader(files).read({"(string)", std::move(text), true});
}

std::unique_ptr<Spec> Reader::read(const File& file) {
  // Whatever their order in the file, a section is read after those that it depends on.
  static constexpr std::pair<std::string_view, void (Reader::*)(const XmlNode&)> kSections[] = {
      {"compiler", &Reader::readCompiler}, {"option", &Reader::readOption},
      {"size", &Reader::readSize},         {"statistic", &Reader::readStatistic},
      {"visual", &Reader::readVisual},     {"default", &Reader::readDefaults},
      {"extension", &Reader::readGroup},   {"custom", &Reader::readGroup},
      {"asset", &Reader::readGroup},       {"contact", &Reader::readGroup},
      {"deformable", &Reader::readGroup},  {"equality", &Reader::readGroup},
      {"tendon", &Reader::readGroup},      {"actuator", &Reader::readGroup},
      {"sensor", &Reader::readGroup},      {"keyframe", &Reader::readGroup},
      {"worldbody", &Reader::readWorld}};

  const XmlNode document = parseDocument(file, files_);
  blame(document, [&] { limits.elements.check(expandedCount(document)); });
  const bool urdf = isUrdf(document.tag());
  const XmlNode extension = urdf ? urdfSettings(document, with_visuals_) : XmlNode();
  const XmlNode& root = urdf ? extension : document;
  spec_->source = document.source;
  if (outer_) spec_->option.compat = outer_->spec_->option.compat;
  keepFiles(*spec_, files_);
  *spec_->modelfiledir = folderAround(file.path).string();
  blame(root, [&] {
    if (root.tag() != "mujoco") fail("the top element must be <mujoco> or <robot>");
    AttributeReader(root).fill<mjSpec>(attributesOf<mjSpec>(), *spec_).finish();
  });
  forEachChild(root, [&](const XmlNode& section) {
    if (!std::ranges::count(kSections, section.tag(),
                            [](const auto& known) { return known.first; })) {
      rejectElement(section, root);
    }
  });
  for (const auto& known : kSections) {
    forEachChild(root, [&](const XmlNode& section) {
      if (section.tag() == known.first) (this->*known.second)(section);
    });
  }
  if (urdf) readRobot(document, *spec_);
  if (urdf && with_visuals_) hideShapesUnderVisuals(*spec_);
  if (files_ && files_->sealed) checkArchiveIsWhole();
  return std::move(spec_);
}

// Assets are read when the model is compiled. What is in memory then is never sought on the disk.
void Reader::checkArchiveIsWhole() const {
  const auto check = [&](const Element& asset, const std::string& name) {
    blame(asset, [&] {
      if (!name.empty()) readAssetOf(asset, name, files_);
    });
  };
  forEachKind([&]<class N>() {
    for (const N& node : spec_->all<N>()) {
      if constexpr (requires { node.file; }) check(node, *node.file);
      if constexpr (std::is_same_v<N, Texture>) {
        for (const std::string& face : *node.cubefiles) check(node, face);
      }
    }
  });
}

void Reader::readCompiler(const XmlNode& section) {
  recordSettings(section);
  AttributeReader(section)
      .fill(attributesOf<mjsCompiler>(), spec_->compiler)
      .fill<mjSpec>(kSpecCompilerAttributes, *spec_)
      .finish();
  forEachChild(section, [&](const XmlNode& child) {
    if (child.tag() != "lengthrange") rejectElement(child, section);
    readPlain(child, spec_->compiler.LRopt);
  });
}

void Reader::readOption(const XmlNode& section) {
  recordSettings(section);
  AttributeReader(section).fill(attributesOf<mjOption>(), spec_->option).finish();
  forEachChild(section, [&](const XmlNode& child) {
    if (child.tag() != "flag") rejectElement(child, section);
    readPlain(child, spec_->option, kFlagAttributes);
  });
}

void Reader::readSize(const XmlNode& section) {
  recordSettings(section);
  readPlain<mjSpec>(section, *spec_, kSizeAttributes);
}

void Reader::readStatistic(const XmlNode& section) { readPlain(section, spec_->stat); }

void Reader::readVisual(const XmlNode& section) {
  recordSettings(section);
  AttributeReader(section).finish();
  forEachChild(section, [&](const XmlNode& child) {
    bool known = false;
    forEachVisualPart(spec_->visual, [&](const char* tag, auto& part) {
      if (child.tag() == tag) {
        readPlain(child, part);
        known = true;
      }
    });
    if (!known) rejectElement(child, section);
  });
}

const DefaultClass& Reader::classNamed(const std::string& name) const {
  const auto found = spec_->classes.find(name);
  if (found == spec_->classes.end())
    fail("there is no default class named '{}'{}", name, suggestKey(name, spec_->classes));
  return found->second;
}

void Reader::yieldToQuaternion(const XmlNode& node, mjsOrientation& inherited) const {
  if (node.find("quat") && !hasQuirk(spec_->option, quirk::kClassOverridesQuat))
    inherited.type = mjORIENTATION_QUAT;
}

void Reader::readDefaults(const XmlNode& section) {
  const std::string* name = section.find("class");
  if (name && !name->empty() && *name != kMainClass)
    fail("the outermost default class is always named 'main'");
  readClass(section, kMainClass);
}

// Inner classes start from all of this one's values, wherever in it they are written.
void Reader::readClass(const XmlNode& node, const std::string& name) {
  DefaultClass& values = spec_->classes.at(name);
  AttributeReader own(node);
  own.take("class");
  own.finish();
  forEachChild(node, [&](const XmlNode& child) {
    AttributeReader attributes(child, true);
    if (variantNamed<mjsActuator>(child.tag())) {
      return supple::readActuator(child, attributes, std::get<Owned<mjsActuator>>(values), *spec_,
                                  name);
    }
    bool known = child.tag() == "default";
    forEachKind([&]<class N>() {
      using S = typename N::Struct;
      if constexpr (kHasDefaults<S> && !std::is_same_v<N, Actuator>) {
        if (child.tag() != namedKind(kObjectType<N>)->word) return;
        S& element = std::get<Owned<S>>(values);
        fillOverClass(child, attributes, element);
        if constexpr (std::is_same_v<N, Material>) {
          readLayers(child, element);
        } else if constexpr (std::is_same_v<N, Flex>) {
          readFlexParts(child, element, nullptr);
          if (child.find("flatskin")) classes_with_shading_.insert(name);
        } else {
          rejectChildren(child);
        }
        known = true;
      }
    });
    if (!known) rejectElement(child, node);
  });
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() != "default") return;
    const auto [entry, added] = spec_->classes.emplace(child.require("class"), values);
    if (!added) fail("there is already a default class named '{}'", entry->first);
    spec_->class_parents[entry->first] = name;
    if (classes_with_shading_.contains(name)) classes_with_shading_.insert(entry->first);
    readClass(child, entry->first);
  });
}

}  // namespace supple
