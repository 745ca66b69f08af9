// The objects behind the public spec structs.
#pragma once

#include <supple/editing.h>
#include <supple/spec.h>

#include <cmath>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/base/error.h"

namespace supple {

// Where an element was written.
struct Source {
  std::shared_ptr<const std::string> file;
  int line = 0;
  std::string tag;
};

// An error in a model, with the place already in its message.
class ModelError : public Error {
 public:
  ModelError(const Source& source, const std::string& name, const std::string& cause);
};

// Runs `work`. An Error that names no place is given this one.
template <class Work>
decltype(auto) blame(const Source& source, const std::string& name, Work work) {
  try {
    return work();
  } catch (const ModelError&) {
    throw;
  } catch (const Error& error) {
    throw ModelError(source, name, error.what());
  }
}

// A public struct that owns the strings and vectors which it points to. It starts as zeros.
// owned.cc has the instances, which every file would otherwise compile again.
template <class S>
struct Owned : S {
  Owned();
  Owned(const Owned& other);
  Owned& operator=(const Owned&) = delete;
  ~Owned();
};

// The values of a struct, with null for each string and vector.
template <class S>
S withoutPointers(const S& values);

struct Body;
struct Spec;
template <class S>
struct Node;
using Frame = Node<mjsFrame>;

struct Element;
using ElementList = std::list<std::unique_ptr<Element>>;

// The id of an element that has been deleted. Its memory stays, so a stale pointer is harmless.
constexpr int kDeletedId = -2;

struct Element : mjsElement {
  Element();
  Element(const Element& other);
  Element& operator=(const Element&) = delete;
  virtual ~Element();

  bool isDeleted() const { return id == kDeletedId; }

  std::string name;
  Source source;
  std::string class_name;
  Spec* owner = nullptr;
  const Spec* origin = nullptr;  // whose compiler options and folder apply
  Body* parent = nullptr;
  Frame* frame = nullptr;
  int id = -1;  // in the last compiled model
  std::map<std::string, std::shared_ptr<const void>> user_values;
  ElementList::iterator slot;  // in its owner's list
};

// Throws the error again with the element's place and its `info`, unless it has a place already.
[[noreturn]] void rethrowAbout(const Element& element, const Error& error);

template <class Work>
decltype(auto) blame(const Element& element, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    rethrowAbout(element, error);
  }
}

template <class S>
struct Node : Element, Owned<S> {
  using Struct = S;
  explicit Node(const Owned<S>& values) : Owned<S>(values) {}
};

struct Body : Node<mjsBody> {
  using Node::Node;
  std::vector<Element*> children;  // of every kind, frames included, in the order written
  bool is_new_link = false;        // of a URDF, and not yet compiled
};

struct PathObject {
  bool isSpool() const { return !std::isnan(wrap.turns); }

  mjtWrap type;  // a geom is a mjWRAP_SPHERE until its shape is known
  std::string target, side_site;
  double number = 0;  // coefficient or divisor
  Source source;
  mjsWrap wrap{.turns = NAN};  // its numbers always hold, and the rest once wrapAt has given it out
};

struct Tendon : Node<mjsTendon> {
  using Node::Node;
  std::deque<PathObject> path;                    // whose objects stay where they are as it grows
  std::vector<std::shared_ptr<Element>> handles;  // of the path's objects, made when asked for
};

struct Mesh : Node<mjsMesh> {
  using Node::Node;
  // The shape that its vertices were generated as, if any.
  std::string builtin;
  std::vector<double> params;
  // Row by row, a map that follows `scale`, while a frame stretches it across its own axes.
  std::vector<double> stretch;
};

struct Skin : Node<mjsSkin> {
  using Node::Node;
  std::string prefix;  // from attaching, for the names of the bones in its file
};

struct Flex : Node<mjsFlex> {
  using Node::Node;
  // Of a flexcomp with pins. Points in its body, in the world or in no named body are given in this
  // frame, and go where it is copied.
  Frame* anchor = nullptr;
};

struct Sensor : Node<mjsSensor> {
  using Node::Node;
  bool is_echo = false;  // a copy, made by replicating, of a sensor that names no object
};

// A keyframe of an attached model holds its numbers by element, since their addresses change.
struct KeyPart {
  const Element* owner;
  mjDoubleVec* mjsKey::*array;
  std::vector<double> values;
};

// How many of the numbers in one array of a keyframe are an element's.
struct KeySpan {
  const Element* owner;
  mjDoubleVec* mjsKey::*array;
  int64_t count;
};

struct Key : Node<mjsKey> {
  using Node::Node;
  std::vector<KeyPart> parts;
};

// An instance of a plugin. A link finds it by its name or, if it has none, by `element`.
struct Plugin : Node<mjsPlugin> {
  using Element::name;
  using Node::Node;
  std::map<std::string, std::string> config;
  bool is_pattern = false;  // it was replicated, and stays only if something still links to it
};

template <class N>
constexpr bool kLinksToPlugin = requires(N node) {
  node.plugin;
};

inline bool hasMeshShape(mjtGeom type) { return type == mjGEOM_MESH || type == mjGEOM_SDF; }

using Joint = Node<mjsJoint>;
using Geom = Node<mjsGeom>;
using Site = Node<mjsSite>;
using Camera = Node<mjsCamera>;
using Light = Node<mjsLight>;

using HeightField = Node<mjsHField>;

using Texture = Node<mjsTexture>;
using Material = Node<mjsMaterial>;
using Pair = Node<mjsPair>;
using Exclude = Node<mjsExclude>;
using Equality = Node<mjsEquality>;
using Actuator = Node<mjsActuator>;
using Numeric = Node<mjsNumeric>;
using Text = Node<mjsText>;
using Tuple = Node<mjsTuple>;
using SpringBone = Node<mjsSpringBone>;

}  // namespace supple
