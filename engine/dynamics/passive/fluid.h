// Drag and lift from the medium. A body is a box of equal inertia unless it has ellipsoid geoms.
#pragma once

#include "engine/dynamics/passive/passive.h"

namespace supple {

inline bool hasMedium(const Model& m) { return m.opt.density > 0 || m.opt.viscosity > 0; }
inline bool hasFluid(const Model& m) { return hasMedium(m) && !passiveDisabled(m); }

// Adds to qfrc_fluid.
template <Scalar T>
void fluidForce(const Model& m, Data<T>& d);

// The drag is how each component of a shape's force resists the same component of its velocity.
enum class FluidTerms { kAll, kDrag };

// Adds the velocity derivative of the fluid force to qDeriv.
template <Scalar T>
void addFluidDerivative(const Model& m, Data<T>& d, FluidTerms terms);

// Whether there is more to that derivative than drag, such as lift and added mass.
inline bool fluidMayAddEnergy(const Model& m) {
  const auto isEllipsoid = [](const auto& fluid) { return fluid[0] > 0; };
  return min(m.opt.density, m.opt.viscosity) < 0 ||
         std::any_of(m.geom_fluid, m.geom_fluid + m.ngeom, isEllipsoid);
}

// The semi-axes of the ellipsoid that stands in for a geom.
inline Vec3d fluidRadii(int geom_type, const Vec3d& size) {
  switch (geom_type) {
    case mjGEOM_SPHERE: return {size.x, size.x, size.x};
    case mjGEOM_CAPSULE: return {size.x, size.x, size.x + size.y};
    case mjGEOM_CYLINDER: return {size.x, size.x, size.y};
    default: return size;
  }
}

}  // namespace supple
