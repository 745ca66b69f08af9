#include "compiler/xml/stray_text.h"

#include <algorithm>

#include "compiler/assets/encoding.h"
#include "compiler/assets/lines.h"
#include "compiler/xml/document.h"

namespace supple {
namespace {

bool isLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

// Models in wide use, which MuJoCo loads, have slips that lose nothing: a lone word, or the end of
// a deleted tag whose start is neither a name nor a number, as in `2d texture="a"/>`.
bool isHarmless(std::string_view words) {
  if (std::ranges::all_of(words, isLetter)) return true;
  const std::string_view after(std::ranges::find_if_not(words, isDigit), words.end());
  return after.size() < words.size() && !after.empty() && isLetter(after[0]) && after[0] != 'e';
}

}  // namespace

Language languageInside(const std::string& tag, Language around) {
  if (around == Language::kMjcf) return tag == "text" ? Language::kText : around;
  if (around == Language::kText) return around;
  if (tag == "mujoco") return Language::kMjcf;
  constexpr std::string_view kContainers[] = {"link",      "joint",    "inertial", "visual",
                                              "collision", "geometry", "material"};
  return isUrdf(tag) || std::ranges::count(kContainers, tag) ? around : Language::kText;
}

void checkStrayText(std::string_view text, Source where) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const std::string plain = withPlainSigns(text);
  for (std::string_view rest = plain; !rest.empty(); where.line++) {
    const std::string_view line = trimmed(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    const std::string_view words(
        std::ranges::find_if(line, [](char c) { return isLetter(c) || isDigit(c); }), line.end());
    if (words.empty()) continue;
    const std::string problem = isUtf8(line)
                                    ? fmt::format("the text '{:.40}' stands between elements", line)
                                    : "text that is not in UTF-8 stands between elements";
    if (!isHarmless(words))
      throw ModelError(where, "", problem + ": has a tag or a comment lost its '<'?");
    reportWarning(ModelError(where, "", problem + ", and is ignored").what());
  }
}

}  // namespace supple
