// Shows one lane as an mjData, so that the sensors which search the scene are written once and yet
// need no step of their own.
#pragma once

#include <vector>

#include "engine/batch/lanes/transpose.h"
#include "engine/batch/plan.h"
#include "engine/constraint/sinks/packed_rows.h"
#include "engine/data/first_guess.h"

namespace supple::lanes {

template <class T>
class LaneView {
 public:
  LaneView(const Model& m, const Data<T>& d, const PackedRows<T>& rows)
      : m_(m), d_(d), rows_(rows) {}

  // Once the rows are solved, and before showContacts.
  void listContacts() {
    rows_.listContacts(listed_);
    forces_.reserve(firstGuessOfPackedContacts(m_));
    contacts_.reserve(firstGuessOfPackedContacts(m_));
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
      scatterRows<T>(&record.pos, 1, i, contact.pos);
      scatterRows<T>(&record.frame, 1, i, contact.frame);
      scatterRows<T>(&forces_[c].linear, 1, i, contact.wrench);
      scatterRows<T>(&forces_[c].angular, 1, i, contact.wrench + 3);
    }
  }

  // `extras` tells which of the geoms and the sites the lanes have placed.
  void showPoses(int i, unsigned extras, WorldData& world) const {
    if (extras & kGeoms) {
      scatterRows<T>(d_.geom_xpos, m_.ngeom, i, world.geom_xpos);
      scatterRows<T>(d_.geom_xmat, m_.ngeom, i, world.geom_xmat);
    }
    if (extras & kSites) {
      scatterRows<T>(d_.site_xpos, m_.nsite, i, world.site_xpos);
      scatterRows<T>(d_.site_xmat, m_.nsite, i, world.site_xmat);
    }
  }

  void showBodies(int i, WorldData& world) const {
    scatterRows<T>(d_.xpos, m_.nbody, i, world.xpos);
    scatterRows<T>(d_.xipos, m_.nbody, i, world.xipos);
    scatterRows<T>(d_.subtree_com, m_.nbody, i, world.subtree_com);
    scatterRows<T>(d_.cvel, m_.nbody, i, world.cvel);
  }

 private:
  const Model& m_;
  const Data<T>& d_;
  const PackedRows<T>& rows_;
  std::vector<const typename PackedRows<T>::ContactRecord*> listed_;
  std::vector<Force<T>> forces_;
  std::vector<mjContact> contacts_;
};

}  // namespace supple::lanes
