// Finds the edits of a model that did not survive the way through its spec. Every array of the
// model is compared, so one that is added later cannot be dropped in silence.
#include <algorithm>
#include <cmath>

#include "compiler/save/save.h"
#include "compiler/schema/values.h"
#include "engine/base/range.h"
#include "engine/data/field.h"
#include "engine/data/names.h"

namespace supple {
namespace {

// As shares of the largest number in a row. Poses go through frames and angles through degrees.
constexpr double kDoubleRounding = 1e-9;
constexpr double kFloatRounding = 1e-6;
// For a row of zeros that has been through such a conversion, in the row's own unit.
constexpr double kNegligible = 1e-13;

bool isAmong(std::string_view name, std::string_view words) {
  return std::ranges::count(splitWords(words), name) > 0;
}

// Bounds, indices and flags that only save work. The compiler makes right ones.
bool isShortcut(std::string_view name) {
  return name.starts_with("bvh_") || name.starts_with("oct_") || name.ends_with("_sameframe") ||
         isAmong(name,
                 "geom_aabb geom_rbound body_contype body_conaffinity body_margin "
                 "body_simple "
                 "dof_simplenum mesh_extrema mesh_thickness mesh_obb names_map");
}

// What mj_setConst computes from the other arrays.
bool isDerived(std::string_view name) {
  if (name == "qpos0" || name == "eq_active0") return false;
  return name.ends_with('0') ||
         isAmong(name,
                 "body_subtreemass dof_length flex_vertmetric flex_size jnt_actuatorid "
                 "tendon_actuatorid tendon_treeid tendon_treenum");
}

bool isEdited(const Field& field, const mjModel& edited, const mjModel& original) {
  const size_t bytes = field.storage == Storage::kBuffer ? field.bytes(edited) : 0;
  return bytes && std::memcmp(field.pointerIn(&edited), field.pointerIn(&original), bytes) != 0;
}

double numberAt(const Field& field, const mjModel& m, int64_t index) {
  const std::byte* entry = field.pointerIn(&m) + index * field.element_size;
  const auto as = [&](auto value) {
    std::memcpy(&value, entry, sizeof value);
    return static_cast<double>(value);
  };
  switch (field.type) {
    case FieldType::kDouble: return as(double{});
    case FieldType::kFloat: return as(float{});
    case FieldType::kInt: return as(int{});
    case FieldType::kInt64:
    case FieldType::kUnsigned64: return as(int64_t{});
    default: return as(mjtByte{});
  }
}

// The element that a row belongs to. Its id is -1 if that is not known.
struct Owner {
  const NamedKind* kind = nullptr;
  int64_t id = -1;
};

Owner ownerOf(const Field& field, const mjModel& m, int64_t row) {
  const auto within = [&](mjtObj type, const int* first_rows) {
    Owner owner{namedKind(type)};
    for (int64_t id : upTo(m.*owner.kind->count)) {
      if (first_rows[id] >= 0 && first_rows[id] <= row) owner.id = id;
    }
    return owner;
  };
  const auto rows = field.model_rows;
  if (rows == &mjModel::nv) return {namedKind(mjOBJ_JOINT), m.dof_jntid[row]};
  if (rows == &mjModel::nq) return within(mjOBJ_JOINT, m.jnt_qposadr);
  if (rows == &mjModel::nu) return within(mjOBJ_ACTUATOR, m.actuator_ctrladr);
  if (rows == &mjModel::nout) return within(mjOBJ_ACTUATOR, m.actuator_outadr);
  if (rows == &mjModel::nhfielddata) return within(mjOBJ_HFIELD, m.hfield_adr);
  if (rows == &mjModel::nmeshvert) return within(mjOBJ_MESH, m.mesh_vertadr);
  const auto kind = std::ranges::find(namedKinds(), rows, &NamedKind::count);
  return kind == namedKinds().end() ? Owner() : Owner{&*kind, row};
}

// Whether MJCF gives an element's rows all at once, so that an edit of one can change the others.
bool sharesRows(const Field& field) {
  const auto rows = field.model_rows;
  return !isDerived(field.name) && (rows == &mjModel::nv || rows == &mjModel::nu ||
                                    rows == &mjModel::nout || rows == &mjModel::nhfielddata);
}

// Entries of an array that are judged together.
struct Group {
  int64_t first, count;
  bool is_direction = false;  // so that its length does not matter
};

Group groupAround(const Field& field, const mjModel& m, int64_t index) {
  const std::string_view name = field.name;
  if (name.ends_with("quat")) return {index - index % 4, 4, true};
  const int64_t columns = static_cast<int64_t>(field.columns(m));
  const int64_t first = index - index % columns;
  if (name == "qpos0" || name == "key_qpos") {
    const int64_t start = index - index % m.nq;
    for (int64_t j : upTo(m.njnt)) {
      if (m.jnt_type[j] != mjJNT_FREE && m.jnt_type[j] != mjJNT_BALL) continue;
      const int64_t quat = start + m.jnt_qposadr[j] + (m.jnt_type[j] == mjJNT_FREE ? 3 : 0);
      if (index >= quat && index < quat + 4) return {quat, 4, true};
    }
    return {index, 1};
  }
  const int64_t relative_quat = first + 6;
  if (name == "eq_data" && m.eq_type[index / columns] == mjEQ_WELD && index >= relative_quat &&
      index < relative_quat + 4) {
    return {relative_quat, 4, true};
  }
  return {first, columns, name == "jnt_axis" || name == "light_dir"};
}

class FieldCheck {
 public:
  FieldCheck(const Field& field, const mjModel& edited, const mjModel& original,
             const mjModel& saved)
      : field_(field), edited_(edited), original_(original), saved_(saved) {}

  void run() const {
    const int64_t count = static_cast<int64_t>(field_.bytes(edited_) / field_.element_size);
    if (field_.bytes(saved_) != field_.bytes(edited_))
      fail("MJCF cannot express the edits of the model: they change the size of {}", field_.name);
    std::set<int64_t> edited_owners;
    for (int64_t i : upTo(count)) {
      if (numberAt(field_, edited_, i) == numberAt(field_, original_, i)) continue;
      requireSaved(i);
      if (sharesRows(field_)) edited_owners.insert(ownerAt(i).id);
    }
    if (edited_owners.empty()) return;
    for (int64_t i : upTo(count)) {
      if (edited_owners.contains(ownerAt(i).id)) requireSaved(i);
    }
  }

 private:
  Owner ownerAt(int64_t index) const {
    return ownerOf(field_, original_, index / static_cast<int64_t>(field_.columns(edited_)));
  }

  // What the edited numbers must be multiplied by to give the saved ones.
  double scaleOf(const Group& group) const {
    if (!group.is_direction) return 1;
    double along = 0;
    double squared_length = 0;
    for (int64_t i : supple::run(group.first, group.count)) {
      along += numberAt(field_, edited_, i) * numberAt(field_, saved_, i);
      squared_length += std::pow(numberAt(field_, edited_, i), 2);
    }
    const bool flips = along < 0 && group.count == 4;  // q and -q are one rotation
    return (flips ? -1 : 1) / std::sqrt(squared_length);
  }

  bool isSaved(int64_t index) const {
    const double wanted = numberAt(field_, edited_, index);
    const double got = numberAt(field_, saved_, index);
    if (wanted == got) return true;
    if (field_.type != FieldType::kDouble && field_.type != FieldType::kFloat) return false;
    const Group group = groupAround(field_, original_, index);
    const double scale = scaleOf(group);
    double largest = 0;
    for (int64_t i : supple::run(group.first, group.count)) {
      const double size = std::abs(scale * numberAt(field_, edited_, i));
      if (std::isfinite(size)) largest = std::max(largest, size);
    }
    const double rounding = field_.type == FieldType::kFloat ? kFloatRounding : kDoubleRounding;
    return std::abs(scale * wanted - got) <= rounding * largest + kNegligible;
  }

  void requireSaved(int64_t index) const {
    if (isSaved(index)) return;
    const int64_t columns = static_cast<int64_t>(field_.columns(edited_));
    std::string place =
        columns == 1 ? fmt::format("{}[{}]", field_.name, index)
                     : fmt::format("{}[{}, {}]", field_.name, index / columns, index % columns);
    if (const auto [kind, id] = ownerAt(index); id >= 0) {
      const std::string name = original_.names + (original_.*kind->addresses)[id];
      place += name.empty() ? fmt::format(", of {} {},", kind->word, id)
                            : fmt::format(", of {} '{}',", kind->word, name);
    }
    fail(
        "MJCF cannot express the edits of the model: {} is {}, but would be read back as {}. "
        "Undo the edit, or save the model in binary form",
        place, numberAt(field_, edited_, index), numberAt(field_, saved_, index));
  }

  const Field& field_;
  const mjModel &edited_, &original_, &saved_;
};

}  // namespace

bool hasEditedArrays(const mjModel& edited, const mjModel& original) {
  return std::ranges::any_of(fieldsOf<mjModel>(), [&](const Field& field) {
    return isEdited(field, edited, original) && !isShortcut(field.name);
  });
}

void rejectLostEdits(const mjModel& edited, const mjModel& original, const mjModel& saved) {
  std::vector<const Field*> sources;
  std::vector<const Field*> derived;
  for (const Field& field : fieldsOf<mjModel>()) {
    if (!isEdited(field, edited, original) || isShortcut(field.name)) continue;
    (isDerived(field.name) ? derived : sources).push_back(&field);
  }
  // Derived values may be those of any earlier state of the sources, so they are judged only if
  // nothing else can have changed them.
  for (const Field* field : sources.empty() ? derived : sources)
    FieldCheck(*field, edited, original, saved).run();
}

}  // namespace supple
