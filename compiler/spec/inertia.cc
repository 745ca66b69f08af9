#include "compiler/spec/inertia.h"

#include <algorithm>

#include "compiler/spec/orientation.h"
#include "compiler/spec/spec.h"

namespace supple {
namespace {

// A link of URDF that cannot move. Exporters give these any inertia.
bool isIdleLink(const Body& link) {
  if (link.source.tag != "link") return false;
  const auto isJoint = [](const Element* child) { return child->elemtype == mjOBJ_JOINT; };
  for (const Body* body = &link; body; body = body->parent) {
    if (std::ranges::any_of(body->children, isJoint)) return false;
  }
  return true;
}

}  // namespace

MassProperties givenInertia(const Body& body) {
  const mjsCompiler& options = body.origin->compiler;
  const double* full = body.fullinertia;
  const Pose frame{Vec3d::load(body.ipos), resolveOrientation(body.iquat, body.ialt, options)};
  if (std::isnan(full[0])) return {body.mass, frame, Vec3d::load(body.inertia)};
  if (body.ialt.type != mjORIENTATION_QUAT || !isZero(Vec3d::load(body.inertia))) {
    fail("fullinertia replaces both diaginertia and the orientation of the inertia");
  }
  MassProperties mass = fromTensor(
      body.mass, {},
      {{{full[0], full[3], full[4]}, {full[3], full[1], full[5]}, {full[4], full[5], full[2]}}});
  const auto [most, middle, least] = mass.moments;
  if (most > (middle + least) * (1 + 1e-12) && isIdleLink(body))
    mass.moments = Vec3d{1, 1, 1} * (max(most + middle + least, 0) / 3);
  if (mass.moments.z < 0 && !(options.boundinertia > 0)) {
    fail(
        "fullinertia is not positive definite: correct it, or set boundinertia and balanceinertia");
  }
  return mass.placed(frame);
}

void setInertia(mjsBody& body, const MassProperties& mass) {
  body.explicitinertial = true;
  body.mass = mass.mass;
  mass.frame.pos.store(body.ipos);
  mass.frame.quat.store(body.iquat);
  mass.moments.store(body.inertia);
  body.ialt.type = mjORIENTATION_QUAT;
  body.fullinertia[0] = NAN;
}

}  // namespace supple
