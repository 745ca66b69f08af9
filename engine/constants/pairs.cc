// The parameters that an explicit pair leaves to its geoms.
#include "engine/collision/contact_parameters.h"
#include "engine/constants/constants.h"

namespace supple {

void resolvePairs(Model& m) {
  const auto complete = [](auto& given, const auto& mixed) {
    if (std::isnan(given[0])) std::ranges::copy(mixed, given.begin());
  };
  for (int p : upTo(m.npair)) {
    const int a = m.pair_geom1[p], b = m.pair_geom2[p];
    ContactParameters<double> mixed{};
    mixMaterials(m, materialOf(m, m, a), materialOf(m, m, b), mixed);
    complete(m.pair_friction[p], mixed.friction);
    complete(m.pair_solref[p], mixed.solref);
    complete(m.pair_solimp[p], mixed.solimp);
    if (std::isnan(m.pair_adhesion[p])) m.pair_adhesion[p] = mixed.adhesion;
    if (std::isnan(m.pair_restitution[p])) m.pair_restitution[p] = restitutionOf(m, {a, b}, -1);
    if (std::isnan(m.pair_margin[p])) m.pair_margin[p] = max(m.geom_margin[a], m.geom_margin[b]);
    if (std::isnan(m.pair_gap[p])) m.pair_gap[p] = max(m.geom_gap[a], m.geom_gap[b]);
  }
}

}  // namespace supple
