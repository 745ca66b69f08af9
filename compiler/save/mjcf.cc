// Writes a spec as MJCF.
#include <tinyxml2.h>

#include "compiler/assets/builtin_mesh.h"
#include "compiler/edit/editing.h"
#include "compiler/elements/flex.h"
#include "compiler/save/actuators.h"
#include "compiler/save/flatten.h"
#include "compiler/save/rows.h"
#include "compiler/save/save.h"
#include "compiler/spec/references.h"
#include "compiler/xml/reader.h"
#include "engine/base/range.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

void writeFlexParts(XmlNode& node, const mjsFlex& flex, const mjsFlex& start) {
  writePart(node, "contact", kFlexContactAttributes, flex, start);
  writePart(node, "edge", kFlexEdgeAttributes, flex, start);
  writePart(node, "elasticity", kFlexElasticityAttributes, flex, start);
}

class Writer {
 public:
  explicit Writer(Spec& spec) : spec_(spec) {
    for (const auto& [inner, enclosing] : spec.class_parents)
      inner_classes_[enclosing].push_back(inner);
  }

  XmlNode write() {
    XmlNode root{{.tag = "mujoco"}};
    set(root, "model", *spec_.modelname);
    writeSettings(root);
    clearUninheritable();
    writeClass(root, kMainClass, fresh_->classes.at(kMainClass));
    dropLastIfEmpty(root);
    writeExtensions(addChild(root, "extension"));
    dropLastIfEmpty(root);
    writeSection<Numeric, Text, Tuple>(root, "custom");
    writeSection<Texture, Material, Mesh, HeightField>(root, "asset");
    writeContents(addChild(root, "worldbody"), spec_.world(), kMainClass);
    writeSection<Pair, Exclude>(root, "contact");
    writeSection<Flex, Skin, SpringBone>(root, "deformable");
    writeSection<Equality>(root, "equality");
    writeSection<Tendon>(root, "tendon");
    writeSection<Actuator>(root, "actuator");
    writeSection<Sensor>(root, "sensor");
    writeSection<Key>(root, "keyframe");
    return root;
  }

 private:
  void writeSettings(XmlNode& root) {
    XmlNode& compiler = addChild(root, "compiler");
    writeRows(compiler, attributesOf<mjsCompiler>(), spec_.compiler, fresh_->compiler);
    writePart(compiler, "lengthrange", attributesOf<mjLROpt>(), spec_.compiler.LRopt,
              fresh_->compiler.LRopt);

    // What the model itself asks for is kept, even if the environment makes it the default.
    if (spec_.settings.contains({"option", "compat"})) fresh_->option.compat = mjCOMPAT_NONE;
    XmlNode& option = addChild(root, "option");
    writeRows(option, attributesOf<mjOption>(), spec_.option, fresh_->option);
    writePart(option, "flag", kFlagAttributes, spec_.option, fresh_->option);
    dropLastIfEmpty(root);

    writePart<mjSpec>(root, "size", kSizeAttributes, spec_, *fresh_);
    writePart(root, "statistic", attributesOf<mjStatistic>(), spec_.stat, fresh_->stat);
    XmlNode& visual = addChild(root, "visual");
    forEachVisualPart(spec_.visual, [&]<class S>(const char* tag, const S& part) {
      S start{};
      setInitialValues(attributesOf<S>(), start);
      writePart(visual, tag, attributesOf<S>(), part, start);
    });
    dropLastIfEmpty(root);
  }

  // Whether an element or an inner class lacks a value that its class has.
  template <class N, class Has>
  bool isTakenBack(Has has) const {
    const auto classHas = [&](const std::string& name) {
      return !spec_.classes.contains(name) ||
             has(std::get<Owned<typename N::Struct>>(spec_.classes.at(name)));
    };
    return std::ranges::any_of(
               spec_.all<N>(),
               [&](const N& node) { return !has(node) && classHas(node.class_name); }) ||
           std::ranges::any_of(spec_.class_parents, [&](const auto& pair) {
             return !classHas(pair.first) && classHas(pair.second);
           });
  }

  // No attribute takes back a class's fromto or mass. If that is needed, the classes are written
  // without these, and the elements say them.
  void clearUninheritable() {
    const bool canonical = savesCanonically(spec_);
    forEachKind([&]<class N>() {
      using S = typename N::Struct;
      if constexpr (kHasDefaults<S>) {
        const auto clear = [&](auto work) {
          for (auto& named : spec_.classes) work(std::get<Owned<S>>(named.second));
        };
        if constexpr (requires(S values) { values.alt; }) {
          if (canonical || hasQuirk(spec_.option, quirk::kClassOverridesQuat))
            clear([](S& values) { values.alt.type = mjORIENTATION_QUAT; });
        }
        if constexpr (requires(S values) { values.fromto; }) {
          if (canonical ||
              isTakenBack<N>([](const S& values) { return !std::isnan(values.fromto[0]); }))
            clear([](S& values) { values.fromto[0] = NAN; });
        }
        if constexpr (std::is_same_v<N, Geom>) {
          if (isTakenBack<N>([](const S& values) { return !std::isnan(values.mass); }))
            clear([](S& values) { values.mass = NAN; });
        }
        if constexpr (std::is_same_v<N, Material>)
          clear([](S& values) { values.textures->assign(mjNTEXROLE, ""); });
      }
    });
  }

  void writeClass(XmlNode& parent, const std::string& name, const DefaultClass& outer) {
    XmlNode& node = addChild(parent, "default");
    if (name != kMainClass) set(node, "class", name);
    DefaultClass& values = spec_.classes.at(name);
    forEachKind([&]<class N>() {
      using S = typename N::Struct;
      if constexpr (kHasDefaults<S> && !std::is_same_v<N, Actuator>) {
        const S &own = std::get<Owned<S>>(values), &start = std::get<Owned<S>>(outer);
        XmlNode& child = addChild(node, wordFor(kObjectType<N>));
        writeRows(child, attributesOf<S>(), own, start, true);
        if constexpr (std::is_same_v<N, Flex>) writeFlexParts(child, own, start);
        dropLastIfEmpty(node);
      }
    });
    writeDefaultActuator(node, std::get<Owned<mjsActuator>>(values),
                         std::get<Owned<mjsActuator>>(outer), spec_, name);
    for (const std::string& inner : inner_classes_[name]) writeClass(node, inner, values);
  }

  // An instance that several elements share needs a name.
  void writeExtensions(XmlNode& section) {
    std::map<const mjsElement*, int> uses;
    std::set<std::string> named_uses, undeclared = spec_.extensions;
    const auto count = [&](Element& element) {
      const mjsPlugin* link = pluginLinkOf(element);
      if (!link || !link->active) return;
      if (link->name->empty()) uses[link->element]++;
      named_uses.insert(*link->name);
    };
    walkTree(spec_.world(), count);
    for (Element* element : spec_.elements()) {
      if (!isInTree(element->elemtype)) count(*element);
    }
    int shared = 0;
    for (Plugin& instance : spec_.all<Plugin>()) {
      if (instance.name.empty() && uses[&instance] > 1)
        instance.name = fmt::format("shared_instance_{}", shared++);
      if (uses[&instance] == 1) undeclared.insert(*instance.plugin_name);
      if (instance.name.empty() || (instance.is_pattern && !named_uses.contains(instance.name)))
        continue;
      if (section.children.empty() ||
          section.children.back().require("plugin") != *instance.plugin_name) {
        set(addChild(section, "plugin"), "plugin", *instance.plugin_name);
      }
      XmlNode& node = addChild(section.children.back(), "instance");
      set(node, "name", instance.name);
      writeConfig(node, instance);
    }
    for (const XmlNode& declared : section.children) undeclared.erase(declared.require("plugin"));
    for (const std::string& name : undeclared) set(addChild(section, "plugin"), "plugin", name);
  }

  static void writeConfig(XmlNode& node, const Plugin& instance) {
    for (const auto& [key, value] : instance.config) {
      XmlNode& config = addChild(node, "config");
      set(config, "key", key);
      set(config, "value", value);
    }
  }

  static void writeLink(XmlNode& node, const mjsPlugin& link) {
    const auto* instance = static_cast<const Plugin*>(link.element);
    const std::string& name = link.name->empty() && instance ? instance->name : *link.name;
    if (!name.empty()) return set(node, "instance", name);
    if (!instance) fail("it needs a plugin or an instance");
    set(node, "plugin", *instance->plugin_name);
    writeConfig(node, *instance);
  }

  // Writes the name and the class, and gives the values that reading starts from.
  template <class N>
  const Owned<typename N::Struct>& writeIdentity(XmlNode& node, const N& element,
                                                 const std::string& inherited = kMainClass) {
    using S = typename N::Struct;
    setIfAny(node, "name", element.name);
    if constexpr (kHasDefaults<S>) {
      const std::string& name =
          spec_.classes.contains(element.class_name) ? element.class_name : inherited;
      if (name != inherited) set(node, "class", name);
      return std::get<Owned<S>>(spec_.classes.at(name));
    } else {
      return initialValues<S>();
    }
  }

  template <class N>
  XmlNode& writePlain(XmlNode& parent, const N& element, const char* tag = wordFor(kObjectType<N>),
                      const std::string& inherited = kMainClass) {
    using S = typename N::Struct;
    XmlNode& node = addChild(parent, tag);
    writeRows<S>(node, attributesOf<S>(), element, writeIdentity(node, element, inherited));
    if constexpr (kLinksToPlugin<N>) {
      if (element.plugin.active) writeLink(addChild(node, "plugin"), element.plugin);
    }
    return node;
  }

  template <class... N>
  void writeSection(XmlNode& root, const char* tag) {
    XmlNode& section = addChild(root, tag);
    const auto writeAll = [&](const auto& elements) {
      for (auto& element : elements) blame(element, [&] { this->writeOne(section, element); });
    };
    (writeAll(spec_.all<N>()), ...);
    dropLastIfEmpty(root);
  }

  template <class N>
  void writeOne(XmlNode& section, const N& element) {
    writePlain(section, element);
  }

  void writeOne(XmlNode& section, const Texture& texture) {
    if (!texture.data->empty()) fail("MJCF cannot hold its pixels: give it a file instead");
    writePlain(section, texture);
  }

  void writeOne(XmlNode& section, const Material& material) {
    XmlNode& node = writePlain(section, material);
    const mjStringVec& textures = *material.textures;
    if (!textures.at(mjTEXROLE_USER).empty()) fail("MJCF cannot hold a texture in the user's role");
    const bool colored = !textures.at(mjTEXROLE_RGB).empty();
    if (std::ranges::count(textures, "") + colored == std::ssize(textures))
      return setIfAny(node, "texture", textures[mjTEXROLE_RGB]);
    for (int role : upTo(std::ssize(textures))) {
      if (textures[role].empty()) continue;
      XmlNode& layer = addChild(node, "layer");
      set(layer, "texture", textures[role]);
      set(layer, "role", writeKeyword(role, kTextureRoles));
    }
  }

  void writeOne(XmlNode& section, Mesh mesh) {
    Owned<mjsMesh> generated;
    if (!mesh.builtin.empty()) makeBuiltinMesh(generated, mesh.builtin, mesh.params);
    const bool builtin = !mesh.builtin.empty() && *generated.uservert == *mesh.uservert;
    if (builtin) {
      mesh.uservert->clear();
      mesh.userface->clear();
    }
    // MJCF has one normal for each vertex.
    if (builtin || (!mesh.userfacenormal->empty() && *mesh.userfacenormal != *mesh.userface))
      mesh.usernormal->clear();
    if (!builtin && mesh.uservert->empty() && mesh.file->empty())
      mesh.uservert->assign(mesh.usernode->begin(), mesh.usernode->end());
    XmlNode& node = writePlain(section, mesh);
    if (!builtin) return;
    set(node, "builtin", mesh.builtin);
    set(node, "params", writeNumbers<double>(mesh.params));
  }

  void writeOne(XmlNode& section, HeightField field) {
    flipElevation(field);
    writePlain(section, field);
  }

  void writeOne(XmlNode& section, const Skin& skin) {
    XmlNode& node = writePlain(section, skin);
    for (size_t i = 0; i < skin.bodyname->size(); i++) {
      XmlNode& bone = addChild(node, "bone");
      set(bone, "body", (*skin.bodyname)[i]);
      set(bone, "bindpos", writeNumbers<float>({&(*skin.bindpos)[3 * i], 3}));
      set(bone, "bindquat", writeNumbers<float>({&(*skin.bindquat)[4 * i], 4}));
      set(bone, "vertid", writeNumbers<int>((*skin.vertid)[i]));
      set(bone, "vertweight", writeNumbers<float>((*skin.vertweight)[i]));
    }
  }

  void writeOne(XmlNode& section, const Flex& flex) {
    if (flex.elastic3d)
      fail("MJCF has no attribute for the elastic3d of the flex '{}': save a binary model",
           flex.name);
    XmlNode& node = addChild(section, "flex");
    const mjsFlex& start = writeIdentity(node, flex);
    writeRows<mjsFlex>(node, attributesOf<mjsFlex>(), flex, start);
    writeRows<mjsFlex>(node, kFlexMeshAttributes, flex, start);
    writeFlexParts(node, flex, start);
  }

  // To other readers of XML, a line end in an attribute is a space.
  void writeOne(XmlNode& section, const Text& text) {
    const std::string& data = *text.data;
    if (data.find('\n') == std::string::npos || data.find("]]>") != std::string::npos)
      return static_cast<void>(writePlain(section, text));
    XmlNode& node = addChild(section, "text");
    writeIdentity(node, text);
    node.text = data;
  }

  void writeOne(XmlNode& section, const Tuple& tuple) {
    XmlNode& node = writePlain(section, tuple);
    for (size_t i = 0; i < tuple.objname->size(); i++) {
      XmlNode& member = addChild(node, "element");
      set(member, "objtype", writeKeyword(tuple.objtype->at(i), kObjectTypes));
      set(member, "objname", (*tuple.objname)[i]);
      if (tuple.objprm->at(i) != 0) set(member, "prm", writeValue((*tuple.objprm)[i], {}));
    }
  }

  void writeOne(XmlNode& section, const SpringBone& bone) {
    XmlNode& node = writePlain(section, bone);
    for (size_t i = 0; i < bone.geomname->size(); i++) {
      XmlNode& collider = addChild(node, "collider");
      set(collider, "geom", (*bone.geomname)[i]);
      if (i < bone.inside->size() && (*bone.inside)[i]) set(collider, "inside", "true");
    }
  }

  void writeOne(XmlNode& section, const Tendon& tendon) {
    const bool fixed = !tendon.path.empty() && tendon.path[0].type == mjWRAP_JOINT;
    XmlNode& node = writePlain(section, tendon, fixed ? "fixed" : "spatial");
    for (const PathObject& object : tendon.path) {
      const bool pulley = object.type == mjWRAP_PULLEY;
      const char* tag = pulley ? "pulley" : wordFor(targetType(object));
      XmlNode& part = addChild(node, tag);
      setIfAny(part, tag, object.target);
      setIfAny(part, "sidesite", object.side_site);
      if (object.isSpool()) set(part, "turns", writeValue(object.wrap.turns, {}));
      if (object.wrap.capstan != 0) set(part, "capstan", writeValue(object.wrap.capstan, {}));
      if (pulley || fixed) set(part, pulley ? "divisor" : "coef", writeValue(object.number, {}));
    }
  }

  void writeOne(XmlNode& section, Equality equality) {
    checkId(equality.type, std::ssize(variantsOf<mjsEquality>()), "type of equality");
    const auto& variant = variantsOf<mjsEquality>()[equality.type];
    XmlNode& node = addChild(section, variant.tag);
    mjsEquality start = writeIdentity(node, equality);
    variant.before(start);
    // The cell is always written, since MuJoCo takes a missing one for "0 1 0".
    if (equality.type == mjEQ_FLEXSTRAIN) std::fill_n(start.data, 3, NAN);
    if (equality.objtype == mjOBJ_SITE) equality.data[0] = NAN;  // the sites are the anchor
    writeRows<mjsEquality>(node, variant.attributes, equality, start);
    writeRows<mjsEquality>(node, attributesOf<mjsEquality>(), equality, start);
  }

  void writeOne(XmlNode& section, const Actuator& actuator) {
    XmlNode& node = addChild(section, "general");
    const Owned<mjsActuator>& start = writeIdentity(node, actuator);
    const bool has_class = spec_.classes.contains(actuator.class_name);
    writeActuator(node, actuator, start, spec_, has_class ? actuator.class_name : kMainClass);
    if (actuator.plugin.active) writeLink(node, actuator.plugin);
  }

  void writeOne(XmlNode& section, const Sensor& sensor) {
    const auto kind = std::ranges::find(sensorKinds(), sensor.type, &SensorKind::type);
    if (kind == sensorKinds().end()) fail("{} is not a type of sensor", int{sensor.type});
    XmlNode& node = addChild(section, kind->tag);
    mjsSensor start = writeIdentity(node, sensor);
    setInitialValues(kind->attributes, start);
    writeRows<mjsSensor>(node, kind->attributes, sensor, start);
    writeRows<mjsSensor>(node, attributesOf<mjsSensor>(), sensor, start);
    if (sensor.type == mjSENS_PLUGIN) writeLink(node, sensor.plugin);
  }

  void writeJoint(XmlNode& parent, const Joint& joint, const std::string& inherited) {
    mjsJoint plain = initialValues<mjsJoint>();
    plain.type = mjJNT_FREE;
    plain.group = joint.group;
    XmlNode differences;
    writeRows<mjsJoint>(differences, attributesOf<mjsJoint>(), joint, plain);
    if (differences.attributes.empty()) {
      XmlNode& node = addChild(parent, "freejoint");
      setIfAny(node, "name", joint.name);
      return writeRows<mjsJoint>(node, kFreeJointAttributes, joint, initialValues<mjsJoint>());
    }
    const bool aligned = joint.align == mjALIGNFREE_TRUE;
    if (joint.type == mjJNT_FREE && joint.align != mjALIGNFREE_AUTO &&
        aligned != spec_.compiler.alignfree) {
      fail("MJCF cannot give a free joint both its own alignment and other attributes");
    }
    writePlain(parent, joint, "joint", inherited);
  }

  void writeBody(XmlNode& parent, const Body& body, const std::string& inherited) {
    XmlNode& node = writePlain(parent, body);
    const std::string& inner =
        spec_.classes.contains(*body.childclass) ? *body.childclass : inherited;
    if (inner != inherited) set(node, "childclass", inner);
    if (body.explicitinertial) {
      mjsBody start = initialValues<mjsBody>();
      if (std::isnan(body.fullinertia[0])) start.inertia[0] = NAN;  // so that zeros are written
      writePart<mjsBody>(node, "inertial", kInertialAttributes, body, start);
    }
    writeContents(node, body, inner);
  }

  // The children keep their order, which sets their ids. So a frame whose contents are scattered
  // among them is opened several times, and named the first time.
  void writeContents(XmlNode& node, const Body& body, const std::string& inherited) {
    std::vector<std::pair<const Frame*, XmlNode*>> open;
    std::set<const Frame*> named, occupied;
    for (const Element* child : body.children) occupied.insert(child->frame);
    for (Element* child : body.children) {
      std::vector<const Frame*> frames;
      const bool is_frame = child->elemtype == mjOBJ_FRAME;
      if (is_frame && occupied.contains(static_cast<Frame*>(child))) continue;
      for (const Frame* frame = is_frame ? static_cast<Frame*>(child) : child->frame; frame;
           frame = frame->frame) {
        frames.insert(frames.begin(), frame);
      }
      size_t depth = 0;
      while (depth < std::min(open.size(), frames.size()) && open[depth].first == frames[depth])
        depth++;
      open.resize(depth);
      for (; depth < frames.size(); depth++) {
        Frame frame = *frames[depth];
        if (!named.insert(frames[depth]).second) frame.name.clear();
        open.emplace_back(frames[depth], &writePlain(depth ? *open.back().second : node, frame));
      }
      if (!is_frame) writeChild(open.empty() ? node : *open.back().second, *child, inherited);
    }
  }

  void writeChild(XmlNode& parent, Element& child, const std::string& inherited) {
    withType(child, [&]<class N>(const N& element) {
      blame(element, [&] {
        if constexpr (std::is_same_v<N, Body>) {
          writeBody(parent, element, inherited);
        } else if constexpr (std::is_same_v<N, Joint>) {
          writeJoint(parent, element, inherited);
        } else if constexpr (kInTree<N>) {
          writePlain(parent, element, wordFor(kObjectType<N>), inherited);
        }
      });
    });
  }

  Spec& spec_;
  std::unique_ptr<Spec> fresh_ = makeSpec();
  std::map<std::string, std::vector<std::string>> inner_classes_;
};

class Printer : public tinyxml2::XMLPrinter {
 public:
  void print(const XmlNode& node) {
    if (node.tag() == "frame" && node.attributes.empty() && node.children.empty()) return;
    OpenElement(node.tag().c_str());
    for (const auto& [name, text] : node.attributes) PushAttribute(name.c_str(), text.c_str());
    if (!node.text.empty()) PushText(node.text.c_str(), true);
    for (const XmlNode& child : node.children) print(child);
    CloseElement();
  }

 private:
  void PrintSpace(int depth) override { Write(std::string(int64_t{2} * depth, ' ').c_str()); }
};

// If the assets cannot be found from the new folder, the compiler options lead back to the old one.
void keepAssetsInReach(Spec& spec, const fs::path& destination) {
  const fs::path to = fs::weakly_canonical(fs::absolute(destination / "."));
  std::set<std::string*> lost;
  forEachAssetFile(spec, [&](Element&, std::string& name, std::string& folder) {
    const fs::path file = portablePath(folder) / portablePath(name);
    std::error_code ignored;
    if (!fs::exists(to / file, ignored) && fs::exists(*spec.modelfiledir / file, ignored))
      lost.insert(&folder);
  });
  for (std::string* folder : lost) {
    const fs::path from =
        fs::weakly_canonical(fs::absolute(*spec.modelfiledir / portablePath(*folder) / "."));
    const auto topFolder = [](const fs::path& path) {
      return path.has_relative_path() ? *path.relative_path().begin() : fs::path();
    };
    *folder = (topFolder(from) == topFolder(to) ? from.lexically_relative(to) : from).string();
  }
}

}  // namespace

std::string writeFlatMjcf(Spec& spec) {
  Printer printer;
  if (std::string comment = *spec.comment; !comment.empty()) {
    for (size_t at = comment.find("--"); at != std::string::npos; at = comment.find("--", at))
      comment.insert(at + 1, 1, ' ');
    printer.PushComment(fmt::format(" {} ", comment).c_str());
  }
  printer.print(Writer(spec).write());
  return printer.CStr();
}

std::string writeMjcf(const Spec& spec, const std::optional<fs::path>& folder) {
  const std::unique_ptr<Spec> flat = flatten(spec);
  if (folder) keepAssetsInReach(*flat, folder->empty() ? "." : *folder);
  return writeFlatMjcf(*flat);
}

}  // namespace supple
