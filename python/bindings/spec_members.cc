// An attribute is a property whose functions are made here, so that using it runs no Python code.
#include "python/bindings/spec_members.h"

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "compiler/edit/editing.h"
#include "python/bindings/fields.h"
#include "python/bindings/loading.h"

namespace supple::python {
namespace {

using namespace nb::literals;

// One of the __slots__ of a class. This is quicker than to look it up by name each time.
class Slot {
 public:
  Slot() = default;
  Slot(nb::handle type, const char* name) : descriptor_(nb::getattr(type, name).release()) {}

  nb::object get(nb::handle self) const {
    PyObject* value =
        Py_TYPE(descriptor_.ptr())->tp_descr_get(descriptor_.ptr(), self.ptr(), nullptr);
    if (!value) throw nb::python_error();
    return nb::steal(value);
  }

  void set(nb::handle self, nb::handle value) const {
    if (Py_TYPE(descriptor_.ptr())->tp_descr_set(descriptor_.ptr(), self.ptr(), value.ptr()) < 0)
      throw nb::python_error();
  }

 private:
  nb::handle descriptor_;  // never freed, as Python may have ended by then
};

// Those of Struct and of Vector, in supple._members.
struct {
  Slot start, own, keeper, source;
} slots;

nb::object newStruct(nb::handle type, uintptr_t start, nb::handle keeper, nb::handle own) {
  auto made = nb::steal(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 0));
  if (!made.is_valid()) throw nb::python_error();
  slots.start.set(made, nb::int_(start));
  slots.keeper.set(made, keeper);
  slots.own.set(made, own);
  return made;
}

// Null if the struct is not an element.
Element* elementOf(nb::handle self) {
  const nb::object own = slots.own.get(self);
  return own.is_none() ? nullptr : nb::inst_ptr<Element>(own);
}

void checkNotDeleted(Element& element, nb::handle self) {
  if (isDeleted(element))
    throw nb::value_error(fmt::format("{} has been deleted", nb::repr(self).c_str()).c_str());
}

uintptr_t startOf(nb::handle self) {
  if (Element* element = elementOf(self)) checkNotDeleted(*element, self);
  return PyLong_AsSize_t(slots.start.get(self).ptr());
}

Element& evenIfDeleted(nb::handle self) {
  Element* element = elementOf(self);
  if (!element) throw nb::attribute_error("the values of a default class are not an element");
  return *element;
}

Element& liveElement(nb::handle self) {
  Element& element = evenIfDeleted(self);
  checkNotDeleted(element, self);
  return element;
}

// An element has one Python object at a time. That keeps its spec, and so its address, alive.
class Wrappers {
 public:
  static Wrappers& all() {
    static auto* const wrappers = new Wrappers;  // never freed, as Python may have ended by then
    return *wrappers;
  }

  nb::object of(Element& element, nb::handle spec) {
    if (const auto known = references_.find(&element); known != references_.end()) {
      if (nb::object alive = known->second(); !alive.is_none()) return alive;
    }
    nb::object made = newStruct(classes.at(element.elemtype), structOf(element), spec,
                                nb::cast(&element, nb::rv_policy::reference));
    nb::object reference = nb::weakref(made);
    if (references_.size() >= next_sweep_) sweep();
    references_[&element] = std::move(reference);
    return made;
  }

  std::unordered_map<int, nb::handle> classes;  // by mjtObj

 private:
  static constexpr size_t kLeastToSweep = 4096;

  void sweep() {
    std::erase_if(references_, [](const auto& entry) { return entry.second().is_none(); });
    next_sweep_ = std::max(kLeastToSweep, 2 * references_.size());
  }

  std::unordered_map<const Element*, nb::object> references_;  // weak ones
  size_t next_sweep_ = kLeastToSweep;
};

// The type stubs show the hint.
template <class Get>
nb::object getter(const std::string& hint, Get get) {
  const std::string signature = fmt::format("def get(self) -> {}", hint);
  return nb::cpp_function(std::move(get), nb::name("get"), nb::sig(signature.c_str()));
}

// `put` takes the usual values, and gives false for any other. That goes to `general`, a Python
// function that converts or refuses it.
template <class Put>
nb::object setter(nb::handle general, Put put) {
  general.inc_ref();  // it lives as long as the class, which is to the end
  return nb::cpp_function(
      [general, put](nb::handle self, nb::handle value) {
        if (!put(startOf(self), value)) general(self, value);
      },
      "self"_a, "value"_a.none());
}

template <class T>
nb::tuple numberAccessors(const std::string& hint, size_t offset, nb::handle general) {
  const auto get = [offset](nb::handle self) { return at<T>(startOf(self) + offset); };
  const auto put = [offset](uintptr_t start, nb::handle value) {
    // A flag is set as often by 0 and 1 as by a bool.
    std::conditional_t<std::is_floating_point_v<T>, double, int64_t> number = 0;
    if (!nb::try_cast(value, number, !nb::isinstance<nb::str>(value))) return false;
    at<T>(start + offset) = static_cast<T>(number);
    return true;
  };
  return nb::make_tuple(getter(hint, get), setter(general, put));
}

// `members` is a dict of the enum's members by their values.
nb::tuple enumAccessors(const std::string& hint, size_t offset, nb::handle general,
                        nb::handle members) {
  members.inc_ref();
  const auto get = [offset, members](nb::handle self) -> nb::object {
    return members[nb::int_(at<int>(startOf(self) + offset))];
  };
  const auto put = [offset, members](uintptr_t start, nb::handle value) {
    if (!PyLong_Check(value.ptr()) || PyDict_Contains(members.ptr(), value.ptr()) != 1)
      return false;
    at<int>(start + offset) = static_cast<int>(PyLong_AsLong(value.ptr()));
    return true;
  };
  return nb::make_tuple(getter(hint, get), setter(general, put));
}

// The numbers of a flat list or tuple, or of a flat array of doubles. Empty for anything else.
template <class T>
std::vector<T> plainNumbers(nb::handle value) {
  std::vector<T> numbers;
  if (PyList_Check(value.ptr()) || PyTuple_Check(value.ptr())) {
    numbers.reserve(PySequence_Fast_GET_SIZE(value.ptr()));
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(value.ptr()); i++) {
      const auto item = nb::borrow(PySequence_Fast_GET_ITEM(value.ptr(), i));
      const bool is_plain = PyFloat_Check(item.ptr()) || PyLong_Check(item.ptr());
      if (!is_plain || !nb::try_cast(item, numbers.emplace_back())) return {};
    }
  } else if constexpr (std::is_floating_point_v<T>) {
    const std::span<const double> doubles = flatDoubles(value);
    numbers.assign(doubles.begin(), doubles.end());
  }
  return numbers;
}

template <class T>
nb::tuple arrayAccessors(const std::string& hint, size_t offset, nb::handle general, int64_t length,
                         int64_t fewest) {
  const auto get = [offset, length](nb::handle self) {
    static const Field field{.type = kFieldType<T>, .element_size = sizeof(T)};
    return viewOf(field, {&at<T>(startOf(self) + offset), length, 1, sizeof(T), true}, self);
  };
  const auto put = [offset, length, fewest](uintptr_t start, nb::handle value) {
    const std::vector<T> numbers = plainNumbers<T>(value);
    if (std::ssize(numbers) < fewest || std::ssize(numbers) > length) return false;
    std::ranges::copy(numbers, &at<T>(start + offset));
    return true;
  };
  return nb::make_tuple(getter(hint, get), setter(general, put));
}

// It gives a copy of the class `type`, which knows where to write its changes.
template <class T>
nb::tuple vectorAccessors(const std::string& hint, size_t offset, nb::handle general,
                          nb::handle type) {
  type.inc_ref();
  const auto get = [offset, general, type](nb::handle self) {
    const std::vector<T>& numbers = *at<std::vector<T>*>(startOf(self) + offset);
    nb::object copy = copyOfNumbers(type, kFieldType<T>, numbers.data(), std::ssize(numbers));
    slots.source.set(copy, nb::make_tuple(general, self));
    return copy;
  };
  const auto put = [offset](uintptr_t start, nb::handle value) {
    std::vector<T> numbers = plainNumbers<T>(value);
    if (numbers.empty()) return false;
    *at<std::vector<T>*>(start + offset) = std::move(numbers);
    return true;
  };
  return nb::make_tuple(getter(hint, get), setter(general, put));
}

nb::tuple stringAccessors(const std::string& hint, size_t offset, nb::handle general) {
  const auto get = [offset](nb::handle self) -> const mjString& {
    return *at<mjString*>(startOf(self) + offset);
  };
  const auto put = [offset](uintptr_t start, nb::handle value) {
    return nb::try_cast(value, *at<mjString*>(start + offset));
  };
  return nb::make_tuple(getter(hint, get), setter(general, put));
}

// Of a struct that another holds or points to. `classes` has its class by the time it is used.
nb::object innerGetter(const std::string& hint, size_t offset, bool pointer, nb::handle classes,
                       nb::handle kind) {
  classes.inc_ref();
  kind.inc_ref();
  return getter(hint, [=](nb::handle self) {
    const uintptr_t member = startOf(self) + offset;
    const nb::object type = classes[kind];
    return newStruct(type, pointer ? at<uintptr_t>(member) : member, self, nb::none());
  });
}

void bindAccessors(nb::module_& module) {
  module.def("number_double", numberAccessors<double>);
  module.def("number_float", numberAccessors<float>);
  module.def("number_int", numberAccessors<int>);
  module.def("number_mjtSize", numberAccessors<mjtSize>);
  module.def("number_mjtBool", numberAccessors<bool>);
  module.def("number_mjtByte", numberAccessors<mjtByte>);
  module.def("array_double", arrayAccessors<double>);
  module.def("array_float", arrayAccessors<float>);
  module.def("array_int", arrayAccessors<int>);
  module.def("vector_mjDoubleVec", vectorAccessors<double>);
  module.def("vector_mjFloatVec", vectorAccessors<float>);
  module.def("vector_mjIntVec", vectorAccessors<int>);
  module.def("enum", enumAccessors);
  module.def("string", stringAccessors);
  module.def("inner", innerGetter);
  module.def("start_of", startOf);
}

void bindWrapping(nb::module_& module) {
  module.def("set_classes", [](nb::handle record, nb::handle vector) {
    slots = {{record, "_start"}, {record, "_own"}, {record, "_keeper"}, {vector, "_source"}};
  });
  module.def(
      "world_of",
      [](nb::handle spec) { return wrap(&nb::cast<Spec&>(slots.keeper.get(spec)).world(), spec); },
      nb::sig("def world_of(self) -> MjsBody"));
  module.def("children", [](const std::string& hint, int type) {
    return getter(hint, [type](nb::handle self) {
      return wrapAll(liveElement(self), type, false, slots.keeper.get(self));
    });
  });
  module.def("set_class_of_kind",
             [](int type, nb::handle kind) { Wrappers::all().classes[type] = kind.inc_ref(); });
  module.def("wrap", wrap, "element"_a.none(), "spec"_a);
  module.def("element_of", liveElement, nb::rv_policy::reference);
  module.def(
      "name_of", [](nb::handle self) -> auto& { return evenIfDeleted(self).name; },
      nb::sig("def name_of(self) -> str"));
  module.def("rename", [](nb::handle self, const std::string& name) {
    try {
      setName(liveElement(self), name);
    } catch (const Error& error) {
      raiseValueError(error.what());
    }
  });
  module.def("id_of", [](nb::handle self) {
    Element& element = evenIfDeleted(self);
    return isDeleted(element) ? -1 : element.id;
  });
  const auto related = [&](const char* name, auto relative) {
    module.def(name, [relative](nb::handle self) {
      return wrap(relative(liveElement(self)), slots.keeper.get(self));
    });
  };
  related("parent_of", [](Element& element) { return element.parent; });
  related("frame_of", [](Element& element) { return element.frame; });
  related("class_of", [](Element& element) { return &classOf(element); });
}

template <class T>
void bindContainer(nb::module_& module, const std::string& type) {
  module.def(("get_" + type).c_str(), [](uintptr_t address) -> const T& { return at<T>(address); });
  module.def(("set_" + type).c_str(),
             [](uintptr_t address, T value) { at<T>(address) = std::move(value); });
}

template <class T>
void bindBytes(nb::module_& module, const std::string& type) {
  module.def(("get_" + type).c_str(), [](uintptr_t address) {
    const auto& list = at<std::vector<T>>(address);
    return nb::bytes(list.data(), list.size() * sizeof(T));
  });
  module.def(("set_" + type).c_str(), [](uintptr_t address, const nb::bytes& bytes) {
    const std::span values(static_cast<const T*>(bytes.data()), bytes.size() / sizeof(T));
    at<std::vector<T>>(address).assign(values.begin(), values.end());
  });
}

template <class T>
void bindRecordAt(nb::module_& module, const std::string& type) {
  module.def(("view_" + type).c_str(), [](const std::string& hint, size_t offset) {
    return getter(hint, [offset](nb::handle self) {
      return nb::cast(&at<T>(startOf(self) + offset), nb::rv_policy::reference_internal, self);
    });
  });
  module.def(("copy_" + type).c_str(),
             [](uintptr_t address, const T& value) { at<T>(address) = value; });
}

}  // namespace

uintptr_t structOf(Element& element) {
  if (element.elemtype == mjOBJ_MODEL) return addressOf(static_cast<mjSpec*>(element.owner));
  if (element.elemtype == mjOBJ_DEFAULT)
    return addressOf(static_cast<mjsDefault*>(static_cast<ClassHandle*>(&element)));
  uintptr_t address = 0;
  withType(element,
           [&]<class N>(N& node) { address = addressOf(static_cast<typename N::Struct*>(&node)); });
  return address;
}

void prepareToUse(Spec& spec, int type) {
  if (!isInTree(static_cast<mjtObj>(type))) removeDependents(spec);
  if (type == mjOBJ_KEY) spec.keys_are_split = false;
}

bool isDeleted(Element& element) {
  prepareToUse(*element.owner, element.elemtype);
  return element.isDeleted();
}

nb::object wrap(Element* element, nb::handle spec) {
  return element ? Wrappers::all().of(*element, spec) : nb::none();
}

nb::list wrapAll(Element& container, int type, bool deep, nb::handle spec) {
  prepareToUse(*container.owner, type);
  nb::list found;
  for (Element* element : elementsIn(container, static_cast<mjtObj>(type), deep))
    found.append(wrap(element, spec));
  return found;
}

void bindSpecMembers(nb::module_& editing) {
  bindAccessors(editing);
  bindWrapping(editing);
  bindContainer<mjString>(editing, "mjString");
  bindContainer<mjStringVec>(editing, "mjStringVec");
  bindContainer<mjIntVecVec>(editing, "mjIntVecVec");
  bindContainer<mjFloatVecVec>(editing, "mjFloatVecVec");
  bindBytes<int>(editing, "mjIntVec");
  bindBytes<float>(editing, "mjFloatVec");
  bindBytes<double>(editing, "mjDoubleVec");
  bindBytes<std::byte>(editing, "mjByteVec");
  bindRecordAt<mjOption>(editing, "mjOption");
  bindRecordAt<mjVisual>(editing, "mjVisual");
  bindRecordAt<mjStatistic>(editing, "mjStatistic");
  bindRecordAt<mjLROpt>(editing, "mjLROpt");
}

}  // namespace supple::python
