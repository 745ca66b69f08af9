// Copying part of a tree, with all that refers to it, under new names: attach and replicate.
#pragma once

#include <unordered_map>

#include "compiler/spec/references.h"

namespace supple {

// Splits each keyframe that fits the model among its elements, before an edit moves their
// addresses.
void splitKeys(Spec& spec);

class Graft {
 public:
  // `root` is a body or a frame of `source`. For a world body, its contents are meant.
  // From another model, all assets, custom data and keyframes come too.
  Graft(Spec& source, Element& root, Spec& target);

  // Fails if so many copies would exhaust memory, as nested replicates soon can.
  void checkRoomFor(long copies) const;

  void copyInto(Body& parent, Frame* frame, const std::string& prefix, const std::string& suffix);

  // The elements themselves go to the other spec, so that pointers to them stay good.
  void moveInto(Body& parent, Frame* frame, const std::string& prefix, const std::string& suffix);

  // For a part that is only a pattern. Removes the referring elements that were copied, and points
  // the keyframes of models attached inside it at the first copy.
  void retirePattern();

 private:
  void select(Element& element);
  void selectTree(Element& root);
  void selectInstances();
  template <class N>
  bool comesAlong(N& node) const;
  template <class N>
  void rename(N& node, const std::string& prefix, const std::string& suffix) const;

  Spec &source_, &target_;
  std::vector<Element*> selected_;  // containers before their contents
  std::unordered_map<const Element*, Element*> first_copies_;
  NameSet names_;  // of the selected
};

}  // namespace supple
