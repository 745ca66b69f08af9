// A whole model before compilation.
#pragma once

#include <list>
#include <map>
#include <set>
#include <tuple>

#include "compiler/spec/element.h"

namespace supple {

template <class N, mjtObj kObject>
struct Kind {
  using Type = N;
  static constexpr mjtObj kType = kObject;
};

// Every kind of element. One may refer only to those before it, cameras, lights and tuples aside.
using Kinds =
    std::tuple<Kind<Plugin, mjOBJ_PLUGIN>, Kind<Texture, mjOBJ_TEXTURE>,
               Kind<Material, mjOBJ_MATERIAL>, Kind<Mesh, mjOBJ_MESH>,
               Kind<HeightField, mjOBJ_HFIELD>, Kind<Frame, mjOBJ_FRAME>, Kind<Body, mjOBJ_BODY>,
               Kind<Joint, mjOBJ_JOINT>, Kind<Geom, mjOBJ_GEOM>, Kind<Site, mjOBJ_SITE>,
               Kind<Camera, mjOBJ_CAMERA>, Kind<Light, mjOBJ_LIGHT>, Kind<Flex, mjOBJ_FLEX>,
               Kind<Skin, mjOBJ_SKIN>, Kind<SpringBone, mjOBJ_SPRINGBONE>, Kind<Pair, mjOBJ_PAIR>,
               Kind<Exclude, mjOBJ_EXCLUDE>, Kind<Tendon, mjOBJ_TENDON>,
               Kind<Equality, mjOBJ_EQUALITY>, Kind<Actuator, mjOBJ_ACTUATOR>,
               Kind<Sensor, mjOBJ_SENSOR>, Kind<Numeric, mjOBJ_NUMERIC>, Kind<Text, mjOBJ_TEXT>,
               Kind<Tuple, mjOBJ_TUPLE>, Kind<Key, mjOBJ_KEY>>;

// Calls visit.template operator()<N>() for each kind.
template <class Visit>
constexpr void forEachKind(Visit visit) {
  std::apply([&]<class... K>(K...) { (visit.template operator()<typename K::Type>(), ...); },
             Kinds());
}

template <class N>
constexpr mjtObj kObjectType = std::apply(
    []<class... K>(K...) {
      return static_cast<mjtObj>(((std::is_same_v<typename K::Type, N> ? K::kType : 0) + ...));
    },
    Kinds());

// Whether elements of a kind live in bodies.
template <class N>
constexpr bool kInTree = kObjectType<N> <= mjOBJ_LIGHT || kObjectType<N> == mjOBJ_FRAME;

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
    return std::get<Container<N>>(containers_);
  }
  template <class N>
  const Container<N>& all() const {
    return std::get<Container<N>>(containers_);
  }

 private:
  template <class... K>
  static std::tuple<Container<typename K::Type>...> containersFor(std::tuple<K...>);
  decltype(containersFor(Kinds())) containers_;
};

// The values that the elements of a default class start from.
using DefaultClass = std::tuple<Owned<mjsJoint>, Owned<mjsGeom>, Owned<mjsSite>, Owned<mjsCamera>,
                                Owned<mjsLight>, Owned<mjsMesh>, Owned<mjsMaterial>, Owned<mjsPair>,
                                Owned<mjsEquality>, Owned<mjsTendon>, Owned<mjsActuator>>;

template <class S>
constexpr bool kHasDefaults = []<class... Member>(std::tuple<Member...>*) {
  return (std::is_same_v<Member, Owned<S>> || ...);
}(static_cast<DefaultClass*>(nullptr));

constexpr const char* kMainClass = "main";

template <class N>
using Stable = std::list<N>;

class MemoryFiles;

// The members of a spec that are copied with it.
struct SpecContents : Owned<mjSpec>, PerKind<Stable> {
  std::set<std::string> extensions;  // the plugins that it declares
  std::map<std::string, DefaultClass> classes;
  std::map<std::string, std::string> class_parents;
  std::map<std::string, std::shared_ptr<Spec>> models;  // for attaching
  std::vector<std::shared_ptr<const Spec>> origins;     // of what the program has attached
  // The text of each global setting that was written, by tag and attribute.
  std::map<std::pair<std::string, std::string>, std::string> settings;
  Source source;
  // The files in memory that it was last read or compiled with. Saving needs them again.
  std::shared_ptr<const MemoryFiles> files;
  bool attaches_copies = false;
};

// Elements of the tree that cannot be reached from the world are not part of the model.
struct Spec : SpecContents {
  Spec() : Spec(SpecContents()) {}
  // The elements still point into the original: see copySpec.
  explicit Spec(const SpecContents& contents) : SpecContents(contents) {
    element = &handle;
    handle.elemtype = mjOBJ_MODEL;
    handle.origin = handle.owner = this;
  }
  Spec(const Spec&) = delete;

  Body& world() { return all<Body>().front(); }

  // `values` is a node to copy, or only its struct. A copy starts without children.
  template <class N, class Values>
  N& add(const Values& values, Body* parent = nullptr, Frame* frame = nullptr) {
    N& node = all<N>().emplace_back(values);
    node.element = &node;
    node.elemtype = kObjectType<N>;
    node.owner = this;
    node.parent = parent;
    node.frame = frame;
    if (!node.origin) node.origin = this;
    if constexpr (std::is_same_v<N, Body>) node.children.clear();
    if (parent) parent->children.push_back(&node);
    return node;
  }

  Element handle{};
  std::map<std::string, std::shared_ptr<Element>> class_handles;
  PerKind<Stable> removed;  // so that a stale pointer is harmless
  std::string error;        // of the last compilation or edit
  std::vector<std::string> warnings;
  std::vector<double> timers;  // of the last compilation, by mjtCTimer
};

// Adds to the files that a spec keeps. `files` may be null.
void keepFiles(Spec& spec, const MemoryFiles* files);

// Calls visit(element) for all that is in a body or below it: a body, then its own elements, then
// the bodies in it. That is the order of ids.
template <class Visit>
void walkTree(Body& root, Visit visit) {
  for (std::vector<Body*> open{&root}; !open.empty();) {
    Body& body = *open.back();
    open.pop_back();
    visit(static_cast<Element&>(body));
    for (Element* child : body.children) {
      if (child->elemtype != mjOBJ_BODY) visit(*child);
    }
    for (size_t i = body.children.size(); i-- > 0;) {
      Element* child = body.children[i];
      if (child->elemtype == mjOBJ_BODY) open.push_back(static_cast<Body*>(child));
    }
  }
}

}  // namespace supple
