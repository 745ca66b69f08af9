// The arrays of a pack of worlds, and the ways in and out of them.
#pragma once

#include "engine/batch/lanes/transpose.h"
#include "engine/batch/plan.h"
#include "engine/data/parameters.h"
#include "engine/data/quirks.h"
#include "engine/data/workspace.h"

namespace supple::lanes {

template <class T>
class PackData : public LaneData<T> {
 public:
  // The arrays are the bottom of the scratch arena, and are never given back.
  explicit PackData(const BatchPlan& plan) : plan_(plan), workspace_(kFirstArena) {
    const mjModel& m = plan.model;
    Arena& arena = workspace_.scratch;
    this->arena = &workspace_;
    this->threadpool = 0;
    this->threadlock = false;
    this->energy[0] = this->energy[1] = 0.0;
    for (const Field& field : fieldsOf<mjData>()) {
      if (field.storage != Storage::kBuffer) continue;
      const size_t count = field.rows(m, nullptr) * field.columns(m);
      const size_t size = field.type == FieldType::kDouble ? sizeof(T) : field.element_size;
      widened(field).setPointerIn(base(), arena.filled<std::byte>(count * size));
    }
    this->arriving_ctrl = arena.array<T>(m.nu);
    layOutState(arena);
    stored_zeros_.resize(plan.row.sizeOf(kCarriedState) / T::kLanes);
  }

  void load(std::span<double* const> rows, int spec) {
    const auto take = [&](T* packs, int start, int size) {
      gather(packs, size, std::ssize(rows), [&](int i) { return rows[i] + start; });
    };
    if (spec & mjSTATE_TIME) take(&this->time, 0, 1);
    if (withCarriedState(spec) & kCarriedState) std::ranges::fill(stored_zeros_, false);
    forEachStretch(withCarriedState(spec) & kPackedParts,
                   [&](int start, int size) { take(state_ + start, start, size); });
  }

  // What a step changes, but for the time. The lanes that have `failed` are left out.
  void store(std::span<double* const> rows, unsigned failed) {
    const auto put = [&](int start, int size) {
      double* targets[T::kLanes];
      for (int i : upTo(std::ssize(rows))) targets[i] = failed >> i & 1 ? nullptr : rows[i] + start;
      scatter(state_ + start, size, std::span(targets, rows.size()));
    };
    forEachStretch(kSteppedParts & ~kCarriedState, put);

    // Most of what the guards carry stays zero, and the rows then have that already.
    const int first = plan_.row.startOf(kCarriedState);
    int start = first;
    for (int end = first; char& stored_zeros : stored_zeros_) {
      T size = 0.0;
      for (int k : run(end, T::kLanes)) size += abs(state_[k]);
      end += T::kLanes;
      const bool is_zero = !any(size != 0.0);
      if (!std::exchange(stored_zeros, is_zero && failed == 0) || !is_zero) continue;
      if (end - T::kLanes > start) put(start, end - T::kLanes - start);
      start = end;
    }
    start = std::max(std::min(start, plan_.row.size() - T::kLanes), first);
    put(start, plan_.row.size() - start);
  }

  void read(const Field& field, std::span<double* const> targets) const {
    const mjModel& m = plan_.model;
    const bool in_place = field.storage == Storage::kInPlace;  // only the energy is
    const T* packs =
        in_place ? this->energy : reinterpret_cast<const T*>(widened(field).pointerIn(base()));
    const int64_t count = in_place ? field.width : field.rows(m, nullptr) * field.columns(m);
    scatter(packs, count, targets);
  }

 protected:
  static constexpr int kSteppedParts = mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_ACT |
                                       mjSTATE_WARMSTART | mjSTATE_PLASTIC | kCarriedState;

  // Laid out as a row.
  T* state() { return state_; }

 private:
  static constexpr size_t kFirstArena = 1 << 21;

  // The others stay in their rows, but for the time, which is no array.
  static constexpr int kPackedParts = kSteppedParts | (mjSTATE_USER & ~mjSTATE_USERDATA);

  // As StateRow's, but without the forces that a warm start keeps, which stay in the rows.
  template <class Visit>
  void forEachStretch(int spec, Visit visit) const {
    const Model& m = view(&plan_.model);
    if (!needs(m, kKeptForces) || !(spec & mjSTATE_WARMSTART))
      return plan_.row.forEachStretch(spec, visit);
    plan_.row.forEachStretch(spec & ~mjSTATE_WARMSTART, visit);
    visit(plan_.row.startOf(mjSTATE_WARMSTART),
          plan_.row.sizeOf(mjSTATE_WARMSTART) - static_cast<int>(keptStateSize(m)));
  }

  // The parts of the state lie as they do in a row, so that short ones are moved together.
  void layOutState(Arena& arena) {
    state_ = arena.array<T>(plan_.row.size());
    const auto place = [&]<class Row>(Row*& array, int part) {
      array = reinterpret_cast<Row*>(state_ + plan_.row.startOf(part));
    };
    place(this->qpos, mjSTATE_QPOS);
    place(this->qvel, mjSTATE_QVEL);
    place(this->act, mjSTATE_ACT);
    place(this->qacc_warmstart, mjSTATE_WARMSTART);
    place(this->ctrl, mjSTATE_CTRL);
    place(this->qfrc_applied, mjSTATE_QFRC_APPLIED);
    place(this->xfrc_applied, mjSTATE_XFRC_APPLIED);
    place(this->active_equalities, mjSTATE_EQ_ACTIVE);
    place(this->mocap_pos, mjSTATE_MOCAP_POS);
    place(this->mocap_quat, mjSTATE_MOCAP_QUAT);
    place(this->plastic, mjSTATE_PLASTIC);
    if (isGuarded(plan_.model.opt)) layOutCarriedState(state_ + plan_.row.startOf(kCarriedState));
    if (!needs(view(&plan_.model), kImplicitStiffness)) return;
    this->eq_warmstart = reinterpret_cast<std::array<T, 6>*>(this->qacc_warmstart + plan_.model.nv);
    this->ten_warmstart = reinterpret_cast<T*>(this->eq_warmstart + plan_.model.neq);
  }

  void layOutCarriedState(T* next) {
    const mjModel& m = plan_.model;
    const auto place = [&]<class Row>(Row*& array, mjtSize count) {
      array = reinterpret_cast<Row*>(next);
      next = reinterpret_cast<T*>(array + count);
    };
    place(this->body_carry, m.nbody);
    place(this->jnt_carry, m.njnt);
    place(this->dof_carry, m.nv);
    place(this->qacc_carry, m.nv);
    place(this->ten_carry, m.ntendon);
    place(this->eq_carry, m.neq);
    place(this->mocap_carry, m.nmocap);
    if (!needs(view(&m), kImplicitStiffness)) {
      place(this->eq_warmstart, m.neq);
      place(this->ten_warmstart, m.ntendon);
    }
    assert(next == state_ + plan_.row.size());
  }

  Data<T>* base() { return this; }
  const Data<T>* base() const { return this; }

  static Field widened(const Field& field) {
    Field wide = field;
    wide.offset = kDataOffsets<T>[&field - fieldsOf<mjData>().data()];
    return wide;
  }

  const BatchPlan& plan_;
  Workspace workspace_;
  T* state_;
  std::vector<char> stored_zeros_;  // for each square of the carried state, since it was loaded
};

}  // namespace supple::lanes
