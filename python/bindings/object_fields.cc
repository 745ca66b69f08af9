#include "python/bindings/object_fields.h"

#include <algorithm>

#include "engine/data/view.h"

namespace supple::python {
namespace {

using Count = mjtSize mjModel::*;
using Column = int* mjModel::*;

// The prefixes of a kind's fields, where they are not just its word.
constexpr std::pair<mjtObj, std::string_view> kShortWords[] = {
    {mjOBJ_JOINT, "jnt"},   {mjOBJ_CAMERA, "cam"},   {mjOBJ_EQUALITY, "eq"},
    {mjOBJ_TEXTURE, "tex"}, {mjOBJ_MATERIAL, "mat"}, {mjOBJ_TENDON, "ten"}};

Rows ownRow(const mjModel& /*m*/, const mjData* /*d*/, int id) { return {id}; }

// An object with no rows may have the address -1.
template <Column kAddress, Column... kSizes>
Rows run(const mjModel& m, const mjData* /*d*/, int id) {
  return {std::max((m.*kAddress)[id], 0), {(m.*kSizes)[id]...}};
}

// A block of one is a plain row, so a motor's gear has the shape (6,).
template <Column kAddress, Column kSize>
Rows block(const mjModel& m, const mjData* d, int id) {
  return (m.*kSize)[id] == 1 ? Rows{(m.*kAddress)[id]} : run<kAddress, kSize>(m, d, id);
}

Rows positions(const mjModel& m, const mjData* /*d*/, int id) {
  return {m.jnt_qposadr[id], {positionCount(m.jnt_type[id])}};
}

Rows dofs(const mjModel& m, const mjData* /*d*/, int id) {
  return {m.jnt_dofadr[id], {dofCount(m.jnt_type[id])}};
}

Rows pixels(const mjModel& m, const mjData* /*d*/, int id) {
  return {m.tex_adr[id], {m.tex_height[id], m.tex_width[id], m.tex_nchannel[id]}};
}

// The rest point of a spring that yields. A tendon's has both ends of its dead band.
Rows jointRest(const mjModel& m, const mjData* /*d*/, int id) {
  const int first = m.jnt_plasticadr[id];
  return first < 0 ? Rows{0, {0}} : Rows{first, {positionCount(m.jnt_type[id])}};
}

Rows tendonRest(const mjModel& m, const mjData* /*d*/, int id) {
  const int first = m.tendon_plasticadr[id];
  return first < 0 ? Rows{0, {0}} : Rows{first, {2}};
}

// Arrays that are sized by something other than the kind's own count.
struct Share {
  mjtObj type;
  Count count;
  decltype(ObjectField::rows) rows;
};

using M = mjModel;
constexpr Share kShares[] = {
    {mjOBJ_JOINT, &M::nq, positions},
    {mjOBJ_JOINT, &M::nv, dofs},
    {mjOBJ_JOINT, &M::nplastic, jointRest},
    {mjOBJ_HFIELD, &M::nhfielddata, run<&M::hfield_adr, &M::hfield_nrow, &M::hfield_ncol>},
    {mjOBJ_TEXTURE, &M::ntexdata, pixels},
    {mjOBJ_TENDON, &M::nJten, run<&M::ten_J_rowadr, &M::ten_J_rownnz>},
    {mjOBJ_TENDON, &M::nplastic, tendonRest},
    {mjOBJ_ACTUATOR, &M::nu, block<&M::actuator_ctrladr, &M::actuator_ctrlnum>},
    {mjOBJ_ACTUATOR, &M::nout, block<&M::actuator_outadr, &M::actuator_outnum>},
    {mjOBJ_ACTUATOR, &M::na, run<&M::actuator_actadr, &M::actuator_actnum>},
    {mjOBJ_SENSOR, &M::nsensordata, run<&M::sensor_adr, &M::sensor_dim>},
    {mjOBJ_NUMERIC, &M::nnumericdata, run<&M::numeric_adr, &M::numeric_size>},
    {mjOBJ_TUPLE, &M::ntupledata, run<&M::tuple_adr, &M::tuple_size>},
};

// Empty for the model's bookkeeping, such as name_bodyadr and M_rownnz.
std::string attributeName(const NamedKind& kind, const std::string& field, bool of_data) {
  if (field == "sensordata") return "data";
  std::vector<std::string> prefixes = methodNames(kind);
  if (kind.type == mjOBJ_JOINT) prefixes.emplace_back("dof");
  for (const std::string& prefix : prefixes) {
    if (field.starts_with(prefix + '_')) return field.substr(prefix.size() + 1);
  }
  return of_data || field.starts_with("qpos") ? field : "";
}

}  // namespace

std::vector<std::string> methodNames(const NamedKind& kind) {
  if (kind.type == mjOBJ_KEY) return {"keyframe", kind.word};
  std::vector<std::string> names{kind.word};
  for (const auto& [type, word] : kShortWords) {
    if (type == kind.type) names.emplace_back(word);
  }
  return names;
}

std::map<std::string, ObjectField> objectFields(const NamedKind& kind, bool of_data) {
  std::map<std::string, ObjectField> found;
  const auto add = [&](const Share& share) {
    for (const Field& field : of_data ? fieldsOf<mjData>() : fieldsOf<mjModel>()) {
      if (field.storage != Storage::kBuffer || field.model_rows != share.count) continue;
      const std::string name = attributeName(kind, field.name, of_data);
      if (name.empty() || field.type == FieldType::kOther) continue;
      // Of two fields with one name the joint's wins, but MuJoCo gives a body id for each dof.
      if (name == "bodyid") found.erase(name);
      found.emplace(name, ObjectField{&field, share.rows});
      // MuJoCo spells a tendon's stiffness `_stiffness`.
      if (!of_data && std::string_view(field.name).starts_with("tendon_"))
        found.emplace('_' + name, found.at(name));
    }
  };
  add({kind.type, kind.count, ownRow});
  for (const Share& share : kShares) {
    if (share.type == kind.type) add(share);
  }
  return found;
}

}  // namespace supple::python
