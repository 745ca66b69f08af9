// What the guards of a pack of worlds carry forward. The sink applies them as it packs each block.
#include "engine/constraint/rows.h"
#include "engine/constraint/sinks/packed_rows.h"
#include "engine/math/scalar/lane_scalars.h"

namespace supple {

template <class T>
void PackedRows<T>::carryForward(Data<T>& d) {
  Scratch scratch(d);
  NextCarry<T> next(m_, d, row_islands_.data(), scratch);
  for (GuardedRow& row : guarded_rows_) {
    row.load.force = select(row.present, forceAt(row.place, 0), T(0.0));
    row.load.give = select(row.present, row.compliance * row.load.force, T(0.0));
    next.add(row.type, row.id, row.load, [&] { return row.tree; });
  }

  const bool pyramid = isPyramidal(m_);
  for (GuardedContact& contact : guarded_contacts_) {
    ContactTouch<T>& touch = contact.touch;
    withDirections(contact.place.rows, [&](auto dim) {
      T forces[dim()] = {};
      forEachHolder<dim()>(contact.place, [&](const auto& block, MaskOf<T> here) {
        unrolled<dim()>([&](int i) { forces[i] = select(here, block.force[i], forces[i]); });
      });
      touch.force = contact.normal_scale * forces[0];
      touch.usage = coneUsage(touch.force, forces, dim, pyramid);
    });
    next.add(touch);
    if (!any(touch.sides.isSettled())) continue;
    contact.load.normal.force = touch.force;
    contact.load.normal.give =
        giveOfContact(contact.compliance, touch.force - contact.adhesion, touch.usage,
                      contact.place.rows, pyramid, contact.normal_scale);
    next.add(touch, contact.load);
  }
  next.writeRows();
  next.writeBodies(rootToLeaves(m_), false);
}

template void PackedRows<Pack>::carryForward(Data<Pack>&);
template void PackedRows<FloatPack>::carryForward(Data<FloatPack>&);
template void PackedRows<Taped>::carryForward(Data<Taped>&);

}  // namespace supple
