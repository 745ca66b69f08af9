// <springbone>.
#include "compiler/elements/common.h"

namespace supple {
namespace {

using S = mjsSpringBone;

constexpr Traits amount(const char* initial, const char* doc) {
  return {.initial = initial, .bound = Bound::kNonNegative, .doc = doc};
}

constexpr auto kSpringBone = std::array{
    attribute<&S::bodyname>(
        "body", {.required = true, .doc = "The root of a tree of bodies that have no joints."}),
    attribute<&S::frequency, &mjModel::springbone_frequency>(
        "frequency", amount("3", "Of a node's swing about its rigid position, in hertz.")),
    attribute<&S::dampratio, &mjModel::springbone_dampratio>(
        "dampratio", amount("0.5", "Damping ratio of that swing.")),
    attribute<&S::drag, &mjModel::springbone_drag>(
        "drag", amount("0", "More damping, per second, which acts at any frequency.")),
    attribute<&S::stiffness, &mjModel::springbone_stiffness>(
        "stiffness",
        amount("0", "Caps how far a node strays: from 0 for not at all, to 1 for rigid.")),
    attribute<&S::stretch, &mjModel::springbone_stretch>(
        "stretch", amount("0", "Share of its length by which a bone may grow or shrink.")),
    attribute<&S::inertia, &mjModel::springbone_inertia>(
        "inertia", amount("0", "Share of the root's travel that carries the nodes along.")),
    attribute<&S::radius, &mjModel::springbone_radius>(
        "radius", amount("0", "Of each node, against the colliders.")),
    attribute<&S::gravity, &mjModel::springbone_gravity>(
        "gravity", {.initial = "1", .doc = "Factor on gravity, once the root has turned."}),
    attribute<&S::force, &mjModel::springbone_force>(
        "force", {.doc = "A constant force per unit mass, in the world."}),
    attribute<&S::end>("end", {.doc = "A point of each leaf body that is one more node."}),
};

}  // namespace

SUPPLE_DEFINE_TABLE(mjsSpringBone, kSpringBone)

}  // namespace supple
