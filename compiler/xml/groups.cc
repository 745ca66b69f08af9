// The sections that are lists of elements: assets, contacts, tendons, actuators and the like.
#include "compiler/assets/providers.h"
#include "compiler/schema/limits.h"
#include "compiler/spec/references.h"
#include "compiler/xml/reader.h"

namespace supple {
namespace {

template <class N>
N& namedAfterFile(N& asset) {
  if (asset.name.empty()) asset.name = portablePath(*asset.file).stem().string();
  return asset;
}

void requireName(const Element& element) {
  if (element.name.empty()) fail("it needs a name");
}

void readBones(const XmlNode& node, Skin& skin) {
  forEachPart(node, "bone", [&](AttributeReader& attributes) {
    constexpr Traits kRequired{.required = true};
    float pos[3] = {}, quat[4] = {};
    auto* vertices = &skin.vertid->emplace_back();
    auto* weights = &skin.vertweight->emplace_back();
    skin.bodyname->push_back(attributes.takeText("body", true));
    attributes.take("bindpos", pos, kRequired);
    attributes.take("bindquat", quat, kRequired);
    attributes.take("vertid", vertices, kRequired);
    attributes.take("vertweight", weights, kRequired);
    skin.bindpos->insert(skin.bindpos->end(), std::begin(pos), std::end(pos));
    skin.bindquat->insert(skin.bindquat->end(), std::begin(quat), std::end(quat));
  });
}

void readMembers(const XmlNode& node, Tuple& tuple) {
  forEachPart(node, "element", [&](AttributeReader& attributes) {
    attributes.take("objtype", tuple.objtype->emplace_back(),
                    {.keywords = kObjectTypes, .required = true});
    tuple.objname->push_back(attributes.takeText("objname", true));
    attributes.take("prm", tuple.objprm->emplace_back());
  });
}

void readColliders(const XmlNode& node, SpringBone& bone) {
  forEachPart(node, "collider", [&](AttributeReader& attributes) {
    bone.geomname->push_back(attributes.takeText("geom", true));
    attributes.take("inside", bone.inside->emplace_back(), {.keywords = kBooleans});
  });
}

void readPath(const XmlNode& node, Tendon& tendon) {
  forEachChild(node, [&](const XmlNode& child) {
    const std::string& tag = child.tag();
    const mjtWrap type = tag == "joint"    ? mjWRAP_JOINT
                         : tag == "site"   ? mjWRAP_SITE
                         : tag == "geom"   ? mjWRAP_SPHERE
                         : tag == "pulley" ? mjWRAP_PULLEY
                                           : mjWRAP_NONE;
    if (type == mjWRAP_NONE || (type == mjWRAP_JOINT) != (node.tag() == "fixed"))
      rejectElement(child, node);
    AttributeReader attributes(child);
    PathObject& object = tendon.path.emplace_back(PathObject{.type = type, .source = child.source});
    if (type != mjWRAP_PULLEY) object.target = attributes.takeText(tag, true);
    if (type == mjWRAP_SPHERE) object.side_site = attributes.takeText("sidesite");
    if (type == mjWRAP_SPHERE) attributes.take("turns", object.wrap.turns);
    if (type == mjWRAP_SPHERE || type == mjWRAP_SITE)
      attributes.take("capstan", object.wrap.capstan);
    if (type == mjWRAP_JOINT) attributes.take("coef", object.number, {.required = true});
    if (type == mjWRAP_PULLEY) attributes.take("divisor", object.number, {.required = true});
    attributes.finish();
    rejectChildren(child);
  });
}

// Attaching leaves behind whatever refers to something that does not come along, as MuJoCo does.
void warnOfLooseReferences(Spec& model) {
  std::map<mjtObj, std::map<std::string_view, bool>> names;
  const std::vector<Element*> elements = model.elements();
  for (const Element* element : elements) names[element->elemtype][element->name] = true;
  for (Element* element : elements) {
    if (isInTree(element->elemtype)) continue;
    forEachReference(*element, [&](mjtObj type, const std::string& name) {
      if (names[type].contains(name)) return;
      reportWarning(ModelError(element->source, element->name,
                               fmt::format("it is left out, as its model has no '{}'{}", name,
                                           suggestKey(name, names[type])))
                        .what());
    });
  }
}

}  // namespace

void flipElevation(HeightField& field) {
  std::vector<float>& heights = *field.userdata;
  if (std::ssize(heights) != int64_t{field.nrow} * field.ncol) return;  // the compiler reports it
  std::ranges::reverse(heights);
  for (auto row = heights.begin(); row != heights.end(); row += field.ncol)
    std::reverse(row, row + field.ncol);
}

void readLayers(const XmlNode& node, mjsMaterial& material) {
  if (!node.children.empty() && node.find("texture"))
    fail("texture and <layer> cannot both be given");
  forEachPart(node, "layer", [&](AttributeReader& attributes) {
    int role = 0;
    attributes.take("role", role, {.keywords = kTextureRoles, .required = true});
    (*material.textures)[role] = attributes.takeText("texture", true);
  });
}

void Reader::readGroup(const XmlNode& section) {
  AttributeReader(section).finish();
  forEachChild(section, [&](const XmlNode& child) {
    if (!readGrouped(child, section.tag())) rejectElement(child, section);
  });
}

bool Reader::readAsset(const XmlNode& node) {
  const std::string& tag = node.tag();
  if (tag == "material") {
    Material& material = readElement<Material>(node, {});
    requireName(material);
    readLayers(node, material);
    return true;
  }
  if (tag == "mesh") {
    Mesh& mesh = namedAfterFile(readElement<Mesh>(node, {}));
    requireName(mesh);
    readPluginChild(node, mesh.plugin);
    return true;
  }
  if (tag == "hfield") {
    HeightField& field = namedAfterFile(readElement<HeightField>(node, {}));
    requireName(field);
    flipElevation(field);
  } else if (tag == "texture") {
    Texture& texture = namedAfterFile(readElement<Texture>(node, {}));
    if (texture.type != mjTEXTURE_SKYBOX) requireName(texture);
  } else if (tag == "model") {
    readSubmodel(node);
  } else {
    return false;
  }
  rejectChildren(node);
  return true;
}

void Reader::readSubmodel(const XmlNode& node) {
  AttributeReader attributes(node);
  const std::filesystem::path file = portablePath(attributes.takeText("file", true));
  const std::string name = attributes.takeText("name"),
                    format = attributes.takeText("content_type");
  attributes.finish();
  if (!format.empty() && format != "text/xml") fail("only text/xml can be read as a model");

  const std::array paths{*spec_->modelfiledir / file, folderAround(*node.source.file) / file};
  const File source = readFile(paths, files_);
  int depth = 1;
  for (Reader* reader = this; reader; reader = reader->outer_) {
    if (portablePath(*reader->spec_->source.file).lexically_normal() ==
        source.path.lexically_normal())
      fail("'{}' has itself among its assets, in a cycle", source.path.string());
    limits.chain.check(++depth);
    limits.models.check(++reader->models_read_);
  }
  std::unique_ptr<Spec> model = Reader(files_, this).read(source);
  warnOfLooseReferences(*model);
  const std::string key = name.empty() ? *model->modelname : name;
  if (!spec_->models.emplace(key, std::move(model)).second)
    fail("there is already a model named '{}'", key);
}

bool Reader::readGrouped(const XmlNode& node, const std::string& group) {
  const std::string& tag = node.tag();
  const auto is = [&](std::string_view in, std::string_view own) {
    return group == in && tag == own;
  };
  if (group == "actuator") return readActuator(node);
  if (group == "equality") return readEquality(node);
  if (group == "sensor") return readSensor(node);

  if (is("asset", "skin") || is("deformable", "skin")) {
    readBones(node, namedAfterFile(readElement<Skin>(node, {})));
  } else if (is("deformable", "flex")) {
    readFlex(node);
  } else if (is("deformable", "springbone")) {
    readColliders(node, readElement<SpringBone>(node, {}));
  } else if (is("tendon", "fixed") || is("tendon", "spatial")) {
    readPath(node, readElement<Tendon>(node, {}));
  } else if (is("custom", "tuple")) {
    readMembers(node, readElement<Tuple>(node, {}));
  } else if (is("custom", "numeric")) {
    requireName(readLeaf<Numeric>(node, {}));
  } else if (is("custom", "text")) {
    Text& text = readLeaf<Text>(node, {});
    requireName(text);
    if (text.data->empty()) {
      *text.data = node.text;
    } else if (!splitWords(node.text).empty()) {
      reportWarning(
          ModelError(node.source, text.name, "it has `data`, so the text inside it is ignored")
              .what());
    }
  } else if (is("contact", "pair")) {
    readLeaf<Pair>(node, {});
  } else if (is("contact", "exclude")) {
    readLeaf<Exclude>(node, {});
  } else if (is("extension", "plugin")) {
    readExtension(node);
  } else if (is("keyframe", "key")) {
    readLeaf<Key>(node, {});
  } else {
    return group == "asset" && readAsset(node);
  }
  return true;
}

bool Reader::readActuator(const XmlNode& node) {
  if (!variantNamed<mjsActuator>(node.tag())) return false;
  AttributeReader attributes(node);
  Actuator& actuator = create<Actuator>(node, attributes, {});
  if (node.tag() == "plugin") readPluginLink(node, attributes, actuator.plugin);
  supple::readActuator(node, attributes, actuator, *spec_, actuator.class_name);
  return true;
}

bool Reader::readEquality(const XmlNode& node) {
  const auto* variant = variantNamed<mjsEquality>(node.tag());
  if (!variant) return false;
  AttributeReader attributes(node);
  mjsEquality& equality = create<Equality>(node, attributes, {});
  variant->before(equality);
  attributes.fill(attributesOf<mjsEquality>(), equality)
      .fill(variant->attributes, equality)
      .finish();
  if (variant->after) variant->after(equality);
  rejectChildren(node);
  return true;
}

bool Reader::readSensor(const XmlNode& node) {
  const auto kind = std::ranges::find(sensorKinds(), node.tag(), &SensorKind::tag);
  if (kind == sensorKinds().end()) return false;
  AttributeReader attributes(node);
  Sensor& sensor = create<Sensor>(node, attributes, {});
  sensor.type = kind->type;
  if (sensor.type == mjSENS_PLUGIN) readPluginLink(node, attributes, sensor.plugin);
  setInitialValues<mjsSensor>(kind->attributes, sensor);
  attributes.fill<mjsSensor>(attributesOf<mjsSensor>(), sensor)
      .fill<mjsSensor>(kind->attributes, sensor)
      .finish();
  if (!sensor.plugin.active) rejectChildren(node);
  return true;
}

}  // namespace supple
