// Each element has the tangent t, and a director that is turned by its joint's angle q from a
// reference director. That one follows t from step to step by the least turn, so a joint's angle
// changes only as the material spins. A hinge between the elements 0 and 1 has the strains
//   twist = q1 - q0 + the angle from the first reference director to the second
//   w1 = kb . a,   w2 = kb . (t0 x a)
// where kb is the curvature binormal, and a the first director turned on by half of the twist.
// Its energy is the sum of k e^2 over the elastic parts e of the three.
#include "engine/flex/rod.h"

#include "engine/math/spatial/rod_geometry.h"

namespace supple {
namespace {

struct Element {
  RodFrame reference;
  double length, angle;
};

struct Hinge {
  Vec3d strain;                     // less that at rest, and less what it has yielded
  Vec3d gradients[3][kHingeNodes];  // of each strain, by node

  Vec3d rate(const std::array<int, kHingeNodes>& nodes, const Vec3d* velocities) const {
    Vec3d total{};
    for (int s : upTo(3)) {
      for (int i : upTo(kHingeNodes)) total[s] += dot(gradients[s][i], velocities[nodes[i]]);
    }
    return total;
  }
};

class RodShape {
 public:
  RodShape(const Model& m, const WorldData& d, const FlexMesh& rod, Scratch& scratch,
           double lead = 0)
      : segments(segmentsOf(m, rod)),
        elements(scratch.array<Element>(rod.element_count)),
        yielded(reinterpret_cast<Vec3d*>(plasticBending(m, d, rod))) {
    if (PlasticLayout(m, rod).frames > 0) {
      frames = reinterpret_cast<RodFrame*>(d.plastic + m.flex_plasticadr[rod.id]);
      twists = reinterpret_cast<double*>(frames + rod.element_count);
    }
    for (int e : rod.elements()) place(m, d, rod, e, lead);
  }

  Counter<1> hinges() const { return upTo(std::ssize(segments) - 1); }

  // The angle from an element's reference director to the next one's, with its whole turns.
  double referenceTwistAfter(int e) const {
    const RodFrame &first = elements[e].reference, &second = elements[e + 1].reference;
    const Vec3d carried = transport(first.director, first.tangent, second.tangent);
    const double angle = std::atan2(dot(cross(carried, second.director), second.tangent),
                                    dot(carried, second.director));
    const double last = twists ? twists[e] : 0;
    if (abs(angle - last) < std::numbers::pi) return angle;
    return last + std::remainder(angle - last, 2 * std::numbers::pi);
  }

  // With c = 1 + t0 . t1, so that kb = 2 t0 x t1 / c:
  //   d twist = dq1 - dq0 + kb . (dt0 + dt1) / 2
  //   d w = (dt0 . (2 t1 x a - w t1) + dt1 . (2 a x t0 - w t0)) / c  +  kb . da
  // The last term turns (w1, w2) by dq0 + d twist / 2.
  Hinge hingeAfter(int e) const {
    const Element &first = elements[e], &second = elements[e + 1];
    const Vec3d &t0 = first.reference.tangent, &t1 = second.reference.tangent;
    Hinge hinge;
    const double twist = second.angle - first.angle + referenceTwistAfter(e);
    const Vec3d binormal = curvatureBinormal(t0, t1);
    const Vec3d middle = twisted(first.reference.director, t0, first.angle + 0.5 * twist);
    const Vec3d axes[] = {middle, cross(t0, middle)};
    const Vec3d strain{dot(binormal, axes[0]), dot(binormal, axes[1]), twist};
    hinge.strain = strain - segments[e].rest - (yielded ? yielded[e] : Vec3d{});

    const auto setGradient = [&](int s, const Vec3d& by_t0, const Vec3d& by_t1, double by_q0,
                                 double by_q1) {
      const Vec3d back = (by_t0 - t0 * dot(t0, by_t0)) / first.length;
      const Vec3d ahead = (by_t1 - t1 * dot(t1, by_t1)) / second.length;
      std::ranges::copy(
          std::array{-back, back - ahead, ahead, Vec3d{by_q0, 0, 0}, Vec3d{by_q1, 0, 0}},
          hinge.gradients[s]);
    };
    const double c = openness(t0, t1);
    for (int s : upTo(2)) {
      const double by_turn = 0.5 * (s == 0 ? strain[1] : -strain[0]);
      const Vec3d by_twist = binormal * (0.5 * by_turn);
      setGradient(s, (cross(t1, axes[s]) * 2.0 - t1 * strain[s]) / c + by_twist,
                  (cross(axes[s], t0) * 2.0 - t0 * strain[s]) / c + by_twist, by_turn, by_turn);
    }
    setGradient(2, binormal * 0.5, binormal * 0.5, -1, 1);
    return hinge;
  }

  const std::span<const RodSegment> segments;
  Element* const elements;
  // In mjData.plastic, or null.
  Vec3d* const yielded;
  RodFrame* frames = nullptr;
  double* twists = nullptr;

 private:
  // A fresh rod has no twist between its reference directors.
  void place(const Model& m, const WorldData& d, const FlexMesh& rod, int e, double lead) {
    const RodSegment& segment = segments[e];
    const int* ends = rod.cornersOf(e);
    const Vec3d span = rod.vertices(d)[ends[1]] - rod.vertices(d)[ends[0]];
    RodFrame from{segment.tangent, segment.director};
    if (segment.joint == RodSegment::kClamped) {
      const Mat3d& axes = d.xmat[rod.bodies[ends[0]]];
      from = {axes * from.tangent, axes * from.director};
    } else if (frames && !isZero(frames[e].tangent)) {
      from = frames[e];
    } else if (e > 0) {
      from = elements[e - 1].reference;
    }
    const Vec3d tangent = normalized(span);
    elements[e] = {
        {tangent, transport(from.director, from.tangent, tangent)}, max(norm(span), mjMINVAL), 0};
    if (segment.joint < 0) return;
    const int joint = static_cast<int>(segment.joint), place = m.jnt_qposadr[joint];
    elements[e].angle = d.qpos[place] - m.qpos0[place];
    if (lead != 0) elements[e].angle -= lead * d.qvel[m.jnt_dofadr[joint]];
  }
};

int nodeCount(const FlexMesh& rod) { return rod.pointCount() + rod.element_count; }

const Vec3d* nodeVelocities(const Model& m, const WorldData& d, const FlexMesh& rod,
                            Scratch& scratch) {
  auto* velocities = scratch.filled<Vec3d>(nodeCount(rod));
  for (int node : upTo(nodeCount(rod))) {
    forEachNodeColumn(m, d, rod, node,
                      [&](int dof, const Vec3d& rate) { velocities[node] += rate * d.qvel[dof]; });
  }
  return velocities;
}

}  // namespace

std::vector<int> nodeBodies(const Model& m, const FlexMesh& mesh) {
  std::vector<int> bodies(mesh.bodies.begin(), mesh.bodies.end());
  if (!isRod(mesh)) return bodies;
  for (int e : mesh.elements()) {
    const int dof = twistDof(m, mesh, e);
    bodies.push_back(dof < 0 ? kWorld : m.dof_bodyid[dof]);
  }
  return bodies;
}

void addRodForces(const Model& m, const WorldData& d, const FlexMesh& rod, double elastic,
                  double damping, double* spring, double* damper) {
  Scratch scratch(d);
  const RodShape shape(m, d, rod, scratch);
  const Vec3d* velocities = damping != 0 ? nodeVelocities(m, d, rod, scratch) : nullptr;
  auto* springs = scratch.filled<Vec3d>(nodeCount(rod));
  auto* dampers = scratch.filled<Vec3d>(nodeCount(rod));
  for (int e : shape.hinges()) {
    const Hinge hinge = shape.hingeAfter(e);
    const auto nodes = hingeNodes(rod, e);
    const auto resist = [&](const Vec3d& strain, Vec3d* forces) {
      const Vec3d moments = scale(shape.segments[e].stiffness, strain) * 2.0;
      for (int s : upTo(3)) {
        for (int i : upTo(kHingeNodes)) forces[nodes[i]] -= hinge.gradients[s][i] * moments[s];
      }
    };
    resist(hinge.strain * elastic, springs);
    if (velocities) resist(hinge.rate(nodes, velocities) * damping, dampers);
  }
  for (int node : upTo(nodeCount(rod))) {
    forEachNodeColumn(m, d, rod, node, [&](int dof, const Vec3d& rate) {
      spring[dof] += dot(rate, springs[node]);
      damper[dof] += dot(rate, dampers[node]);
    });
  }
}

// The Gauss-Newton term alone, which is never negative.
void addRodStiffness(const Model& m, const WorldData& d, const FlexMesh& rod,
                     Assembly<Block3> assembly) {
  Scratch scratch(d);
  const RodShape shape(m, d, rod, scratch);
  for (int e : shape.hinges()) {
    const Hinge hinge = shape.hingeAfter(e);
    const Vec3d stiffness = shape.segments[e].stiffness * 2.0;
    for (int i : upTo(kHingeNodes)) {
      for (int j : upTo(kHingeNodes)) {
        Block3& block = assembly.blocks[*assembly.slots++];
        for (int s : upTo(3))
          block.addOuter(toQuad(hinge.gradients[s][i] * stiffness[s]),
                         toQuad(hinge.gradients[s][j]));
      }
    }
  }
}

// Bending and twist yield together, by von Mises's criterion at the surface.
void advanceRod(const Model& m, WorldData& d, const FlexMesh& rod, double lead) {
  Scratch scratch(d);
  const RodShape shape(m, d, rod, scratch, lead);
  const Vec3d* velocities = shape.yielded ? nodeVelocities(m, d, rod, scratch) : nullptr;
  const double most = m.flex_yield[rod.id][1];
  for (int e : shape.hinges()) {
    shape.twists[e] = shape.referenceTwistAfter(e);
    if (!velocities) continue;
    const Hinge hinge = shape.hingeAfter(e);
    const Vec3d strain = hinge.strain + hinge.rate(hingeNodes(rod, e), velocities) * lead;
    const double at_surface = norm(scale(strain, shape.segments[e].fiber));
    if (at_surface > most) shape.yielded[e] += strain * (1 - most / at_surface);
  }
  for (int e : rod.elements()) shape.frames[e] = shape.elements[e].reference;
}

}  // namespace supple
