// Text as people type and paste it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace supple {

// Of ASCII letters only.
std::string lowercase(std::string text);

// Numbers pasted from a document have typeset signs and spaces.
std::string withPlainSigns(std::string_view given);

// The known word that a few slips of the keys turn into `word`, or nothing.
std::string_view nearestWord(std::string_view word, const std::vector<std::string_view>& known);

// The end of a message: "; did you mean 'x'?", or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

// The same, among the keys of a map.
template <class Map>
std::string suggestKey(std::string_view word, const Map& map) {
  std::vector<std::string_view> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return suggestion(word, keys);
}

}  // namespace supple
