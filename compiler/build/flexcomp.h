// A flexcomp is a macro. It makes the points of a flex, a body for each that moves, and equalities.
#pragma once

#include "compiler/assets/files.h"
#include "compiler/elements/flex.h"

namespace supple {

struct FlexcompPlace {
  Body* body;
  Frame* frame;
  std::string class_name;  // of the joints
};

// `flex` is in the spec already, with its name and the attributes that a flexcomp passes on.
void expandFlexcomp(Spec& spec, Flex& flex, const FlexRecipe& recipe, const FlexcompPlace& place,
                    const MemoryFiles* files);

}  // namespace supple
