// A whole model before compilation.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "compiler/spec/kinds.h"

namespace supple {

// The values that the elements of a default class start from.
using DefaultClass =
    std::tuple<Owned<mjsJoint>, Owned<mjsGeom>, Owned<mjsSite>, Owned<mjsCamera>, Owned<mjsLight>,
               Owned<mjsFlex>, Owned<mjsMesh>, Owned<mjsTexture>, Owned<mjsMaterial>,
               Owned<mjsPair>, Owned<mjsEquality>, Owned<mjsTendon>, Owned<mjsActuator>>;

template <class S>
constexpr bool kHasDefaults = []<class... Member>(std::tuple<Member...>*) {
  return (std::is_same_v<Member, Owned<S>> || ...);
}(static_cast<DefaultClass*>(nullptr));

constexpr const char* kMainClass = "main";

using TypedName = std::pair<mjtObj, std::string>;
using NameSet = std::set<TypedName>;

class MemoryFiles;

// The members of a spec that are copied with it, its elements aside.
struct SpecContents : Owned<mjSpec> {
  explicit SpecContents(const Owned<mjSpec>& settings);
  SpecContents(const SpecContents& other);
  SpecContents& operator=(const SpecContents&) = delete;
  ~SpecContents();

  std::set<std::string> extensions;  // the plugins that it declares
  std::map<std::string, DefaultClass> classes;
  std::map<std::string, std::string> class_parents;
  std::map<std::string, std::shared_ptr<Spec>> models;  // for attaching
  std::vector<std::shared_ptr<const Spec>> origins;     // of what the program has attached
  // The text of each global setting that was written, by tag and attribute.
  std::map<std::pair<std::string, std::string>, std::string> settings;
  Source source;
  // The files in memory that it was last read or compiled with. Saving needs them again.
  std::shared_ptr<MemoryFiles> files;
  bool attaches_copies = false;
  bool echoes_sensors = true;  // see Graft
};

// What a spec keeps of the elements that attaching has moved out of it.
struct Departures {
  // By their old names. The pointers are only compared, since another spec owns what they lead to.
  std::multimap<TypedName, const Element*> elements;
  std::vector<KeySpan> key_layout;  // that its keyframes were written for
};

// Elements of the tree that cannot be reached from the world are not part of the model.
struct Spec : SpecContents {
  // These have no elements, not even a world: see makeSpec and copySpec.
  Spec();
  explicit Spec(const SpecContents& contents);
  Spec(const Spec&) = delete;
  Spec& operator=(const Spec&) = delete;
  ~Spec();

  // In the order in which they were added. It is empty for a type that is not a kind of element.
  const ElementList& listOf(mjtObj type) const;
  template <class N>
  ElementsOf<N> all() {
    return ElementsOf<N>(listOf(kObjectType<N>));
  }
  template <class N>
  ElementsOf<const N> all() const {
    return ElementsOf<const N>(listOf(kObjectType<N>));
  }
  // Of every kind, in the order of the kinds.
  std::vector<Element*> elements() const;
  int64_t elementCount() const;
  Body& world();

  template <class N>
  N& add(const Owned<typename N::Struct>& values, Body* parent = nullptr, Frame* frame = nullptr) {
    N* node = new N(values);
    node->element = node;
    node->elemtype = kObjectType<N>;
    adopt(node, parent, frame);
    return *node;
  }
  // The copy of a body starts without children.
  Element& addCopy(const Element& original, Body* parent, Frame* frame);
  // Takes an element from its owner. Neither this nor `discard` changes any body's children.
  void take(Element& element);
  void discard(Element& element);
  // For an element outside the tree that no program has seen. Its memory is freed.
  void destroy(Element& element);

  // By an index, which is made when it is first needed. It can miss a name that was assigned
  // directly since then, but never gives a wrong element.
  Element* findIndexed(mjtObj type, const std::string& name);
  void indexName(Element& element);
  void forgetNames();

  Element handle;
  std::map<std::string, std::shared_ptr<Element>> class_handles;
  std::unique_ptr<Departures> departures;  // null unless it was attached, in whole or in part
  // Set while the elements that refer to deleted ones have yet to be deleted.
  std::optional<NameSet> deleted_names;
  // Spares a run of edits from looking at every keyframe. Whatever may write to one clears it.
  bool keys_are_split = false;
  std::string error;  // of the last compilation or edit
  std::vector<std::string> warnings;
  std::vector<double> timers;  // of the last compilation, by mjtCTimer

 private:
  struct NameIndex;

  void adopt(Element* element, Body* parent, Frame* frame);

  std::array<ElementList, std::size(Kinds::kTypes)> lists_;
  ElementList discarded_;  // so that a stale pointer is harmless
  std::unique_ptr<NameIndex> name_index_;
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
