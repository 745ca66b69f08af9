#include "compiler/save/format1.h"

#include <algorithm>
#include <cstring>

#include "compiler/schema/values.h"
#include "engine/data/view.h"
#include "generated/api.h"

namespace supple::format1 {
namespace {

constexpr int kHardBit = 1 << 6;
constexpr int kWideSolver = 3;

// For a struct that has only grown at its end, from `size` bytes.
template <class Record>
bool readStart(std::string_view bytes, size_t size, Record& record) {
  if (bytes.size() != size) return false;
  record = {};
  bytes.copy(reinterpret_cast<char*>(&record), size);
  return true;
}

void fillQuaternions(mjtNum* quaternions, const mjtNum* matrices, int64_t count) {
  for (int64_t i : upTo(count)) api::mju_mat2Quat(quaternions + 4 * i, matrices + 9 * i);
}

}  // namespace

bool lacks(std::string_view array) {
  static const std::vector<std::string_view> added = splitWords(
      "jnt_plasticadr jnt_springyield geom_castshadow geom_plainlink site_dataid cam_distortion "
      "flex_adhesion "
      "flex_adhesionside flex_ipc flex_celladr flex_cagevertadr flex_plasticadr flex_plasticmode "
      "flex_vertcell flexvert_weight0 flexelem_weight0 flex_yield mesh_hullvertadr "
      "tex_contenttypeadr tendon_type tendon_tensionref tendon_capadr tendon_capnum tendon_slipadr "
      "tendon_plasticadr tendon_springyield tendon_halfplane wrap_capstan geom_restitution "
      "pair_restitution dof_cable0 flex_mode0 mesh_surface mesh_thickness mesh_ridgeadr "
      "mesh_ridgenum mesh_ridge mesh_faceridge mesh_obbadr mesh_obb mesh_paintadr mesh_paint "
      "mesh_paintimage mesh_image mesh_pixel");
  return std::ranges::count(added, array) > 0;
}

void upgrade(mjOption& options) {
  if (options.enableflags & kHardBit)
    options.enableflags = (options.enableflags & ~kHardBit) | mjENBL_HARD;
  if (options.solver == kWideSolver) options.solver = mjSOL_WIDE;
}

void upgrade(const mjModel& m, mjData& d) {
  fillQuaternions(d.xiquat, d.ximat, m.nbody);
  fillQuaternions(d.geom_xquat, d.geom_xmat, m.ngeom);
  fillQuaternions(d.site_xquat, d.site_xmat, m.nsite);
}

void upgrade(mjModel& m, std::string_view eq_data, std::string_view flex_matid) {
  upgrade(m.opt);
  std::fill_n(m.geom_castshadow, m.ngeom, true);
  for (int64_t t : upTo(m.ntendon)) {
    const bool fixed = m.tendon_num[t] > 0 && m.wrap_type[m.tendon_adr[t]] == mjWRAP_JOINT;
    m.tendon_halfplane[t] = !fixed;  // the rule by which its muscles' ranges were found
    m.tendon_type[t] = fixed ? mjTENDON_FIXED : mjTENDON_SPATIAL;
  }
  // The new column stays 0, so mj_setConst goes on leaving a weld's pose alone.
  constexpr size_t kRowBytes = kEqualityColumns * sizeof(mjtNum);
  for (int64_t e : upTo(m.neq))
    std::memcpy(m.eq_data + e * mjNEQDATA, eq_data.data() + e * kRowBytes, kRowBytes);
  for (int64_t f : upTo(m.nflex)) {
    int material = 0;
    std::memcpy(&material, flex_matid.data() + f * sizeof material, sizeof material);
    if (material < -1 || material >= m.nmat) fail("flex_matid[{}] is out of range", f);
    for (int e : run(m.flex_elemadr[f], m.flex_elemnum[f])) m.flex_matid[e] = material;
  }
}

bool read(std::string_view bytes, mjOption& options) {
  if (!readStart(bytes, offsetof(mjOption, fricmix), options)) return false;
  upgrade(options);
  return true;
}

// It had no restitution, heading or surfacevel, and after mu came 36 numbers that started with what
// is now the wrench.
bool read(std::string_view bytes, mjContact& contact) {
  if (bytes.size() != kContactBytes) return false;
  contact = {};
  auto* target = reinterpret_cast<char*>(&contact);
  const auto take = [&](size_t offset, size_t size) {
    bytes.remove_prefix(bytes.copy(target + offset, size));
  };
  take(0, offsetof(mjContact, restitution));
  take(offsetof(mjContact, mu), sizeof contact.mu);
  take(offsetof(mjContact, wrench), sizeof contact.wrench);
  bytes.remove_prefix(36 * sizeof(mjtNum) - sizeof contact.wrench);
  take(offsetof(mjContact, dim), bytes.size());
  return true;
}

bool read(std::string_view bytes, mjvOption& options) {
  return readStart(bytes, offsetof(mjvOption, offset), options);
}

bool read(std::string_view bytes, mjvGLCamera& camera) {
  if (!readStart(bytes, offsetof(mjvGLCamera, projection), camera)) return false;
  camera.projection = camera.orthographic ? mjPROJ_ORTHOGRAPHIC : mjPROJ_PERSPECTIVE;
  return true;
}

// castshadow lies in what was padding.
bool read(std::string_view bytes, mjvGeom& shape) {
  if (!readStart(bytes, sizeof shape, shape)) return false;
  shape.castshadow = 1;
  return true;
}

}  // namespace supple::format1
