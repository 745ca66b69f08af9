// What the compiler options fusestatic and discardvisual do, as edits of the spec itself. None of
// these changes the dynamics. If one fails, it has changed nothing.
#pragma once

#include <span>

#include "compiler/spec/spec.h"

namespace supple {

// Each body that is fused becomes a frame. These two give how many elements went.
int fuseStatic(Spec& spec);
int discardVisual(Spec& spec);

// Gives each body, as its own, the inertia that it would be compiled with.
void adoptInertias(Spec& spec, std::span<Body* const> bodies);
// The same for one that has none of its own. Fails if the compiler would pass over it.
void adoptInertia(Body& body);

}  // namespace supple
