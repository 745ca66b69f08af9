#include "viewer/app/counterparts.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "engine/base/range.h"

namespace supple::viewer {
namespace {

int64_t countOf(const mjModel& m, mjtObj type) {
  switch (type) {
    case mjOBJ_BODY: return m.nbody;
    case mjOBJ_JOINT: return m.njnt;
    case mjOBJ_CAMERA: return m.ncam;
    case mjOBJ_ACTUATOR: return m.nactuator;
    default: return m.neq;
  }
}

// The id of what an element belongs to, or -1: an actuator's joint, and otherwise a body.
int ownerOf(const mjModel& m, mjtObj type, int id) {
  switch (type) {
    case mjOBJ_BODY: return id > 0 ? m.body_parentid[id] : -1;
    case mjOBJ_JOINT: return m.jnt_bodyid[id];
    case mjOBJ_CAMERA: return m.cam_bodyid[id];
    case mjOBJ_ACTUATOR:
      return m.actuator_trntype[id] <= mjTRN_JOINTINPARENT ? m.actuator_trnid[2 * id] : -1;
    default: return -1;
  }
}

// The nameless elements, by their owner.
std::map<int, std::vector<int>> namelessOf(const mjModel& m, mjtObj type) {
  std::map<int, std::vector<int>> owned;
  for (int id : upTo(countOf(m, type))) {
    if (!mj_id2name(&m, type, id)) owned[ownerOf(m, type, id)].push_back(id);
  }
  return owned;
}

template <class Carry>
void forEachRemaining(const mjModel& before, const mjModel& after, mjtObj type, Carry carry) {
  const std::vector<int> ids = counterparts(before, after, type);
  for (int id : upTo(ids.size())) {
    if (ids[id] >= 0) carry(id, ids[id]);
  }
}

bool same(const mjtNum* a, const mjtNum* b, int count) { return std::equal(a, a + count, b); }

}  // namespace

std::vector<int> counterparts(const mjModel& before, const mjModel& after, mjtObj type) {
  std::vector<int> ids(countOf(before, type), -1);
  for (int id : upTo(ids.size())) {
    if (const char* name = mj_id2name(&before, type, id)) ids[id] = mj_name2id(&after, type, name);
  }
  std::vector<int> others;
  if (type != mjOBJ_BODY)
    others = counterparts(before, after, type == mjOBJ_ACTUATOR ? mjOBJ_JOINT : mjOBJ_BODY);
  // A body comes after its parent, so its parent is matched by the time that it is.
  const std::vector<int>& owners = type == mjOBJ_BODY ? ids : others;
  auto candidates = namelessOf(after, type);
  for (const auto& [owner, owned] : namelessOf(before, type)) {
    if (owner >= 0 && owners[owner] < 0) continue;
    const std::vector<int>& now = candidates[owner < 0 ? -1 : owners[owner]];
    // If one has come or gone, there is no telling which.
    if (now.size() != owned.size()) continue;
    for (int i : upTo(owned.size())) ids[owned[i]] = now[i];
  }
  return ids;
}

void carryState(const World& before, const World& after) {
  const mjModel &m0 = *before.model, &m = *after.model;
  const mjData& d0 = *before.data;
  mjData& d = *after.data;
  d.time = d0.time;
  forEachRemaining(m0, m, mjOBJ_JOINT, [&](int from, int to) {
    const int type = m.jnt_type[to], old_start = m0.jnt_qposadr[from], start = m.jnt_qposadr[to];
    const int positions = type == mjJNT_FREE ? 7 : type == mjJNT_BALL ? 4 : 1;
    const int velocities = std::max(positions - 1, 1);
    if (m0.jnt_type[from] != type || !same(m0.qpos0 + old_start, m.qpos0 + start, positions))
      return;
    std::copy_n(d0.qpos + old_start, positions, d.qpos + start);
    std::copy_n(d0.qvel + m0.jnt_dofadr[from], velocities, d.qvel + m.jnt_dofadr[to]);
  });
  forEachRemaining(m0, m, mjOBJ_ACTUATOR, [&](int from, int to) {
    if (const int count = m.actuator_ctrlnum[to]; count > 0 && count == m0.actuator_ctrlnum[from])
      std::copy_n(d0.ctrl + m0.actuator_ctrladr[from], count, d.ctrl + m.actuator_ctrladr[to]);
    if (const int count = m.actuator_actnum[to]; count > 0 && count == m0.actuator_actnum[from])
      std::copy_n(d0.act + m0.actuator_actadr[from], count, d.act + m.actuator_actadr[to]);
  });
  forEachRemaining(m0, m, mjOBJ_BODY, [&](int from, int to) {
    const int old_mocap = m0.body_mocapid[from], mocap = m.body_mocapid[to];
    if (old_mocap < 0 || mocap < 0 || !same(m0.body_pos + 3 * from, m.body_pos + 3 * to, 3) ||
        !same(m0.body_quat + 4 * from, m.body_quat + 4 * to, 4))
      return;
    std::copy_n(d0.mocap_pos + 3 * old_mocap, 3, d.mocap_pos + 3 * mocap);
    std::copy_n(d0.mocap_quat + 4 * old_mocap, 4, d.mocap_quat + 4 * mocap);
  });
  forEachRemaining(m0, m, mjOBJ_EQUALITY, [&](int from, int to) {
    if (m0.eq_active0[from] == m.eq_active0[to]) d.eq_active[to] = d0.eq_active[from];
  });
}

}  // namespace supple::viewer
