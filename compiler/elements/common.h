// Attributes that several elements share.
#pragma once

#include "compiler/elements/tables.h"

namespace supple {

constexpr const char* kSolref = "0.02 1";
constexpr const char* kSolimp = "0.9 0.95 0.001 0.5 2";
constexpr const char* kGray = "0.5 0.5 0.5 1";

constexpr Traits solref(const char* doc) {
  return {.initial = kSolref, .partial = true, .doc = doc};
}
constexpr Traits solimp(const char* doc) {
  return {.initial = kSolimp, .partial = true, .doc = doc};
}
constexpr Traits limitSwitch(const char* doc) {
  return {.initial = "auto", .keywords = kBooleansOrAuto, .doc = doc};
}

constexpr Traits kGroup{.doc = "Display group."};
constexpr Traits kColor{.initial = kGray,
                        .doc = "Color and opacity. If set, it overrides the material's."};
constexpr Traits kMaterial{.doc = "Name of its material."};
constexpr Traits kUser{.doc = "The user's own numbers."};

template <auto kAlternative, auto kMember, mjtOrientation kForm>
constexpr auto orientationForm(const char* name, const char* doc) {
  using S = typename MemberOf<decltype(kAlternative)>::Struct;
  return Attribute<S>{name,
                      {.doc = doc},
                      [](S& element, std::string_view text, const Traits& traits) {
                        if (splitWords(text).empty()) return;
                        (element.*kAlternative).type = kForm;
                        readValue((element.*kAlternative).*kMember, text, traits);
                      },
                      [](const S& element, const Traits& traits) {
                        const mjsOrientation& given = element.*kAlternative;
                        return given.type == kForm ? writeValue(given.*kMember, traits) : Written();
                      },
                      syntaxOf<typename MemberOf<decltype(kMember)>::Type>({})};
}

template <auto kQuat, auto kAlternative>
constexpr auto quaternionForm() {
  auto row =
      attribute<kQuat>("quat", {.initial = "1 0 0 0", .doc = "Orientation as a quaternion."});
  row.write = [](const auto& element, const Traits& traits) {
    const bool applies = (element.*kAlternative).type == mjORIENTATION_QUAT;
    return applies ? writeValue(element.*kQuat, traits) : Written();
  };
  return row;
}

// The five ways to give an orientation.
template <auto kQuat, auto kAlternative>
constexpr std::array kOrientation = {
    quaternionForm<kQuat, kAlternative>(),
    orientationForm<kAlternative, &mjsOrientation::axisangle, mjORIENTATION_AXISANGLE>(
        "axisangle", "Orientation as an axis and an angle."),
    orientationForm<kAlternative, &mjsOrientation::xyaxes, mjORIENTATION_XYAXES>(
        "xyaxes", "Orientation as its x axis and a vector in its xy plane."),
    orientationForm<kAlternative, &mjsOrientation::zaxis, mjORIENTATION_ZAXIS>(
        "zaxis", "Orientation as the least turn that gives this z axis."),
    orientationForm<kAlternative, &mjsOrientation::euler, mjORIENTATION_EULER>(
        "euler", "Orientation as three turns, about the axes in `eulerseq`."),
};

template <class S>
constexpr auto kPose = join(std::array{attribute<&S::pos>("pos",
                                                          {.doc = "Position in the parent."})},
                            kOrientation<&S::quat, &S::alt>);

template <class S, auto kDelay>
constexpr auto kHistory = std::array{
    attribute<&S::nsample>(
        "nsample", {.bound = Bound::kNonNegative, .doc = "How many past samples are kept."}),
    attribute<&S::interp>("interp",
                          {.keywords = "zoh linear cubic", .doc = "How to read between samples."}),
    attribute<&S::delay, kDelay>("delay", {.bound = Bound::kNonNegative, .doc = "Lag in seconds."}),
};

// The same row, but it is never written.
template <class S>
constexpr Attribute<S> unsaved(Attribute<S> row) {
  row.write = nullptr;
  return row;
}

// The name of what an element refers to, if that is of the kind which an attribute stands for.
inline Written nameIf(bool of_that_kind, const mjString* name) {
  return of_that_kind && !name->empty() ? *name : Written();
}

// Numbers that go into part of an array member.
template <auto kMember, size_t kStart, size_t kCount>
constexpr auto slice(const char* name, const Traits& traits) {
  using S = typename MemberOf<decltype(kMember)>::Struct;
  return Attribute<S>{name,
                      traits,
                      [](S& element, std::string_view text, const Traits& given) {
                        const std::span<double> values(element.*kMember + kStart, kCount);
                        checkBound<double>(
                            values.first(readNumbers(text, values, given.partial ? 1 : kCount)),
                            given.bound);
                      },
                      [](const S& element, const Traits&) {
                        return writeNumbers<double>({element.*kMember + kStart, kCount});
                      },
                      {Syntax::kReal, kCount}};
}

}  // namespace supple
