#include "engine/constraint/springy_contact.h"

#include "engine/constraint/contact_rows.h"
#include "engine/dynamics/tree/flex_points.h"

namespace supple {

void conserveSprings(const Model& m, WorldData& d) {
  for (int first = d.ne + d.nf + d.nl; first < d.nefc; first += blockSize(d, first)) {
    const Softness softness = softnessOfRow(d, first);
    if (!softness.isSpringy()) [[likely]]
      continue;
    const mjContact& contact = d.contact[d.efc_id[first]];
    if (involvesFlex(contact)) continue;
    const ContactRows rows(d, contact);
    const double shift = conservingShift(m, d, softness, d.efc_pos[first] - d.efc_margin[first],
                                         rows.normal(d.efc_vel));
    for (int r : run(first, rows.pushing)) d.efc_aref[r] += shift;
  }
}

}  // namespace supple
