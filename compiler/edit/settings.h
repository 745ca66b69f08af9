// The global settings of an attached model against those of the model that attaches it.
#pragma once

#include "compiler/spec/spec.h"

namespace supple {

enum class Merge { kNever, kLeast, kGreatest, kUnion, kMustAgree };

// What conflict="merge" does with an attribute of <option>, <flag>, <size> or a part of <visual>.
Merge mergeRule(std::string_view tag, std::string_view name);

// For specs that a program holds, where a setting counts as given if it was written in MJCF
// or differs from its default. If it fails, nothing has changed.
void reconcileSettings(Spec& target, const Spec& attached);

}  // namespace supple
