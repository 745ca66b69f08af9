// <worldbody> and all that is in it.
#include "compiler/spec/graft.h"
#include "compiler/spec/inertia.h"
#include "compiler/spec/orientation.h"
#include "compiler/spec/pose.h"
#include "compiler/xml/reader.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

Element& attachedPart(Spec& model, const std::string& body, const std::string& frame) {
  if (body.empty() && frame.empty()) return model.world();
  Element* found = nullptr;
  const std::string name = body + frame;
  std::vector<std::string_view> names;
  walkTree(model.world(), [&](Element& element) {
    if (element.elemtype != (body.empty() ? mjOBJ_FRAME : mjOBJ_BODY)) return;
    if (names.emplace_back(element.name) == name) found = &element;
  });
  if (!found) {
    fail("the model has no {} named '{}'{}", body.empty() ? "frame" : "body", name,
         suggestion(name, names));
  }
  return *found;
}

}  // namespace

void Reader::readWorld(const XmlNode& section) {
  AttributeReader(section).finish();
  readContents(section, {&spec_->world()});
}

void Reader::readContents(const XmlNode& node, const Place& place) {
  forEachChild(node, [&](const XmlNode& child) {
    if (!readTreeElement(child, place)) rejectElement(child, node);
  });
}

Reader::Place Reader::withChildClass(AttributeReader& attributes, Place place) const {
  if (const std::string* name = attributes.take("childclass")) {
    classNamed(*name);
    place.class_name = *name;
  }
  return place;
}

template <class N>
void Reader::readContainer(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  N& element = create<N>(node, attributes, place);
  Place inside = withChildClass(attributes, place);
  *element.childclass = inside.class_name;
  attributes.fill<typename N::Struct>(attributesOf<typename N::Struct>(), element).finish();
  if constexpr (std::is_same_v<N, Body>) {
    inside.body = &element;
    inside.frame = nullptr;
  } else {
    inside.frame = &element;
  }
  readContents(node, inside);
}

// A body does not remember the frames around its <inertial>, so they are applied here.
void Reader::readInertial(const XmlNode& node, const Place& place) {
  Body& body = *place.body;
  if (!body.parent) fail("the world has no inertia");
  if (std::exchange(body.explicitinertial, true)) fail("the body already has one");
  readPlain<mjsBody>(node, body, kInertialAttributes);
  if (!place.frame || hasQuirk(spec_->option, quirk::kInertialIgnoresFrame)) return;
  MassProperties mass = givenInertia(body);
  for (const Frame* frame = place.frame; frame; frame = frame->frame) {
    if (isScaling(*frame))
      mass = stretched(mass, diagonalMatrix(Vec3d::load(frame->scale)), massFactorOf(*frame));
    mass = mass.placed(poseAsGiven(*frame));
  }
  setInertia(body, mass);
}

// It ignores default classes, whose damping and armature are meant for other joints.
void Reader::readFreeJoint(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  Joint& joint = spec_->add<Joint>(initialValues<mjsJoint>(), place.body, place.frame);
  joint.name = attributes.takeText("name");
  joint.source = node.source;
  joint.type = mjJNT_FREE;
  attributes.fill<mjsJoint>(kFreeJointAttributes, joint).finish();
  rejectChildren(node);
}

bool Reader::readTreeElement(const XmlNode& node, const Place& place) {
  const std::string& tag = node.tag();
  if (tag == "body") {
    readContainer<Body>(node, place);
  } else if (tag == "frame") {
    readContainer<Frame>(node, place);
  } else if (tag == "geom") {
    readPluginChild(node, readElement<Geom>(node, place).plugin);
  } else if (tag == "joint") {
    readLeaf<Joint>(node, place);
  } else if (tag == "freejoint") {
    readFreeJoint(node, place);
  } else if (tag == "site") {
    readLeaf<Site>(node, place);
  } else if (tag == "camera") {
    readLeaf<Camera>(node, place);
  } else if (tag == "light") {
    readLeaf<Light>(node, place);
  } else if (tag == "inertial") {
    readInertial(node, place);
  } else if (tag == "plugin" && place.body->parent) {
    readPluginLink(node, place.body->plugin);
  } else if (tag == "composite") {
    readComposite(node, place);
  } else if (tag == "flexcomp") {
    readFlexcomp(node, place);
  } else if (tag == "replicate") {
    readReplicate(node, place);
  } else if (tag == "attach") {
    readAttach(node, place);
  } else {
    return false;
  }
  return true;
}

// The contents are read once, into a body outside the tree, and copied from there.
void Reader::readReplicate(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  int count = 0;
  double offset[3] = {}, euler[3] = {};
  attributes.take("count", count, {.required = true, .bound = Bound::kPositive});
  attributes.take("offset", offset);
  attributes.take("euler", euler);
  const std::string separator = attributes.takeText("sep");
  Place inside = withChildClass(attributes, place);
  attributes.finish();

  inside.body = &spec_->add<Body>(initialValues<mjsBody>());
  inside.frame = nullptr;
  readContents(node, inside);
  Graft graft(*spec_, *inside.body, *spec_);
  graft.checkRoomFor(count);
  if (hasQuirk(spec_->option, quirk::kReplicatedKeys) && !std::exchange(has_replicated_, true))
    graft.giveKeysToCopies(*inside.body, *place.body);

  const size_t digits = std::to_string(count).size();
  Vec3d position{};
  for (int i = 0; i < count; i++) {
    const Quatd turn = fromEuler(Vec3d::load(euler) * i, spec_->compiler);
    Frame& frame = spec_->add<Frame>(initialValues<mjsFrame>(), place.body, place.frame);
    position.store(frame.pos);
    turn.store(frame.quat);
    graft.copyInto(*place.body, &frame, {"", fmt::format("{}{:0{}}", separator, i, digits)});
    position += turn * Vec3d::load(offset);
  }
  graft.retirePattern();
}

void Reader::readAttach(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  const std::string model = attributes.takeText("model"),
                    prefix = attributes.takeText("prefix", true);
  const std::string body = attributes.takeText("body"), frame = attributes.takeText("frame");
  attributes.allowOneOf({"body", "frame"});
  attributes.finish();
  rejectChildren(node);
  if (model.empty() && body.empty() && frame.empty()) fail("it needs a model, a body or a frame");
  if (!model.empty() && !spec_->models.contains(model))
    fail("there is no model named '{}' among the assets{}", model,
         suggestKey(model, spec_->models));

  Spec& source = model.empty() ? *spec_ : *spec_->models.at(model);
  if (!model.empty()) reconcileSettings(source, node.source);
  Graft graft(source, attachedPart(source, body, frame), *spec_);
  graft.checkRoomFor(1);
  const Affixes affixes{prefix, ""};
  if (body == source.world().name) {
    graft.copyInto(graft.addWorldAsBody(*place.body, place.frame, affixes), nullptr, affixes);
  } else {
    graft.copyInto(*place.body, place.frame, affixes);
  }
}

}  // namespace supple
