#include "engine/plugin/builtin.h"

#include <charconv>
#include <sstream>

#include "engine/plugin/registry.h"

namespace supple {

std::vector<double> configNumbers(std::string_view key, const char* text, size_t count) {
  std::istringstream words(text);
  std::vector<double> numbers;
  bool sound = true;
  for (std::string word; words >> word;) {
    const char* end = word.data() + word.size();
    double& number = numbers.emplace_back();
    const auto [stop, error] = std::from_chars(word.data() + word.starts_with('+'), end, number);
    sound = sound && error == std::errc() && stop == end && std::isfinite(number);
  }
  if (!numbers.empty() && (!sound || numbers.size() != count)) {
    fail("'{}' must be {} number{}, not '{}'", key, count, count > 1 ? "s" : "", text);
  }
  return numbers;
}

const char* Config::text(const char* key) const { return configText(m, instance, key); }

std::optional<double> Config::number(const char* key) const {
  const std::vector<double> numbers = configNumbers(key, text(key), 1);
  return numbers.empty() ? std::nullopt : std::optional(numbers[0]);
}

std::array<double, 2> Config::requiredPair(const char* key) const {
  const std::vector<double> numbers = configNumbers(key, text(key), 2);
  if (numbers.empty()) fail("'{}' must be given", key);
  return {numbers[0], numbers[1]};
}

}  // namespace supple
