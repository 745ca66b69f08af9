// The attribute tables of MJCF. `name`, `class` and `childclass` are not in them.
#pragma once

#include "compiler/schema/attribute.h"
#include "compiler/spec/spec.h"

namespace supple {

// The attributes that all elements with this struct have.
template <class S>
Table<S> attributesOf();

// One of several tags that fill the same struct, with the attributes that only it has.
template <class S>
struct Variant {
  const char* tag;
  const char* doc;
  Table<S> attributes;
  void (*before)(S& element);
  void (*after)(S& element) = nullptr;
};

template <class S>
std::span<const Variant<S>> variantsOf();

extern const Table<mjsBody> kInertialAttributes;
extern const Table<mjsJoint> kFreeJointAttributes;
extern const Table<mjSpec> kSizeAttributes, kSpecCompilerAttributes;
extern const Table<mjOption> kFlagAttributes;

struct SensorKind {
  const char* tag;
  mjtSensor type;
  mjtObj object;  // mjOBJ_UNKNOWN if the element says which, or there is none
  int size;
  mjtStage stage;
  mjtDataType data;
  const char* doc;
  Table<mjsSensor> attributes;
};

std::span<const SensorKind> sensorKinds();

// The words for mjtObj.
constexpr const char* kObjectTypes =
    "- body xbody joint dof geom site camera light flex mesh skin hfield texture material pair "
    "exclude "
    "equality tendon actuator sensor numeric text tuple key plugin";

// An element with no attribute given and no default class.
template <class S>
const Owned<S>& initialValues();

// An empty model: a world body and the main default class.
std::unique_ptr<Spec> makeSpec();

void setDefaultOptions(mjOption& options);
void setDefaultVisual(mjVisual& visual);

// Calls visit(tag, member) for each part of <visual>.
template <class Visit>
void forEachVisualPart(mjVisual& visual, Visit visit) {
  visit("global", visual.global);
  visit("quality", visual.quality);
  visit("headlight", visual.headlight);
  visit("map", visual.map);
  visit("scale", visual.scale);
  visit("rgba", visual.rgba);
}

}  // namespace supple

#define SUPPLE_DEFINE_TABLE(S, rows) \
  template <>                        \
  Table<S> attributesOf<S>() {       \
    return rows;                     \
  }
