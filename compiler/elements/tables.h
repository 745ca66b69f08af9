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

// Those that the children of <composite> take from the tables of their namesakes.
constexpr const char* kCableGeomAttributes =
    "type size contype conaffinity condim group priority material rgba friction "
    "mass density solmix solref solimp margin gap surfacevel adhesion restitution";
constexpr const char* kCableSiteAttributes = "size group material rgba";
constexpr const char* kCableJointAttributes =
    "type axis group stiffness damping armature limited range margin "
    "solreflimit solimplimit frictionloss solreffriction solimpfriction";
constexpr const char* kCableSkinAttributes = "material group rgba inflate";

// The words for mjtObj.
constexpr const char* kObjectTypes =
    "- body xbody joint dof geom site camera light flex mesh skin hfield texture material pair "
    "exclude "
    "equality tendon actuator sensor numeric text tuple key plugin";

// The words for mjtTextureRole.
constexpr const char* kTextureRoles =
    "- rgb occlusion roughness metallic normal opacity emissive rgba orm";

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
