// Reading and writing the text of an attribute. A failure throws an Error that says what is wrong
// with the text.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace supple {

std::vector<std::string_view> splitWords(std::string_view text);

// T is int, float or double.
template <class T>
std::vector<T> readNumbers(std::string_view text);

// Reads `fewest` to values.size() numbers. The rest keep their values. Gives how many were read.
template <class T>
size_t readNumbers(std::string_view text, std::span<T> values, size_t fewest);

// The place of a word among `keywords`, which are separated by spaces. A "-" holds an unused place.
// Letter case does not matter.
int readKeyword(std::string_view text, std::string_view keywords);

// One bit for each of the words given, which must be in the order of `keywords` if `ordered`.
int readKeywordSet(std::string_view text, std::string_view keywords, bool ordered);

// Empty for a value that has no text, such as the NaN that marks a number which was not given.
using Written = std::optional<std::string>;

// With the fewest digits that read back as the same numbers.
template <class T>
Written writeNumbers(std::span<const T> values);

Written writeKeyword(int place, std::string_view keywords);
Written writeKeywordSet(int bits, std::string_view keywords);

}  // namespace supple
