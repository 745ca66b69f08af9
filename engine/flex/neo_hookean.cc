// The stable neo-Hookean solid (Smith, de Goes and Kim 2018). With the deformation gradient F and
// its determinant J, the energy per volume is
//   mu (|F|^2 - 3) / 2 - mu (J - 1) + (lambda + mu) (J - 1)^2 / 2
// which pushes back even when an element is flat or inside out.
#include "engine/data/neo_hookean.h"

#include "engine/flex/elasticity.h"
#include "engine/math/linear/symmetric_eigen.h"

namespace supple {
namespace {

class Deformation {
 public:
  Deformation(const Model& m, const FlexMesh& mesh, int64_t e, const Vec3d* positions)
      : element_(neoHookeanElement(m, mesh, e)) {
    const int* corners = mesh.cornersOf(e);
    for (int a : run(1, 3)) {
      const Vec3d arm = positions[corners[a]] - positions[corners[0]];
      for (int i : upTo(3)) f_[i] += element_.gradients[a] * arm[i];
    }
    pressure_ = element_.bulk * (dot(f_[0], cross(f_[1], f_[2])) - 1) - element_.mu;
  }

  // Of the energy, by a corner.
  Vec3d gradient(int corner) const {
    const Mat3d cofactors{cross(f_[1], f_[2]), cross(f_[2], f_[0]), cross(f_[0], f_[1])};
    const Vec3d& g = element_.gradients[corner];
    return f_ * g * element_.mu + cofactors * g * pressure_;
  }

  // Calls visit(stiffness, the move of each corner) for the Hessian's modes that are positive. With
  // F = U S V', each pair of axes has a twist and a shear, and three modes change S alone.
  template <class Visit>
  void forEachMode(Visit visit) const {
    const auto [u, stretches, v] = singularAxes();
    const auto mode = [&](double stiffness, auto move_for) {
      if (!(stiffness > 0)) return;
      std::array<Quad, 4> moves;
      for (int a : upTo(4)) moves[a] = toQuad(move_for(v * element_.gradients[a]));
      visit(stiffness, moves);
    };
    Vec3d areas;
    for (int k : upTo(3)) areas[k] = stretches[(k + 1) % 3] * stretches[(k + 2) % 3];
    Mat3d scaling;
    for (int k : upTo(3)) {
      const int i = (k + 1) % 3, j = (k + 2) % 3;
      for (double sign : {-1, 1}) {
        mode(0.5 * (element_.mu - sign * pressure_ * stretches[k]),
             [&](const Vec3d& g) { return u[i] * g[j] + u[j] * (sign * g[i]); });
      }
      scaling[k][k] = element_.mu + element_.bulk * square(areas[k]);
      scaling[i][j] = scaling[j][i] =
          element_.bulk * areas[i] * areas[j] + pressure_ * stretches[k];
    }
    const auto [values, directions] = eigensystem(scaling);
    for (int k : upTo(3)) {
      const Vec3d shares = directions.matrix().column(k);
      mode(values[k], [&](const Vec3d& g) { return u.toLocal(scale(shares, g)); });
    }
  }

 private:
  // The axes are rows. Both sets are right-handed, so the least stretch has the sign of J.
  struct SingularAxes {
    Mat3d u;
    Vec3d stretches;
    Mat3d v;
  };

  SingularAxes singularAxes() const {
    const auto [squares, directions] = eigensystem(f_.transposed() * f_);
    std::array order{0, 1, 2};
    std::ranges::sort(order, std::greater(), [&squares = squares](int k) { return squares[k]; });
    SingularAxes axes;
    auto& [u, stretches, v] = axes;
    for (int k : upTo(2)) v[k] = directions.matrix().column(order[k]);
    v[2] = cross(v[0], v[1]);
    u[0] = normalized(f_ * v[0]);
    const Vec3d normal = cross(u[0], f_ * v[1]);
    u[2] = norm(normal) > mjMINVAL ? normalized(normal) : tangentTo(u[0]);
    u[1] = cross(u[2], u[0]);
    for (int k : upTo(3)) stretches[k] = dot(u[k], f_ * v[k]);
    return axes;
  }

  const NeoHookeanElement& element_;
  Mat3d f_{};
  double pressure_;  // the derivative of the energy by J
};

}  // namespace

void addNeoHookeanForce(const Model& m, const FlexMesh& mesh, const PointForces& forces) {
  for (int e : mesh.elements()) {
    const Deformation deformation(m, mesh, e, forces.positions);
    const int* corners = mesh.cornersOf(e);
    for (int a : upTo(4)) forces.spring[corners[a]] -= toQuad(deformation.gradient(a));
    if (!forces.velocities) continue;
    deformation.forEachMode([&](double stiffness, const std::array<Quad, 4>& moves) {
      Quad rate{};
      for (int a : upTo(4)) rate += moves[a] * forces.velocities[corners[a]];
      for (int a : upTo(4)) forces.damper[corners[a]] -= moves[a] * (stiffness * sum(rate));
    });
  }
}

void addNeoHookeanStiffness(const Model& m, const WorldData& d, const FlexMesh& mesh,
                            Assembly<Block3> assembly) {
  for (int e : mesh.elements()) {
    const Deformation deformation(m, mesh, e, mesh.vertices(d));
    deformation.forEachMode([&](double stiffness, const std::array<Quad, 4>& moves) {
      for (int k : upTo(16))
        assembly.blocks[assembly.slots[k]].addOuter(moves[k / 4] * stiffness, moves[k % 4]);
    });
    assembly.slots += 16;
  }
}

}  // namespace supple
