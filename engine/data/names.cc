#include "engine/data/names.h"

#include <algorithm>
#include <cstring>

#include "engine/base/range.h"
#include "generated/api.h"

namespace supple {
namespace {

constexpr NamedKind kNamedKinds[] = {
    {mjOBJ_BODY, "body", &mjModel::nbody, &mjModel::name_bodyadr},
    {mjOBJ_JOINT, "joint", &mjModel::njnt, &mjModel::name_jntadr},
    {mjOBJ_GEOM, "geom", &mjModel::ngeom, &mjModel::name_geomadr},
    {mjOBJ_SITE, "site", &mjModel::nsite, &mjModel::name_siteadr},
    {mjOBJ_CAMERA, "camera", &mjModel::ncam, &mjModel::name_camadr},
    {mjOBJ_LIGHT, "light", &mjModel::nlight, &mjModel::name_lightadr},
    {mjOBJ_FLEX, "flex", &mjModel::nflex, &mjModel::name_flexadr},
    {mjOBJ_MESH, "mesh", &mjModel::nmesh, &mjModel::name_meshadr},
    {mjOBJ_SKIN, "skin", &mjModel::nskin, &mjModel::name_skinadr},
    {mjOBJ_HFIELD, "hfield", &mjModel::nhfield, &mjModel::name_hfieldadr},
    {mjOBJ_TEXTURE, "texture", &mjModel::ntex, &mjModel::name_texadr},
    {mjOBJ_MATERIAL, "material", &mjModel::nmat, &mjModel::name_matadr},
    {mjOBJ_PAIR, "pair", &mjModel::npair, &mjModel::name_pairadr},
    {mjOBJ_EXCLUDE, "exclude", &mjModel::nexclude, &mjModel::name_excludeadr},
    {mjOBJ_EQUALITY, "equality", &mjModel::neq, &mjModel::name_eqadr},
    {mjOBJ_TENDON, "tendon", &mjModel::ntendon, &mjModel::name_tendonadr},
    {mjOBJ_ACTUATOR, "actuator", &mjModel::nactuator, &mjModel::name_actuatoradr},
    {mjOBJ_SENSOR, "sensor", &mjModel::nsensor, &mjModel::name_sensoradr},
    {mjOBJ_NUMERIC, "numeric", &mjModel::nnumeric, &mjModel::name_numericadr},
    {mjOBJ_TEXT, "text", &mjModel::ntext, &mjModel::name_textadr},
    {mjOBJ_TUPLE, "tuple", &mjModel::ntuple, &mjModel::name_tupleadr},
    {mjOBJ_KEY, "key", &mjModel::nkey, &mjModel::name_keyadr},
    {mjOBJ_PLUGIN, "plugin", &mjModel::nplugin, &mjModel::name_pluginadr},
    {mjOBJ_SPRINGBONE, "springbone", &mjModel::nspringbone, &mjModel::name_springboneadr},
};

// The slot that holds this name, or the empty one where it would go. The kind must have objects.
int& slotOf(const mjModel& m, const NamedKind& kind, const char* name) {
  int* slots = m.names_map;
  for (const NamedKind* earlier = kNamedKinds; earlier != &kind; earlier++) {
    slots += 2 * m.*earlier->count;
  }
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which no library update can change
  for (const char* c = name; *c; c++) hash = (hash ^ static_cast<mjtByte>(*c)) * 0x100000001b3;

  const uint64_t size = 2 * m.*kind.count;
  for (uint64_t i = hash % size;; i = (i + 1) % size) {
    if (slots[i] < 0 || !std::strcmp(m.names + (m.*kind.addresses)[slots[i]], name))
      return slots[i];
  }
}

}  // namespace

std::span<const NamedKind> namedKinds() { return kNamedKinds; }

const NamedKind* namedKind(int type) {
  const auto* found =
      std::find_if(std::begin(kNamedKinds), std::end(kNamedKinds), [&](const NamedKind& kind) {
        return kind.type == (type == mjOBJ_XBODY ? mjOBJ_BODY : type);
      });
  return found == std::end(kNamedKinds) ? nullptr : found;
}

void indexNames(mjModel& m) {
  std::fill_n(m.names_map, m.nnames_map, -1);
  for (const NamedKind& kind : kNamedKinds) {
    for (int id : upTo(m.*kind.count)) {
      if (const char* name = api::mj_id2name(&m, kind.type, id)) slotOf(m, kind, name) = id;
    }
  }
}

int api::mj_name2id(const mjModel* m, int type, const char* name) {
  const NamedKind* kind = namedKind(type);
  return kind && name && m->*kind->count ? slotOf(*m, *kind, name) : -1;
}

const char* api::mj_id2name(const mjModel* m, int type, int id) {
  const NamedKind* kind = namedKind(type);
  if (!kind || id < 0 || id >= m->*kind->count) return nullptr;
  const char* name = m->names + (m->*kind->addresses)[id];
  return *name ? name : nullptr;
}

}  // namespace supple
