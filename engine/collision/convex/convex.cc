// The contact manifold of two convex shapes, in one shot. GJK or EPA gives the normal n. Each shape
// offers its face or edge that faces the other. The face that is most square to n is the reference,
// and the other, incident feature is clipped to its sides. With a on the reference face, each
// corner p that is left has the distance  n_reference . (p - a) - r_1 - r_2,  for roundings r.
#include "engine/collision/convex/convex.h"

#include "engine/collision/convex/feature.h"
#include "engine/collision/primitive/primitives.h"

namespace supple {
namespace {

using primitives::kFlushAngle;

// Two edges lie along each other only if they are much closer to parallel than flush.
constexpr double kParallelAngle = 0.002;

// A patch whose deepest point differs from the true one by more than this is on the wrong features.
constexpr double kDepthShare = 0.01, kDepthSlack = 1e-5;  // of the depth; m

// Cuts `incident` to the part over `reference`. False if they meet at only one point.
bool clipToReference(Feature& incident, Feature& reference) {
  if (reference.isFace()) {
    incident.clipTo(reference, reference.normal);
    return true;
  }
  const Vec3d line = normalized(reference.corners[1] - reference.corners[0]);
  if (norm(cross(line, normalized(incident.corners[1] - incident.corners[0]))) > kParallelAngle)
    return false;
  incident.clip(line, dot(line, reference.corners[1]));
  incident.clip(-line, -dot(line, reference.corners[0]));
  reference.normal = normalized(reference.normal - line * dot(reference.normal, line));
  return true;
}

// Gives the number of points written to `found`.
int findPatch(const Shape& first, const Shape& second, const Vec3d& normal, double margin,
              ContactPoint* found) {
  if (first.isSmooth() || second.isSmooth()) return 0;
  Feature on_first = featureFacing(first, normal, kFlushAngle);
  if (on_first.size == 1) return 0;
  Feature on_second = featureFacing(second, -normal, kFlushAngle);
  if (on_second.size == 1) return 0;

  const bool first_is_reference =
      !on_second.isFace() ||
      (on_first.isFace() && dot(on_first.normal + on_second.normal, normal) >= 0);
  Feature& reference = first_is_reference ? on_first : on_second;
  Feature& incident = first_is_reference ? on_second : on_first;
  if (!clipToReference(incident, reference)) return 0;

  const double rounding = first.rounding() + second.rounding();
  const double incident_rounding = (first_is_reference ? second : first).rounding();
  // The face's own normal is steadier than the direction of least overlap, which may be an edge's.
  const Vec3d patch_normal = first_is_reference ? reference.normal : -reference.normal;
  int count = 0;
  for (int i : upTo(incident.size)) {
    const double distance =
        dot(incident.corners[i] - reference.corners[0], reference.normal) - rounding;
    if (distance > margin) continue;
    found[count++] = {distance,
                      incident.corners[i] - reference.normal * (incident_rounding + 0.5 * distance),
                      patch_normal,
                      {}};
  }
  return keepCorners({found, static_cast<size_t>(count)});
}

}  // namespace

void addPatch(const Shape& first, const Shape& second, const ContactPoint& closest,
              Manifold& manifold) {
  ContactPoint patch[sizeof(Feature::corners) / sizeof(Vec3d)];
  const int count = disabled(first.model, mjDSBL_MULTICCD)
                        ? 0
                        : findPatch(first, second, closest.normal, manifold.margin, patch);
  const double tolerance = kDepthShare * abs(closest.distance) + kDepthSlack;
  if (count < 2 || abs(patch[0].distance - closest.distance) > tolerance)
    return manifold.add(closest);
  for (int i : upTo(count)) manifold.add(patch[i]);
}

}  // namespace supple
