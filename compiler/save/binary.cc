// The binary form of a model. docs/saving.md gives the layout.
#include <zlib.h>

#include <bit>

#include "compiler/elements/tables.h"
#include "compiler/save/format1.h"
#include "compiler/save/save.h"
#include "engine/base/range.h"
#include "engine/data/field.h"
#include "engine/data/names.h"
#include "engine/plugin/registry.h"

namespace supple {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "SUPPLEMB", kPluginNames = "plugin.names";
constexpr uint32_t kVersion = 2;

struct Header {
  char magic[8];
  uint32_t version, checksum;
  uint64_t size;
};

struct Record {
  char type;
  uint64_t rows, columns;
  std::string_view bytes;
};

// The letters of Python's struct module.
char letterOf(FieldType type) {
  switch (type) {
    case FieldType::kBool: return '?';
    case FieldType::kChar: return 'c';
    case FieldType::kByte: return 'B';
    case FieldType::kInt: return 'i';
    case FieldType::kInt64: return 'q';
    case FieldType::kUnsigned64: return 'Q';
    case FieldType::kFloat: return 'f';
    default: return 'd';
  }
}

size_t sizeOf(char letter) {
  const auto among = [&](std::string_view letters) {
    return letters.find(letter) != std::string_view::npos;
  };
  if (!among("?cBifqQd")) fail("it has a field of an unknown type");
  return among("?cB") ? 1 : among("if") ? 4 : 8;
}

uint32_t checksumOf(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

// Calls visit(name, field, address) for the numbers that are in the struct itself.
template <class Visit>
void forEachSetting(mjModel& m, Visit visit) {
  const auto visitAll = [&]<class S>(const std::string& prefix, S& record) {
    for (const Field& field : fieldsOf<S>()) {
      if (field.type == FieldType::kOther || field.storage == Storage::kBuffer) continue;
      if (std::string_view(field.name) == "nbuffer") continue;
      visit(prefix + field.name, field, reinterpret_cast<char*>(&record) + field.offset);
    }
  };
  visitAll("", m);
  visitAll("opt.", m.opt);
  visitAll("stat.", m.stat);
  forEachVisualPart(
      m.vis, [&](const char* tag, auto& part) { visitAll(fmt::format("vis.{}.", tag), part); });
}

class Records {
 public:
  explicit Records(std::string_view bytes) : rest_(bytes) {
    while (!rest_.empty()) {
      const std::string_view name = take(number<uint8_t>());
      Record record{number<char>(), number<uint64_t>(), number<uint64_t>()};
      uint64_t size = sizeOf(record.type);
      if (__builtin_mul_overflow(size, record.rows, &size) ||
          __builtin_mul_overflow(size, record.columns, &size)) {
        fail("the field {} is too large", name);
      }
      record.bytes = take(size);
      records_[name] = record;
    }
  }

  const Record* find(std::string_view name) const {
    const auto found = records_.find(name);
    return found == records_.end() ? nullptr : &found->second;
  }

  std::string_view bytesOf(std::string_view name, const Field& field, uint64_t rows,
                           uint64_t columns) const {
    const Record* record = find(name);
    if (!record && rows * columns == 0) return {};
    if (!record) fail("it lacks the field {}", name);
    if (record->type != letterOf(field.type) || record->rows != rows || record->columns != columns)
      fail("the field {} has the wrong type or shape", name);
    if (field.type == FieldType::kBool &&
        record->bytes.find_first_not_of(std::string_view("\0\1", 2)) != std::string_view::npos) {
      fail("the field {} is neither true nor false", name);
    }
    return record->bytes;
  }

 private:
  std::string_view take(uint64_t size) {
    if (size > rest_.size()) fail("a field runs past its end");
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }
  template <class T>
  T number() {
    T value;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::string_view rest_;
  std::map<std::string_view, Record> records_;
};

struct Contents {
  uint32_t version;
  std::string_view bytes;
};

Contents checkedContents(std::string_view bytes) {
  constexpr std::string_view kMujocoMagic("\x31\xd4\0\0", 4);
  if (bytes.starts_with(kMujocoMagic)) {
    fail(
        "it is a binary model saved by MuJoCo, which only that version of MuJoCo reads: load the "
        "MJCF or URDF that it came from, or convert that with `supple-compile MODEL.xml "
        "MODEL.mjb`");
  }
  Header header{};
  if (bytes.size() < sizeof header || !bytes.starts_with(kMagic))
    fail("it is not a binary model saved by Supple");
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.version < 1 || header.version > kVersion)
    fail("it has format version {}, and this release reads up to {}", header.version, kVersion);
  if (header.size < sizeof header || header.size > bytes.size())
    fail("it is cut short: it has {} of {} bytes", bytes.size(), header.size);
  const std::string_view body = bytes.substr(sizeof header, header.size - sizeof header);
  if (checksumOf(body) != header.checksum) fail("it is damaged: its checksum is wrong");
  return {header.version, body};
}

void checkCount(const std::string& name, const char* address) {
  mjtSize count = 0;
  std::memcpy(&count, address, sizeof count);
  const bool in_bytes = name == "narena" || name == "ntexdata";
  const bool optional = name == "njmax" || name == "nconmax";
  if (count < (optional ? -1 : 0) || (!in_bytes && count > INT32_MAX))
    fail("{} cannot be {}", name, count);
}

// A plugin's slot depends on the order in which a program registers them.
void findPlugins(mjModel& m, const Record* record) {
  std::string_view names = record ? record->bytes : "";
  for (int64_t i : upTo(m.nplugin)) {
    const std::string_view name = names.substr(0, names.find('\0'));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    m.plugin[i] = slotOfPlugin(name);
    if (m.plugin[i] < 0) fail("it needs the plugin '{}', which is not registered", name);
  }
}

}  // namespace

std::string writeBinary(const mjModel& m) {
  std::string bytes(sizeof(Header), '\0');
  bytes.reserve(m.nbuffer + (1 << 15));
  const auto append = [&](std::string_view name, char type, std::array<uint64_t, 2> shape,
                          const void* start) {
    bytes.append(1, static_cast<char>(name.size())).append(name).append(1, type);
    bytes.append(reinterpret_cast<const char*>(shape.data()), sizeof shape);
    bytes.append(static_cast<const char*>(start), shape[0] * shape[1] * sizeOf(type));
  };
  mjModel settings = m;
  forEachSetting(settings, [&](const std::string& name, const Field& field, const char* address) {
    append(name, letterOf(field.type), {1, field.columns(m)}, address);
  });
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage != Storage::kBuffer || field.bytes(m) == 0) continue;
    append(field.name, letterOf(field.type), {field.rows(m, nullptr), field.columns(m)},
           field.pointerIn(&m));
  }
  std::string plugins;
  for (int64_t i : upTo(m.nplugin)) {
    checkId(m.plugin[i], pluginCount(), "plugin");
    (plugins += pluginAtSlot(m.plugin[i])->name) += '\0';
  }
  append(kPluginNames, 'c', {plugins.size(), 1}, plugins.data());

  Header header{
      {}, kVersion, checksumOf(std::string_view(bytes).substr(sizeof header)), bytes.size()};
  kMagic.copy(header.magic, sizeof header.magic);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

ModelPtr readBinary(std::string_view bytes) {
  const auto [version, body] = checkedContents(bytes);
  const Records records(body);
  mjModel header{};
  setInitialValues(attributesOf<mjOption>(), header.opt);
  setDefaultVisual(header.vis);
  // A setting that is newer than the file keeps its default.
  forEachSetting(header, [&](const std::string& name, const Field& field, char* address) {
    if (!records.find(name)) return;
    std::ranges::copy(records.bytesOf(name, field, 1, field.width), address);
    if (field.type == FieldType::kInt64) checkCount(name, address);
  });

  // The shapes are checked first, so that no more is allocated than the file holds.
  std::vector<std::pair<const Field*, std::string_view>> arrays;
  std::string_view old_eq_data, old_flex_matid;
  for (const Field& field : fieldsOf<mjModel>()) {
    if (field.storage != Storage::kBuffer) continue;
    const std::string_view name = field.name;
    std::string_view contents;
    if (version == 1 && name == "eq_data") {
      old_eq_data = records.bytesOf(name, field, header.neq, format1::kEqualityColumns);
    } else if (version == 1 && name == "flex_matid") {
      old_flex_matid = records.bytesOf(name, field, header.nflex, 1);
    } else if (version > 1 || !format1::lacks(name)) {
      contents = records.bytesOf(name, field, field.rows(header, nullptr), field.columns(header));
    }
    arrays.emplace_back(&field, contents);
  }
  ModelPtr m = allocateModel(header);
  for (const auto& [field, contents] : arrays) {
    std::byte* start = field->pointerIn(m.get());
    if (contents.empty()) std::fill_n(start, field->bytes(header), field->fill);
    std::ranges::copy(contents, reinterpret_cast<char*>(start));
  }
  findPlugins(*m, records.find(kPluginNames));
  if (version == 1) std::fill_n(m->flex_matid, m->nflexelem, -1);
  checkIndices(*m);
  if (version == 1) format1::upgrade(*m, old_eq_data, old_flex_matid);
  indexNames(*m);
  return m;
}

}  // namespace supple
