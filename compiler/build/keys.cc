// Keyframes. What one leaves out is as in the model's own pose.
#include "compiler/build/build.h"
#include "engine/data/quirks.h"
#include "engine/data/state.h"

namespace supple {
namespace {

struct KeyArray {
  const char* attribute;
  mjDoubleVec* mjsKey::*given;
  double* rows;
  int64_t width;
};

int64_t addressOf(const Model& m, const KeyPart& part) {
  const int id = part.owner->id;
  if (part.array == &mjsKey::qpos) return m.jnt_qposadr[id];
  if (part.array == &mjsKey::qvel) return m.jnt_dofadr[id];
  if (part.array == &mjsKey::act) return m.actuator_actadr[id];
  if (part.array == &mjsKey::ctrl) return m.actuator_ctrladr[id];
  if (part.array == &mjsKey::plastic)
    return (part.owner->elemtype == mjOBJ_JOINT ? m.jnt_plasticadr : m.tendon_plasticadr)[id];
  return (part.array == &mjsKey::mpos ? int64_t{3} : int64_t{4}) * m.body_mocapid[id];
}

// Its parts are joined for good, now that their addresses are known.
void storeArray(const Model& m, Key& key, const KeyArray& array) {
  mjDoubleVec& values = *(key.*array.given);
  if (std::ssize(values) > array.width)
    fail("{} has {} numbers, but the model has {}", array.attribute, values.size(), array.width);
  double* row = array.rows + key.id * array.width;
  const auto belongs = [&](const KeyPart& part) { return part.array == array.given; };
  for (const KeyPart& part : key.parts) {
    if (belongs(part) && part.owner->id >= 0 && addressOf(m, part) >= 0 &&
        addressOf(m, part) + std::ssize(part.values) <= array.width)
      std::ranges::copy(part.values, row + addressOf(m, part));
  }
  std::ranges::copy(values, row);  // these were set after the parts were made
  if (std::erase_if(key.parts, belongs) > 0) values.assign(row, row + array.width);
}

void moveFreeBodiesToOrigin(const Model& m, double* qpos) {
  for (int j : upTo(m.njnt)) {
    if (m.jnt_type[j] != mjJNT_FREE) continue;
    std::ranges::copy(std::array{0, 0, 0, 1, 0, 0, 0}, qpos + m.jnt_qposadr[j]);
  }
}

void normalizeQuaternion(double* quat) { normalized(Quatd::load(quat)).store(quat); }

}  // namespace

void storeKeys(Build& build) {
  Model& m = build.m;
  build.spec.keys_are_split = false;
  build.storePlain<Key>(&mjModel::nkey);
  build.draft.setCount(&mjModel::nkey, std::max<mjtSize>(m.nkey, build.spec.nkey));
  for (int64_t k : upTo(m.nkey)) {
    std::copy_n(m.qpos0, m.nq, m.key_qpos + k * m.nq);
    if (m.nmocap == 0) continue;
    for (int b : upTo(m.nbody)) {
      if (m.body_mocapid[b] < 0) continue;
      m.body_pos[b].store(m.key_mpos + 3 * (k * m.nmocap + m.body_mocapid[b]));
      m.body_quat[b].store(m.key_mquat + 4 * (k * m.nmocap + m.body_mocapid[b]));
    }
  }
  const KeyArray arrays[] = {{"qpos", &mjsKey::qpos, m.key_qpos, m.nq},
                             {"qvel", &mjsKey::qvel, m.key_qvel, m.nv},
                             {"act", &mjsKey::act, m.key_act, m.na},
                             {"ctrl", &mjsKey::ctrl, m.key_ctrl, m.nu},
                             {"mpos", &mjsKey::mpos, m.key_mpos, 3 * m.nmocap},
                             {"mquat", &mjsKey::mquat, m.key_mquat, 4 * m.nmocap}};
  build.each<Key>([&](Key& key) {
    if (hasQuirk(build.spec.option, quirk::kShortKeysAtOrigin) && !key.qpos->empty())
      moveFreeBodiesToOrigin(m, m.key_qpos + key.id * m.nq);
    for (const KeyArray& array : arrays) storeArray(m, key, array);
  });
  for (int64_t i : upTo(m.nkey * m.nmocap)) normalizeQuaternion(m.key_mquat + 4 * i);
}

void storePlasticKeys(Build& build, Model& m) {
  for (int64_t k : upTo(m.nkey)) writeRestPoints(*raw(m), m.key_plastic + k * m.nplastic);
  build.each<Key>([&](Key& key) {
    storeArray(m, key, {"plastic", &mjsKey::plastic, m.key_plastic, m.nplastic});
    for (int j : upTo(m.njnt)) {
      if (m.jnt_type[j] == mjJNT_BALL && m.jnt_plasticadr[j] >= 0)
        normalizeQuaternion(m.key_plastic + key.id * m.nplastic + m.jnt_plasticadr[j]);
    }
  });
}

}  // namespace supple
