// One row of an element's table says all there is to say about an MJCF attribute.
#pragma once

#include <supple/spec.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "compiler/schema/values.h"
#include "engine/base/error.h"

namespace supple {

enum class Bound { kNone, kNonNegative, kPositive, kShare };

// Units that the compiler converts.
enum class Unit { kPlain, kJointPosition };

struct Traits {
  const char* initial = nullptr;   // as it would be written; null for zeros
  const char* keywords = nullptr;  // in the order of the values that they stand for
  bool partial = false;            // trailing numbers may be left out
  bool required = false;
  bool own = false;  // a default class cannot set it
  Bound bound = Bound::kNone;
  Unit unit = Unit::kPlain;
  const char* doc = nullptr;
};

// What an attribute's text is made of. A count of 0 is any number.
struct Syntax {
  enum Kind { kText, kKeyword, kInteger, kReal };
  Kind kind = kText;
  int count = 1;
};

template <class S>
struct Attribute {
  using Read = void (*)(S& element, std::string_view text, const Traits& traits);
  using Write = Written (*)(const S& element, const Traits& traits);

  const char* name;
  Traits traits;
  Read read;
  Write write = nullptr;  // null if another attribute says the same when the model is saved
  Syntax syntax{};
  // Copies the value to row `id` of its array in the model, times `scale`.
  void (*store)(const S& element, mjModel& m, int64_t id, double scale) = nullptr;
  // The reverse, if the row differs from that in `before`.
  void (*fetch)(S& element, const mjModel& m, const mjModel& before, int64_t id,
                double scale) = nullptr;
};

template <class S>
using Table = std::span<const Attribute<S>>;

constexpr const char* kBooleans = "false true";
constexpr const char* kBooleansOrAuto = "false true auto";

template <class T>
void checkBound(std::span<const T> values, Bound bound) {
  for (T value : values) {
    if (bound == Bound::kPositive && !(value > 0)) fail("it must be positive");
    if (bound == Bound::kNonNegative && value < 0) fail("it must not be negative");
    if (bound == Bound::kShare && (value < 0 || value > 1)) fail("it must be between 0 and 1");
  }
}

// Reads text as the type of a member calls for. This and writeValue are not inlined, so that they
// are compiled once for each type, and not once for each attribute.
template <class T>
[[gnu::noinline]] void readValue(T& value, std::string_view text, const Traits& traits) {
  if constexpr (std::is_same_v<T, mjString*>) {
    *value = text;
  } else if constexpr (std::is_pointer_v<T>) {
    *value = readNumbers<typename std::remove_pointer_t<T>::value_type>(text);
  } else if constexpr (std::is_array_v<T>) {
    using Number = std::remove_extent_t<T>;
    const size_t count =
        readNumbers(text, std::span<Number>(value), traits.partial ? 1 : std::size(value));
    checkBound(std::span<const Number>(value, count), traits.bound);
  } else if (traits.keywords || std::is_same_v<T, bool>) {
    value = static_cast<T>(readKeyword(text, traits.keywords ? traits.keywords : kBooleans));
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, int>) {
    checkBound(std::span<const T>(&value, readNumbers(text, std::span<T>(&value, 1), 1)),
               traits.bound);
  }
}

template <class T>
[[gnu::noinline]] Written writeValue(const T& value, const Traits& traits) {
  if constexpr (std::is_same_v<T, mjString*>) {
    return *value;
  } else if constexpr (std::is_pointer_v<T>) {
    return writeNumbers<typename std::remove_pointer_t<T>::value_type>(*value);
  } else if constexpr (std::is_array_v<T>) {
    return writeNumbers<std::remove_extent_t<T>>(value);
  } else {
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, int>) {
      if (!traits.keywords) return writeNumbers<T>({&value, 1});
    }
    return writeKeyword(static_cast<int>(value), traits.keywords ? traits.keywords : kBooleans);
  }
}

template <class T>
constexpr Syntax syntaxOf(const Traits& traits) {
  if constexpr (std::is_same_v<T, mjString*>) {
    return {};
  } else if constexpr (std::is_pointer_v<T>) {
    return {syntaxOf<typename std::remove_pointer_t<T>::value_type>({}).kind, 0};
  } else {
    if (traits.keywords || std::is_same_v<T, bool>) return {Syntax::kKeyword};
    return {std::is_integral_v<std::remove_extent_t<T>> ? Syntax::kInteger : Syntax::kReal,
            std::max<int>(std::extent_v<T>, 1)};
  }
}

template <class Pointer>
struct MemberOf;
template <class S, class T>
struct MemberOf<T S::*> {
  using Struct = S;
  using Type = T;
};

// An attribute that is one member of a spec struct and, if `kField` is given, one row of the model.
template <auto kMember, auto kField = nullptr>
constexpr auto attribute(const char* name, const Traits& traits) {
  using S = typename MemberOf<decltype(kMember)>::Struct;
  using T = typename MemberOf<decltype(kMember)>::Type;
  Attribute<S> row{name, traits, [](S& element, std::string_view text, const Traits& given) {
                     readValue(element.*kMember, text, given);
                   }};
  row.write = [](const S& element, const Traits& given) {
    return writeValue(element.*kMember, given);
  };
  row.syntax = syntaxOf<T>(traits);
  if constexpr (!std::is_null_pointer_v<decltype(kField)>) {
    using Number = std::remove_extent_t<T>;
    using Stored = std::remove_pointer_t<typename MemberOf<decltype(kField)>::Type>;
    constexpr int64_t kWidth = std::max<int64_t>(std::extent_v<T>, 1);
    row.store = [](const S& element, mjModel& m, int64_t id, double scale) {
      const auto* values = reinterpret_cast<const Number*>(&(element.*kMember));
      for (int64_t i = 0; i < kWidth; i++) {
        (m.*kField)[id * kWidth + i] = static_cast<Stored>(static_cast<double>(values[i]) * scale);
      }
    };
    row.fetch = [](S& element, const mjModel& m, const mjModel& before, int64_t id, double scale) {
      auto* values = reinterpret_cast<Number*>(&(element.*kMember));
      for (int64_t i = 0; i < kWidth; i++) {
        const Stored now = (m.*kField)[id * kWidth + i];
        if (now == (before.*kField)[id * kWidth + i]) continue;
        if constexpr (std::is_same_v<Number, double>) {
          values[i] = static_cast<double>(now) / scale;
        } else {
          values[i] = static_cast<Number>(now);
        }
      }
    };
  }
  return row;
}

template <class S, size_t... kSizes>
constexpr auto join(const std::array<Attribute<S>, kSizes>&... parts) {
  std::array<Attribute<S>, (kSizes + ...)> whole{};
  auto next = whole.begin();
  ((next = std::copy(parts.begin(), parts.end(), next)), ...);
  return whole;
}

template <class S>
void setInitialValues(Table<S> table, S& element) {
  for (const Attribute<S>& row : table) {
    if (row.traits.initial) row.read(element, row.traits.initial, row.traits);
  }
}

template <class S>
void storeAttributes(Table<S> table, const S& element, mjModel& m, int64_t id,
                     double joint_unit = 1) {
  for (const Attribute<S>& row : table) {
    if (row.store)
      row.store(element, m, id, row.traits.unit == Unit::kJointPosition ? joint_unit : 1);
  }
}

}  // namespace supple
