// <flex> and <flexcomp>.
#include "compiler/build/flexcomp.h"
#include "compiler/spec/pose.h"
#include "compiler/xml/reader.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// A frame at the same place that has no scale.
Frame* withoutScale(Spec& spec, Frame* frame) {
  bool scales = false;
  for (const Frame* outer = frame; outer; outer = outer->frame) scales |= isScaling(*outer);
  if (!scales) return frame;
  Frame& plain = spec.add<Frame>(initialValues<mjsFrame>(), frame->parent);
  setPose(plain, poseInBody(frame));
  return &plain;
}

}  // namespace

void Reader::readFlexParts(const XmlNode& node, mjsFlex& flex, FlexRecipe* recipe) {
  // What looks like a list of materials may be the name of one.
  if (const std::string* name = node.find("material"); name && flex.material->size() > 1) {
    if (std::ranges::count(spec_->all<Material>(), *name, &Material::name))
      *flex.material = {*name};
  }
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() == "plugin" && recipe) return readPluginLink(child, recipe->plugin);
    AttributeReader attributes(child);
    if (child.tag() == "contact") {
      attributes.fill(kFlexContactAttributes, flex);
    } else if (child.tag() == "elasticity") {
      attributes.fill(kFlexElasticityAttributes, flex);
    } else if (child.tag() == "edge") {
      attributes.fill(kFlexEdgeAttributes, flex);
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

void Reader::readFlex(const XmlNode& node) {
  AttributeReader attributes(node);
  Flex& flex = create<Flex>(node, attributes, {});
  attributes.fill<mjsFlex>(attributesOf<mjsFlex>(), flex)
      .fill<mjsFlex>(kFlexMeshAttributes, flex)
      .finish();
  readFlexParts(node, flex, nullptr);
}

void Reader::readFlexcomp(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  Flex& flex = create<Flex>(node, attributes, {.class_name = place.class_name});
  FlexRecipe recipe = readRecipe(node, attributes, flex);
  recipe.states_shading |= classes_with_shading_.contains(flex.class_name);
  attributes.finish();
  readFlexParts(node, flex, &recipe);
  Frame* frame = hasQuirk(spec_->option, quirk::kFlexcompIgnoresFrame) ? nullptr : place.frame;
  if (hasQuirk(spec_->option, quirk::kScalingOverlooks)) frame = withoutScale(*spec_, frame);
  expandFlexcomp(*spec_, flex, recipe, {place.body, frame, place.class_name}, files_);
}

FlexRecipe readRecipe(const XmlNode& node, AttributeReader& attributes, mjsFlex& flex) {
  FlexRecipe recipe;
  attributes.fill(attributesOf<mjsFlex>(), flex).fill(kFlexcompAttributes, recipe);
  recipe.states_dim = node.find("dim");
  recipe.states_shading = node.find("flatskin");
  if (!recipe.mesh.empty() && !node.find("type")) recipe.type = FlexRecipe::kMesh;
  return recipe;
}

}  // namespace supple
