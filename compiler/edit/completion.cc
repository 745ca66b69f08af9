// What a spec that a program has made needs before it is compiled.
#include "compiler/assets/files.h"
#include "compiler/edit/editing.h"
#include "compiler/elements/tables.h"
#include "compiler/spec/references.h"

namespace supple {
namespace {

void checkLengths(const Material& material) { material.textures->resize(mjNTEXROLE); }

void checkLengths(const Texture& texture) { texture.cubefiles->resize(6); }

void checkLengths(const Tuple& tuple) {
  if (tuple.objprm->empty()) tuple.objprm->resize(tuple.objname->size());
  if (tuple.objtype->size() != tuple.objname->size() ||
      tuple.objprm->size() != tuple.objname->size()) {
    fail("objtype, objname and objprm must be equally long");
  }
}

void checkLengths(const SpringBone& bone) {
  if (bone.inside->size() > bone.geomname->size()) fail("inside is longer than geomname");
  bone.inside->resize(bone.geomname->size());
}

void checkLengths(const Skin& skin) {
  const size_t bones = skin.bodyname->size();
  if (skin.bindpos->size() != 3 * bones || skin.bindquat->size() != 4 * bones ||
      skin.vertid->size() != bones || skin.vertweight->size() != bones) {
    fail("each bone needs bindpos, bindquat, vertid and vertweight");
  }
}

void checkSensor(const Sensor& sensor) {
  const auto kind = std::ranges::find(sensorKinds(), sensor.type, &SensorKind::type);
  if (kind == sensorKinds().end()) fail("{} is not a type of sensor", int{sensor.type});
  if (kind->object != mjOBJ_UNKNOWN && !sensor.objname->empty() &&
      namespaceOf(sensor.objtype) != kind->object) {
    fail("a {} sensor needs the objtype {}", kind->tag, splitWords(kObjectTypes)[kind->object]);
  }
  const auto [fields, reduction, slots] = sensor.intprm;
  const bool contact = sensor.type == mjSENS_CONTACT;
  if (!contact && sensor.type != mjSENS_RANGEFINDER) return;
  if (fields <= 0 || fields >> (contact ? int{mjNCONDATA} : int{mjNRAYDATA}))
    fail("intprm[0] must have a bit for each {} wanted",
         contact ? "mjtConDataField" : "mjtRayDataField");
  if (contact && (reduction < 0 || reduction > 3 || slots <= 0))
    fail("intprm[1] must be a reduction from 0 to 3, and intprm[2] a positive count");
}

template <class N>
void checkEach(Spec& spec, void (*check)(const N&)) {
  for (const N& node : spec.all<N>()) blame(node, [&] { check(node); });
}

}  // namespace

Plugin& instanceOf(Spec& spec, mjsPlugin& link) {
  if (!link.name->empty()) {
    if (Element* named = findElement(spec.handle, mjOBJ_PLUGIN, *link.name))
      return static_cast<Plugin&>(*named);
  }
  if (!link.element) link.element = &addElement(spec.handle, mjOBJ_PLUGIN, nullptr);
  return static_cast<Plugin&>(*link.element);
}

void completeElements(Spec& spec) {
  removeDependents(spec);
  for (Plugin& instance : spec.all<Plugin>()) {
    if (instance.name.empty()) instance.name = *static_cast<mjsPlugin&>(instance).name;
  }
  checkEach<Texture>(spec, checkLengths);
  checkEach<Material>(spec, checkLengths);
  checkEach<Skin>(spec, checkLengths);
  checkEach<SpringBone>(spec, checkLengths);
  checkEach<Sensor>(spec, checkSensor);
  checkEach<Tuple>(spec, checkLengths);
  for (Element* element : spec.elements()) {
    if (const mjString* file = fileOf(*element); file && element->name.empty()) {
      element->name = portablePath(*file).stem().string();
      spec.indexName(*element);
    }
    mjsPlugin* link = pluginLinkOf(*element);
    if (!link || !link->active || !link->name->empty()) continue;
    std::string& plugin = *instanceOf(spec, *link).plugin_name;
    if (plugin.empty()) plugin = *link->plugin_name;
  }
}

}  // namespace supple
