// Shows one lane as an mjData, so that the sensors which search the scene are written once and yet
// need no step of their own.
#pragma once

#include <vector>

#include "engine/batch/lanes/transpose.h"
#include "engine/batch/plan.h"
#include "engine/constraint/sinks/packed_rows.h"

namespace supple::lanes {

template <class T>
class LaneView {
 public:
  LaneView(const Model& m, const Data<T>& d, const PackedRows<T>& rows)
      : m_(m), d_(d), rows_(rows) {}

  // Once the rows are solved, and before showContacts.
  void listContacts() {
    rows_.listContacts(listed_);
    forces_.resize(listed_.size());
    for (int c : upTo(std::ssize(listed_))) forces_[c] = rows_.contactForce(*listed_[c]);
    const mjContact blank{.flex = {-1, -1}, .elem = {-1, -1}, .vert = {-1, -1}, .efc_address = -1};
    if (contacts_.size() < listed_.size()) contacts_.resize(listed_.size(), blank);
  }

  // They have no rows, and so hold their forces.
  void showContacts(int i, WorldData& world) {
    world.contact = contacts_.data();
    world.ncon = 0;
    for (int c : upTo(std::ssize(listed_))) {
      if (!(listed_[c]->present.bits() >> i & 1)) continue;
      const auto& record = *listed_[c];
      mjContact& contact = contacts_[world.ncon++];
      contact.geom[0] = record.pair.pair.first;
      contact.geom[1] = record.pair.pair.second;
      contact.dim = record.place.rows;
      contact.dist = lane(record.distance, i);
      show(&record.pos, 1, i, contact.pos);
      show(&record.frame, 1, i, contact.frame);
      show(&forces_[c].linear, 1, i, contact.wrench);
      show(&forces_[c].angular, 1, i, contact.wrench + 3);
    }
  }

  // `extras` tells which of the geoms and the sites the lanes have placed.
  void showPoses(int i, unsigned extras, WorldData& world) const {
    if (extras & kGeoms) {
      show(d_.geom_xpos, m_.ngeom, i, world.geom_xpos);
      show(d_.geom_xmat, m_.ngeom, i, world.geom_xmat);
    }
    if (extras & kSites) {
      show(d_.site_xpos, m_.nsite, i, world.site_xpos);
      show(d_.site_xmat, m_.nsite, i, world.site_xmat);
    }
  }

  void showBodies(int i, WorldData& world) const {
    show(d_.xpos, m_.nbody, i, world.xpos);
    show(d_.xipos, m_.nbody, i, world.xipos);
    show(d_.subtree_com, m_.nbody, i, world.subtree_com);
    show(d_.cvel, m_.nbody, i, world.cvel);
  }

 private:
  // Of rows of packs, into the same rows of doubles.
  template <class Row>
  static void show(const Row* rows, int64_t count, int i, void* target) {
    scatter(reinterpret_cast<const T*>(rows), count * (sizeof(Row) / sizeof(T)), i,
            static_cast<double*>(target));
  }

  const Model& m_;
  const Data<T>& d_;
  const PackedRows<T>& rows_;
  std::vector<const typename PackedRows<T>::ContactRecord*> listed_;
  std::vector<Force<T>> forces_;
  std::vector<mjContact> contacts_;
};

}  // namespace supple::lanes
