// All is in world axes, about an origin that stays fixed. A dof has the axis S, and just before its
// group the velocity is V and the acceleration A. Its position carries all that lies beyond along
// rigidly, and besides that gives a body with the velocity v and the inertia I
//   the velocity      sway = V x S
//   the acceleration  surge + sway x v,       surge = A x S + V x sway
// Its velocity gives the body
//   the velocity      S
//   the acceleration  drift + S x v,          drift = sway - S x (the velocity past the group)
// So the body's force changes by  I surge + B sway,  or by  I drift + B S,  where
//   B s = I (s x v) + s x* I v + v x* I s = (R w + w x L, 2 w x p)
// Here w is the angular part of s, R the rate of the rotational inertia, and (L, p) = I v. I and B
// add up over subtrees, and two dofs interact through the subtree of the deeper one.
#include "engine/batch/lanes/terms/tree_slopes.h"

#include "engine/dynamics/tree/dof_groups.h"
#include "engine/dynamics/tree/jacobian.h"

namespace supple::lanes {
namespace {

template <template <class> class Numbers>
Numbers<double> firstLane(const Numbers<Pack>& packs) {
  std::array<double, sizeof packs / sizeof(Pack)> numbers;
  for (int k = 0; double& number : numbers)
    number = reinterpret_cast<const Pack*>(&packs)[k++].lane(0);
  return std::bit_cast<Numbers<double>>(numbers);
}

}  // namespace

TreeSlopes::TreeSlopes(const Model& m) : m_(m), dofs_(m.nv) {}

void TreeSlopes::takePose(const Data<Pack>& d) {
  for (int i : upTo(m_.nv)) {
    dofs_[i].axis = firstLane<Motion>(d.cdof[i]);
    dofs_[i].own = {};
  }
  for (int b : rootToLeaves(m_)) {
    if (const int i = lastDof(m_, b); i >= 0) dofs_[i].own += firstLane<Inertia>(d.cinert[b]);
  }
  for (Dof& dof : dofs_) dof.composite = dof.own;
  for (int i : downFrom(m_.nv)) {
    if (m_.dof_parentid[i] >= 0) dofs_[m_.dof_parentid[i]].composite += dofs_[i].composite;
  }
}

template <bool kMoving>
void TreeSlopes::goOutward(const double* velocity, const double* acceleration) {
  // Accelerating the world upward stands in for gravity on every body.
  const auto of_world = Motion<double>::translation(kMoving ? -gravity(m_) : Vec3d{});
  for (int first = 0; first < m_.nv;) {
    const Counter<1> group = groupOf(m_, first);
    const int parent = m_.dof_parentid[first];
    const Motion<double> v_before = parent < 0 ? Motion<double>{} : dofs_[parent].velocity;
    const Motion<double> a_before = parent < 0 ? of_world : dofs_[parent].acceleration;
    Motion<double> v = v_before;
    Motion<double> a = a_before;
    for (int i : group) {
      Dof& dof = dofs_[i];
      dof.surge = cross(a_before, dof.axis);
      a += dof.axis * acceleration[i];
      if constexpr (kMoving) {
        dof.sway = cross(v_before, dof.axis);
        dof.surge += cross(v_before, dof.sway);
        v += dof.axis * velocity[i];
        a += dof.sway * velocity[i];
      }
    }
    for (int i : group) {
      Dof& dof = dofs_[i];
      dof.velocity = v;
      dof.acceleration = a;
      if constexpr (kMoving) dof.drift = dof.sway - cross(dof.axis, v);
      dof.subtree = {};
    }
    first = *group.end();

    const Inertia<double>& inertia = dofs_[first - 1].own;
    Subtree& own = dofs_[first - 1].subtree;
    own.force = inertia * a;
    if constexpr (kMoving) {
      own.momentum = inertia * v;
      own.force += cross(v, own.momentum);
      // R = W J - J W + 2 (h . u) 1 - u h' - h u',  for the rotational inertia J, the first moment
      // h, and v = (w, u), with W x = w x x.
      const Mat3d rotational = inertia.rotational();
      const Vec3d& h = inertia.first_moment;
      Mat3d half;
      for (int k : upTo(3)) half[k] = cross(v.angular, rotational[k]) - v.linear * h[k];
      const double along = dot(h, v.linear);
      own.rate_diagonal = Vec3d{half[0].x + along, half[1].y + along, half[2].z + along} * 2.0;
      own.rate_across = {half[1].z + half[2].y, half[0].z + half[2].x, half[0].y + half[1].x};
    }
  }
}

template <bool kMoving>
void TreeSlopes::goInward(SlopeMatrix& slopes) {
  const int nv = static_cast<int>(m_.nv);
  for (int end = nv; end > 0;) {
    const Counter<1> group = groupOf(m_, end - 1);
    const int first = *group.begin();
    const Inertia<double>& inertia = dofs_[end - 1].composite;
    const Subtree& subtree = dofs_[end - 1].subtree;
    const auto& [force, momentum, diagonal, across] = subtree;
    const Mat3d rate{{{diagonal.x, across.z, across.y},
                      {across.z, diagonal.y, across.x},
                      {across.y, across.x, diagonal.z}}};
    const auto coriolis = [&](const Vec3d& w) {
      return Force<double>{rate * w + cross(w, subtree.momentum.angular),
                           cross(w, subtree.momentum.linear) * 2.0};
    };
    const int* const chain = m_.D_colind + m_.D_rowadr[end - 1];
    const int above = m_.D_diag[first];
    for (int i : group) {
      const Dof& dof = dofs_[i];
      const Motion<double>& axis = dof.axis;
      // Its own row. The rigid part of a change leaves S . force as it is.
      const Force<double> by_acceleration = inertia * axis;
      Vec3d by_spin{};  // B' S
      if constexpr (kMoving) {
        by_spin = rate * axis.angular + cross(momentum.angular, axis.angular) +
                  cross(momentum.linear, axis.linear) * 2.0;
      }
      double* const row = slopes[i];
      for (int j : std::span(chain, above + end - first)) {
        const Dof& other = dofs_[j];
        if constexpr (kMoving) {
          row[j] -= dot(other.surge, by_acceleration) + dot(other.sway.angular, by_spin);
          row[nv + j] -= dot(other.drift, by_acceleration) + dot(other.axis.angular, by_spin);
        } else {
          row[j] -= dot(other.surge, by_acceleration);
        }
      }

      // Its columns, in the rows of the dofs that it does not move.
      if (above == 0) continue;
      Force<double> by_position = cross(axis, force) + inertia * dof.surge;
      Force<double> by_velocity{};
      if constexpr (kMoving) {
        by_position += coriolis(dof.sway.angular);
        by_velocity = inertia * dof.drift + coriolis(axis.angular);
      }
      for (int j : std::span(chain, above)) {
        slopes[j][i] -= dot(dofs_[j].axis, by_position);
        if constexpr (kMoving) slopes[j][nv + i] -= dot(dofs_[j].axis, by_velocity);
      }
    }
    end = first;

    if (above == 0) continue;
    Subtree& sum = dofs_[m_.dof_parentid[first]].subtree;
    sum.force += force;
    if constexpr (kMoving) {
      sum.momentum += momentum;
      sum.rate_diagonal += diagonal;
      sum.rate_across += across;
    }
  }
}

void TreeSlopes::subtractOfInverseDynamics(const double* velocity, const double* acceleration,
                                           SlopeMatrix& slopes) {
  goOutward<true>(velocity, acceleration);
  goInward<true>(slopes);
}

void TreeSlopes::subtractOfInertia(const double* acceleration, SlopeMatrix& slopes) {
  goOutward<false>(nullptr, acceleration);
  goInward<false>(slopes);
}

// It keeps its direction, and its point moves with the body.
void TreeSlopes::addOfWrench(const Data<Pack>& d, int body, const double* wrench,
                             SlopeMatrix& slopes) const {
  const Vec3d offset = lane(offsetIn(m_, d, body, d.xipos[body]), 0);
  const auto load = Force<double>::acting(offset, Vec3d::load(wrench), Vec3d::load(wrench + 3));
  for (int j : chainOf(m_, body)) {
    const Motion<double>& axis = dofs_[j].axis;
    const Force<double> change{cross(axis.at(offset), load.linear), {}};
    const Force<double> as_carried = change - cross(axis, load);
    const int first_carried = *groupOf(m_, j).begin();
    for (int i : chainOf(m_, body))
      slopes[i][j] += dot(dofs_[i].axis, i < first_carried ? change : as_carried);
    slopes[j][Inputs(m_).qacc] += dot(axis, load);
  }
}

}  // namespace supple::lanes
