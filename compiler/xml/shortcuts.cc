// The elements of MJCF that a program can apply to a spec which exists already.
#include "compiler/build/flexcomp.h"
#include "compiler/edit/editing.h"
#include "compiler/xml/reader.h"

namespace supple {

void applyShortcut(mjsActuator& actuator, const std::string& tag,
                   const AttributeTexts& attributes) {
  if (!variantNamed<mjsActuator>(tag)) fail("<{}> is not an actuator", tag);
  // The values of a default class do not know their spec.
  const std::unique_ptr<Spec> blank = actuator.element ? nullptr : makeSpec();
  const Spec& spec = blank ? *blank : *static_cast<Element*>(actuator.element)->owner;
  const XmlNode node{{.tag = tag}, attributes};
  AttributeReader reader(node);
  mjsActuator changed = actuator;  // so that a failure changes nothing
  readActuator(node, reader, changed, spec, "");
  actuator = changed;
}

Flex& addFlexcomp(Body& body, const AttributeTexts& attributes, const ClassHandle* defaults) {
  Spec& spec = *body.owner;
  if (defaults && defaults->owner != &spec) fail("the default class does not belong to this spec");
  const XmlNode node{{.tag = "flexcomp"}, attributes};
  const ClassHandle& of_body = classOf(body);
  auto& flex =
      static_cast<Flex&>(addElement(spec.handle, mjOBJ_FLEX, defaults ? defaults : &of_body));
  flex.source = node.source;
  spec.forgetNames();
  try {
    AttributeReader reader(node);
    flex.name = reader.takeText("name");
    FlexRecipe recipe = readRecipe(node, reader, flex);
    reader.fill<mjsFlex>(kFlexElasticityAttributes, flex)
        .fill(kFlexcompEdgeAttributes, recipe)
        .finish();
    if (recipe.mesh.empty() && findElement(spec.handle, mjOBJ_MESH, recipe.file)) {
      recipe.mesh = std::exchange(recipe.file, "");
      if (!node.find("type")) recipe.type = FlexRecipe::kMesh;
    }
    expandFlexcomp(spec, flex, recipe, {&body, nullptr, of_body.name}, spec.files.get());
  } catch (const Error&) {
    spec.discard(flex);
    throw;
  }
  return flex;
}

}  // namespace supple
