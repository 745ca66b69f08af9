// supple._window: the viewer's window. It is a module apart, so that only it needs GLFW.
#include "python/bindings/module.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "viewer/app/passive.h"
#include "viewer/app/show.h"

namespace supple::python {
namespace {

using namespace viewer;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

// A reference that any thread may drop.
std::shared_ptr<nb::object> shared(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::gil_scoped_acquire python;
            delete held;
          }};
}

// It shares in the ownership of the Python objects.
World worldOf(const nb::object& model, const nb::object& data) {
  auto& m = nb::cast<ModelHandle&>(model);
  return {{shared(model), &m}, {shared(data), pointerTo(nb::cast<DataHandle&>(data))}};
}

// Lets Ctrl-C through.
void checkSignals() {
  const nb::gil_scoped_acquire python;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void launch(const nb::object& model, const nb::object& data, const nb::object& loader,
            const std::optional<std::filesystem::path>& path, bool left_panel, bool right_panel) {
  World given = model.is_none() ? World{} : worldOf(model, data);
  const nb::gil_scoped_release others_may_run;
  const ThrowingErrors throwing(ThrowingErrors::kAllThreads);
  Session session;
  Document document;
  if (given) session.adopt(std::move(given), Keep::kNothing);
  if (path) document.open(*path);
  if (!loader.is_none()) {
    document.open([&loader] {
      const nb::gil_scoped_acquire python;
      const nb::object both = loader();
      return worldOf(both[0], both[1]);
    });
  }
  show(session, document,
       {.left_panel = left_panel, .right_panel = right_panel, .on_tick = checkSignals});
}

struct Passive {
  Passive(ModelHandle& m, DataHandle& d, mjvScene& scene)
      : link(session, m, *pointerTo(d), scene) {}

  void run(const nb::object& on_open, const nb::object& on_key, bool left_panel, bool right_panel) {
    const nb::gil_scoped_release others_may_run;
    bool open = false;
    WindowOptions options{.left_panel = left_panel, .right_panel = right_panel};
    options.on_tick = [&] {
      if (std::exchange(open, true)) return;
      const nb::gil_scoped_acquire python;
      on_open();
    };
    options.on_key = [&](int key) {
      const nb::gil_scoped_acquire python;
      on_key(key);
    };
    Document none;
    show(session, none, options);
  }

  template <class Item>
  void setOverlay(std::vector<Item> Overlays::*kind, std::vector<Item> items) {
    const nb::gil_scoped_release others_may_run;
    const std::lock_guard lock(session.mutex);
    session.overlays.*kind = std::move(items);
    session.changed = true;
  }

  ThrowingErrors throwing{ThrowingErrors::kAllThreads};
  Session session;
  PassiveLink link;
};

void bindOverlays(nb::class_<Passive>& type) {
  type.def(
      "set_texts",
      [](Passive& self, const std::vector<std::tuple<int, int, std::string, std::string>>& given) {
        std::vector<Overlays::Text> texts;
        texts.reserve(given.size());
        for (const auto& [font, position, left, right] : given)
          texts.push_back({font, position, left, right});
        self.setOverlay(&Overlays::texts, std::move(texts));
      });
  type.def("set_figures",
           [](Passive& self, const std::vector<std::pair<mjrRect, mjvFigure*>>& given) {
             std::vector<Overlays::Figure> figures;
             for (const auto& [area, figure] : given) {
               if (figure) figures.push_back({area, std::make_shared<mjvFigure>(*figure)});
             }
             self.setOverlay(&Overlays::figures, std::move(figures));
           });
  type.def("set_images", [](Passive& self,
                            const std::vector<std::pair<mjrRect, nb::bytes>>& given) {
    std::vector<Overlays::Image> images;
    for (const auto& [area, rgb] : given) {
      if (int64_t(rgb.size()) != int64_t{3} * area.width * area.height)
        throw nb::value_error("an image must fill its rectangle");
      images.push_back(
          {area, std::make_shared<std::vector<mjtByte>>(rgb.c_str(), rgb.c_str() + rgb.size())});
    }
    self.setOverlay(&Overlays::images, std::move(images));
  });
}

}  // namespace

NB_MODULE(_window, module) {
  module.def("launch", launch, nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<Passive> type(module, "Passive");
  type.def(nb::init<ModelHandle&, DataHandle&, mjvScene&>(), nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
      .def("run", &Passive::run)
      .def("close", [](Passive& self) { self.session.closing = true; })
      .def(
          "lock", [](Passive& self) { self.session.mutex.lock(); }, Unlocked())
      .def("unlock",
           [](Passive& self) {
             self.session.changed = true;
             self.session.mutex.unlock();
           })
      .def(
          "sync", [](Passive& self, bool state_only) { self.link.sync(state_only); }, Unlocked())
      .def(
          "sample", [](Passive& self) { self.link.sample(); }, Unlocked())
      .def(
          "add_plot",
          [](Passive& self, const std::string& signals) {
            const std::lock_guard lock(self.session.mutex);
            self.session.addChart(signals);
          },
          Unlocked())
      .def(
          "update_asset",
          [](Passive& self, int type, int id) { self.link.updateAsset(mjtObj(type), id); },
          Unlocked())
      .def_prop_ro("cam", [](Passive& self) { return &self.session.camera; })
      .def_prop_ro("opt", [](Passive& self) { return &self.session.options; })
      .def_prop_ro("perturb", [](Passive& self) { return &self.session.perturb; })
      .def_prop_ro("viewport", [](Passive& self) { return self.session.viewport; });
  bindOverlays(type);
}

}  // namespace supple::python
