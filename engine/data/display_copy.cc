// Copies for a viewer on another thread, which are made at every frame.
#include <string_view>

#include "engine/base/error.h"
#include "engine/data/field.h"
#include "generated/api.h"

namespace supple {
namespace {

// Large, and either constant or already on the graphics card.
bool isBulky(std::string_view name) {
  for (const std::string_view prefix :
       {"mesh_", "tex_data", "hfield_data", "bvh_", "oct_", "skin_vert", "skin_face", "skin_bone",
        "flex_stiffness", "flex_bending"}) {
    if (name.starts_with(prefix)) return true;
  }
  return false;
}

}  // namespace

void api::mjv_copyModel(mjModel* dest, const mjModel* src) {
  if (!dest || !src) fail("mjv_copyModel needs two models");
  if (dest == src) return;
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage == Storage::kBuffer && field.bytes(*dest) != field.bytes(*src))
      fail("cannot copy between models of different sizes");
  }
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage == Storage::kBuffer && field.bytes(*src) > 0 && !isBulky(field.name))
      std::memcpy(field.pointerIn(dest), field.pointerIn(src), field.bytes(*src));
  }
  dest->opt = src->opt;
  dest->vis = src->vis;
  dest->stat = src->stat;
}

mjData* api::mjv_copyData(mjData* dest, const mjModel* m, const mjData* src) {
  return api::mj_copyData(dest, m, src);
}

}  // namespace supple
