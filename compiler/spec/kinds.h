// The kinds of element, and ways to do something for each.
#pragma once

#include <iterator>

#include "compiler/spec/element.h"

namespace supple {

template <class N, mjtObj kObject>
struct Kind {
  using Type = N;
  static constexpr mjtObj kType = kObject;
};

// A std::tuple would do, at a cost of seconds to each file that is compiled.
template <class... K>
struct KindList : K... {
  static constexpr mjtObj kTypes[] = {K::kType...};

  template <class Visit>
  static constexpr void forEach(Visit& visit) {
    (visit.template operator()<typename K::Type>(), ...);
  }

  template <template <class> class Container>
  struct Containers : Container<typename K::Type>... {};
};

// Every kind of element. One may refer only to those before it, cameras, lights and tuples aside.
using Kinds =
    KindList<Kind<Plugin, mjOBJ_PLUGIN>, Kind<Texture, mjOBJ_TEXTURE>,
             Kind<Material, mjOBJ_MATERIAL>, Kind<Mesh, mjOBJ_MESH>,
             Kind<HeightField, mjOBJ_HFIELD>, Kind<Frame, mjOBJ_FRAME>, Kind<Body, mjOBJ_BODY>,
             Kind<Joint, mjOBJ_JOINT>, Kind<Geom, mjOBJ_GEOM>, Kind<Site, mjOBJ_SITE>,
             Kind<Camera, mjOBJ_CAMERA>, Kind<Light, mjOBJ_LIGHT>, Kind<Flex, mjOBJ_FLEX>,
             Kind<Skin, mjOBJ_SKIN>, Kind<SpringBone, mjOBJ_SPRINGBONE>, Kind<Pair, mjOBJ_PAIR>,
             Kind<Exclude, mjOBJ_EXCLUDE>, Kind<Tendon, mjOBJ_TENDON>,
             Kind<Equality, mjOBJ_EQUALITY>, Kind<Actuator, mjOBJ_ACTUATOR>,
             Kind<Sensor, mjOBJ_SENSOR>, Kind<Numeric, mjOBJ_NUMERIC>, Kind<Text, mjOBJ_TEXT>,
             Kind<Tuple, mjOBJ_TUPLE>, Kind<Key, mjOBJ_KEY>>;

// For explicit instances, which no template can make: their structs, but for mjsPlugin.
// clang-format off
#define SUPPLE_FOR_EACH_STRUCT(X)                                                              \
  X(mjsTexture); X(mjsMaterial); X(mjsMesh); X(mjsHField); X(mjsFrame); X(mjsBody);            \
  X(mjsJoint); X(mjsGeom); X(mjsSite); X(mjsCamera); X(mjsLight); X(mjsFlex); X(mjsSkin);      \
  X(mjsSpringBone); X(mjsPair); X(mjsExclude); X(mjsTendon); X(mjsEquality); X(mjsActuator);   \
  X(mjsSensor); X(mjsNumeric); X(mjsText); X(mjsTuple); X(mjsKey)
// clang-format on

// Calls visit.template operator()<N>() for each kind.
template <class Visit>
constexpr void forEachKind(Visit visit) {
  Kinds::forEach(visit);
}

template <class N, mjtObj kObject>
constexpr mjtObj objectTypeOf(Kind<N, kObject> /*kind*/) {
  return kObject;
}

template <class N>
constexpr mjtObj kObjectType = objectTypeOf<N>(Kinds());

// The place of a type among the kinds, or -1.
constexpr int kindIndex(mjtObj type) {
  for (int i = 0; i < std::ssize(Kinds::kTypes); i++) {
    if (Kinds::kTypes[i] == type) return i;
  }
  return -1;
}

// Whether elements of a kind live in bodies.
constexpr bool isInTree(mjtObj type) { return type <= mjOBJ_LIGHT || type == mjOBJ_FRAME; }

template <class N>
constexpr bool kInTree = isInTree(kObjectType<N>);

// Null if the element is of another kind.
template <class N>
N* ifKind(Element* element) {
  return element && element->elemtype == kObjectType<N> ? static_cast<N*>(element) : nullptr;
}

// Calls visit with an element as its own type.
template <class Visit>
void withType(Element& element, Visit visit) {
  forEachKind([&]<class N>() {
    if (element.elemtype == kObjectType<N>) visit(static_cast<N&>(element));
  });
}

// One Container<N> for each kind.
template <template <class> class Container>
class PerKind {
 public:
  template <class N>
  Container<N>& all() {
    return containers_;
  }
  template <class N>
  const Container<N>& all() const {
    return containers_;
  }

 private:
  Kinds::Containers<Container> containers_;
};

// A list of elements that are all of one kind, seen as that kind.
template <class N>
class ElementsOf {
 public:
  struct Iterator {
    using value_type = N;
    using difference_type = std::ptrdiff_t;

    N& operator*() const { return static_cast<N&>(**slot); }
    N* operator->() const { return &**this; }
    Iterator& operator++() {
      ++slot;
      return *this;
    }
    Iterator operator++(int) { return {slot++}; }
    bool operator==(const Iterator&) const = default;

    ElementList::const_iterator slot;
  };

  explicit ElementsOf(const ElementList& list) : list_(list) {}

  Iterator begin() const { return {list_.begin()}; }
  Iterator end() const { return {list_.end()}; }
  size_t size() const { return list_.size(); }
  bool empty() const { return list_.empty(); }

 private:
  const ElementList& list_;
};

}  // namespace supple
