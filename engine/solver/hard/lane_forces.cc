#include "engine/solver/hard/lane_forces.h"

#include "engine/data/first_guess.h"
#include "engine/dynamics/tree/same_frame.h"

namespace supple {

// The rows of an equality are one block. Each end of a limit is one.
template <class T>
LaneForces<T>::LaneForces(const Model& m, const Data<T>& d, PackedRows<T>& rows)
    : m_(m), d_(d), rows_(rows) {
  const size_t contacts = firstGuessOfPackedContacts(m);
  sorted_.reserve(contacts);
  of_rows_.reserve(mostRowsWithoutContacts(m));
  of_contacts_.reserve(contacts);
  places_.reserve(contacts);
  for (std::vector<KeptForce>& solved : solved_)
    solved.reserve(contacts + mostRowsWithoutContacts(m));
}

template <class T>
template <class Visit>
void LaneForces<T>::forEachBlock(unsigned lanes, Visit visit) const {
  const auto& records = rows_.rows();
  const auto continues = [&](int r) {
    return r > 0 && r < records.size() && records[r].type == records[r - 1].type &&
           records[r].id == records[r - 1].id;
  };
  for (int first = 0, count = 0; first < records.size(); first += count) {
    const auto& record = records[first];
    count = 1;
    while (record.type == mjCNSTR_EQUALITY && continues(first + count)) count++;
    const double key = forceKey(record.type, record.id, continues(first) ? 1 : 0);
    forEachBit(record.present.bits() & lanes, [&](int i) { visit(i, key, first, count); });
  }
}

template <class T>
MaskOf<T> LaneForces<T>::recall(States states) {
  const auto& contacts = rows_.contacts();
  of_rows_.assign(rows_.rows().size(), T(0.0));
  of_contacts_.assign(contacts.size(), Force<T>{});
  places_.resize(contacts.size());
  for (int c : upTo(contacts.size()))
    places_[c] = contacts[c].pos - centerOfGeom(m_, d_, contacts[c].pair.pair.second);

  ForceFinder finders[T::kLanes];
  unsigned known = 0;
  for (int i : upTo(T::kLanes)) {
    double* state = states[i < std::ssize(states) ? i : 0];
    const std::span<const KeptForce> kept = lastForces(m_, state, keptIn(state));
    finders[i] = ForceFinder(kept);
    if (!kept.empty()) known |= 1U << i;
  }
  forEachBlock(known, [&](int i, double key, int first, int count) {
    for (const KeptForce& kept : finders[i].find(key)) {
      for (int k : upTo(count)) setLane(of_rows_[first + k], i, forceOfRow(kept.force, k));
    }
  });
  rows_.listContacts(sorted_);
  const auto samePair = [&](int a, int b) {
    return sorted_[a]->pair.pair == sorted_[b]->pair.pair;
  };
  for (int first = 0, end = 0; first < contacts.size(); first = end) {
    while (end < contacts.size() && samePair(first, end)) end++;
    recallPair(first, end, known, finders);
  }
  return MaskOf<T>::fromBits(~known);
}

// Of the sorted contacts from `first` to `end`.
template <class T>
void LaneForces<T>::recallPair(int first, int end, unsigned lanes, ForceFinder* finders) {
  const std::span pair(sorted_.begin() + first, sorted_.begin() + end);
  const auto lanesOf = [](const auto* record) {
    return record->has_rows ? record->present.bits() : 0;
  };
  unsigned touching = 0;
  for (const auto* record : pair) touching |= lanesOf(record);
  const double key = contactKey(pair[0]->pair.pair.first, pair[0]->pair.pair.second);
  forEachBit(touching & lanes, [&](int i) {
    const std::span<const KeptForce> kept = finders[i].find(key);
    if (kept.empty()) return;
    int indices[mjMAXCONPAIR];
    Vec3d places[mjMAXCONPAIR];
    Force<double> forces[mjMAXCONPAIR];
    size_t count = 0;
    for (const auto* record : pair) {
      if (!(lanesOf(record) >> i & 1) || count == mjMAXCONPAIR) continue;
      indices[count] = static_cast<int>(record - rows_.contacts().begin());
      places[count] = lane(places_[indices[count]], i);
      forces[count++] = {};
    }
    giveToNearest(kept, {places, count}, forces);
    for (int k : upTo(count)) {
      setLane(of_contacts_[indices[k]].linear, i, forces[k].linear);
      setLane(of_contacts_[indices[k]].angular, i, forces[k].angular);
    }
  });
}

template <class T>
void LaneForces<T>::keep(States states) {
  unsigned lanes = 0;
  for (int i : upTo(std::ssize(states))) {
    solved_[i].clear();
    if (states[i]) lanes |= 1U << i;
  }
  // Adding zero drops the sign of a zero, which can depend on the other lanes.
  for (int r = 0; const auto& record : rows_.rows())
    of_rows_[r++] = rows_.forceAt(record.place, 0) + 0.0;
  forEachBlock(lanes, [&](int i, double key, int first, int count) {
    Force<double> force{};
    for (int k : upTo(count)) forceOfRow(force, k) = lane(of_rows_[first + k], i);
    if (!isZero(force.linear) || !isZero(force.angular)) solved_[i].push_back({key, {}, force});
  });
  for (const auto* record : sorted_) {
    if (!record->has_rows) continue;
    Force<T> local = rows_.contactForce(*record);
    local.linear.x += record->adhesion;
    const Vec3<T> linear = record->frame.toLocal(local.linear) + Vec3<T>{};
    const Vec3<T> angular = record->frame.toLocal(local.angular) + Vec3<T>{};
    const Vec3<T> place = places_[record - rows_.contacts().begin()] + Vec3<T>{};
    const double key = contactKey(record->pair.pair.first, record->pair.pair.second);
    forEachBit((record->present && isNonzero(linear)).bits() & lanes, [&](int i) {
      solved_[i].push_back({key, lane(place, i), {lane(angular, i), lane(linear, i)}});
    });
  }
  forEachBit(lanes, [&](int i) {
    keepForces(m_, solved_[i], states[i], keptIn(states[i]), scratchArena(d_));
  });
}

template class LaneForces<Pack>;
template class LaneForces<FloatPack>;

}  // namespace supple
