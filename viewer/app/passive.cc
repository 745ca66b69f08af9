#include "viewer/app/passive.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/base/range.h"

namespace supple::viewer {
namespace {

// Compares bits, so that a NaN is not taken for an edit.
template <class T>
void passChanged(const auto* before, const T* now, T* target, int64_t count) {
  for (int i : upTo(count)) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    if (std::memcmp(before + i, now + i, sizeof(T)) != 0) target[i] = now[i];
  }
}

}  // namespace

PassiveLink::PassiveLink(Session& session, mjModel& m, mjData& d, mjvScene& script_scene)
    : session_(session), m_(m), d_(d), script_scene_(script_scene), sampled_time_(d.time) {
  session.passive = true;
  session.adopt(worldOf(mj_copyModel(nullptr, &m)), Keep::kNothing);
  remember();
  sync(false);
}

void PassiveLink::remember() {
  const mjData& shown = session_.d();
  options_ = session_.m().opt;
  visual_ = session_.m().vis;
  statistic_ = session_.m().stat;
  for (int i : upTo(parameters_.size()))
    parameters_[i] = session_.parameters[i].value = *parameter_sources_[i];
  qpos_.assign(shown.qpos, shown.qpos + m_.nq);
  ctrl_.assign(shown.ctrl, shown.ctrl + m_.nu);
  equalities_.assign(shown.eq_active, shown.eq_active + m_.neq);
  effects_.assign(session_.effects.begin(), session_.effects.end());
}

void PassiveLink::passEdits() {
  const mjData& shown = session_.d();
  passChanged(&options_, &session_.m().opt, &m_.opt, 1);
  passChanged(&visual_, &session_.m().vis, &m_.vis, 1);
  passChanged(&statistic_, &session_.m().stat, &m_.stat, 1);
  for (int i : upTo(parameters_.size()))
    passChanged(&parameters_[i], &session_.parameters[i].value, parameter_sources_[i], 1);
  if (const auto key = std::exchange(session_.wanted_key_save, std::nullopt))
    mj_setKeyframe(&m_, &shown, *key);
  passChanged(qpos_.data(), shown.qpos, d_.qpos, m_.nq);
  passChanged(ctrl_.data(), shown.ctrl, d_.ctrl, m_.nu);
  passChanged(equalities_.data(), shown.eq_active, d_.eq_active, m_.neq);
  passChanged(effects_.data(), session_.effects.data(), script_scene_.flags, mjNRNDFLAG);
  if (const auto key = std::exchange(session_.wanted_reset, std::nullopt)) {
    mj_resetDataKeyframe(&m_, &d_, *key);
    mj_forward(&m_, &d_);
    session_.signals.clear();
    sampled_time_ = d_.time;
  }
  session_.applyPull(m_, d_, false);
}

void PassiveLink::sample() {
  const std::lock_guard lock(session_.mutex);
  session_.played += std::max(0.0, d_.time - std::exchange(sampled_time_, d_.time));
  session_.sample(m_, d_);
}

void PassiveLink::addParameter(const Parameter& parameter, double& source) {
  const std::lock_guard lock(session_.mutex);
  session_.parameters.push_back(parameter);
  parameters_.push_back(parameter.value);
  parameter_sources_.push_back(&source);
  session_.changed = true;
}

void PassiveLink::sync(bool state_only) {
  const std::lock_guard lock(session_.mutex);
  sample();
  passEdits();
  if (state_only) {
    std::vector<mjtNum> state(mj_stateSize(&m_, mjSTATE_INTEGRATION));
    mj_getState(&m_, &d_, state.data(), mjSTATE_INTEGRATION);
    mj_setState(&session_.m(), &session_.d(), state.data(), mjSTATE_INTEGRATION);
    mj_forward(&session_.m(), &session_.d());
  } else {
    mjv_copyModel(&session_.m(), &m_);
    mjv_copyData(&session_.d(), &session_.m(), &d_);
  }
  std::copy_n(script_scene_.flags, mjNRNDFLAG, session_.effects.begin());
  session_.script_geoms.assign(
      script_scene_.geoms,
      script_scene_.geoms + std::clamp(script_scene_.ngeom, 0, script_scene_.maxgeom));
  remember();
  session_.changed = true;
}

void PassiveLink::updateAsset(mjtObj type, int id) {
  const int64_t count = type == mjOBJ_MESH      ? m_.nmesh
                        : type == mjOBJ_TEXTURE ? m_.ntex
                                                : m_.nhfield;
  if (id < 0 || id >= count)
    throw std::out_of_range(fmt::format("there is no {} with id {}", mju_type2Str(type), id));
  const std::lock_guard lock(session_.mutex);
  const auto copy = [&](auto mjModel::*array, int64_t width, int64_t first, int64_t rows) {
    if (first >= 0)
      std::copy_n(m_.*array + width * first, width * rows, session_.m().*array + width * first);
  };
  if (type == mjOBJ_MESH) {
    copy(&mjModel::mesh_vert, 3, m_.mesh_vertadr[id], m_.mesh_vertnum[id]);
    copy(&mjModel::mesh_normal, 3, m_.mesh_normaladr[id], m_.mesh_normalnum[id]);
    copy(&mjModel::mesh_texcoord, 2, m_.mesh_texcoordadr[id], m_.mesh_texcoordnum[id]);
    for (auto faces : {&mjModel::mesh_face, &mjModel::mesh_facenormal, &mjModel::mesh_facetexcoord})
      copy(faces, 3, m_.mesh_faceadr[id], m_.mesh_facenum[id]);
  } else if (type == mjOBJ_TEXTURE) {
    copy(&mjModel::tex_data, 1, std::max<mjtSize>(m_.tex_adr[id], 0),
         int64_t{1} * m_.tex_width[id] * m_.tex_height[id] * m_.tex_nchannel[id]);
  } else {
    copy(&mjModel::hfield_data, 1, m_.hfield_adr[id],
         int64_t{1} * m_.hfield_nrow[id] * m_.hfield_ncol[id]);
  }
  if (!std::ranges::count(session_.stale_assets, std::pair(type, id)))
    session_.stale_assets.emplace_back(type, id);
  session_.changed = true;
}

}  // namespace supple::viewer
