// What URDF means by links that fixed joints make into one rigid part.
#pragma once

#include "compiler/spec/spec.h"

namespace supple {

// Once the tree is whole. It sets which links have mass, and keeps the base off its first links.
void settleWeldedLinks(Spec& spec);

}  // namespace supple
