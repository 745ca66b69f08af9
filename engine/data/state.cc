#include "engine/data/state.h"

#include <algorithm>
#include <bit>
#include <span>

#include "engine/data/allocation.h"
#include "engine/data/history.h"
#include "engine/data/ipc.h"
#include "engine/data/kept_forces.h"
#include "engine/data/plugins.h"
#include "engine/data/quirks.h"
#include "engine/data/sleep.h"
#include "engine/data/view.h"
#include "generated/api.h"

namespace supple {
namespace {

struct StatePart {
  mjtNum* mjData::*array;  // null for the time and for eq_active, which are not such arrays
  mjtSize mjModel::*count;
  int width;
};

// In the order of mjtState's bits.
constexpr StatePart kStateParts[mjNSTATE] = {
    {nullptr, nullptr, 1},
    {&mjData::qpos, &mjModel::nq, 1},
    {&mjData::qvel, &mjModel::nv, 1},
    {&mjData::act, &mjModel::na, 1},
    {&mjData::history, &mjModel::nhistory, 1},
    {&mjData::qacc_warmstart, &mjModel::nv, 1},
    {&mjData::ctrl, &mjModel::nu, 1},
    {&mjData::qfrc_applied, &mjModel::nv, 1},
    {&mjData::xfrc_applied, &mjModel::nbody, 6},
    {nullptr, &mjModel::neq, 1},
    {&mjData::mocap_pos, &mjModel::nmocap, 3},
    {&mjData::mocap_quat, &mjModel::nmocap, 4},
    {&mjData::userdata, &mjModel::nuserdata, 1},
    {&mjData::plugin_state, &mjModel::npluginstate, 1},
    {&mjData::plastic, &mjModel::nplastic, 1},
};

constexpr StatePart kMultipliers[] = {{&mjData::eq_warmstart, &mjModel::neq, 6},
                                      {&mjData::ten_warmstart, &mjModel::ntendon, 1},
                                      {&mjData::flexedge_warmstart, &mjModel::nflexedge, 1}};

constexpr StatePart kKeptForcePart{};

constexpr StatePart kCarriedParts[] = {
    {&mjData::body_carry, &mjModel::nbody, 14},  {&mjData::jnt_carry, &mjModel::njnt, 1},
    {&mjData::dof_carry, &mjModel::nv, 1},       {&mjData::qacc_carry, &mjModel::nv, 1},
    {&mjData::ten_carry, &mjModel::ntendon, 2},  {&mjData::eq_carry, &mjModel::neq, 1},
    {&mjData::mocap_carry, &mjModel::nmocap, 14}};

constexpr StatePart kIpcPart{&mjData::flexvert_carry, &mjModel::nflexvert, 9};

mjtSize sizeOf(const mjModel& m, const StatePart& part) {
  return part.width * (part.count ? m.*part.count : 1);
}

// The multipliers are among them unless they belong to the warm start.
template <class Visit>
void forEachCarriedPart(const mjModel& m, Visit visit) {
  std::ranges::for_each(kCarriedParts, visit);
  if (!needs(view(&m), kImplicitStiffness)) std::ranges::for_each(kMultipliers, visit);
}

// Calls visit(bit, part, size) for each part that `signature` names.
template <class Visit>
void forEachPart(const mjModel* m, int signature, Visit visit) {
  if (signature < 0 || signature >= 1 << mjNSTATE) {
    fail("{} is not a combination of mjtState flags", signature);
  }
  for (int i : upTo(mjNSTATE)) {
    if (!(signature & 1 << i)) continue;
    const auto take = [&](const StatePart& part) { visit(1 << i, part, sizeOf(*m, part)); };
    take(kStateParts[i]);
    if (1 << i == mjSTATE_WARMSTART && needs(view(m), kImplicitStiffness)) {
      std::ranges::for_each(kMultipliers, take);
    }
    if (1 << i == mjSTATE_WARMSTART && needs(view(m), kKeptForces))
      visit(1 << i, kKeptForcePart, keptStateSize(view(m)));
  }
  if (!(withCarriedState(signature) & kCarriedState)) return;
  const auto carry = [&](const StatePart& part) { visit(kCarriedState, part, sizeOf(*m, part)); };
  if (isGuarded(m->opt)) forEachCarriedPart(*m, carry);
  if (hasIpc(view(m))) carry(kIpcPart);
}

// Calls visit(row of the keyframe, the same array in the data, size).
template <class Visit>
void forEachKeyArray(const mjModel* m, const mjData* d, int key, Visit visit) {
  const auto row = [&](mjtNum* rows, mjtNum* live, mjtSize n) { visit(rows + key * n, live, n); };
  row(m->key_qpos, d->qpos, m->nq);
  row(m->key_qvel, d->qvel, m->nv);
  row(m->key_act, d->act, m->na);
  row(m->key_ctrl, d->ctrl, m->nu);
  row(m->key_plastic, d->plastic, m->nplastic);
  row(m->key_mpos, d->mocap_pos, 3 * m->nmocap);
  row(m->key_mquat, d->mocap_quat, 4 * m->nmocap);
}

}  // namespace

void writeRestPoints(const mjModel& model, mjtNum* plastic) {
  const Model& m = view(&model);
  if (m.nplastic == 0) return;
  for (int j : upTo(m.njnt)) {
    if (m.jnt_plasticadr[j] < 0) continue;
    std::copy_n(m.qpos_spring + m.jnt_qposadr[j], positionCount(m.jnt_type[j]),
                plastic + m.jnt_plasticadr[j]);
  }
  for (int t : upTo(m.ntendon)) {
    if (m.tendon_plasticadr[t] >= 0)
      std::ranges::copy(m.tendon_lengthspring[t], plastic + m.tendon_plasticadr[t]);
  }
}

void resetData(const mjModel& m, mjData& d) {
  clearData(d);
  std::copy_n(m.qpos0, m.nq, d.qpos);
  std::copy_n(m.eq_active0, m.neq, d.eq_active);
  for (int64_t b : upTo(m.nbody)) {
    const int64_t mocap = m.body_mocapid[b];
    if (mocap < 0) continue;
    std::copy_n(m.body_pos + 3 * b, 3, d.mocap_pos + 3 * mocap);
    std::copy_n(m.body_quat + 4 * b, 4, d.mocap_quat + 4 * mocap);
  }
  writeRestPoints(m, d.plastic);
  api::mj_resetCtrl(&m, &d);
  resetHistories(view(&m), view(&d));
  wakeAll(view(&m), view(&d));
  resetPlugins(m, d);
  startAsleep(view(&m), view(&d));
}

int stateSize(const mjModel& m, int signature) {
  mjtSize total = 0;
  forEachPart(&m, signature, [&](int, const StatePart&, mjtSize size) { total += size; });
  return static_cast<int>(total);
}

void getState(const mjModel& m, const mjData& d, mjtNum* state, int signature) {
  forEachPart(&m, signature, [&](int bit, const StatePart& part, mjtSize size) {
    if (bit == mjSTATE_EQ_ACTIVE) {
      std::copy_n(d.eq_active, size, state);
    } else if (&part == &kKeptForcePart) {
      getKeptState(view(&m), view(&d), state);
    } else {
      std::copy_n(bit == mjSTATE_TIME ? &d.time : d.*part.array, size, state);
    }
    state += size;
  });
}

void setState(const mjModel& m, mjData& d, const mjtNum* state, int signature) {
  if (signature & mjSTATE_QPOS && signature != mjSTATE_INTEGRATION) {
    const auto clear = [&](const StatePart& part) {
      std::fill_n(d.*part.array, sizeOf(m, part), 0.0);
    };
    forEachCarriedPart(m, clear);
    clear(kIpcPart);
  }
  forEachPart(&m, signature, [&](int bit, const StatePart& part, mjtSize size) {
    if (bit == mjSTATE_EQ_ACTIVE) {
      std::transform(state, state + size, d.eq_active, [](mjtNum x) { return x != 0; });
    } else if (&part == &kKeptForcePart) {
      setKeptState(view(&m), view(&d), state);
    } else {
      std::copy_n(state, size, bit == mjSTATE_TIME ? &d.time : d.*part.array);
    }
    state += size;
  });
}

void api::mj_resetData(const mjModel* m, mjData* d) {
  view(m);
  view(d);
  resetData(*m, *d);
}

void api::mj_resetDataKeyframe(const mjModel* m, mjData* d, int key) {
  api::mj_resetData(m, d);
  if (key < 0 || key >= m->nkey) return;
  d->time = m->key_time[key];
  forEachKeyArray(m, d, key,
                  [](mjtNum* row, mjtNum* live, mjtSize n) { std::copy_n(row, n, live); });
}

void api::mj_setKeyframe(mjModel* m, const mjData* d, int k) {
  checkId(k, m->nkey, "keyframe");
  m->key_time[k] = d->time;
  forEachKeyArray(m, d, k, [](mjtNum* row, mjtNum* live, mjtSize n) { std::copy_n(live, n, row); });
}

int api::mj_stateSize(const mjModel* m, int sig) { return stateSize(*m, sig); }

void api::mj_getState(const mjModel* m, const mjData* d, mjtNum* state, int sig) {
  getState(*m, *d, state, sig);
}

void api::mj_setState(const mjModel* m, mjData* d, const mjtNum* state, int sig) {
  setState(*m, *d, state, sig);
}

}  // namespace supple
