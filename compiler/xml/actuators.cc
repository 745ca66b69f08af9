// Reading an actuator, and what each shortcut takes from its default class.
#include "compiler/elements/dc_motor.h"
#include "compiler/xml/reader.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// The places that a shortcut's attributes fill in an array of parameters.
struct Places {
  int first = 0, count = 0;
};

struct Shortcut {
  mjtGain gain;
  Places dynprm, gainprm, biasprm;
  int declared_input = 0;
};

// In the order of mjtActuator.
constexpr Shortcut kShortcuts[] = {
    {},                                                          // general
    {mjGAIN_FIXED},                                              // motor
    {mjGAIN_FIXED, {}, {0, 1}, {2, 1}, mjINPUT_POS},             // position
    {mjGAIN_FIXED, {}, {0, 1}, {}, mjINPUT_VEL},                 // velocity
    {mjGAIN_FIXED, {}, {0, 1}, {2, 1}, mjINPUT_VEL},             // intvelocity
    {mjGAIN_AFFINE, {}, {2, 1}},                                 // damper
    {mjGAIN_FIXED, {0, 1}, {0, 1}, {0, 3}, mjINPUT_PRESSURE},    // cylinder
    {mjGAIN_MUSCLE, {0, 3}, {0, 9}},                             // muscle
    {mjGAIN_FIXED, {}, {0, 1}},                                  // adhesion
    {mjGAIN_PID, {0, 2}, {0, 1}, {1, 2}},                        // pid
    {mjGAIN_SO3, {}, {0, 1}, {2, 1}},                            // orientation
    {mjGAIN_DCMOTOR, {0, mjNDYN}, {0, mjNGAIN}, {0, mjNBIAS}}};  // dcmotor

// <plugin> counts as <general>.
mjtActuator typeOf(const Variant<mjsActuator>& variant) {
  const auto place = &variant - variantsOf<mjsActuator>().data();
  return place < std::ssize(kShortcuts) ? static_cast<mjtActuator>(place) : mjACTUATOR_GENERAL;
}

bool hasSetpoint(mjtActuator type) {
  return type == mjACTUATOR_POSITION || type == mjACTUATOR_INTVELOCITY || type == mjACTUATOR_PID;
}

// The nearest default that is the same shortcut, or a <general> with its law of gain.
std::optional<mjsActuator> gainsFor(mjtActuator type, const Spec& spec, std::string class_name) {
  while (spec.classes.contains(class_name)) {
    const mjsActuator& values = std::get<Owned<mjsActuator>>(spec.classes.at(class_name));
    if (values.type == type ||
        (values.type == mjACTUATOR_GENERAL && values.gaintype == kShortcuts[type].gain)) {
      return values;
    }
    const auto parent = spec.class_parents.find(class_name);
    if (parent == spec.class_parents.end()) break;
    class_name = parent->second;
  }
  return {};
}

void resetLaws(mjsActuator& actuator, mjtActuator type) {
  const mjsActuator& plain = initialValues<mjsActuator>();
  actuator.dyntype = plain.dyntype;
  actuator.gaintype = plain.gaintype;
  std::ranges::copy(plain.dynprm, actuator.dynprm);
  std::ranges::copy(plain.gainprm, actuator.gainprm);
  std::ranges::copy(plain.biasprm, actuator.biasprm);
  actuator.ctrlspec = plain.ctrlspec;
  actuator.actdim = plain.actdim;
  actuator.actearly = plain.actearly;
  actuator.actlimited = plain.actlimited;
  if (type == mjACTUATOR_PID) actuator.dynprm[0] = 0;
  if (hasSetpoint(type)) actuator.inheritrange = 0;
}

void takeGains(mjsActuator& actuator, mjtActuator type, const mjsActuator& source) {
  const Shortcut& shortcut = kShortcuts[type];
  const auto take = [](const Places& places, const double* from, double* to) {
    std::copy_n(from + places.first, places.count, to + places.first);
  };
  take(shortcut.dynprm, source.dynprm, actuator.dynprm);
  take(shortcut.gainprm, source.gainprm, actuator.gainprm);
  take(shortcut.biasprm, source.biasprm, actuator.biasprm);
  if (type == mjACTUATOR_POSITION && source.dyntype == mjDYN_FILTEREXACT) {
    actuator.dyntype = source.dyntype;
    actuator.dynprm[0] = source.dynprm[0];
  }
  if (type >= mjACTUATOR_PID) actuator.ctrlspec = source.ctrlspec;
  if (hasSetpoint(type)) actuator.inheritrange = source.inheritrange;
}

// Of a setpoint's range and `inheritrange`, the one that is written overrides the class's other.
void settleRange(const XmlNode& node, mjsActuator& actuator) {
  const bool integrates = actuator.type == mjACTUATOR_INTVELOCITY;
  const bool has_range = integrates ? node.find("actrange") != nullptr
                                    : node.find("ctrlrange") || node.find("posrange");
  const bool inherits = node.find("inheritrange");
  if (has_range && !inherits) actuator.inheritrange = 0;
  if (inherits && !has_range && actuator.inheritrange > 0)
    std::ranges::fill(integrates ? actuator.actrange : actuator.ctrlrange, 0);
}

void readDatasheet(const XmlNode& node, AttributeReader& attributes, mjsActuator& motor,
                   const mjOption& option) {
  Datasheet sheet(motor);
  if (node.find("inductance")) sheet.inductance[1] = 0;
  if (node.find("saturation") && !node.find("forcerange")) {
    std::ranges::fill(motor.forcerange, 0);
    motor.forcelimited = mjLIMITED_AUTO;
  }
  attributes.fill(kDatasheetAttributes, sheet).finish();
  sheet.applyTo(motor, option);
}

}  // namespace

void startActuator(mjsActuator& actuator, const Variant<mjsActuator>& variant, const Spec& spec,
                   const std::string& class_name) {
  const mjtActuator type = typeOf(variant);
  const bool starts_anew =
      type != mjACTUATOR_GENERAL && !hasQuirk(spec.option, quirk::kShortcutsInheritAnyGains);
  const std::optional<mjsActuator> source =
      starts_anew ? gainsFor(type, spec, class_name) : std::nullopt;
  if (starts_anew) resetLaws(actuator, type);
  variant.before(actuator);
  if (type == mjACTUATOR_PID && !hasQuirk(spec.option, quirk::kPidWithoutGain))
    actuator.biasprm[1] = -1;
  if (source) takeGains(actuator, type, *source);
  if (kShortcuts[type].declared_input != 0 && !hasQuirk(spec.option, quirk::kUndeclaredInputs))
    actuator.ctrlspec = kShortcuts[type].declared_input;
  actuator.type = type;
}

void readActuator(const XmlNode& node, AttributeReader& attributes, mjsActuator& actuator,
                  const Spec& spec, const std::string& class_name) {
  const Variant<mjsActuator>& variant = *variantNamed<mjsActuator>(node.tag());
  startActuator(actuator, variant, spec, class_name);
  const mjtGain inherited_gain = actuator.gaintype;
  attributes.fill(attributesOf<mjsActuator>(), actuator).fill(variant.attributes, actuator);
  if (actuator.type == mjACTUATOR_DCMOTOR) readDatasheet(node, attributes, actuator, spec.option);
  attributes.finish();
  if (variant.after) variant.after(actuator);
  if (actuator.gaintype != inherited_gain && !node.find("input")) actuator.ctrlspec = 0;
  if (hasSetpoint(actuator.type)) settleRange(node, actuator);
  if (actuator.type == mjACTUATOR_PID && actuator.gainprm[0] == 0 &&
      !hasQuirk(spec.option, quirk::kShortcutsInheritAnyGains)) {
    actuator.dynprm[0] = 0;  // there is no integral to limit
  }
  if (!actuator.plugin.active) rejectChildren(node);  // or they were its configuration
}

}  // namespace supple
