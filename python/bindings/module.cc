#include "python/bindings/module.h"

#include "engine/base/error.h"
#include "engine/base/range.h"
#include "python/bindings/named.h"

namespace supple::python {
namespace {

template <size_t kCount>
nb::tuple strings(const char* (&table)[kCount]) {
  nb::list items;
  for (const char* text : table) items.append(text);
  return nb::tuple(items);
}

void step(ModelHandle& m, DataHandle& d, int nstep) {
  d.checkModel(m);
  const nb::gil_scoped_release others_may_run;
  for ([[maybe_unused]] int i : upTo(nstep)) api::mj_step(&m, d.data.get());
}

}  // namespace

NB_MODULE(_supple, module) {
  const nb::exception<Error> fatal(module, "FatalError");
  nb::set_leak_warnings(false);  // a program may well end with its models alive
  module.attr("SUPPLE_VERSION") = SUPPLE_VERSION;
  module.attr("mjDISABLESTRING") = strings(mjDISABLESTRING);
  module.attr("mjENABLESTRING") = strings(mjENABLESTRING);
  module.attr("mjTIMERSTRING") = strings(mjTIMERSTRING);

  bindRecords(module);
  bindModel(module);
  bindData(module);
  bindNamedAccess(module);
  bindHeaders(module);
  bindViewer(module);
  bindHistories(module);
  bindStorage(module);
  bindEditing(module);
  bindCallbacks(module);
  module.def(
      "mj_setLengthRange",
      [](ModelHandle& m, DataHandle& d, int index, const mjLROpt& opt) {
        d.checkModel(m);
        char error[1024];
        if (!api::mj_setLengthRange(&m, d.data.get(), index, &opt, error, sizeof error))
          throw Error(error);
      },
      nb::arg("m"), nb::arg("d"), nb::arg("index"), nb::arg("opt"),
      "Finds an actuator's length range by simulation.");
  module.def("mj_step", step, nb::arg("m"), nb::arg("d"), nb::arg("nstep") = 1,
             "Advances by nstep time steps.");
}

}  // namespace supple::python
