// The elements of MJCF that a program can apply to a spec which exists already.
#include "compiler/build/flexcomp.h"
#include "compiler/edit/editing.h"
#include "compiler/xml/reader.h"

namespace supple {

void applyShortcut(mjsActuator& actuator, const std::string& tag,
                   const AttributeTexts& attributes) {
  const auto* variant = variantNamed<mjsActuator>(tag);
  if (!variant) fail("<{}> is not an actuator", tag);
  const XmlNode node{{.tag = tag}, attributes};
  AttributeReader reader(node);
  mjsActuator changed = actuator;  // so that a failure changes nothing
  readVariant(node, *variant, reader, changed);
  actuator = changed;
}

Flex& addFlexcomp(Body& body, const AttributeTexts& attributes) {
  Spec& spec = *body.owner;
  const XmlNode node{{.tag = "flexcomp"}, attributes};
  AttributeReader reader(node);
  const std::string name = reader.takeText("name");
  Owned<mjsFlex> values(initialValues<mjsFlex>());
  FlexRecipe recipe;
  reader.fill<mjsFlex>(attributesOf<mjsFlex>(), values)
      .fill<mjsFlex>(kFlexElasticityAttributes, values)
      .fill(kFlexcompAttributes, recipe)
      .fill(kFlexcompEdgeAttributes, recipe)
      .finish();
  Flex& flex = spec.add<Flex>(values);
  flex.name = name;
  flex.source = node.source;
  spec.forgetNames();
  try {
    expandFlexcomp(spec, flex, recipe, {&body, nullptr, kMainClass}, spec.files.get());
  } catch (const Error&) {
    spec.discard(flex);
    throw;
  }
  return flex;
}

}  // namespace supple
