// <flex> and <flexcomp>.
#include "compiler/build/flexcomp.h"
#include "compiler/xml/reader.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// `recipe` is null under <flex>.
void readParts(const XmlNode& node, Flex& flex, FlexRecipe* recipe) {
  forEachChild(node, [&](const XmlNode& child) {
    AttributeReader attributes(child);
    if (child.tag() == "contact") {
      attributes.fill<mjsFlex>(kFlexContactAttributes, flex);
    } else if (child.tag() == "elasticity") {
      attributes.fill<mjsFlex>(kFlexElasticityAttributes, flex);
    } else if (child.tag() == "edge") {
      attributes.fill<mjsFlex>(kFlexEdgeAttributes, flex);
      if (recipe) attributes.fill(kFlexcompEdgeAttributes, *recipe);
    } else if (child.tag() == "pin" && recipe) {
      attributes.fill(kPinAttributes, *recipe);
    } else {
      rejectElement(child, node);
    }
    attributes.finish();
    rejectChildren(child);
  });
}

}  // namespace

void Reader::readFlex(const XmlNode& node) {
  AttributeReader attributes(node);
  Flex& flex = create<Flex>(node, attributes, {});
  attributes.fill<mjsFlex>(attributesOf<mjsFlex>(), flex)
      .fill<mjsFlex>(kFlexMeshAttributes, flex)
      .finish();
  readParts(node, flex, nullptr);
}

void Reader::readFlexcomp(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  Flex& flex = create<Flex>(node, attributes, {});
  FlexRecipe recipe;
  attributes.fill<mjsFlex>(attributesOf<mjsFlex>(), flex)
      .fill(kFlexcompAttributes, recipe)
      .finish();
  readParts(node, flex, &recipe);
  Frame* frame = hasQuirk(spec_->option, quirk::kFlexcompIgnoresFrame) ? nullptr : place.frame;
  expandFlexcomp(*spec_, flex, recipe, {place.body, frame, place.class_name}, files_);
}

}  // namespace supple
