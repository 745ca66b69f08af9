// Copying part of a tree, with all that refers to it, under new names: attach and replicate.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "compiler/spec/references.h"

namespace supple {

// What is put before and after each name.
struct Affixes {
  std::string around(const std::string& name) const { return prefix + name + suffix; }

  std::string prefix, suffix;
};

class Graft {
 public:
  // `root` is a body or a frame of `source`. For a world body, its contents are meant.
  // From another model, all assets, custom data, keyframes and default classes come too.
  // `present` names elements of the source that an earlier graft has given to the target.
  Graft(Spec& source, Element& root, Spec& target, NameSet present = {});

  // Fails if so many copies would exhaust memory, as nested replicates soon can.
  void checkRoomFor(int64_t copies) const;

  // Adds an ordinary body in place of the source's world, to graft its contents into.
  Body& addWorldAsBody(Body& parent, Frame* frame, const Affixes& affixes);

  // These give the elements that the target has gained.
  std::vector<Element*> copyInto(Body& parent, Frame* frame, const Affixes& affixes);
  // The elements themselves go to the other spec, so that pointers to them stay good. The source
  // keeps its keyframes and classes and, if it has more to attach, a copy of each asset.
  std::vector<Element*> moveInto(Body& parent, Frame* frame, const Affixes& affixes);

  // Reads the keyframes as if one `pattern` were in `parent`, and repeats them with each copy.
  void giveKeysToCopies(Body& pattern, Body& parent);
  // For a part that is only a pattern. Removes the referring elements that were copied, and points
  // the keyframes of models attached inside it at the first copy.
  void retirePattern();

 private:
  using Counterparts = std::unordered_map<const mjsElement*, Element*>;

  void select(Element& element);
  void selectTree(Element& root);
  void selectInstances();
  bool comesAlong(Element& element) const;
  void importClasses(const Affixes& affixes);
  void rename(Element& element, const Affixes& affixes);
  void copyKeys(const Counterparts& counterparts, const Affixes& affixes,
                std::vector<Element*>& gained);
  void repeatKeys(const Counterparts& counterparts, const Affixes& affixes);
  void leaveSharedCopies();
  void checkEchoes(const Affixes& affixes);

  Spec &source_, &target_;
  Body* world_body_ = nullptr;
  std::vector<Element*> selected_;  // containers before their contents; no keyframes
  std::unordered_set<const Element*> frames_;
  NameSet present_, names_;                     // the names include the selected
  std::map<std::string, std::string> classes_;  // their names in the target
  Counterparts first_copies_;
  std::vector<Key*> repeated_keys_;
};

// The names of the elements that `target` has had from `source` under the same affixes.
NameSet namesAlreadyIn(Spec& target, const Spec& source, const Affixes& affixes);

}  // namespace supple
