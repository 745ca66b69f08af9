#pragma once

#include "compiler/spec/element.h"

namespace supple {

// How many numbers a sensor gives. `object` is what it senses, or null. Gives -1 if that depends
// on a mesh or a plugin, or on an object that is missing.
int64_t sensorSize(const Sensor& sensor, const Element* object);

}  // namespace supple
