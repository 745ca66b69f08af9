#include "compiler/save/actuators.h"

#include "compiler/elements/dc_motor.h"
#include "compiler/save/flatten.h"
#include "compiler/save/rows.h"
#include "compiler/spec/blocks.h"
#include "compiler/xml/reader.h"

namespace supple {
namespace {

XmlNode asGeneral(mjsActuator actuator, mjsActuator start, bool in_default) {
  XmlNode node{{.tag = actuator.plugin.active ? "plugin" : "general"}};
  // MuJoCo counts the states of a motor only under <dcmotor>.
  if (actuator.dyntype == mjDYN_DCMOTOR && !in_default) actuator.actdim = activationCount(actuator);
  if (actuator.gaintype != start.gaintype) start.ctrlspec = 0;  // as reading that makes it
  writeRows(node, attributesOf<mjsActuator>(), actuator, start, in_default);
  writeRows(node, variantNamed<mjsActuator>(node.tag())->attributes, actuator, start, in_default);
  return node;
}

bool areAlike(const mjsActuator& a, const mjsActuator& b) {
  const mjsActuator& plain = initialValues<mjsActuator>();
  return asGeneral(a, plain, true).attributes == asGeneral(b, plain, true).attributes;
}

// Its limit on torque is one of the figures, so `start` gets that too.
void writeDatasheet(XmlNode& node, const mjsActuator& motor, mjsActuator& start) {
  const auto sheetOf = [](const mjsActuator& actuator) {
    Datasheet sheet(actuator);
    if (actuator.forcelimited == mjLIMITED_TRUE) sheet.saturation[0] = actuator.forcerange[1];
    return sheet;
  };
  writeRows(node, kDatasheetAttributes, sheetOf(motor), sheetOf(start));
  if (!node.find("saturation")) return;
  std::ranges::copy(motor.forcerange, start.forcerange);
  start.forcelimited = motor.forcelimited;
}

std::optional<XmlNode> asShortcut(const mjsActuator& actuator, const Owned<mjsActuator>& inherited,
                                  const Spec& spec, const std::string& class_name,
                                  bool in_default) {
  if (savesCanonically(spec) || actuator.plugin.active || actuator.type <= mjACTUATOR_GENERAL ||
      actuator.type > mjACTUATOR_DCMOTOR) {
    return {};
  }
  const Variant<mjsActuator>& variant = variantsOf<mjsActuator>()[actuator.type];
  mjsActuator start = inherited;
  startActuator(start, variant, spec, class_name);
  // A damper's and an adhesion's switch is always set.
  if (actuator.type == mjACTUATOR_DAMPER || actuator.type == mjACTUATOR_ADHESION)
    start.ctrllimited = mjLIMITED_TRUE;
  XmlNode node{{.tag = variant.tag}};
  if (actuator.type == mjACTUATOR_DCMOTOR) writeDatasheet(node, actuator, start);
  writeRows(node, attributesOf<mjsActuator>(), actuator, start, in_default);
  writeRows(node, variant.attributes, actuator, start, in_default);

  Owned<mjsActuator> again(inherited);
  try {
    AttributeReader attributes(node, in_default);
    readActuator(node, attributes, again, spec, class_name);
  } catch (const Error&) {
    return {};
  }
  return areAlike(again, actuator) ? std::optional(node) : std::nullopt;
}

}  // namespace

void writeActuator(XmlNode& node, const mjsActuator& actuator, const Owned<mjsActuator>& inherited,
                   const Spec& spec, const std::string& class_name) {
  std::optional<XmlNode> written = asShortcut(actuator, inherited, spec, class_name, false);
  if (!written) written = asGeneral(actuator, inherited, false);
  node.source.tag = written->tag();
  node.attributes.insert(node.attributes.end(), written->attributes.begin(),
                         written->attributes.end());
}

// While a class is read, it still has the values of the one around it.
void writeDefaultActuator(XmlNode& parent, mjsActuator& values, const Owned<mjsActuator>& outer,
                          const Spec& spec, const std::string& class_name) {
  const auto around = spec.class_parents.find(class_name);
  const std::string outer_name = around == spec.class_parents.end() ? "" : around->second;
  XmlNode general = asGeneral(values, outer, true);
  if (general.attributes.empty() && (values.type == outer.type || savesCanonically(spec))) {
    values.type = outer.type;
    return;
  }
  std::optional<XmlNode> shortcut = asShortcut(values, outer, spec, outer_name, true);
  if (!shortcut) values.type = mjACTUATOR_GENERAL;
  parent.children.push_back(shortcut ? std::move(*shortcut) : std::move(general));
}

}  // namespace supple
