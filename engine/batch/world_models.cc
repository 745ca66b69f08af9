#include "engine/batch/world_models.h"

#include <unordered_set>

#include "engine/base/error.h"
#include "engine/batch/plan.h"
#include "generated/api.h"

namespace supple {
namespace {

bool sameBytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
}

}  // namespace

bool havePluginsAlike(const mjModel& a, const mjModel& b) {
  return std::ranges::equal(std::span(a.plugin, a.nplugin), std::span(b.plugin, b.nplugin)) &&
         std::string_view(a.plugin_attr, a.npluginattr) ==
             std::string_view(b.plugin_attr, b.npluginattr);
}

void checkSameData(const mjModel& a, const mjModel& b) {
  if (!havePluginsAlike(a, b)) fail("models are not compatible: their plugins' settings differ");
  for (const Field& field : fieldsOf<mjData>()) {
    // Nothing in a step uses bvh_active, so meshes may differ.
    if (field.storage != Storage::kBuffer || field.model_rows == &mjModel::nbvh) continue;
    if (field.bytes(a) != field.bytes(b))
      fail("models are not compatible: they give {} different sizes", field.name);
  }
  if (api::mj_stateSize(&a, mjSTATE_INTEGRATION) != api::mj_stateSize(&b, mjSTATE_INTEGRATION))
    fail("models are not compatible: their options give their states different sizes");
}

const mjModel& WorldModels::of(int world, mjModel& room) const {
  if (!expanded_.empty()) room = shared_;
  return again(world, room);
}

const mjModel& WorldModels::again(int world, mjModel& room) const {
  if (areGiven()) return *given_[world];
  if (expanded_.empty()) return shared_;
  for (const auto& [field, values, size] : expanded_) {
    const std::byte* own = values.data() + world * size;
    if (field->isArray()) {
      field->field->setPointerIn(&room, own);
    } else {
      std::copy_n(own, size, field->bytesIn(room).data());
    }
  }
  // These only let a step skip arrays that are all zeros.
  room.flg_gravcomp |= room.body_gravcomp != shared_.body_gravcomp;
  room.flg_surfacevel |= room.geom_surfacevel != shared_.geom_surfacevel;
  room.flg_adhesion |=
      room.geom_adhesion != shared_.geom_adhesion || room.pair_adhesion != shared_.pair_adhesion;
  return room;
}

std::byte* WorldModels::find(const ModelField& field) {
  const auto found = std::ranges::find(expanded_, &field, &Expanded::field);
  return found == expanded_.end() ? nullptr : found->values.data();
}

std::byte* WorldModels::expand(const ModelField& field) {
  if (areGiven()) fail("{} cannot be expanded while the worlds run on your own models", field.name);
  if (std::ranges::count(varied_, &field)) return find(field);
  const std::span<const std::byte> shared = field.bytesIn(shared_);
  std::vector<std::byte> values;
  values.reserve(std::max<size_t>(shared.size() * worlds_, 1));  // so that it is never null
  for ([[maybe_unused]] int world : upTo(worlds_))
    values.insert(values.end(), shared.begin(), shared.end());
  expanded_.push_back({&field, std::move(values), shared.size()});
  varied_.push_back(&field);
  return expanded_.back().values.data();
}

bool WorldModels::takeEdits(const mjModel& edited, mjModel& shared) {
  static const std::vector<const ModelField*> watched = [] {
    std::vector<const ModelField*> fields;
    for (const ModelField& field : modelFields()) {
      if (!isAsset(field) || field.name.starts_with("hfield_")) fields.push_back(&field);
    }
    return fields;
  }();
  const auto isSame = [&](const ModelField* field) {
    return sameBytes(field->bytesIn(edited), field->bytesIn(shared));
  };
  const auto flagsOf = [](const mjModel& m) {
    return std::tuple(m.flg_gravcomp, m.flg_surfacevel, m.flg_adhesion);
  };
  if (flagsOf(edited) == flagsOf(shared) && std::ranges::all_of(watched, isSame)) return false;

  if (areGiven()) fail("the worlds run on your own models, so edit those and set them again");
  for (const ModelField& field : modelFields()) {
    if (field.count(edited) != field.count(shared))
      fail("the edited model has another size of {}", field.name);
  }
  checkSameData(shared, edited);
  for (auto& [field, values, size] : expanded_) {
    const std::span<const std::byte> before = field->bytesIn(shared),
                                     after = field->bytesIn(edited);
    const size_t width = field->field->element_size;
    for (size_t at = 0; at < after.size(); at += width) {
      if (sameBytes(before.subspan(at, width), after.subspan(at, width))) continue;
      for (int world : upTo(worlds_)) std::copy_n(&after[at], width, &values[world * size + at]);
    }
  }
  api::mj_copyModel(&shared, &edited);
  return true;
}

void WorldModels::give(std::span<const mjModel* const> models) {
  if (!expanded_.empty()) {
    if (models.empty()) return;
    fail("the worlds cannot take your own models, since {} is expanded", varied_[0]->name);
  }
  std::unordered_set<const mjModel*> seen;
  std::vector<const mjModel*> distinct;
  for (const mjModel* model : models) {
    if (!model) fail("a world's model is null");
    if (seen.insert(model).second) checkSameData(shared_, *distinct.emplace_back(model));
  }

  given_.assign(models.begin(), models.end());
  varied_.clear();
  for (const ModelField& field : modelFields()) {
    // An asset is too large to compare, and lanes read each world's own anyway.
    const bool by_place = isAsset(field) && isOutsideLanes(field);
    const auto differs = [&](const mjModel* model) {
      const std::span<const std::byte> own = field.bytesIn(*model), other = field.bytesIn(first());
      return model != &first() &&
             !(by_place ? own.empty() && other.empty() : sameBytes(own, other));
    };
    if (std::ranges::any_of(distinct, differs)) varied_.push_back(&field);
  }
}

void WorldModels::write(int world, mjModel& target) const {
  mjModel room;
  const mjModel& own = of(world, room);
  for (const ModelField& field : modelFields()) {
    if (field.count(own) != field.count(target))
      fail("the model to write into has another size of {}", field.name);
  }
  for (const ModelField& field : modelFields()) {
    const std::span<const std::byte> values = field.bytesIn(own);
    if (!isAsset(field) || values.data() != field.bytesIn(shared_).data())
      std::ranges::copy(values, field.bytesIn(target).data());
  }
  target.flg_gravcomp = own.flg_gravcomp;
  target.flg_surfacevel = own.flg_surfacevel;
  target.flg_adhesion = own.flg_adhesion;
}

void WorldModels::keepChanges(int world, const mjModel& source, bool with_assets) {
  mjModel room;
  const mjModel& own = of(world, room);
  for (const ModelField& field : modelFields()) {
    const std::span<const std::byte> values = field.bytesIn(source);
    if ((isAsset(field) && !with_assets) || sameBytes(values, field.bytesIn(own))) continue;
    std::ranges::copy(values, expand(field) + world * values.size());
  }
}

}  // namespace supple
