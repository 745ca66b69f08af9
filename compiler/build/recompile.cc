#include "compiler/build/compile.h"
#include "compiler/spec/spec.h"
#include "engine/data/flex_material.h"
#include "engine/data/spring_state.h"
#include "engine/data/view.h"
#include "generated/api.h"

namespace supple {
namespace {

// A run of one of the data's arrays that belongs to an element.
struct Share {
  mjtNum* mjData::*array;
  int64_t start, count;
};

// An element that was added since the model was compiled has none.
std::vector<Share> sharesOf(const mjModel& m, const Element& element) {
  const int64_t id = element.id;
  if (id < 0) return {};
  if (element.elemtype == mjOBJ_JOINT && id < m.njnt) {
    const int64_t dof = m.jnt_dofadr[id], dofs = dofCount(m.jnt_type[id]);
    const int64_t plastic = m.jnt_plasticadr[id];
    return {{&mjData::qpos, m.jnt_qposadr[id], positionCount(m.jnt_type[id])},
            {&mjData::qvel, dof, dofs},
            {&mjData::qacc_warmstart, dof, dofs},
            {&mjData::qfrc_applied, dof, dofs},
            {&mjData::plastic, plastic, plastic < 0 ? 0 : positionCount(m.jnt_type[id])}};
  }
  if (element.elemtype == mjOBJ_TENDON && id < m.ntendon && m.tendon_plasticadr[id] >= 0)
    return {{&mjData::plastic, m.tendon_plasticadr[id], 2}};
  if (element.elemtype == mjOBJ_FLEX && id < m.nflex && m.flex_plasticadr[id] >= 0) {
    const PlasticLayout layout(view(&m), FlexMesh(view(&m), element.id));
    return {{&mjData::plastic, m.flex_plasticadr[id], layout.size()}};
  }
  if (element.elemtype == mjOBJ_BODY && id < m.nbody) {
    const int64_t mocap = m.body_mocapid[id], has = mocap >= 0;
    return {{&mjData::xfrc_applied, 6 * id, 6},
            {&mjData::mocap_pos, 3 * mocap, 3 * has},
            {&mjData::mocap_quat, 4 * mocap, 4 * has}};
  }
  if (element.elemtype == mjOBJ_ACTUATOR && id < m.nactuator) {
    return {{&mjData::ctrl, m.actuator_ctrladr[id], m.actuator_ctrlnum[id]},
            {&mjData::act, m.actuator_actadr[id], m.actuator_actnum[id]}};
  }
  if (element.elemtype == mjOBJ_SPRINGBONE && id < m.nspringbone) {
    return {
        {&mjData::history, m.springbone_historyadr[id], springStateSize(m.springbone_nodenum[id])}};
  }
  return {};
}

}  // namespace

std::pair<ModelPtr, DataPtr> recompile(Spec& spec, const MemoryFiles* files, const mjModel& m,
                                       const mjData* d) {
  struct Before {
    Element* element;
    int id;
    std::vector<Share> shares;
  };
  std::vector<Before> elements;
  for (Element* element : spec.elements())
    elements.push_back({element, element->id, sharesOf(m, *element)});
  ModelPtr model;
  try {
    model = compile(spec, files);
  } catch (const Error&) {
    for (const Before& before : elements) before.element->id = before.id;  // for another try
    throw;
  }
  if (!d) return {std::move(model), nullptr};

  DataPtr data(api::mj_makeData(model.get()));
  data->time = d->time;
  std::copy_n(d->userdata, std::min(m.nuserdata, model->nuserdata), data->userdata);
  for (const auto& [element, id, old] : elements) {
    const std::vector<Share> shares = sharesOf(*model, *element);
    for (size_t i = 0; i < std::min(shares.size(), old.size()); i++) {
      const auto [array, start, count] = shares[i];
      if (count > 0 && count == old[i].count)
        std::copy_n(d->*array + old[i].start, count, data.get()->*array + start);
    }
    if (element->elemtype == mjOBJ_EQUALITY && id >= 0 && id < m.neq &&
        d->eq_active[id] != m.eq_active0[id]) {
      data->eq_active[element->id] = d->eq_active[id];
    }
  }
  return {std::move(model), std::move(data)};
}

}  // namespace supple
