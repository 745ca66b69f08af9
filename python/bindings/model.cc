// MjModel and MjData.
#include <nanobind/stl/filesystem.h>

#include <unordered_map>

#include "compiler/build/compile.h"
#include "compiler/save/save.h"
#include "compiler/xml/reader.h"
#include "engine/batch/world_models.h"
#include "python/bindings/arguments.h"
#include "python/bindings/fields.h"
#include "python/bindings/loading.h"

namespace supple::python {
namespace {

template <class Read>
ModelHandle* load(const MemoryFiles& files, Read read) {
  return loading([&] {
    std::unique_ptr<Spec> spec = read(&files);
    ModelPtr model = compile(*spec, nullptr);
    rememberLastModel(std::move(spec));
    return new ModelHandle(std::move(model));
  });
}

// Guarded by the interpreter's lock. It is never freed, since data may outlive the statics.
auto& liveData() {
  static auto* handles = new std::unordered_map<const mjData*, const DataHandle*>();
  return *handles;
}

// MuJoCo gives the plugins' settings as an array, and all other text as bytes.
nb::object textOf(const Field& field, const Extent& extent) {
  nb::bytes text(extent.start, extent.rows);
  if (std::string_view(field.name) != "plugin_attr") return text;
  return nb::module_::import_("numpy").attr("frombuffer")(text, "int8");
}

// What an array of the arena reads as until a stage makes it: zeros, or -1 for no island or row.
nb::object unallocated(const Field& field, const Extent& extent, int64_t rows) {
  const std::string_view name = field.name;
  const bool is_index = name == "tendon_efcadr" || name == "tree_island" || name == "dof_island";
  const nb::tuple shape = extent.flat ? nb::make_tuple(rows) : nb::make_tuple(rows, extent.columns);
  const nb::object dtype = viewOf(field, extent, nb::handle()).attr("dtype");
  return nb::module_::import_("numpy").attr("full")(shape, is_index ? -1 : 0, dtype);
}

// `locate` gives the struct, its model, and its data or null.
template <class Record, class Handle, class Locate>
void bindFields(nb::class_<Handle>& type, Locate locate) {
  type.def_prop_ro("_address", [locate](Handle& self) {
    return reinterpret_cast<uintptr_t>(std::get<0>(locate(self)));
  });
  for (const Field& field : fieldsOf<Record>()) {
    if (field.type == FieldType::kOther) continue;
    const size_t index = &field - fieldsOf<Record>().data();
    const auto get = [&field, locate, index](nb::pointer_and_handle<Handle> self) -> nb::object {
      const auto make = [&](nb::handle keeper) -> nb::object {
        const auto [record, m, d] = locate(*self.p);
        if (field.storage == Storage::kValue || field.storage == Storage::kInPlace)
          return readField(field, record, keeper);
        const Extent extent = extentOf(field, record, *m, d);
        if (field.type == FieldType::kChar) return textOf(field, extent);
        if (field.storage == Storage::kArena && !extent.start && field.rows(*m, d) > 0)
          return unallocated(field, extent, static_cast<int64_t>(field.rows(*m, d)));
        return viewOf(field, extent, keeper);
      };
      const bool stays = field.storage == Storage::kBuffer ||
                         (field.storage == Storage::kInPlace && std::is_same_v<Record, mjData>);
      return stays ? self.p->views.at(index, make) : make(self.h);
    };
    // The engine trusts the counts, so they cannot be set.
    const bool count = field.storage == Storage::kValue && field.type != FieldType::kDouble &&
                       field.type != FieldType::kBool;
    if (count || field.type == FieldType::kChar) {
      type.def_prop_ro(field.name, get, field.doc);
      continue;
    }
    type.def_prop_rw(
        field.name, get,
        [&field, locate, get](nb::pointer_and_handle<Handle> self, nb::handle value) {
          if (field.storage != Storage::kValue) return assignTo(get(self), value);
          writeField(field, std::get<0>(locate(*self.p)), value, self.h);
        },
        field.doc);
  }
}

template <class Record, size_t kCount>
void bindRecordArray(nb::class_<DataHandle>& type, const char* name,
                     Record (mjData::*member)[kCount]) {
  type.def_prop_ro(
      name,
      [member](DataHandle& self) {
        // Only a program that looks at the timers pays for timing each stage.
        if (std::is_same_v<Record, mjTimerStat> && !mjcb_time) mjcb_time = steadyClock;
        return RecordList<Record>{self.data.get()->*member, kCount};
      },
      nb::rv_policy::move, nb::keep_alive<0, 1>());
}

}  // namespace

nb::str decoded(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void raiseValueError(std::string_view message) {
  PyErr_SetObject(PyExc_ValueError, decoded(message).ptr());
  throw nb::python_error();
}

MemoryFiles toFiles(const Assets& assets) {
  MemoryFiles files;
  if (!assets) return files;
  for (const auto& [name, contents] : *assets) {
    if (!files.add(name, std::string(contents.c_str(), contents.size())))
      raiseValueError(fmt::format("the asset '{}' is given twice", name));
  }
  return files;
}

MemoryFiles toFiles(const Assets& assets, const Assets& vfs) {
  if (assets && vfs) raiseValueError("give the files in assets or in vfs, not in both");
  if (!assets) return toFiles(vfs);
  // A name with no folder stands for that file in any folder.
  for (const auto& [name, contents] : *assets) {
    const std::string leaf = std::filesystem::path(name).filename().string();
    if (leaf != name && assets->contains(leaf))
      raiseValueError(fmt::format("Repeated file name in assets: '{}' and '{}'", leaf, name));
  }
  return toFiles(assets);
}

nb::capsule Views::keeper() const {
  using Share = std::shared_ptr<const void>;
  return {new Share(memory_), [](void* share) noexcept { delete static_cast<Share*>(share); }};
}

DataHandle::DataHandle(nb::object model, DataPtr data)
    : model_object(std::move(model)),
      model(nb::cast<ModelHandle*>(model_object)),
      data(std::move(data)),
      views(this->data) {
  liveData()[this->data.get()] = this;
}

DataHandle::~DataHandle() { liveData().erase(data.get()); }

nb::object DataHandle::objectOf(const mjData* d) {
  const auto found = liveData().find(d);
  return found == liveData().end() ? nb::object() : nb::find(found->second);
}

void DataHandle::checkModel(const mjModel& other) const {
  if (&other == model) return;
  for (const Field& field : fieldsOf<mjData>()) {
    if (field.storage == Storage::kBuffer && field.bytes(other) != field.bytes(*model)) {
      throw nb::value_error("the data was made for a model of other sizes");
    }
  }
  if (!havePluginsAlike(other, *model))
    throw nb::value_error("the data was made for a model with other plugins or settings of them");
}

void bindModel(nb::module_& module) {
  nb::class_<ModelHandle> type(module, "MjModel",
                               "Everything that stays constant during a simulation.",
                               nb::is_weak_referenceable());
  type.def_static(
      "from_xml_path",
      [](const std::filesystem::path& filename, const Assets& assets, const Assets& vfs) {
        return load(toFiles(assets, vfs), [&](const MemoryFiles* files) {
          return readModelFile(filename.string(), files);
        });
      },
      nb::arg("filename"), nb::arg("assets") = nb::none(), nb::arg("vfs") = nb::none(),
      "Compiles an MJCF file. `assets` maps file names to bytes.");
  type.def_static(
      "from_xml_string",
      [](Characters xml, const Assets& assets, const Assets& vfs) {
        return load(toFiles(assets, vfs),
                    [&](const MemoryFiles* files) { return readModelText(xml.string(), files); });
      },
      nb::arg("xml"), nb::arg("assets") = nb::none(), nb::arg("vfs") = nb::none(),
      "Compiles MJCF text. `assets` maps file names to bytes.");

  bindFields<mjModel>(type, [](ModelHandle& self) {
    return std::tuple<mjModel*, const mjModel*, const mjData*>(&self, &self, nullptr);
  });
  type.def_prop_rw(
      "flg_gravcomp", [](ModelHandle& self) { return self.flg_gravcomp; },
      [](ModelHandle& self, nb::handle value) {
        self.flg_gravcomp = isTrue(value);
        self.ngravcomp = self.flg_gravcomp ? std::max<mjtSize>(self.ngravcomp, 1) : 0;
      },
      "whether any body compensates gravity");
  type.def_rw("opt", &mjModel::opt).def_rw("vis", &mjModel::vis).def_rw("stat", &mjModel::stat);
  bindCopying(type, [](ModelHandle& self) {
    return new ModelHandle(ModelPtr(api::mj_copyModel(nullptr, &self)));
  });
}

void bindData(nb::module_& module) {
  nb::class_<DataHandle> type(module, "MjData",
                              "The state of one simulation, and all that is computed from it.",
                              nb::is_weak_referenceable());
  type.def(
      "__init__",
      [](DataHandle* self, nb::pointer_and_handle<ModelHandle> model) {
        new (self) DataHandle(nb::borrow(model.h), makeData(*model.p));
      },
      nb::arg("model"));
  type.def_ro("model", &DataHandle::model_object);

  bindFields<mjData>(type, [](DataHandle& self) {
    return std::tuple(self.data.get(), self.model, self.data.get());
  });
  type.def_prop_ro(
      "contact", [](DataHandle& self) { return RecordList<mjContact>{.data = self.data.get()}; },
      nb::rv_policy::move, nb::keep_alive<0, 1>());
  bindRecordArray(type, "warning", &mjData::warning);
  bindRecordArray(type, "timer", &mjData::timer);
  bindRecordArray(type, "solver", &mjData::solver);
  const auto copyFor = [](const nb::object& model, DataHandle& self) {
    return new DataHandle(model, cloneData(*self.model, *self.data));
  };
  type.def("__copy__", [copyFor](DataHandle& self) { return copyFor(self.model_object, self); });
  type.def("__deepcopy__", [copyFor](DataHandle& self, nb::handle memo) {
    return copyFor(nb::module_::import_("copy").attr("deepcopy")(self.model_object, memo), self);
  });
  module.def(
      "mj_copyData",
      [](DataHandle& dest, ModelHandle& m, DataHandle& src) {
        dest.checkModel(m);
        src.checkModel(m);
        api::mj_copyData(dest.data.get(), &m, src.data.get());
      },
      nb::arg("dest"), nb::arg("m"), nb::arg("src"),
      "Copies data. The copy continues exactly as the original.");
}

}  // namespace supple::python
