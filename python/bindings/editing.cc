// What supple.spec is built on. It takes raw addresses, and that module keeps their owners alive.
#include "compiler/edit/editing.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "compiler/api/reporting.h"
#include "compiler/build/compile.h"
#include "compiler/build/simplify.h"
#include "compiler/save/save.h"
#include "compiler/spec/copy.h"
#include "compiler/xml/archive.h"
#include "compiler/xml/reader.h"
#include "engine/base/log.h"
#include "generated/tools.h"
#include "python/bindings/loading.h"
#include "python/bindings/spec_members.h"

namespace supple::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;
constexpr auto kBorrowed = nb::rv_policy::reference;

// Gives what `work` does, and a Python warning for each of the compiler's.
template <class Work>
auto compiling(Spec& spec, Work work) {
  auto result = loading([&] {
    const UnprintedWarnings unprinted;
    return work();
  });
  for (const std::string& text : std::vector(spec.warnings)) {
    if (PyErr_WarnFormat(PyExc_UserWarning, 2, "%s", text.c_str()) < 0) throw nb::python_error();
  }
  return result;
}

// The same function, but a fault in the model is a ValueError.
template <class Result, class... Arguments>
auto checked(Result (*function)(Arguments...)) {
  return [function](Arguments... arguments) -> Result {
    try {
      return function(std::forward<Arguments>(arguments)...);
    } catch (const Error& error) {
      raiseValueError(error.what());
    }
  };
}

std::pair<Element*, std::vector<Element*>> attached(Element& place, Element& part,
                                                    const std::string& prefix,
                                                    const std::string& suffix) {
  auto [root, elements] = checked(attach)(place, part, prefix, suffix);
  return {root, std::move(elements)};
}

void bindElement(nb::module_& module) {
  nb::class_<Element>(module, "Element")
      .def_prop_ro("deleted", isDeleted)
      .def_prop_ro("type", [](Element& self) { return int{self.elemtype}; })
      .def_prop_ro("address", structOf)
      .def_prop_ro("origin", [](Element& self) { return addressOf(&self.origin->compiler); });

  module.def("add", checked(+[](Element& container, int type, Element* defaults) {
               prepareToUse(*container.owner, type);
               return &addElement(container, static_cast<mjtObj>(type),
                                  static_cast<ClassHandle*>(defaults));
             }),
             "container"_a, "type"_a, "defaults"_a.none(), kBorrowed);
  module.def("add_free_joint", checked(+[](Element& in) -> Element* { return &addFreeJoint(in); }),
             kBorrowed);
  module.def("list", wrapAll);
  module.def("find", [](Element& container, int type, const std::string& name, nb::handle spec) {
    prepareToUse(*container.owner, type);
    return wrap(findElement(container, static_cast<mjtObj>(type), name), spec);
  });
  module.def("attach", attached, kBorrowed);
  module.def("set_frame", checked(+[](Element& element, Element* frame) {
               setFrame(element, static_cast<Frame*>(frame));
             }),
             "element"_a, "frame"_a.none());
  module.def("to_frame", checked(+[](Element& body) -> Element* {
               return &turnIntoFrame(static_cast<Body&>(body));
             }),
             kBorrowed);
  module.def("set_class", setClass);
}

void bindKinds(nb::module_& module) {
  module.def("extend_path", [](Element& tendon, int type, const std::string& target,
                               const std::string& side, double number) {
    extendPath(static_cast<Tendon&>(tendon), {static_cast<mjtWrap>(type), target, side, number});
    return static_cast<Tendon&>(tendon).path.size() - 1;
  });
  module.def("path", [](Element& tendon) {
    nb::list path;
    for (const PathObject& object : static_cast<Tendon&>(tendon).path)
      path.append(nb::make_tuple(int{object.type}, object.target, object.side_site, object.number));
    return path;
  });
  module.def("wrap_numbers", [](Element& tendon, int index) {
    const mjsWrap& wrap = wrapAt(static_cast<Tendon&>(tendon), index);
    return nb::make_tuple(wrap.turns, wrap.capstan);
  });
  module.def("set_wrap_numbers", [](Element& tendon, int index, double turns, double capstan) {
    mjsWrap& wrap = wrapAt(static_cast<Tendon&>(tendon), index);
    wrap.turns = turns;
    wrap.capstan = capstan;
  });
  module.def("apply_shortcut",
             checked(+[](uintptr_t actuator, const std::string& tag, const AttributeTexts& texts) {
               applyShortcut(at<mjsActuator>(actuator), tag, texts);
             }));
  module.def(
      "add_flexcomp",
      checked(+[](Element& body, const AttributeTexts& texts, Element* defaults) -> Element* {
        removeDependents(*body.owner);
        return &addFlexcomp(static_cast<Body&>(body), texts, static_cast<ClassHandle*>(defaults));
      }),
      "body"_a, "texts"_a, "defaults"_a.none(), kBorrowed);
  module.def("adopt_inertia",
             checked(+[](Element& body) { adoptInertia(static_cast<Body&>(body)); }));
  module.def("make_mesh", [](Element& mesh, int shape, std::vector<double> params) {
    if (api::mjs_makeMesh(&static_cast<Mesh&>(mesh), static_cast<mjtMeshBuiltin>(shape),
                          params.data(), static_cast<int>(params.size())))
      raiseValueError(mesh.owner->error);
  });
  module.def("sensor_size",
             [](Element& sensor) { return api::mjs_sensorDim(&static_cast<Sensor&>(sensor)); });
  module.def(
      "resolve_orientation", [](bool degree, const std::string& sequence, uintptr_t orientation) {
        std::array<double, 4> quat{1};
        const char* error = api::mjs_resolveOrientation(
            quat.data(), degree, (sequence + "   ").c_str(), &at<mjsOrientation>(orientation));
        if (error) raiseValueError(error);
        return quat;
      });
  module.def(
      "link", [](uintptr_t link, Element* instance) { at<mjsPlugin>(link).element = instance; },
      "link"_a, "instance"_a.none());
  module.def(
      "instance_of",
      [](Element& linking, uintptr_t link) -> Element* {
        return &instanceOf(*linking.owner, at<mjsPlugin>(link));
      },
      kBorrowed);
  module.def("config", [](Element& instance) { return static_cast<Plugin&>(instance).config; });
  module.def("set_config", [](Element& instance, decltype(Plugin::config) config) {
    static_cast<Plugin&>(instance).config = std::move(config);
  });
}

void addFiles(Spec& spec, const Assets& assets) {
  const MemoryFiles files = toFiles(assets);
  keepFiles(spec, &files);
}

template <class Read>
std::unique_ptr<Spec> parse(const Assets& assets, Read read) {
  const MemoryFiles files = toFiles(assets);
  return loading([&] { return read(&files); });
}

nb::dict filesIn(Spec& spec) {
  nb::dict files;
  for (const std::string& name : spec.files ? spec.files->names() : mjStringVec()) {
    const std::string& contents = *spec.files->find(name);
    files[decoded(name)] = nb::bytes(contents.data(), contents.size());
  }
  return files;
}

nb::tuple recompiled(Spec& spec, ModelHandle& m, DataHandle& d) {
  d.checkModel(m);
  auto [model, data] = compiling(spec, [&] { return recompile(spec, nullptr, m, d.data.get()); });
  const nb::object handle =
      nb::cast(new ModelHandle(std::move(model)), nb::rv_policy::take_ownership);
  return nb::make_tuple(
      handle, nb::cast(new DataHandle(handle, std::move(data)), nb::rv_policy::take_ownership));
}

void bindSpec(nb::module_& module) {
  module.def("new", makeSpec);
  module.def("parse_file", [](const Path& path, const Assets& assets) {
    return parse(assets, [&](const MemoryFiles* files) { return readModelFile(path, files); });
  });
  module.def("parse_text", [](const std::string& text, const Assets& assets) {
    return parse(assets, [&](const MemoryFiles* files) { return readModelText(text, files); });
  });
  module.def("parse_archive", [](const nb::bytes& bytes, const std::string& name) {
    const File file{name, {bytes.c_str(), bytes.size()}};
    return loading([&] { return readArchive(file); });
  });
  nb::class_<Spec>(module, "Spec")
      .def_prop_ro(
          "handle", [](Spec& self) { return &self.handle; }, kBorrowed)
      .def_prop_ro(
          "world", [](Spec& self) -> Element* { return &self.world(); }, kBorrowed)
      .def_rw("attaches_copies", &Spec::attaches_copies)
      .def_prop_ro("timers",
                   [](Spec& self) {
                     api::mjs_getTimer(&self);
                     return self.timers;
                   })
      .def("copy", copySpec)
      .def("add_files", addFiles)
      .def("files", filesIn)
      .def("compile",
           [](Spec& self) {
             return new ModelHandle(compiling(self, [&] { return compile(self, nullptr); }));
           })
      .def("check", [](Spec& self) { loading([&] { return compile(self, nullptr); }); })
      .def("recompile", recompiled)
      .def("to_xml", [](Spec& self) { return decoded(loading([&] { return writeMjcf(self); })); })
      .def("to_archive",
           [](Spec& self) {
             const std::string bytes = loading([&] { return writeArchive(self); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def(
          "encode",
          [](Spec& self, ModelHandle* m, const Path& path, const std::string& type) {
            char error[1024];
            const mjtSize size =
                api::mj_encode(&self, m, path.c_str(), type.c_str(), nullptr, error, sizeof error);
            if (size < 0) throw Error(error);
            return size;
          },
          "m"_a.none(), "path"_a, "type"_a)
      .def("copy_back", checked(+[](Spec& self, ModelHandle& m) {
             const UnprintedWarnings unprinted;
             copyBack(self, m);
           }))
      .def("fuse_static", checked(fuseStatic))
      .def("discard_visual", checked(discardVisual))
      .def("merge_repeated_assets", checked(mergeRepeatedAssets))
      .def("remove", checked(removeElement))
      .def("remove_dependents", removeDependents)
      .def("settings",
           [](Spec& self) {
             nb::list settings;
             for (const auto& [key, text] : self.settings)
               settings.append(nb::make_tuple(key.first, key.second, text));
             return settings;
           })
      .def("activate_plugin",
           [](Spec& self, const char* name) {
             if (api::mjs_activatePlugin(&self, name)) raiseValueError(self.error);
           })
      .def(
          "find_class",
          [](Spec& self, const std::string& name) -> Element* { return findClass(self, name); },
          kBorrowed)
      .def("add_class",
           checked(+[](Spec& self, const std::string& name, const std::string& parent) -> Element* {
             return &addClass(self, name, parent);
           }),
           kBorrowed);
}

}  // namespace

void bindEditing(nb::module_& module) {
  nb::module_ editing = module.def_submodule("_editing");
  bindSpecMembers(editing);
  bindElement(editing);
  bindKinds(editing);
  bindSpec(editing);
  editing.attr("MEMBERS") = specMembers();
}

}  // namespace supple::python
