// set_mjcb_control and its like. A hook is a Python callable, or a ctypes function, which is then
// called directly. An exception in it passes through the engine to the caller.
#include <fmt/format.h>

#include "python/bindings/module.h"

namespace supple::python {
namespace {

template <auto* kHook, bool kTakesPython = true>
class Hook {
 public:
  static void bind(nb::module_& module, const char* name) {
    name_ = name;
    module.def(fmt::format("set_{}", name).c_str(), set, nb::arg("callback").none(),
               "Sets the hook, or clears it with None.");
    module.def(
        fmt::format("get_{}", name).c_str(),
        [] { return *kHook && callable_ ? nb::borrow(callable_) : nb::none(); },
        "The hook, or None.");
    nb::module_::import_("atexit").attr("register")(nb::cpp_function([] { set(nb::none()); }));
  }

 private:
  using Function = std::remove_pointer_t<decltype(kHook)>;

  static void set(const nb::object& given) {
    const nb::module_ ctypes = nb::module_::import_("ctypes");
    if (given.is_none()) {
      *kHook = nullptr;
    } else if (nb::isinstance(given, ctypes.attr("_CFuncPtr"))) {
      const nb::object address = ctypes.attr("cast")(given, ctypes.attr("c_void_p")).attr("value");
      *kHook = reinterpret_cast<Function>(PyLong_AsVoidPtr(address.ptr()));
    } else if constexpr (!kTakesPython) {
      throw nb::type_error("this hook must be a ctypes function, or None");
    } else if (PyCallable_Check(given.ptr())) {
      *kHook = &call;
    } else {
      throw nb::type_error("a hook must be callable, or None");
    }
    std::exchange(callable_, given.inc_ref()).dec_ref();
  }

  // Null for the compiler's own models and data, which Python has never seen.
  static nb::object toPython(const mjModel* m) {
    return nb::find(static_cast<const ModelHandle*>(m));
  }
  static nb::object toPython(const mjData* d) { return DataHandle::objectOf(d); }
  static nb::object toPython(int number) { return nb::int_(number); }
  static nb::object toPython(const char* text) { return decoded(text); }

  // Substeps pass a copy of the data's model, with their own timestep.
  template <class... Rest>
  static auto toPython(const mjModel* m, const mjData* d, Rest... rest) {
    const nb::object data = toPython(d);
    nb::object model = toPython(m);
    if (!model.is_valid() && data.is_valid()) model = nb::cast<DataHandle&>(data).model_object;
    return std::tuple(model, data, toPython(rest)...);
  }

  template <class Result, class... Arguments>
  static Result call(Arguments... arguments) {
    const nb::gil_scoped_acquire lock;
    const auto callWith = [](const auto&... objects) {
      if (!(objects.is_valid() && ...) || callable_.is_none()) return Result();
      const nb::object result = nb::borrow(callable_)(objects...);
      if constexpr (!std::is_void_v<Result>) {
        Result value{};
        if (!nb::try_cast(result, value))
          throw nb::type_error(fmt::format("{} callback did not return a number", name_).c_str());
        return value;
      }
    };
    if constexpr (sizeof...(arguments) >= 2) {
      return std::apply(callWith, toPython(arguments...));
    } else {
      return callWith(toPython(arguments)...);
    }
  }

  static inline const char* name_ = nullptr;
  static inline nb::handle callable_;
};

}  // namespace

void bindCallbacks(nb::module_& module) {
  Hook<&mjcb_passive>::bind(module, "mjcb_passive");
  Hook<&mjcb_control>::bind(module, "mjcb_control");
  Hook<&mjcb_contactfilter>::bind(module, "mjcb_contactfilter");
  Hook<&mjcb_sensor>::bind(module, "mjcb_sensor");
  Hook<&mjcb_time>::bind(module, "mjcb_time");
  Hook<&mjcb_act_dyn>::bind(module, "mjcb_act_dyn");
  Hook<&mjcb_act_gain>::bind(module, "mjcb_act_gain");
  Hook<&mjcb_act_bias>::bind(module, "mjcb_act_bias");
  Hook<&mju_user_warning>::bind(module, "mju_user_warning");
  Hook<&mju_user_malloc, false>::bind(module, "mju_user_malloc");
  Hook<&mju_user_free, false>::bind(module, "mju_user_free");
}

}  // namespace supple::python
