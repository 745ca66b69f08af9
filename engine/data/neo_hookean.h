// What a stable neo-Hookean solid keeps in mjModel.flex_stiffness.
#pragma once

#include "engine/data/flex_mesh.h"

namespace supple {

// In the place of a tetrahedron's matrix over its edges, whose first entry is positive.
struct NeoHookeanElement {
  static constexpr double kMark = -1;

  double mark;
  double mu, bulk;     // mu and lambda + mu, times its volume
  Vec3d gradients[4];  // of its barycentric coordinates, at rest
};
static_assert(sizeof(NeoHookeanElement) <= kStretchEntries * sizeof(double));

inline NeoHookeanElement& neoHookeanElement(const Model& m, const FlexMesh& mesh, int64_t element) {
  double* entries = m.flex_stiffness + m.flex_stiffnessadr[mesh.id] + element * kStretchEntries;
  return *reinterpret_cast<NeoHookeanElement*>(entries);
}

inline bool isNeoHookean(const Model& m, const FlexMesh& mesh) {
  return mesh.dim == 3 && !mesh.is_interpolated && mesh.stretches() &&
         m.flex_stiffness[m.flex_stiffnessadr[mesh.id]] == NeoHookeanElement::kMark;
}

}  // namespace supple
