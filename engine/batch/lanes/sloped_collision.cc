#include "engine/batch/lanes/sloped_collision.h"

#include "engine/collision/primitive/closed_forms.h"

namespace supple::lanes {

template <class T>
void SlopedCollision<T>::find(PackedRows<T>& rows) {
  StepLog& log = *logOf(d_);
  const int search = log.next_collision++;
  assert(search < std::ssize(log.pair_starts));
  const bool is_last = search + 1 == std::ssize(log.pair_starts);
  const int end = is_last ? log.pairs.size() : log.pair_starts[search + 1];
  for (int p : Counter<1>(log.pair_starts[search], end)) collide(log.pairs[p], rows);
}

template <class T>
void SlopedCollision<T>::collide(const TouchingPair& touching, PackedRows<T>& rows) {
  const ContactPair& pair = touching.pair;
  const auto [first, second] = pair.pair;
  const PackedShape<T>& a = geoms_.placed(first);
  const PackedShape<T>& b = geoms_.placed(second);
  ManifoldOf<T> manifold(reachOf(m_, d_, pair.pair, pair.explicit_pair));
  if (touching.has_closed_form) {
    primitives::collide(m_.geom_type[first], a, m_.geom_type[second], b, primitives::Manner::of(m_),
                        manifold);
  }
  if (touching.point_count > 0) addDifferenced(touching, manifold);

  ContactParameters<T> contact;
  T* const numbers = reinterpret_cast<T*>(&contact);
  std::copy_n(reinterpret_cast<const Pack*>(&touching.parameters), kPairNumbers, numbers);
  if (revise_parameters) revise_parameters(touching, numbers);
  contact.dim = touching.parameters.dim;
  contact.includemargin = contactMargin(m_, parameters(m_, d_), pair.pair, pair.explicit_pair);
  alignWithBlade(m_, geoms_, pair.pair, contact, manifold);
  rows.addContacts(contact, pair, manifold);
}

// The inputs are changes, whose values are zero. That of a rotation R is the vector of dR R'.
template <class T>
void SlopedCollision<T>::addDifferenced(const TouchingPair& touching,
                                        ManifoldOf<T>& manifold) const {
  const StepLog& log = *logOf(d_);
  const PackedShape<T>& a = geoms_[touching.pair.pair.first];
  const PackedShape<T>& b = geoms_[touching.pair.pair.second];
  const auto changeOf = [](const Vec3<T>& v) { return v - Vec3<T>(valueOf(v)); };
  const Mat3<T> axes = a.axes.transposed() * b.axes;
  const Mat3<T> fixed = valueOf(axes);
  const auto turn = [&](int i, int j) { return dot(changeOf(axes[i]), fixed[j]); };
  const Vec3<T> changes[] = {changeOf(a.axes.toLocal(b.pos - a.pos)),
                             {turn(2, 1), turn(0, 2), turn(1, 0)},
                             changeOf(a.size),
                             changeOf(b.size)};

  for (int p : run(touching.first_point, touching.point_count)) {
    const DifferencedPoint& point = log.points[p];
    ContactPointOf<T> local;
    T* const numbers = reinterpret_cast<T*>(&local);
    for (int k : upTo(DifferencedPoint::kNumbers)) {
      numbers[k] = point.numbers[k];
      for (int first = 0; first < log.inputCount(); first += 3) {
        const Vec3<T> slopes{point.slopes[first][k], point.slopes[first + 1][k],
                             point.slopes[first + 2][k]};
        numbers[k] += dot(slopes, changes[first / 3]);
      }
    }
    manifold.add({local.distance, a.pos + a.axes * local.pos, a.axes * local.normal,
                  a.axes * local.tangent});
  }
}

template class SlopedCollision<DualPack>;
template class SlopedCollision<Taped>;

}  // namespace supple::lanes
