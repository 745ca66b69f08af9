// Models, data and scenes as text for people to read: each field, with its description and its
// rows.
#include <cstdio>

#include "compiler/elements/tables.h"
#include "compiler/save/save.h"
#include "engine/base/range.h"
#include "engine/data/field.h"
#include "engine/data/names.h"

namespace supple {
namespace {

// %, flags, a width, a precision and a conversion, and nothing else.
bool isNumberFormat(std::string_view format) {
  const auto skip = [&](std::string_view characters, size_t most) {
    const size_t count = std::min({format.find_first_not_of(characters), format.size(), most});
    format.remove_prefix(count);
    return count;
  };
  if (!skip("%", 1)) return false;
  skip("-+ #0", 5);
  skip("0123456789", 2);
  if (skip(".", 1)) skip("0123456789", 2);
  return skip("fFeEgG", 1) && format.empty();
}

const char* checkedFormat(const char* format) {
  if (format && !isNumberFormat(format))
    fail("'{}' is not a printf format for one real number, such as %.6g", format);
  return format ? format : kNumberFormat;
}

template <class T>
std::string numberText(T value, const char* format) {
  if constexpr (std::is_floating_point_v<T>) {
    char digits[512];
    std::snprintf(digits, sizeof digits, format, double{value});
    return digits;
  } else {
    return std::to_string(value);
  }
}

class Describer {
 public:
  Describer(const mjModel& m, const mjData* d, const char* format)
      : m_(m), d_(d), format_(checkedFormat(format)) {}

  template <class S>
  void addFields(const std::string& prefix, const S& record) {
    for (const Field& field : fieldsOf<S>()) {
      if (field.type == FieldType::kOther || field.type == FieldType::kChar) continue;
      if (field.storage == Storage::kBuffer || field.storage == Storage::kArena) {
        addArray(field, field.pointerIn(&record));
        continue;
      }
      text += fmt::format("{:<24}", prefix + field.name);
      addRow(field, reinterpret_cast<const std::byte*>(&record) + field.offset);
    }
  }

  std::string text;

 private:
  void addArray(const Field& field, const std::byte* start) {
    if (!start || field.bytes(m_, d_) == 0) return;
    const size_t rows = field.rows(m_, d_), columns = field.columns(m_);
    text += fmt::format("\n{} ({} x {}): {}\n", field.name, rows, columns, field.doc);
    if (field.model_rows == &mjModel::ntexdata) return;  // pixels mean little as numbers
    const auto kind = std::ranges::find(namedKinds(), field.model_rows, &NamedKind::count);
    for (size_t row = 0; row < rows; row++) {
      const char* name = kind == namedKinds().end() ? "" : m_.names + (m_.*kind->addresses)[row];
      text += fmt::format("{:>6} {:<17}", row, name);
      addRow(field, start + row * columns * field.element_size);
    }
  }

  void addRow(const Field& field, const std::byte* start) {
    for (size_t i = 0; i < field.columns(m_); i++, start += field.element_size) {
      text += ' ';
      switch (field.type) {
        case FieldType::kDouble: add<double>(start); break;
        case FieldType::kFloat: add<float>(start); break;
        case FieldType::kInt: add<int>(start); break;
        case FieldType::kInt64: add<int64_t>(start); break;
        case FieldType::kUnsigned64: add<uint64_t>(start); break;
        default: add<uint8_t>(start);
      }
    }
    text += '\n';
  }

  template <class T>
  void add(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    text += numberText(value, format_);
  }

  const mjModel& m_;
  const mjData* d_;
  const char* format_;
};

}  // namespace

std::string describeModel(const mjModel& m, const char* number_format) {
  Describer describer(m, nullptr, number_format);
  describer.text = fmt::format("Model {}\n\n", m.names);
  describer.addFields("opt.", m.opt);
  describer.addFields("stat.", m.stat);
  mjVisual visual = m.vis;
  forEachVisualPart(visual, [&](const char* tag, const auto& part) {
    describer.addFields(fmt::format("vis.{}.", tag), part);
  });
  describer.addFields("", m);
  return std::move(describer.text);
}

std::string describeData(const mjModel& m, const mjData& d, const char* number_format) {
  Describer describer(m, &d, number_format);
  describer.text = fmt::format("Data of the model {}\n\n", m.names);
  for (int w : upTo(mjNWARNING)) {
    if (d.warning[w].number) describer.addFields(fmt::format("warning[{}].", w), d.warning[w]);
  }
  describer.addFields("", d);
  for (int c : upTo(d.ncon)) {
    describer.text += '\n';
    describer.addFields(fmt::format("contact[{}].", c), d.contact[c]);
  }
  return std::move(describer.text);
}

std::string describeScene(const mjvScene& scene, const char* number_format) {
  const char* format = checkedFormat(number_format);
  std::string text = "Scene\n";
  const auto row = [&]<class T>(const char* name, const T& value) {
    text += fmt::format("  {:<12}", name);
    const auto* numbers = reinterpret_cast<const std::remove_extent_t<T>*>(&value);
    for (int i : upTo(std::max<int64_t>(std::extent_v<T>, 1)))
      text += ' ' + numberText(numbers[i], format);
    text += '\n';
  };
  row("ngeom", scene.ngeom);
  row("nlight", scene.nlight);
  row("flags", scene.flags);
  for (int i : upTo(2)) {
    const mjvGLCamera& eye = scene.camera[i];
    text += fmt::format("\ncamera[{}]\n", i);
    row("pos", eye.pos);
    row("forward", eye.forward);
    row("up", eye.up);
    row("bottom", eye.frustum_bottom);
    row("top", eye.frustum_top);
    row("near", eye.frustum_near);
    row("far", eye.frustum_far);
  }
  for (int i : upTo(std::min(scene.nlight, mjMAXLIGHT))) {
    const mjvLight& light = scene.lights[i];
    text += fmt::format("\nlights[{}]\n", i);
    row("id", light.id);
    row("type", light.type);
    row("pos", light.pos);
    row("dir", light.dir);
    row("ambient", light.ambient);
    row("diffuse", light.diffuse);
    row("specular", light.specular);
  }
  for (int i : upTo(std::min(scene.ngeom, scene.maxgeom))) {
    const mjvGeom& geom = scene.geoms[i];
    text += fmt::format("\ngeoms[{}] {:.{}}\n", i, geom.label, sizeof geom.label - 1);
    row("type", geom.type);
    row("objtype", geom.objtype);
    row("objid", geom.objid);
    row("dataid", geom.dataid);
    row("matid", geom.matid);
    row("category", geom.category);
    row("size", geom.size);
    row("pos", geom.pos);
    row("mat", geom.mat);
    row("rgba", geom.rgba);
  }
  return text;
}

}  // namespace supple
