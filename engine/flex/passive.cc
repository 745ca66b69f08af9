#include "engine/flex/passive.h"

#include "engine/collision/collision.h"
#include "engine/data/neo_hookean.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/tree/inertia.h"
#include "engine/flex/kinematics.h"
#include "engine/flex/plate.h"
#include "engine/flex/rod.h"

namespace supple {
namespace {

// Over the dofs.
struct Totals {
  double *spring, *damper;
};

void addEdgeForces(const Model& m, const WorldData& d, const FlexMesh& mesh, const Totals& totals) {
  const double stiffness = disabled(m, mjDSBL_SPRING) ? 0 : m.flex_edgestiffness[mesh.id];
  const double damping = disabled(m, mjDSBL_DAMPER) ? 0 : m.flex_edgedamping[mesh.id];
  Scratch scratch(d);
  auto* forces = scratch.array<double>(m.nflexedge);
  if (stiffness != 0) {
    for (int e : mesh.edges()) forces[e] = m.flexedge_length0[e] - d.flexedge_length[e];
    applyAlongEdges(m, d, mesh, forces, stiffness, totals.spring);
  }
  if (damping != 0) applyAlongEdges(m, d, mesh, d.flexedge_velocity, -damping, totals.damper);
}

void applyForces(const Model& m, const WorldData& d, const FlexMesh& mesh, const Vec3d* positions,
                 const Quad* forces, double factor, double* joint_forces) {
  for (int p : mesh.points()) {
    const int body = mesh.bodies[p];
    const Vec3d force = toVec3(forces[p] * factor);
    const bool cut = mesh.is_interpolated && hasQuirk(m.opt, quirk::kNodeForcesStopAtSliders) &&
                     isZero(mesh.offsets()[p]);
    const int lowest = cut ? m.body_dofadr[body] : 0;
    forEachPointColumn(m, d, body, positions[p], [&](int dof, const Vec3d& velocity) {
      if (dof >= lowest) joint_forces[dof] += dot(velocity, force);
    });
  }
}

void addElasticForces(const Model& m, WorldData& d, const FlexMesh& mesh, const Totals& totals) {
  const double elastic = disabled(m, mjDSBL_SPRING) ? 0 : 1;
  const double damping = disabled(m, mjDSBL_DAMPER) ? 0 : m.flex_damping[mesh.id];
  if (isRod(mesh)) return addRodForces(m, d, mesh, elastic, damping, totals.spring, totals.damper);
  Scratch scratch(d);
  const auto zeros = [&] {
    Quad* quads = scratch.array<Quad>(mesh.pointCount());
    std::fill_n(quads, mesh.pointCount(), Quad{});
    return quads;
  };
  PointForces forces{pointPositions(d, mesh, scratch.arena()), nullptr, zeros(), nullptr};
  if (damping != 0 && (mesh.is_interpolated || mesh.bends() || isNeoHookean(m, mesh))) {
    Quad* velocities = scratch.array<Quad>(mesh.pointCount());
    for (int p : mesh.points()) {
      velocities[p] = toQuad(pointVelocity(m, d, mesh.bodies[p], forces.positions[p]));
    }
    forces.velocities = velocities;
    forces.damper = zeros();
  }

  if (mesh.is_interpolated) {
    if (mesh.stretches()) addPatchForce(m, mesh, forces);
    if (mesh.bends()) addCreaseForce(m, mesh, forces, scratch.arena());
  } else if (isNeoHookean(m, mesh)) {
    addNeoHookeanForce(m, mesh, forces);
  } else if (isPlate(m, mesh)) {
    addPlateForce(m, d, mesh, forces);
  } else if (mesh.bends()) {
    addBendingForce(m, mesh, forces);
  }
  if (elastic == 0) forces.spring = zeros();
  if (mesh.stretches() && !mesh.is_interpolated && !isNeoHookean(m, mesh)) {
    addStretchForce(m, d, mesh, elastic, damping, forces.spring);
  }

  applyForces(m, d, mesh, forces.positions, forces.spring, 1, totals.spring);
  if (forces.damper)
    applyForces(m, d, mesh, forces.positions, forces.damper, damping, totals.damper);
}

// It gives the lightest of the free vertices in the contact this squared frequency.
double contactStiffness(const Model& m, const WorldData& d, const mjContact& contact) {
  constexpr double kSquaredFrequency = 5e7;  // per second squared
  double lightest = INFINITY;
  for (int side : upTo(2)) {
    for (const ContactBodies::Share& share : ContactBodies(m, d, contact, side)) {
      if (m.body_dofnum[share.body] == 0) continue;
      lightest = min(lightest, d.M[diagonalOf(m, m.body_dofadr[share.body])]);
    }
  }
  return std::isinf(lightest) ? 0 : kSquaredFrequency * lightest;
}

}  // namespace

std::span<const ContactSpring> contactSprings(const Model& m, const WorldData& d, Arena& arena) {
  if (!hasPassiveContact(m) || disabled(m, mjDSBL_CONTACT) ||
      (disabled(m, mjDSBL_SPRING) && disabled(m, mjDSBL_DAMPER))) {
    return {};
  }
  ArenaList<ContactSpring> springs(arena, d.ncon);
  ContactMotion motion(m, arena);
  for (const mjContact& contact : std::span(d.contact, d.ncon)) {
    if (contact.exclude != kPassive) continue;
    motion.find(m, d, contact);
    const std::span<const int> columns = motion.columns();
    const int size = static_cast<int>(columns.size());
    auto* values = arena.array<double>(size);
    for (int k : upTo(size)) values[k] = dot(Vec3d::load(contact.frame), motion[columns[k]].linear);
    springs.push({{arena.copy(columns.data(), size), values, size},
                  contactStiffness(m, d, contact),
                  contact.includemargin - contact.dist});
  }
  return {springs.begin(), springs.end()};
}

void addFlexForces(const Model& m, WorldData& d) {
  if (hasPassiveContact(m) && !integratesElasticity(m)) {
    fail("passive contact needs {}", kImplicitSettings);
  }
  Scratch scratch(d);
  const Totals totals{scratch.filled<double>(m.nv), scratch.filled<double>(m.nv)};
  for (int f : upTo(m.nflex)) {
    const FlexMesh mesh(m, f);
    if (flexAsleep(m, d, mesh)) continue;
    if (mesh.hasFreeVertices()) addEdgeForces(m, d, mesh, totals);
    if (mesh.bends() || mesh.stretches()) addElasticForces(m, d, mesh, totals);
  }
  for (const ContactSpring& spring : contactSprings(m, d, scratch.arena())) {
    spring.row.addTo(totals.spring, spring.stiffness * spring.depth);
  }
  for (int i : upTo(m.nv)) {
    d.qfrc_spring[i] += totals.spring[i];
    d.qfrc_damper[i] += totals.damper[i];
    d.qfrc_passive[i] += totals.spring[i] + totals.damper[i];
  }
}

}  // namespace supple
