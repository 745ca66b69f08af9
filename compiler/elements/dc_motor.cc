#include "compiler/elements/dc_motor.h"

#include "compiler/spec/blocks.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

constexpr Traits figures(const char* doc) { return {.partial = true, .doc = doc}; }

constexpr auto kDatasheet = std::array{
    attribute<&Datasheet::resistance>("resistance", {.doc = "Resistance of the winding."}),
    attribute<&Datasheet::motorconst>(
        "motorconst", figures("Torque and back-EMF constants. Their geometric mean is used.")),
    attribute<&Datasheet::nominal>(
        "nominal", figures("Voltage, stall torque and no-load speed, in place of those two.")),
    attribute<&Datasheet::inductance>("inductance",
                                      figures("Inductance, or else the electrical time constant.")),
    attribute<&Datasheet::thermal>(
        "thermal", figures("Thermal resistance, capacity and time constant (any two); then the "
                           "resistance's rise per degree, its reference, and the ambient.")),
    attribute<&Datasheet::saturation>(
        "saturation", figures("Largest torque, or else current; then largest rate of current.")),
    attribute<&Datasheet::cogging>("cogging", figures("Amplitude, poles and phase of the ripple.")),
    attribute<&Datasheet::lugre>(
        "lugre", figures("Bristle stiffness and damping, Coulomb and static friction, and "
                         "Stribeck speed.")),
    attribute<&Datasheet::controller>(
        "controller", figures("kp, ki and kd in torque; limits on slew, integral and voltage.")),
};

// Calls visit(figure, parameter) for those that are stored as they are given.
template <class Sheet, class Number, class Visit>
void forEachStoredFigure(Sheet& sheet, const MotorParameters<Number>& p, Visit visit) {
  const auto each = [&](auto* figure, auto&... parameters) { (visit(*figure++, parameters), ...); };
  each(&sheet.resistance, p.resistance);
  each(sheet.inductance + 1, p.electrical_time);
  each(sheet.thermal, p.thermal_resistance, p.capacity);
  each(sheet.thermal + 3, p.temperature_coefficient, p.reference_temperature, p.ambient);
  each(sheet.saturation + 2, p.current_rate_limit);
  each(sheet.cogging, p.cogging, p.poles, p.phase);
  each(sheet.lugre, p.bristle_stiffness, p.bristle_damping, p.coulomb, p.stiction,
       p.stribeck_speed);
  each(sheet.controller, p.kp, p.ki, p.kd, p.slew_limit, p.integral_limit, p.voltage_limit);
}

// With no load, the current only overcomes drag: voltage = K speed + R drag speed / K. If R is not
// given, R / K is voltage / stall torque. Figures that allow no such K are taken to mean no drag.
double nominalConstant(const Datasheet& sheet, double drag) {
  const auto [voltage, stall_torque, speed] = sheet.nominal;
  if (voltage <= 0 || speed <= 0) return 0;
  const double ideal = voltage / speed;
  const double constant = sheet.resistance > 0
                              ? (ideal + std::sqrt(ideal * ideal - 4 * sheet.resistance * drag)) / 2
                              : ideal - drag * voltage / stall_torque;
  return constant > 0 ? constant : ideal;
}

void deriveWinding(const Datasheet& sheet, const mjsActuator& motor,
                   const MotorParameters<double>& p) {
  const double drag = motor.damping[0];
  const double voltage = sheet.nominal[0], stall_torque = sheet.nominal[1];
  const double torque_constant = sheet.motorconst[0];
  const double emf_constant =
      sheet.motorconst[1] > 0 ? sheet.motorconst[1] : nominalConstant(sheet, drag);
  p.constant = torque_constant > 0 && emf_constant > 0 ? std::sqrt(torque_constant * emf_constant)
                                                       : std::max(torque_constant, emf_constant);
  const bool is_passive = motor.ctrlspec == mjINPUT_NONE;
  if (!(p.constant > 0) && !is_passive)
    fail("it needs motorconst, or a nominal voltage and no-load speed");
  if (p.resistance == 0 && stall_torque > 0) p.resistance = p.constant * voltage / stall_torque;
  if (!(p.resistance > 0)) fail("it needs a resistance, or a nominal voltage and stall torque");
  if (sheet.inductance[0] < 0 || p.electrical_time < 0) fail("inductance must not be negative");
  if (sheet.inductance[0] > 0) p.electrical_time = sheet.inductance[0] / p.resistance;
}

void deriveHeating(double time, const MotorParameters<double>& p) {
  if (time == 0 && p.thermal_resistance == 0 && p.capacity == 0) {
    p.temperature_coefficient = p.reference_temperature = p.ambient = 0;
    return;
  }
  if (p.capacity == 0 && p.thermal_resistance > 0) p.capacity = time / p.thermal_resistance;
  if (p.thermal_resistance == 0 && p.capacity > 0) p.thermal_resistance = time / p.capacity;
  if (!(p.thermal_resistance > 0 && p.capacity > 0)) {
    fail("thermal needs two of resistance, capacity and time constant, both positive");
  }
}

}  // namespace

const Table<Datasheet> kDatasheetAttributes = kDatasheet;

Datasheet::Datasheet(const mjsActuator& motor) {
  forEachStoredFigure(*this, motorOf(motor), [](double& figure, double value) { figure = value; });
  motorconst[0] = motorOf(motor).constant;
}

void Datasheet::applyTo(mjsActuator& motor, const mjOption& option) const {
  const MotorParameters<double> p{motor.dynprm, motor.gainprm, motor.biasprm};
  forEachStoredFigure(*this, p, [](double figure, double& value) { value = figure; });
  deriveWinding(*this, motor, p);
  if (thermal[2] > 0 && p.thermal_resistance > 0 && !hasQuirk(option, quirk::kThermalTimeIgnored))
    p.capacity = 0;  // it follows from the other two
  deriveHeating(thermal[2], p);
  const double torque = saturation[0] > 0 ? saturation[0] : p.constant * saturation[1];
  if (torque > 0) {
    motor.forcerange[0] = -torque;
    motor.forcerange[1] = torque;
    motor.forcelimited = mjLIMITED_TRUE;
  }
}

}  // namespace supple
