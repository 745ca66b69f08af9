// Custom data, the user's numbers, and names.
#include "compiler/build/build.h"
#include "engine/data/names.h"

namespace supple {
namespace {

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
