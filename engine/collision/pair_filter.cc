#include "engine/collision/pair_filter.h"

#include <supple/callbacks.h>

#include <algorithm>
#include <span>

namespace supple {
namespace {

template <class Visit>
void forEachInput(const Model& m, Visit visit) {
  const int settings[] = {m.opt.disableflags & mjDSBL_FILTERPARENT, mjcb_contactfilter != nullptr,
                          static_cast<int>(m.ngeom), static_cast<int>(m.nbody)};
  visit(std::span<const int>(settings));
  const auto each = [&](mjtSize count, auto... arrays) {
    (visit(std::span<const int>(arrays, count)), ...);
  };
  each(m.ngeom, m.geom_contype, m.geom_conaffinity, m.geom_type, m.geom_bodyid);
  each(m.nbody, m.body_contype, m.body_conaffinity);
  each(m.npair, m.pair_geom1, m.pair_geom2);
  each(m.nexclude, m.exclude_signature);
}

uint64_t geomPairKey(int a, int b) {
  return static_cast<uint64_t>(std::min(a, b)) << 32 | static_cast<uint64_t>(std::max(a, b));
}

bool compatible(const int* types, const int* affinities, int a, int b) {
  return (types[a] & affinities[b]) || (types[b] & affinities[a]);
}

}  // namespace

PairFilter::PairFilter(const Model& m)
    : excluded_(m.exclude_signature, m.exclude_signature + m.nexclude),
      user_filters_(mjcb_contactfilter) {
  forEachInput(m,
               [&](auto values) { inputs_.insert(inputs_.end(), values.begin(), values.end()); });
  for (int p : upTo(m.npair))
    explicit_pairs_.push_back(geomPairKey(m.pair_geom1[p], m.pair_geom2[p]));
  std::sort(excluded_.begin(), excluded_.end());
  std::sort(explicit_pairs_.begin(), explicit_pairs_.end());
}

bool PairFilter::isCurrent(const Model& m) const {
  std::span<const int> rest = inputs_;
  bool same = true;
  forEachInput(m, [&](auto values) {
    same = same && values.size() <= rest.size() &&
           std::equal(values.begin(), values.end(), rest.begin());
    if (same) rest = rest.subspan(values.size());
  });
  return same && rest.empty();
}

bool PairFilter::collides(const Model& m, int geom) const {
  return user_filters_ || m.geom_contype[geom] || m.geom_conaffinity[geom];
}

bool PairFilter::allowsBodies(const Model& m, int body1, int body2) const {
  const int a = m.body_weldid[body1], b = m.body_weldid[body2];
  if (a == b || (m.body_dofnum[a] == 0 && m.body_dofnum[b] == 0)) return false;
  if (!compatible(m.body_contype, m.body_conaffinity, body1, body2)) return false;
  if (a != kWorld && b != kWorld && !disabled(m, mjDSBL_FILTERPARENT) &&
      (m.body_weldid[m.body_parentid[a]] == b || m.body_weldid[m.body_parentid[b]] == a)) {
    return false;
  }
  return !std::binary_search(excluded_.begin(), excluded_.end(), pairSignature(body1, body2));
}

bool PairFilter::allowsGeoms(const Model& m, int geom1, int geom2) const {
  return (user_filters_ || compatible(m.geom_contype, m.geom_conaffinity, geom1, geom2)) &&
         std::max(m.geom_type[geom1], m.geom_type[geom2]) > mjGEOM_HFIELD &&
         !std::binary_search(explicit_pairs_.begin(), explicit_pairs_.end(),
                             geomPairKey(geom1, geom2));
}

}  // namespace supple
