// The rows of a contact, scaled as block.h describes.
#include "engine/constraint/rows.h"
#include "engine/constraint/softness.h"
#include "engine/dynamics/tree/jacobian.h"
#include "engine/lanes/contacts.h"

namespace supple::lanes {
namespace {

void mixParameters(const Model& m, Pair& pair) {
  const ContactPoint touch{.distance = -1, .normal = Vec3d::axis(2)};
  mjContact contact;
  writeContacts(m, pair, {&touch, 1}, &contact);
  pair.dim = contact.dim;
  std::ranges::copy(contact.solref, pair.solref);
  std::ranges::copy(contact.solreffriction, pair.solreffriction);
  std::ranges::copy(contact.solimp, pair.solimp);
}

// Friction can differ between the lanes. `direction` counts from the first tangent.
template <class T>
T frictionOf(const Model& m, const Parameters<T>& own, const Pair& pair, int direction) {
  if (enabled(m, mjENBL_OVERRIDE)) return m.opt.o_friction[direction];
  if (pair.explicit_pair >= 0) return own.pair_friction[pair.explicit_pair][direction];
  const auto [a, b] = pair.pair;
  const int kind = direction < 2 ? 0 : direction == 2 ? 1 : 2;
  return max(own.geom_friction[m.geom_priority[a] >= m.geom_priority[b] ? a : b][kind],
             own.geom_friction[m.geom_priority[b] >= m.geom_priority[a] ? b : a][kind]);
}

template <class T>
Vec3<T> tangentNear(const Vec3<T>& preferred, const Vec3<T>& normal) {
  const Vec3<T> across = preferred - normal * dot(preferred, normal);
  // Floats leave more of a vector that is along the normal.
  const auto usable = squaredNorm(across) > (std::is_same_v<T, Pack> ? 1e-20 : 1e-8);
  const Vec3<T> chosen =
      select(usable, across, select(abs(normal.y) < 0.5, Vec3<T>::axis(1), Vec3<T>::axis(2)));
  return normalized(chosen - normal * dot(chosen, normal));
}

template <class T, int N>
class ContactRows {
 public:
  ContactRows(const Model& m, const Data<T>& d, const Pair& pair, MaskOf<T> present,
              const Vec3<T>& pos, const Vec3<T>& normal, const Vec3<T>& tangent)
      : m_(m),
        d_(d),
        pair_(pair),
        bodies_{m.geom_bodyid[pair.pair.first], m.geom_bodyid[pair.pair.second]},
        present_(present),
        pos_(select(present, pos, Vec3<T>{})),
        normal_(select(present, normal, Vec3<T>::axis(2))) {
    axes_[0] = normal_;
    if constexpr (N > 1) {
      const Vec3<T> first = tangentNear(select(present, tangent, Vec3<T>{}), normal_);
      const Vec3<T> frame[3] = {normal_, first, cross(normal_, first)};
      unrolled<N - 1>([&](int k) {
        const T friction = max(frictionOf(m, parameters(m, d), pair, k), mjMINMU);
        if (k == 0) sliding_ = friction;
        axes_[k + 1] = frame[(k + 1) % 3] * friction;
      });
      slope_ = sliding_ * sqrt(1 / max(m.opt.impratio, mjMINVAL));
      if (!isPyramidal(m)) {
        normal_scale_ = slope_;
        axes_[0] = normal_ * slope_;
      }
    }
  }

  void addTo(Rows<T>& rows, const Links& links, T violation) const {
    const int first = links.of_body[bodies_[0]], second = links.of_body[bodies_[1]];
    const auto place = first < 0 || second < 0
                           ? addOnBody(rows, first < 0, std::max(first, second), violation)
                           : addCoupled(rows, violation);
    if (!rows.keeps_pushes) return;
    rows.contacts.add() = {place, {bodies_[0], bodies_[1]}, pos_, normal_, normal_scale_};
    unrolled<N>([&](int i) {
      rows.pushes.add() = {place, i, {bodies_[0], bodies_[1]}, {pushOn(0, i), pushOn(1, i)}};
    });
  }

 private:
  // What a unit of a row's force does to one side.
  Force<T> pushOn(int side, int row) const {
    const Vec3<T> axis = side ? axes_[row] : -axes_[row];
    if (row >= 3) return {axis, {}};
    return {cross(offsetIn(m_, d_, bodies_[side], pos_), axis), axis};
  }

  typename Rows<T>::Place addOnBody(Rows<T>& rows, int side, int link, T violation) const {
    BodyRows<T, N>& block = rows.template onBodies<N>().add();
    block.link = link;
    unrolled<N>([&](int i) {
      block.directions[i] = pushOn(side, i);
      block.reference[i] = dot(d_.cvel[bodies_[side]], block.directions[i]);
    });
    describe(block, violation);
    return {N, rows.template onBodies<N>().size() - 1, 0.0};
  }

  typename Rows<T>::Place addCoupled(Rows<T>& rows, T violation) const {
    Force<T> pushes[2][N];
    Terms<T, N> terms{};
    unrolled<N>([&](int i) {
      pushes[0][i] = pushOn(0, i);
      pushes[1][i] = pushOn(1, i);
    });
    rows.dropColumns();
    forEachDofBetween(m_, bodies_[0], bodies_[1], [&](int dof, int side) {
      T* column = rows.column(dof);
      unrolled<N>([&](int i) {
        column[i] = dot(d_.cdof[dof], pushes[side][i]);
        terms.reference[i] += column[i] * d_.qvel[dof];
      });
    });
    describe(terms, violation);
    return rows.addCoupled(present_, terms);
  }

  // `reference` holds the velocities of the rows until then.
  void describe(Terms<T, N>& terms, T violation) const {
    const SoftnessOf<T> softness(m_, pair_.solref, pair_.solimp, violation);
    const bool own_damping =
        !isPyramidal(m_) && (pair_.solreffriction[0] != 0 || pair_.solreffriction[1] != 0);
    const double drag = own_damping ? Softness(m_, pair_.solreffriction, pair_.solimp, 0).damping
                                    : softness.damping;
    unrolled<N>([&](int i) { terms.reference[i] *= i == 0 ? -softness.damping : -drag; });
    terms.reference[0] -= softness.stiffness * softness.impedance * violation * normal_scale_;

    const auto& weights = parameters(m_, d_).body_invweight0;
    const T weight = weights[bodies_[0]][0] + weights[bodies_[1]][0];
    const bool edges = N > 1 && isPyramidal(m_);
    const T normal =
        regularized(edges ? weight * (1.0 + sliding_ * sliding_) : weight, softness.impedance);
    terms.soften(present_, N == 1 ? normal : normal * slope_ * slope_ * (edges ? 2.0 : 1.0));
    terms.low = 0.0;
    terms.high = N == 1 ? T(INFINITY) : slope_;
  }

  const Model& m_;
  const Data<T>& d_;
  const Pair& pair_;
  const int bodies_[2];
  const MaskOf<T> present_;
  const Vec3<T> pos_, normal_;
  Vec3<T> axes_[N];
  T sliding_ = 1.0, slope_ = 1.0, normal_scale_ = 1.0;
};

}  // namespace

template <class T>
void addContact(const Model& m, const Data<T>& d, const Links& links, Pair& pair, T distance,
                const Vec3<T>& pos, const Vec3<T>& normal, const Vec3<T>& tangent, Rows<T>& rows) {
  if (pair.dim == 0) mixParameters(m, pair);
  const MaskOf<T> present = distance < pair.margin;
  withSize(pair.dim, [&](auto size) {
    ContactRows<T, size()>(m, d, pair, present, pos, normal, tangent)
        .addTo(rows, links, select(present, distance - pair.margin, T(0.0)));
  });
}
SUPPLE_INSTANTIATE_LANES(addContact);

}  // namespace supple::lanes
