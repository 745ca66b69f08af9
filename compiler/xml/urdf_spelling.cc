// URDF skips what it does not know, so a misspelt word would change the robot without a sign.
#include "compiler/xml/urdf_parts.h"

namespace supple {
namespace {

struct Vocabulary {
  std::string_view tag, attributes, children;
};

constexpr Vocabulary kUrdf[] = {
    {"robot", "name", "link joint material mujoco"},
    {"link", "name", "inertial visual collision"},
    {"inertial", "", "origin mass inertia"},
    {"visual", "name", "origin geometry material"},
    {"collision", "name", "origin geometry"},
    {"geometry", "", "box cylinder sphere capsule mesh"},
    {"mesh", "filename scale", ""},
    {"material", "name", "color"},
    {"origin", "xyz rpy", ""},
    {"joint", "name type", "origin parent child axis limit dynamics mimic"},
    {"limit", "lower upper effort", ""},
    {"dynamics", "damping friction", ""},
    {"mimic", "joint multiplier offset", ""}};

void checkWord(const XmlNode& node, const std::string& word, std::string_view known) {
  const std::vector<std::string_view> words = splitWords(known);
  const std::string hint = std::ranges::count(words, word) ? "" : suggestion(word, words);
  if (!hint.empty())
    reportWarning(ModelError(node.source, "", "'" + word + "' is ignored" + hint).what());
}

}  // namespace

void warnOfMisspellings(const XmlNode& node) {
  const auto* known = std::ranges::find(kUrdf, node.tag(), &Vocabulary::tag);
  if (known == std::end(kUrdf)) return;
  for (const auto& attribute : node.attributes) checkWord(node, attribute.first, known->attributes);
  for (const XmlNode& child : node.children) {
    checkWord(child, child.tag(), known->children);
    warnOfMisspellings(child);
  }
}

}  // namespace supple
