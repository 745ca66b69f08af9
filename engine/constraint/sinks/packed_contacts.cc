// Packs the contacts of kinds/contact.h, with their directions scaled as PackedBlock describes.
#include "engine/constraint/kinds/contact.h"
#include "engine/constraint/sinks/packed_rows.h"
#include "engine/data/parameters.h"

namespace supple {

template <class T>
template <int N>
class PackedRows<T>::ContactPacker {
 public:
  ContactPacker(PackedRows& rows, const ContactParameters<T>& contact, const ContactPair& pair)
      : rows_(rows),
        m_(rows.m_),
        d_(rows.d_),
        contact_(contact),
        pair_(pair),
        bodies_{m_.geom_bodyid[pair.pair.first], m_.geom_bodyid[pair.pair.second]} {}

  // Not inlined, so that a point rounds the same way wherever it is in the manifold.
  [[gnu::noinline, gnu::flatten]] void add(const ContactPointOf<T>& point, MaskOf<T> present) {
    const auto& weights = parameters(m_, d_).body_invweight0;
    const T distance = select(present, point.distance, contact_.includemargin);
    const ContactBlock<T> block(m_, parameters(m_, d_), contact_, distance,
                                weights[bodies_[0]][0] + weights[bodies_[1]][0]);
    PackedBlock<T, N> packed;
    const T compliance = block.softness.compliance(block.inverse_inertia);
    rows_.checkCompliance(present, compliance);
    setLaw(compliance, packed.law);
    place(point, present);

    Place where;
    if (lastDof(m_, bodies_[0]) < 0 || lastDof(m_, bodies_[1]) < 0) {
      where = addOnBody(block, present, packed.law);
    } else {
      where = addBetweenBodies(block, present, packed);
    }
    if (!rows_.keeps_records_) return;
    ContactRecord& record = rows_.contact_records_.add();
    record.place = where;
    std::ranges::copy(bodies_, record.bodies);
    record.pair = pair_;
    record.present = present;
    record.distance = distance;
    record.pos = pos_;
    record.frame = N > 1 ? frame_ : frameOf(point, present);
    std::ranges::copy(scales_, record.scales);
  }

 private:
  using Law = typename PackedBlock<T, N>::Law;

  // From the compliance of the normal.
  void setLaw(T compliance, Law& law) {
    scales_[0] = 1.0;
    if constexpr (N == 1) {
      const auto [low, high] = ForceBounds<T>::pushing();
      law = {1.0 / compliance, compliance, low, high};
    } else {
      const ConeCompliance<T> cone(m_, parameters(m_, d_), contact_, compliance);
      unrolled<N - 1>([&](int k) { scales_[k + 1] = contact_.friction[k]; });
      if (isPyramidal(m_)) {
        law = {.stiffness = 1.0 / cone.scaled};
      } else {
        law = ConeLaw<T>::of(1.0 / cone.scaled, cone.mu);
        scales_[0] = cone.mu;
      }
    }
  }

  // A lane that does not have the point gets a harmless one.
  void place(const ContactPointOf<T>& point, MaskOf<T> present) {
    pos_ = select(present, point.pos, Vec3<T>{});
    if constexpr (N == 1) {
      frame_ = {select(present, point.normal, Vec3<T>::axis(2)), {}, {}};
    } else {
      frame_ = frameOf(point, present);
    }
  }
  static Mat3<T> frameOf(const ContactPointOf<T>& point, MaskOf<T> present) {
    return contactFrame(select(present, point.normal, Vec3<T>::axis(2)),
                        select(present, point.tangent, Vec3<T>{}));
  }

  // What a unit of each row's force does to one side.
  void directionsOn(int side, Force<T> (&directions)[N]) const {
    const Vec3<T> offset = offsetIn(m_, d_, bodies_[side], pos_);
    unrolled<N>([&](int i) {
      const Vec3<T> axis = frame_[i % 3] * (side ? scales_[i] : -scales_[i]);
      directions[i] = i < 3 ? Force<T>{cross(offset, axis), axis} : Force<T>{axis, {}};
    });
  }

  void aim(const ContactBlock<T>& block, const T (&velocity)[N], T (&reference)[N]) const {
    reference[0] = block.softness.reference(block.violation * scales_[0], velocity[0]);
    if constexpr (N > 1) {
      const SoftnessOf<T> friction = block.frictionSoftness(m_, parameters(m_, d_), contact_);
      unrolled<N - 1>([&](int k) { reference[k + 1] = friction.reference(0.0, velocity[k + 1]); });
    }
  }

  Place addOnBody(const ContactBlock<T>& block, MaskOf<T> present, const Law& law) const {
    const int side = lastDof(m_, bodies_[0]) < 0 ? 1 : 0;
    auto& list = rows_.template list<BodyBlock<T, N>>();
    BodyBlock<T, N>& added = list.add();
    added.body = bodies_[side];
    added.law = law;
    directionsOn(side, added.directions);
    T velocity[N];
    unrolled<N>([&](int i) { velocity[i] = dot(d_.cvel[added.body], added.directions[i]); });
    aim(block, velocity, added.reference);
    added.keepOnly(present);
    return {N, list.size() - 1, 0.0};
  }

  Place addBetweenBodies(const ContactBlock<T>& block, MaskOf<T> present,
                         PackedBlock<T, N>& packed) const {
    Force<T> directions[2][N];
    directionsOn(0, directions[0]);
    directionsOn(1, directions[1]);
    Scratch scratch(d_);
    const int most = chainLength(m_, bodies_[0]) + chainLength(m_, bodies_[1]);
    int* dofs = scratch.array<int>(most);
    T* values = scratch.array<T>(most * N);
    T velocity[N] = {};
    int first = most;
    forEachDofBetween(m_, bodies_[0], bodies_[1], [&](int dof, int side) {
      first--;
      dofs[first] = dof;
      unrolled<N>([&](int i) {
        values[first * N + i] = dot(d_.cdof[dof], directions[side][i]);
        velocity[i] += values[first * N + i] * d_.qvel[dof];
      });
    });
    assert(first < most && "pairs that move as one are not collided");
    const SparseJacobian<T, N> jacobian{{dofs + first, dofs + most}, values + first * N};
    aim(block, velocity, packed.reference);
    rows_.joinTrees(present, jacobian.dofs);
    return rows_.addCoupled(present, packed, jacobian);
  }

  PackedRows& rows_;
  const Model& m_;
  const Data<T>& d_;
  const ContactParameters<T>& contact_;
  const ContactPair& pair_;
  const int bodies_[2];
  Vec3<T> pos_;
  Mat3<T> frame_;
  T scales_[N];
};

template <class T>
void PackedRows<T>::addContacts(const ContactParameters<T>& contact, const ContactPair& pair,
                                const ManifoldOf<T>& manifold) {
  withDirections(contact.dim, [&](auto dim) {
    ContactPacker<dim()> packer(*this, contact, pair);
    for (const ContactPointOf<T>& point : manifold) {
      const MaskOf<T> present = point.distance < contact.includemargin;
      if (any(present)) packer.add(point, present);
    }
  });
}

template void PackedRows<Pack>::addContacts(const ContactParameters<Pack>&, const ContactPair&,
                                            const ManifoldOf<Pack>&);
template void PackedRows<FloatPack>::addContacts(const ContactParameters<FloatPack>&,
                                                 const ContactPair&, const ManifoldOf<FloatPack>&);

}  // namespace supple
