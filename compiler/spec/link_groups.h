// Keeps some links of a robot off its fixed base, which has become part of the world.
//
// An exclusion would also keep them off a floor that is added to the world later. With these masks
// each group meets itself and every ordinary geom, and not the other.
#pragma once

#include <supple/spec.h>

namespace supple {

enum class LinkGroup { kBase = 1 << 29, kApartFromBase = 1 << 30 };

// A geom whose masks a program has changed keeps those.
inline void putInGroup(mjsGeom& geom, LinkGroup group) {
  if (geom.contype != 1 || geom.conaffinity != 1) return;
  geom.contype = 1 | static_cast<int>(group);
  geom.conaffinity = static_cast<int>(group);
}

}  // namespace supple
