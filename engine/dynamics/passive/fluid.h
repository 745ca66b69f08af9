// Drag and lift from the medium. A body is a box of equal inertia unless it has ellipsoid geoms.
#pragma once

#include "engine/dynamics/passive/passive.h"

namespace supple {

// `own` is parameters(m, d).
auto hasMedium(const auto& own) { return own.opt.density > 0.0 || own.opt.viscosity > 0.0; }

// In any lane.
template <Scalar T>
bool hasFluid(const Model& m, const Data<T>& d) {
  return any(hasMedium(parameters(m, d))) && !passiveDisabled(m);
}

// Adds to qfrc_fluid.
template <Scalar T>
void fluidForce(const Model& m, Data<T>& d);

// The drag is how each component of a shape's force resists the same component of its velocity.
enum class FluidTerms { kAll, kDrag };

// Adds the velocity derivative of the fluid force to qDeriv.
template <Scalar T>
void addFluidDerivative(const Model& m, Data<T>& d, FluidTerms terms);

// Whether there is more to that derivative than drag, such as lift and added mass.
template <Scalar T>
MaskOf<T> fluidMayAddEnergy(const Model& m, const Data<T>& d) {
  const auto& own = parameters(m, d);
  MaskOf<T> may = min(own.opt.density, own.opt.viscosity) < 0.0;
  for (int g : upTo(m.ngeom)) may = may || own.geom_fluid[g][0] > 0.0;
  return may && hasMedium(own);
}

// The semi-axes of the ellipsoid that stands in for a geom.
template <Scalar T>
Vec3<T> fluidRadii(int geom_type, const Vec3<T>& size) {
  switch (geom_type) {
    case mjGEOM_SPHERE: return {size.x, size.x, size.x};
    case mjGEOM_CAPSULE: return {size.x, size.x, size.x + size.y};
    case mjGEOM_CYLINDER: return {size.x, size.x, size.y};
    default: return size;
  }
}

}  // namespace supple
