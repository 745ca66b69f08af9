// The contact parameters of the pairs of geoms that have touched in a pack of worlds. Few of a
// model's pairs ever do, so a lane's are mixed from its own model when it first needs them.
#pragma once

#include <vector>

#include "engine/batch/lanes/placed_geoms.h"
#include "engine/collision/contact_parameters.h"
#include "engine/collision/directional_friction.h"
#include "engine/data/first_guess.h"
#include "engine/data/parameters.h"
#include "engine/math/scalar/pack.h"

namespace supple::lanes {

// How near two geoms must be to have contacts, those in the gap included.
template <class T>
T reachOf(const Model& m, const Data<T>& d, GeomPair pair, int explicit_pair) {
  const auto& own = parameters(m, d);
  return contactMargin(m, own, pair, explicit_pair) + contactGap(own, pair, explicit_pair);
}

// Friction that differs between the tangents follows a capsule's axis.
template <class T>
void alignWithBlade(const Model& m, const PlacedGeoms<T>& geoms, GeomPair pair,
                    const ContactParameters<T>& contact, ManifoldOf<T>& manifold) {
  if (!mayAlignFriction(m)) return;
  if (const int blade = bladeOf(m, pair.first, pair.second); blade >= 0)
    manifold.preferTangent(hasDirectionalFriction(contact), geoms[blade].axes.column(2));
}

// The real numbers of ContactParameters.
constexpr int kPairNumbers = offsetof(ContactParameters<double>, dim) / sizeof(double);

// Not inlined, so that it rounds the same way for a shared model.
[[gnu::noinline]] inline ContactParameters<double> mixPair(const Model& m,
                                                           const ContactPair& pair) {
  ContactParameters<double> contact{};
  setContactParameters(m, m, pair, contact);
  return contact;
}

template <class T>
class PairParameters {
 public:
  PairParameters(const Model& m, const Data<T>& d) : m_(m), d_(d) {
    entries_.reserve(firstGuessOfPackedContacts(m));
  }

  // One for each lane. The indices that `of` gave are no longer valid.
  void setModels(std::span<const mjModel* const> models) {
    entries_.clear();
    models_ = models;
    shared_ = std::ranges::count(models, raw(m_)) == std::ssize(models);
  }

  // They are right in the lanes that have a point of the manifold, and harmless in the others.
  // `index` is the pair's own, and starts at -1.
  const ContactParameters<T>& of(const ContactPair& pair, int& index,
                                 const ManifoldOf<T>& manifold) {
    if (index < 0) {
      index = static_cast<int>(entries_.size());
      add(pair);
    }
    Entry& entry = entries_[index];
    if (!shared_) {
      unsigned touching = 0;
      for (const auto& point : manifold) touching |= (point.distance <= manifold.margin).bits();
      forEachBit(touching & ~entry.mixed, [&](int i) { mixLane(pair, i, entry.values); });
      entry.mixed |= touching;
    }
    entry.values.includemargin =
        contactMargin(m_, parameters(m_, d_), pair.pair, pair.explicit_pair);
    return entry.values;
  }

 private:
  using OfWorld = ContactParameters<double>;
  static_assert(offsetof(ContactParameters<T>, dim) == kPairNumbers * sizeof(T));

  struct Entry {
    ContactParameters<T> values;
    unsigned mixed;  // the lanes that have their own
  };

  void add(const ContactPair& pair) {
    const OfWorld contact = mixPair(m_, pair);
    ContactParameters<T>& values = entries_.emplace_back().values;
    std::copy_n(reinterpret_cast<const double*>(&contact), kPairNumbers,
                reinterpret_cast<T*>(&values));
    values.dim = contact.dim;
  }

  void mixLane(const ContactPair& pair, int i, ContactParameters<T>& values) const {
    const OfWorld contact = mixPair(view(models_[i]), pair);
    for (int k : upTo(kPairNumbers))
      setLane(reinterpret_cast<T*>(&values)[k], i, reinterpret_cast<const double*>(&contact)[k]);
  }

  const Model& m_;
  const Data<T>& d_;
  std::span<const mjModel* const> models_;
  bool shared_ = true;
  std::vector<Entry> entries_;
};

}  // namespace supple::lanes
