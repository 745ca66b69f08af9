// <dcmotor>, which is described by the figures of a datasheet.
#pragma once

#include "compiler/schema/attribute.h"

namespace supple {

// The attributes from which the motor's parameters are worked out together. Zero is not given.
struct Datasheet {
  // Starts from what the motor has from its class.
  explicit Datasheet(const mjsActuator& motor);
  void applyTo(mjsActuator& motor, const mjOption& option) const;

  double resistance, motorconst[2] = {}, nominal[3] = {}, inductance[2] = {};
  double thermal[6] = {}, saturation[3] = {}, cogging[3] = {}, lugre[5] = {}, controller[6] = {};
};

extern const Table<Datasheet> kDatasheetAttributes;

}  // namespace supple
