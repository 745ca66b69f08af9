// The arrays of a pack of worlds, and the ways in and out of them.
#pragma once

#include "engine/batch/lanes/transpose.h"
#include "engine/batch/plan.h"
#include "engine/data/parameters.h"
#include "engine/data/workspace.h"
#include "engine/dynamics/tree/same_frame.h"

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
    this->active_equalities = arena.array<T>(m.neq);

    forEachParameter(this->own, [&]<class Member>(const char* name, Member& member) {
      const ModelField* field = findModelField(name);
      T* packs = reinterpret_cast<T*>(&member);
      if constexpr (std::is_pointer_v<Member>) {
        packs = arena.array<T>(field->count(m));
        member = reinterpret_cast<Member>(packs);
      }
      std::copy_n(numbersOf(*field, m), field->count(m), packs);
      if (std::ranges::count(plan.varied_parameters, field)) varied_.emplace_back(field, packs);
    });
  }

  void setParameters(std::span<const mjModel* const> models) {
    for (const auto& [field, packs] : varied_) {
      gather(packs, field->count(plan_.model), std::ssize(models),
             [&, &field = field](int i) { return numbersOf(*field, *models[i]); });
    }
    setOffsets(models);
  }

  void load(std::span<double* const> rows, int spec) {
    StateRow::forEachPart(spec, [&](int part) {
      T* packs = packsOf(part);
      gather(packs, packs ? plan_.row.sizeOf(part) : 0, std::ssize(rows),
             [&](int i) { return rows[i] + plan_.row.startOf(part); });
    });
  }

  // What a step changes, but for the time.
  void store(int i, double* row) {
    for (int part : {mjSTATE_QPOS, mjSTATE_QVEL, mjSTATE_ACT, mjSTATE_WARMSTART})
      scatter(packsOf(part), plan_.row.sizeOf(part), i, row + plan_.row.startOf(part));
  }

  void read(const Field& field, std::span<double* const> targets) const {
    const mjModel& m = plan_.model;
    const bool in_place = field.storage == Storage::kInPlace;  // only the energy is
    const T* packs =
        in_place ? this->energy : reinterpret_cast<const T*>(widened(field).pointerIn(base()));
    const int64_t count = in_place ? field.width : field.rows(m, nullptr) * field.columns(m);
    for (int i : upTo(std::ssize(targets))) {
      if (targets[i]) scatter(packs, count, i, targets[i]);
    }
  }

 private:
  static constexpr size_t kFirstArena = 1 << 21;

  // Gives each lane the positions on bodies that its own sameframe flags leave in effect.
  void setOffsets(std::span<const mjModel* const> models) {
    const auto sources = [](const mjModel& m) {
      return std::tuple(m.body_ipos, m.geom_pos, m.site_pos, m.body_sameframe, m.geom_sameframe,
                        m.site_sameframe);
    };
    const bool shared = std::ranges::all_of(
        models, [&](const mjModel* m) { return sources(*m) == sources(plan_.model); });
    if (std::exchange(has_shared_offsets_, shared) && shared) return;
    auto& own = this->own;
    for (int i : upTo(std::ssize(models))) {
      const Model& m = view(models[i]);
      for (int b : upTo(m.nbody)) setLane(own.body_ipos[b], i, inertiaOffset(m, b));
      for (int g : upTo(m.ngeom)) {
        setLane(own.geom_pos[g], i,
                offsetOnBody(m, m.geom_bodyid[g], m.geom_sameframe[g], m.geom_pos[g]));
      }
      for (int s : upTo(m.nsite)) {
        setLane(own.site_pos[s], i,
                offsetOnBody(m, m.site_bodyid[s], m.site_sameframe[s], m.site_pos[s]));
      }
    }
  }

  Data<T>* base() { return this; }
  const Data<T>* base() const { return this; }

  static Field widened(const Field& field) {
    Field wide = field;
    wide.offset = kDataOffsets<T>[&field - fieldsOf<mjData>().data()];
    return wide;
  }

  static const double* numbersOf(const ModelField& field, const mjModel& m) {
    return reinterpret_cast<const double*>(field.bytesIn(m).data());
  }

  // Null for a part that no step in lanes reads.
  T* packsOf(int part) {
    switch (part) {
      case mjSTATE_TIME: return &this->time;
      case mjSTATE_QPOS: return this->qpos;
      case mjSTATE_QVEL: return this->qvel;
      case mjSTATE_ACT: return this->act;
      case mjSTATE_WARMSTART: return this->qacc_warmstart;
      case mjSTATE_CTRL: return this->ctrl;
      case mjSTATE_QFRC_APPLIED: return this->qfrc_applied;
      case mjSTATE_XFRC_APPLIED: return reinterpret_cast<T*>(this->xfrc_applied);
      case mjSTATE_EQ_ACTIVE: return this->active_equalities;
      case mjSTATE_MOCAP_POS: return reinterpret_cast<T*>(this->mocap_pos);
      case mjSTATE_MOCAP_QUAT: return reinterpret_cast<T*>(this->mocap_quat);
      default: return nullptr;
    }
  }

  const BatchPlan& plan_;
  Workspace workspace_;
  std::vector<std::pair<const ModelField*, T*>> varied_;
  bool has_shared_offsets_ = false;
};

}  // namespace supple::lanes
