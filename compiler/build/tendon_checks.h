// What a tendon's path must be like, for the engine to follow it.
#pragma once

#include "compiler/build/build.h"

namespace supple {

// Of its object i, once the whole path is stored. Bodies, joints, geoms and sites must be too.
void checkPathObject(const Build& build, const Tendon& tendon, int i);

// Of the tendon as a whole, if it has friction at any bend.
void checkCapstan(const Build& build, const Tendon& tendon);

}  // namespace supple
