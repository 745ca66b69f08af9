// Fills a spec from MJCF.
#pragma once

#include "compiler/elements/flex.h"
#include "compiler/xml/attributes.h"

namespace supple {

// `files` may be null.
std::unique_ptr<Spec> readModelFile(const std::string& path, const MemoryFiles* files,
                                    bool with_visuals = false);
std::unique_ptr<Spec> readModelText(std::string text, const MemoryFiles* files);

// What the sections of one file share. Each read function takes one top-level element.
class Reader {
 public:
  // `outer` reads the model that has this one among its assets.
  Reader(const MemoryFiles* files, Reader* outer)
      : files_(files), outer_(outer), with_visuals_(outer->with_visuals_) {}
  // `with_visuals` has a URDF keep those unless it says otherwise.
  explicit Reader(const MemoryFiles* files, bool with_visuals = false)
      : files_(files), outer_(nullptr), with_visuals_(with_visuals) {}

  std::unique_ptr<Spec> read(const File& file);

 private:
  // Where the children of a body, frame or replicate go.
  struct Place {
    Body* body = nullptr;
    Frame* frame = nullptr;
    std::string class_name = kMainClass;
  };

  void checkArchiveIsWhole() const;
  void recordSettings(const XmlNode& node);
  void reconcileSettings(const Spec& attached, const Source& where);
  void readCompiler(const XmlNode& section);
  void readOption(const XmlNode& section);
  void readSize(const XmlNode& section);
  void readStatistic(const XmlNode& section);
  void readVisual(const XmlNode& section);
  void readDefaults(const XmlNode& section);
  void readClass(const XmlNode& node, const std::string& name);

  void readGroup(const XmlNode& section);
  bool readAsset(const XmlNode& node);
  bool readGrouped(const XmlNode& node, const std::string& group);
  bool readActuator(const XmlNode& node);
  bool readEquality(const XmlNode& node);
  bool readSensor(const XmlNode& node);
  void readSubmodel(const XmlNode& node);

  void readExtension(const XmlNode& node);
  Plugin& readInstance(const XmlNode& node, const std::string& plugin);
  // Takes `plugin` and `instance`, and reads the children, which configure an unnamed instance.
  void readPluginLink(const XmlNode& node, AttributeReader& attributes, mjsPlugin& link);
  // For a <plugin> that has no other attributes.
  void readPluginLink(const XmlNode& node, mjsPlugin& link);
  // For an element whose only child can be a <plugin>.
  void readPluginChild(const XmlNode& node, mjsPlugin& link);

  void readWorld(const XmlNode& section);
  void readContents(const XmlNode& node, const Place& place);
  bool readTreeElement(const XmlNode& node, const Place& place);
  template <class N>
  void readContainer(const XmlNode& node, const Place& place);
  void readFreeJoint(const XmlNode& node, const Place& place);
  void readInertial(const XmlNode& node, const Place& place);
  // `recipe` is null but for a flexcomp.
  void readFlexParts(const XmlNode& node, mjsFlex& flex, FlexRecipe* recipe);
  void readFlex(const XmlNode& node);
  void readFlexcomp(const XmlNode& node, const Place& place);
  void readReplicate(const XmlNode& node, const Place& place);
  void readAttach(const XmlNode& node, const Place& place);
  void readComposite(const XmlNode& node, const Place& place);

  const DefaultClass& classNamed(const std::string& name) const;

  Place withChildClass(AttributeReader& attributes, Place place) const;

  // Adds an element that starts from its default class, and takes its name and class.
  template <class N>
  N& create(const XmlNode& node, AttributeReader& attributes, const Place& place) {
    using S = typename N::Struct;
    const Owned<S>* start = &initialValues<S>();
    std::string class_name;
    if constexpr (kHasDefaults<S>) {
      const std::string* own_class = attributes.take("class");
      class_name = own_class ? *own_class : place.class_name;
      start = &std::get<Owned<S>>(classNamed(class_name));
    }
    N& element = spec_->add<N>(*start, place.body, place.frame);
    element.name = attributes.takeText("name");
    element.class_name = class_name;
    element.source = node.source;
    return element;
  }

  // The same, with the attributes of its table and no others.
  template <class N>
  N& readElement(const XmlNode& node, const Place& place) {
    AttributeReader attributes(node);
    N& element = create<N>(node, attributes, place);
    fillOverClass<typename N::Struct>(node, attributes, element);
    return element;
  }

  template <class S>
  void fillOverClass(const XmlNode& node, AttributeReader& attributes, S& element) const {
    if constexpr (requires { element.alt; }) yieldToQuaternion(node, element.alt);
    attributes.fill(attributesOf<S>(), element).finish();
  }
  void yieldToQuaternion(const XmlNode& node, mjsOrientation& inherited) const;

  // The same, with no children.
  template <class N>
  N& readLeaf(const XmlNode& node, const Place& place) {
    rejectChildren(node);
    return readElement<N>(node, place);
  }

  const MemoryFiles* files_;
  Reader* outer_;
  const bool with_visuals_;
  int models_read_ = 0;  // within this one, at any depth
  bool has_replicated_ = false;
  std::set<std::string> classes_with_shading_;  // those that state a flex's flatskin
  std::unique_ptr<Spec> spec_ = makeSpec();
};

// Null if no variant has the tag.
template <class S>
const Variant<S>* variantNamed(const std::string& tag) {
  const auto found = std::ranges::find(variantsOf<S>(), tag, &Variant<S>::tag);
  return found == variantsOf<S>().end() ? nullptr : &*found;
}

// What a <general>, a shortcut or a <plugin> starts from. `actuator` has the values of the class.
// With no such class, a shortcut inherits no gains.
void startActuator(mjsActuator& actuator, const Variant<mjsActuator>& variant, const Spec& spec,
                   const std::string& class_name);
// The same, and then its attributes.
void readActuator(const XmlNode& node, AttributeReader& attributes, mjsActuator& actuator,
                  const Spec& spec, const std::string& class_name);

// The attributes of a <flexcomp> itself.
FlexRecipe readRecipe(const XmlNode& node, AttributeReader& attributes, mjsFlex& flex);

void readLayers(const XmlNode& node, mjsMaterial& material);

// XML lists the rows as an image does, from the top. This turns either order into the other.
void flipElevation(HeightField& field);

}  // namespace supple
