// Assimp's reader of COLLADA trusts the file's counts and references, and crashes if they are
// wrong.
#pragma once

#include <string>

namespace supple {

// The shapes, materials and nodes of a document in UTF-8, without its skins and animations.
std::string checkedCollada(std::string text);

}  // namespace supple
