// Keyframes, custom data, the user's numbers, and names.
#include "compiler/build/build.h"
#include "engine/data/names.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

struct KeyArray {
  const char* attribute;
  mjDoubleVec* mjsKey::*given;
  double* rows;
  int64_t width;
};

std::array<KeyArray, 6> keyArrays(const Model& m) {
  return {{{"qpos", &mjsKey::qpos, m.key_qpos, m.nq},
           {"qvel", &mjsKey::qvel, m.key_qvel, m.nv},
           {"act", &mjsKey::act, m.key_act, m.na},
           {"ctrl", &mjsKey::ctrl, m.key_ctrl, m.nu},
           {"mpos", &mjsKey::mpos, m.key_mpos, 3 * m.nmocap},
           {"mquat", &mjsKey::mquat, m.key_mquat, 4 * m.nmocap}}};
}

int64_t addressOf(const Model& m, const KeyPart& part) {
  const int id = part.owner->id;
  if (part.array == &mjsKey::qpos) return m.jnt_qposadr[id];
  if (part.array == &mjsKey::qvel) return m.jnt_dofadr[id];
  if (part.array == &mjsKey::act) return m.actuator_actadr[id];
  if (part.array == &mjsKey::ctrl) return m.actuator_ctrladr[id];
  return (part.array == &mjsKey::mpos ? int64_t{3} : int64_t{4}) * m.body_mocapid[id];
}

// Where a short qpos leaves off, MuJoCo 3.12 puts free bodies at the origin.
void moveFreeBodiesToOrigin(const Model& m, double* qpos) {
  for (int j : upTo(m.njnt)) {
    if (m.jnt_type[j] != mjJNT_FREE) continue;
    std::ranges::copy(std::array{0, 0, 0, 1, 0, 0, 0}, qpos + m.jnt_qposadr[j]);
  }
}

// Its parts are joined for good, now that their addresses are known.
void storeKey(Model& m, Key& key, const mjOption& option) {
  if (hasQuirk(option, quirk::kShortKeysAtOrigin) && !key.qpos->empty())
    moveFreeBodiesToOrigin(m, m.key_qpos + key.id * m.nq);
  for (const KeyArray& array : keyArrays(m)) {
    const mjDoubleVec& values = *(key.*array.given);
    if (std::ssize(values) > array.width)
      fail("{} has {} numbers, but the model has {}", array.attribute, values.size(), array.width);
    double* row = array.rows + key.id * array.width;
    for (const KeyPart& part : key.parts) {
      if (part.array == array.given && part.owner->id >= 0 && addressOf(m, part) >= 0 &&
          addressOf(m, part) + std::ssize(part.values) <= array.width)
        std::ranges::copy(part.values, row + addressOf(m, part));
    }
    std::ranges::copy(values, row);  // these were set after the parts were made
    if (std::ranges::count(key.parts, array.given, &KeyPart::array))
      (key.*array.given)->assign(row, row + array.width);
  }
  key.parts.clear();
}

template <class N>
void storeUserNumbers(Build& build, int given, mjtSize mjModel::*width, double* mjModel::*rows) {
  size_t most = 0;
  build.each<N>([&](N& node) {
    most = std::max(most, node.userdata->size());
    if (given >= 0 && most > static_cast<size_t>(given))
      fail("user has {} numbers, but <size> allows {}", most, given);
  });
  build.draft.setCount(width, given >= 0 ? given : most);
  const mjModel& m = *raw(build.m);
  for (const N* node : build.all<N>())
    std::ranges::copy(*node->userdata, m.*rows + node->id * m.*width);
}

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
  build.each<Key>([&](Key& key) { storeKey(m, key, build.spec.option); });
  for (int64_t i : upTo(m.nkey * m.nmocap))
    normalized(Quatd::load(m.key_mquat + 4 * i)).store(m.key_mquat + 4 * i);
}

void storeCustom(Build& build) {
  Model& m = build.m;
  build.storePlain<Numeric>(&mjModel::nnumeric);
  build.each<Numeric>([&](Numeric& numeric) {
    const int given = static_cast<int>(numeric.data->size()),
              size = numeric.size ? numeric.size : given;
    if (size == 0 || given > size) fail("it needs data, or a size no less than its data");
    m.numeric_size[numeric.id] = size;
    m.numeric_adr[numeric.id] = build.draft.extend(&mjModel::nnumericdata, size);
    std::ranges::copy(*numeric.data, m.numeric_data + m.numeric_adr[numeric.id]);
  });
  build.storePlain<Text>(&mjModel::ntext);
  build.each<Text>([&](Text& text) {
    if (text.data->empty()) fail("it has no data");
    m.text_size[text.id] = static_cast<int>(text.data->size()) + 1;
    m.text_adr[text.id] = build.draft.extend(&mjModel::ntextdata, m.text_size[text.id]);
    std::ranges::copy(*text.data, m.text_data + m.text_adr[text.id]);
  });
  build.storePlain<Tuple>(&mjModel::ntuple);
  build.each<Tuple>([&](Tuple& tuple) {
    const int size = m.tuple_size[tuple.id] = static_cast<int>(tuple.objname->size());
    if (size == 0) fail("it has no elements");
    const int start = m.tuple_adr[tuple.id] = build.draft.extend(&mjModel::ntupledata, size);
    for (int i : upTo(size)) {
      m.tuple_objtype[start + i] = (*tuple.objtype)[i];
      m.tuple_objid[start + i] = build.idOf((*tuple.objtype)[i], (*tuple.objname)[i]);
      m.tuple_objprm[start + i] = (*tuple.objprm)[i];
    }
  });
}

void storeUserData(Build& build) {
  const Spec& spec = build.spec;
  storeUserNumbers<Body>(build, spec.nuser_body, &mjModel::nuser_body, &mjModel::body_user);
  storeUserNumbers<Joint>(build, spec.nuser_jnt, &mjModel::nuser_jnt, &mjModel::jnt_user);
  storeUserNumbers<Geom>(build, spec.nuser_geom, &mjModel::nuser_geom, &mjModel::geom_user);
  storeUserNumbers<Site>(build, spec.nuser_site, &mjModel::nuser_site, &mjModel::site_user);
  storeUserNumbers<Camera>(build, spec.nuser_cam, &mjModel::nuser_cam, &mjModel::cam_user);
  storeUserNumbers<Tendon>(build, spec.nuser_tendon, &mjModel::nuser_tendon, &mjModel::tendon_user);
  storeUserNumbers<Actuator>(build, spec.nuser_actuator, &mjModel::nuser_actuator,
                             &mjModel::actuator_user);
  storeUserNumbers<Sensor>(build, spec.nuser_sensor, &mjModel::nuser_sensor, &mjModel::sensor_user);
}

void storeNames(Build& build) {
  std::map<int, std::vector<const Element*>> elements;
  forEachKind([&]<class N>() {
    elements[kObjectType<N>].assign(build.all<N>().begin(), build.all<N>().end());
  });

  mjModel& m = *raw(build.m);
  std::string names = *build.spec.modelname + '\0';
  size_t objects = 0;
  for (const NamedKind& kind : namedKinds()) {
    const auto& named = elements[kind.type];
    for (int id : upTo(m.*kind.count)) {
      (m.*kind.addresses)[id] = static_cast<int>(names.size());
      if (id < std::ssize(named)) names += named[id]->name;  // spare keyframes have no element
      names += '\0';
      objects++;
    }
  }
  build.draft.setCount(&mjModel::nnames, names.size());
  std::ranges::copy(names, m.names);
  build.draft.setCount(&mjModel::nnames_map, 2 * objects);
  indexNames(m);
}

}  // namespace supple
