// The settings of a model that MJCF attaches. Any that is written counts, even at its default.
#include "compiler/edit/settings.h"
#include "compiler/xml/reader.h"

namespace supple {
namespace {

// Compares by value, so that "0.50" is "0.5" and "1K" is less than "1M".
std::partial_ordering compare(const std::string& name, const std::string& a, const std::string& b) {
  if (name == "memory") {
    const auto bytes = [](const std::string& text) {
      Owned<mjSpec> spec;
      readPlain<mjSpec>({.attributes = {{"memory", text}}}, spec, kSizeAttributes);
      return spec.memory;
    };
    return bytes(a) <=> bytes(b);
  }
  const bool keyword = (a + b).find_first_not_of("0123456789.eE+- \t\n") != std::string::npos;
  return keyword ? a <=> b : readNumbers<double>(a) <=> readNumbers<double>(b);
}

}  // namespace

void Reader::recordSettings(const XmlNode& node) {
  for (const auto& [name, text] : node.attributes) spec_->settings[{node.tag(), name}] = text;
  for (const XmlNode& child : node.children) recordSettings(child);
}

void Reader::reconcileSettings(const Spec& attached, const Source& where) {
  const mjtConflict policy = spec_->compiler.conflict;
  for (const auto& [key, theirs] : attached.settings) {
    const auto& [tag, name] = key;
    const Merge rule = mergeRule(tag, name);
    const auto ours = spec_->settings.find(key);
    const bool both = ours != spec_->settings.end();
    const auto order =
        both ? compare(name, theirs, ours->second) : std::partial_ordering::unordered;
    if (rule == Merge::kNever || order == 0) continue;
    if (both && (policy != mjCONFLICT_MERGE || rule == Merge::kMustAgree)) {
      const std::string problem = fmt::format(
          "the attached model sets {} to '{}', and this one to '{}'", name, theirs, ours->second);
      if (policy != mjCONFLICT_WARNING) throwError(problem);
      reportWarning(ModelError(where, "", problem + ", which is kept").what());
    }
    if (policy != mjCONFLICT_MERGE || rule == Merge::kUnion) continue;
    if (both && (rule == Merge::kLeast) != (order < 0)) continue;

    const XmlNode setting{{where.file, where.line, tag}, {{name, theirs}}};
    tag == "option" ? readOption(setting)
    : tag == "size" ? readSize(setting)
                    : readVisual({.children = {setting}});
  }
  if (policy != mjCONFLICT_MERGE) return;
  for (auto flags : {&mjOption::disableflags, &mjOption::enableflags, &mjOption::disableactuator}) {
    spec_->option.*flags |= attached.option.*flags;
  }
}

}  // namespace supple
