// Fills the parameters of a pack of worlds. Those that the worlds share are set once, so that only
// the fields that differ cost anything.
#pragma once

#include "engine/batch/lanes/transpose.h"
#include "engine/batch/plan.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/same_frame.h"

namespace supple::lanes {

template <class T>
class PackParameters {
 public:
  PackParameters(const BatchPlan& plan, LaneData<T>& d, Arena& arena)
      : m_(view(&plan.model)),
        d_(d),
        mounts_vary_(plan.varies("body_ipos body_iquat body_sameframe geom_pos geom_quat "
                                 "geom_sameframe site_pos site_quat site_sameframe")),
        flags_vary_(plan.varies("body_sameframe geom_sameframe site_sameframe")) {
    std::ranges::fill(models_, &plan.model);
    d.models = models_;
    forEachParameter(d.own, [&]<class Member>(const char* name, Member& member) {
      const ModelField& field = *findModelField(name);
      T* packs = reinterpret_cast<T*>(&member);
      if constexpr (std::is_pointer_v<Member>) {
        packs = allocate(field, arena);
        member = reinterpret_cast<Member>(packs);
      }
      if (packs) fill(plan, field, packs);
    });
    d.mounts = {arena.array<Vec3<T>>(m_.nbody), arena.array<Vec3<T>>(m_.ngeom),
                arena.array<Vec3<T>>(m_.nsite), arena.array<Quat<T>>(m_.nbody),
                arena.array<Quat<T>>(m_.ngeom), arena.array<Quat<T>>(m_.nsite)};
    setMounts();
  }

  // Spare lanes repeat the first. revise(field, its packs) may change those that vary.
  void setModels(std::span<const mjModel* const> models, auto revise) {
    for (int i : upTo(T::kLanes)) models_[i] = models[i < std::ssize(models) ? i : 0];
    for (const Varied& field : varied_) {
      // The options come first. These are the most numbers, and seldom used.
      if (field.packs == d_.own.geom_fluid->data() && !any(hasMedium(d_.own))) continue;
      gather(field.packs, field.count, T::kLanes,
             [&](int i) { return field.numbersIn(*models_[i]); });
      revise(*field.field, std::span(field.packs, field.count));
    }
    if (mounts_vary_) setMounts();
  }

 private:
  struct Varied {
    const double* numbersIn(const mjModel& m) const {
      const void* member = reinterpret_cast<const std::byte*>(&m) + offset;
      return is_array ? *static_cast<const double* const*>(member)
                      : static_cast<const double*>(member);
    }

    const ModelField* field;
    T* packs;
    int64_t count;
    size_t offset;  // in mjModel
    bool is_array;
  };

  [[gnu::noinline]] T* allocate(const ModelField& field, Arena& arena) const {
    return isPacked(field) ? arena.array<T>(field.count(*raw(m_))) : nullptr;
  }

  [[gnu::noinline]] void fill(const BatchPlan& plan, const ModelField& field, T* packs) {
    const Varied varied{&field, packs, static_cast<int64_t>(field.count(plan.model)),
                        field.record + field.field->offset, field.isArray()};
    std::copy_n(varied.numbersIn(plan.model), varied.count, packs);
    if (varied.count > 0 && isPacked(field) && std::ranges::count(plan.varied, &field))
      varied_.push_back(varied);
  }

  // Gives each lane the poses on bodies that its own sameframe flags leave in effect.
  void setMounts() {
    const Parameters<T>& own = d_.own;
    const Mounts<T>& mounts = d_.mounts;
    for (int b : upTo(m_.nbody)) {
      mounts.body_ipos[b] = own.body_ipos[b];
      mounts.body_iquat[b] = own.body_iquat[b];
      heedFlag(&Model::body_sameframe, b, b, mounts.body_ipos[b], mounts.body_iquat[b]);
    }
    for (int g : upTo(m_.ngeom)) {
      mounts.geom_pos[g] = own.geom_pos[g];
      mounts.geom_quat[g] = own.geom_quat[g];
      heedFlag(&Model::geom_sameframe, g, m_.geom_bodyid[g], mounts.geom_pos[g],
               mounts.geom_quat[g]);
    }
    for (int s : upTo(m_.nsite)) {
      mounts.site_pos[s] = own.site_pos[s];
      mounts.site_quat[s] = own.site_quat[s];
      heedFlag(&Model::site_sameframe, s, m_.site_bodyid[s], mounts.site_pos[s],
               mounts.site_quat[s]);
    }
  }

  void heedFlag(mjtByte* Model::*flags, int id, int body, Vec3<T>& pos, Quat<T>& quat) const {
    if (kSloped<T> && flags_vary_) return;  // which would hide the poses from the derivatives
    const int first = (view(models_[0]).*flags)[id];
    T flag = first;
    if (flags_vary_) {
      for (int i : run(1, T::kLanes - 1)) {
        if (const int own = (view(models_[i]).*flags)[id]; own != first) setLane(flag, i, own);
      }
    }
    const auto is = [&](int value) { return !(flag != value); };
    if (!any(!is(mjSAMEFRAME_NONE))) return;
    pos = select(is(mjSAMEFRAME_BODY), Vec3<T>{},
                 select(is(mjSAMEFRAME_INERTIA), d_.mounts.body_ipos[body], pos));
    quat = selectQuat(is(mjSAMEFRAME_BODY) || is(mjSAMEFRAME_BODYROT), Quat<T>::identity(),
                      selectQuat(is(mjSAMEFRAME_NONE), quat, d_.mounts.body_iquat[body]));
  }

  const Model& m_;
  LaneData<T>& d_;
  const bool mounts_vary_, flags_vary_;
  std::array<const mjModel*, T::kLanes> models_;
  std::vector<Varied> varied_;
};

}  // namespace supple::lanes
