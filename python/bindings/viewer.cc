// The Mjv and Mjr classes.
#include "python/bindings/viewer.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "engine/base/error.h"
#include "engine/base/range.h"

namespace supple::python {
namespace {

struct OwnedScene : mjvScene {
  OwnedScene(const mjModel* m, int capacity) : mjvScene{} { api::mjv_makeScene(m, this, capacity); }
  OwnedScene(const OwnedScene&) = delete;
  OwnedScene& operator=(const OwnedScene&) = delete;
  ~OwnedScene() { api::mjv_freeScene(this); }
};

struct OwnedContext : mjrContext {
  OwnedContext() : mjrContext{} {}
  OwnedContext(const mjModel& m, int fontscale) : mjrContext{} {
    api::mjr_makeContext(&m, this, fontscale);
  }
  OwnedContext(const OwnedContext&) = delete;
  OwnedContext& operator=(const OwnedContext&) = delete;
  ~OwnedContext() { api::mjr_freeContext(this); }
};

char* addressOf(const Member& member, void* record) {
  return static_cast<char*>(record) + member.field.offset;
}

bool isText(const Member& member) {
  return member.field.type == FieldType::kChar && !member.columns;
}

nb::object read(const Member& member, void* record, nb::handle owner) {
  const Field& field = member.field;
  char* start = addressOf(member, record);
  if (isText(member))
    return nb::steal(PyUnicode_DecodeUTF8(start, strnlen(start, field.width), "replace"));
  if (!member.columns) return readField(field, record, owner);
  nb::object rows = viewOf(field,
                           {start, field.width / member.columns, member.columns,
                            member.columns * int64_t(field.element_size), false},
                           owner);
  if (field.type != FieldType::kChar) return rows;
  return rows.attr("view")("S" + std::to_string(member.columns)).attr("reshape")(-1);
}

void write(const Member& member, void* record, nb::handle value, nb::handle owner) {
  const Field& field = member.field;
  if (member.columns) return assignTo(read(member, record, owner), value);
  if (!isText(member)) return writeField(field, record, value, owner);
  std::string text;
  if (!nb::try_cast(value, text))
    throw nb::type_error(fmt::format("{} must be a str", field.name).c_str());
  if (std::ssize(text) >= field.width)
    throw nb::value_error(
        fmt::format("{} holds at most {} bytes", field.name, field.width - 1).c_str());
  copyMessage(text.c_str(), addressOf(member, record), field.width);
}

// `writable` picks by name among the plain numbers.
template <class Record>
nb::class_<Record> bindMembers(nb::module_& module, const char* name,
                               bool (*writable)(std::string_view) = nullptr) {
  using Self = nb::pointer_and_handle<Record>;
  nb::class_<Record> type(module, name, nb::is_weak_referenceable());
  for (const Member& member : membersOf<Record>()) {
    const auto get = [&member](Self self) { return read(member, self.p, self.h); };
    const auto set = [&member](Self self, nb::handle value) {
      write(member, self.p, value, self.h);
    };
    if (!writable || writable(member.field.name)) {
      type.def_prop_rw(member.field.name, get, set, member.field.doc);
    } else {
      type.def_prop_ro(member.field.name, get, member.field.doc);
    }
  }
  return type;
}

bool equal(std::span<const Member> members, void* a, void* b) {
  return std::ranges::all_of(members, [&](const Member& member) {
    return std::memcmp(addressOf(member, a), addressOf(member, b),
                       member.field.width * member.field.element_size) == 0;
  });
}

std::string described(std::span<const Member> members, void* record, nb::handle self) {
  std::string text = "<" + nb::cast<std::string>(self.type().attr("__name__")) + "\n";
  for (const Member& member : members)
    text +=
        fmt::format("  {}: {}\n", member.field.name, nb::repr(read(member, record, self)).c_str());
  return text + ">";
}

// A struct with no pointers, which is copied, compared and pickled as a value.
template <class Record>
nb::class_<Record> bindValue(nb::module_& module, const char* name,
                             void (*initialize)(Record*) = nullptr) {
  auto type = bindMembers<Record>(module, name);
  type.def("__init__", [initialize](Record* self) {
    std::memset(self, 0, sizeof *self);
    if (initialize) initialize(self);
  });
  type.def(
      "__eq__", [](Record& a, Record& b) { return equal(membersOf<Record>(), &a, &b); },
      nb::is_operator());
  type.attr("__hash__") = nb::none();
  type.def("__repr__", [](nb::pointer_and_handle<Record> self) {
    return described(membersOf<Record>(), self.p, self.h);
  });
  bindPickling(type);
  return type;
}

// A run of structs in a scene, which makes Python objects only for those that are asked for.
template <class Record>
void bindSequence(nb::module_& module, const char* name) {
  using List = RecordList<Record>;
  const auto item = [](nb::pointer_and_handle<List> self, int64_t index) {
    if (index < -self.p->size() || index >= self.p->size()) throw nb::index_error();
    return nb::cast(self.p->items + (index < 0 ? index + self.p->size() : index),
                    nb::rv_policy::reference_internal, self.h);
  };
  nb::class_<List>(module, name)
      .def("__len__", [](const List& list) { return list.size(); })
      .def("__getitem__", item)
      .def("__getitem__", [item](nb::pointer_and_handle<List> self, const nb::slice& slice) {
        const auto [start, stop, step, count] = slice.compute(self.p->size());
        nb::list items;
        for (int i : upTo(count)) items.append(item(self, start + i * step));
        return nb::tuple(items);
      });
}

int64_t total(const int* counts, int size) {
  return std::accumulate(counts, counts + size, int64_t{0});
}

void bindScene(nb::module_& module) {
  bindSequence<mjvGeom>(module, "_MjvGeomList");
  bindSequence<mjvLight>(module, "_MjvLightList");
  bindSequence<mjvGLCamera>(module, "_MjvGLCameraList");
  auto type = bindMembers<mjvScene>(module, "_MjvScene", [](std::string_view name) {
    return name != "maxgeom" && name != "nflex" && name != "nskin";
  });
  const auto sequence = [&](const char* name, auto locate) {
    type.def_prop_ro(name, locate, nb::rv_policy::move, nb::keep_alive<0, 1>());
  };
  sequence("geoms", [](mjvScene& s) { return RecordList<mjvGeom>{s.geoms, s.maxgeom}; });
  sequence("lights", [](mjvScene& s) { return RecordList<mjvLight>{s.lights, mjMAXLIGHT}; });
  sequence("camera", [](mjvScene& s) { return RecordList<mjvGLCamera>{s.camera, 2}; });

  using S = mjvScene;
  using Count = int64_t (*)(const S&);
  const auto array = [&]<class T>(const char* name, T* S::*member, Count count, int width = 1) {
    type.def_prop_ro(name, [=](nb::pointer_and_handle<S> self) {
      const Field field{.type = kFieldType<T>, .element_size = sizeof(T)};
      return viewOf(field, {self.p->*member, width * count(*self.p), 1, sizeof(T), true}, self.h);
    });
  };
  const Count flexes = [](const S&s) -> int64_t { return s.nflex; },
              skins = [](const S&s) -> int64_t { return s.nskin; };
  const Count faces = [](const S& s) { return total(s.flexfacenum, s.nflex); };
  const Count skin_vertices = [](const S& s) { return total(s.skinvertnum, s.nskin); };
  array("geomorder", &S::geomorder, [](const S& s) -> int64_t { return s.maxgeom; });
  array("flexedgeadr", &S::flexedgeadr, flexes);
  array("flexedgenum", &S::flexedgenum, flexes);
  array("flexvertadr", &S::flexvertadr, flexes);
  array("flexvertnum", &S::flexvertnum, flexes);
  array("flexfaceadr", &S::flexfaceadr, flexes);
  array("flexfacenum", &S::flexfacenum, flexes);
  array("flexfaceused", &S::flexfaceused, flexes);
  array(
      "flexedge", &S::flexedge, [](const S& s) { return total(s.flexedgenum, s.nflex); }, 2);
  array(
      "flexvert", &S::flexvert, [](const S& s) { return total(s.flexvertnum, s.nflex); }, 3);
  array("flexface", &S::flexface, faces, 9);
  array("flexnormal", &S::flexnormal, faces, 9);
  array("flextexcoord", &S::flextexcoord, faces, 6);
  array("skinfacenum", &S::skinfacenum, skins);
  array("skinvertadr", &S::skinvertadr, skins);
  array("skinvertnum", &S::skinvertnum, skins);
  array("skinvert", &S::skinvert, skin_vertices, 3);
  array("skinnormal", &S::skinnormal, skin_vertices, 3);

  nb::class_<OwnedScene, mjvScene>(module, "MjvScene", "All that one image shows.")
      .def("__init__", [](OwnedScene* self) { new (self) OwnedScene(nullptr, 0); })
      .def(nb::init<ModelHandle*, int>(), nb::arg("model").none(), nb::arg("maxgeom"));
}

void bindRendering(nb::module_& module) {
  bindValue<mjrRect>(module, "MjrRect")
      .def(
          "__init__",
          [](mjrRect* self, int left, int bottom, int width, int height) {
            *self = {left, bottom, width, height};
          },
          nb::arg("left"), nb::arg("bottom"), nb::arg("width"), nb::arg("height"));
  nb::class_<mjrRendererInfo>(module, "MjrRendererInfo")
      .def("__init__", [](mjrRendererInfo* self) { api::mjr_defaultRendererInfo(self); })
      .def_ro("renderer", &mjrRendererInfo::renderer)
      .def_ro("backend", &mjrRendererInfo::backend);

  // The size of the array that mjr_readPixels fills counts on the format.
  bindMembers<mjrContext>(module, "_MjrContext",
                          [](std::string_view name) { return name != "readPixelFormat"; });
  nb::class_<OwnedContext, mjrContext>(module, "MjrContext",
                                       "A model's assets on the graphics card.")
      .def(nb::init<>())
      .def(nb::init<ModelHandle&, int>(), nb::arg("model"), nb::arg("fontscale"))
      .def(
          "free", [](OwnedContext& self) { api::mjr_freeContext(&self); },
          "Frees all that it holds.");

  module.def("mjr_render", api::mjr_render, nb::arg("viewport"), nb::arg("scn"), nb::arg("con"),
             nb::call_guard<nb::gil_scoped_release>(),
             "Clears the viewport and draws a scene in it.");
  module.def(
      "mjr_findRect",
      [](int x, int y, int nrect, nb::handle rect) {
        const auto all = nb::isinstance<mjrRect>(rect) ? std::vector{nb::cast<mjrRect>(rect)}
                                                       : nb::cast<std::vector<mjrRect>>(rect);
        return api::mjr_findRect(x, y, std::min<int>(nrect, all.size()), all.data());
      },
      nb::arg("x"), nb::arg("y"), nb::arg("nrect"), nb::arg("rect"),
      "The first rectangle that holds a pixel, or -1.");
}

template <class Row>
nb::tuple tableOf(std::span<Row> rows) {
  nb::list items;
  for (Row& row : rows) {
    if constexpr (std::is_array_v<Row>) {
      items.append(tableOf<const char*>(row));
    } else {
      items.append(row);
    }
  }
  return nb::tuple(items);
}

}  // namespace

void bindViewer(nb::module_& module) {
  module.attr("mjLABELSTRING") = tableOf<const char*>(mjLABELSTRING);
  module.attr("mjFRAMESTRING") = tableOf<const char*>(mjFRAMESTRING);
  module.attr("mjVISSTRING") = tableOf<const char* [3]>(mjVISSTRING);
  module.attr("mjRNDSTRING") = tableOf<const char* [3]>(mjRNDSTRING);
  bindValue<mjvPerturb>(module, "MjvPerturb", api::mjv_defaultPerturb);
  bindValue<mjvCamera>(module, "MjvCamera", api::mjv_defaultCamera);
  bindValue<mjvOption>(module, "MjvOption", api::mjv_defaultOption);
  bindValue<mjvFigure>(module, "MjvFigure", api::mjv_defaultFigure);
  bindValue<mjvGLCamera>(module, "MjvGLCamera");
  bindValue<mjvLight>(module, "MjvLight");
  bindValue<mjvGeom>(module, "MjvGeom", [](mjvGeom* geom) {
    api::mjv_initGeom(geom, mjGEOM_NONE, nullptr, nullptr, nullptr, nullptr);
  });
  bindScene(module);
  bindRendering(module);
  bindViewerHeaders(module);
}

}  // namespace supple::python
