// A <robot>: its settings, and the tree that its joints make of its links.
#include "compiler/xml/urdf.h"

#include "compiler/spec/orientation.h"
#include "compiler/xml/urdf_parts.h"
#include "compiler/xml/urdf_welds.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

void warn(const XmlNode& node, const std::string& problem) {
  reportWarning(ModelError(node.source, "", problem).what());
}

bool isSetting(const std::string& tag, const std::string& name) {
  const auto has = [&](auto table) {
    return std::ranges::any_of(table, [&](const auto& row) { return name == row.name; });
  };
  if (tag == "compiler") return has(attributesOf<mjsCompiler>()) || has(kSpecCompilerAttributes);
  if (tag == "lengthrange") return has(attributesOf<mjLROpt>());
  if (tag == "option") return has(attributesOf<mjOption>());
  return tag == "flag" ? has(kFlagAttributes) : has(kSizeAttributes);
}

// MuJoCo passes over whatever else is in the extension, so it cannot be an error.
XmlNode knownSettings(const XmlNode& node) {
  constexpr std::pair<std::string_view, std::string_view> kNesting[] = {{"mujoco", "compiler"},
                                                                        {"mujoco", "option"},
                                                                        {"mujoco", "size"},
                                                                        {"compiler", "lengthrange"},
                                                                        {"option", "flag"}};
  XmlNode known{node.source};
  for (const auto& [name, text] : node.attributes) {
    if (node.tag() == "mujoco" || name == "angle") continue;  // URDF is always in radians
    if (isSetting(node.tag(), name)) {
      known.attributes.emplace_back(name, text);
    } else {
      warn(node, fmt::format("it has no attribute '{}', which is ignored", name));
    }
  }
  for (const XmlNode& child : node.children) {
    if (std::ranges::count(
            kNesting, std::pair<std::string_view, std::string_view>(node.tag(), child.tag()))) {
      known.children.push_back(knownSettings(child));
    } else {
      warn(child, "this element is ignored in URDF");
    }
  }
  return known;
}

class RobotReader {
 public:
  RobotReader(const XmlNode& robot, Spec& spec)
      : robot_(robot), spec_(spec), contents_(robot, spec) {}

  void read() {
    forEachNamed("link", &RobotReader::readLink);
    forEachNamed("joint", &RobotReader::readJoint);
    forEachNamed("link", &RobotReader::plantRoot);
    rejectLoops();
    settleWeldedLinks(spec_);
    if (!hasQuirk(spec_.option, quirk::kMimicIgnored))
      forEachNamed("joint", &RobotReader::readMimic);
  }

 private:
  void forEachNamed(std::string_view tag,
                    void (RobotReader::*visit)(const XmlNode&, const std::string&)) {
    forEachChild(robot_, [&](const XmlNode& node) {
      if (node.tag() == tag) (this->*visit)(node, node.require("name"));
    });
  }

  void readLink(const XmlNode& node, const std::string& name) {
    if (links_.contains(name))
      fail("the name is already used on line {}", links_.at(name)->source.line);
    Body& body =
        name == spec_.world().name ? spec_.world() : spec_.add<Body>(initialValues<mjsBody>());
    links_[body.name = name] = &body;
    body.source = node.source;
    contents_.read(node, body);
  }

  Body& linkOf(const XmlNode& joint, std::string_view role) const {
    Body* body = nullptr;
    requireChild(joint, role, [&](const XmlNode& node) {
      const std::string& name = node.require("link");
      const auto found = links_.find(name);
      if (found == links_.end())
        fail("there is no link named '{}'{}", name, suggestKey(name, links_));
      body = found->second;
    });
    return *body;
  }

  void readJoint(const XmlNode& node, const std::string& name) {
    Body &parent = linkOf(node, "parent"), &child = linkOf(node, "child");
    if (&child == &spec_.world()) fail("the link 'world' cannot be a child");
    if (child.parent) {
      fail("the link '{}' is already the child of '{}', and URDF cannot close a loop", child.name,
           child.parent->name);
    }
    child.parent = &parent;
    // The world's children wait for its turn among the roots.
    (&parent == &spec_.world() ? on_world_ : parent.children).push_back(&child);
    const Pose origin = originOf(node);
    origin.pos.store(child.pos);
    origin.quat.store(child.quat);
    addFreedoms(node, name, child);
  }

  void addFreedoms(const XmlNode& node, const std::string& name, Body& body) {
    enum : char { kFixed, kRevolute, kContinuous, kPrismatic, kSpherical, kFloating, kPlanar };
    int type = kFixed;
    AttributeReader(node).take(
        "type", type,
        {.keywords = "fixed revolute continuous prismatic spherical floating planar",
         .required = true});
    if (type == kFixed) return;

    double given[3] = {1, 0, 0};
    readChild(node, "axis", [&](const XmlNode& axis) { requireAttribute(axis, "xyz", given); });
    const Vec3d axis = Vec3d::load(given);
    if (type == kPlanar) {
      const Quatd plane = zAxisTo(directionOf(axis, "axis"));
      readLimit(node, addJoint(node, name + "_TX", mjJNT_SLIDE, plane * Vec3d::axis(0), body));
      addJoint(node, name + "_TY", mjJNT_SLIDE, plane * Vec3d::axis(1), body);
      addJoint(node, name + "_RZ", mjJNT_HINGE, axis, body);
      return;
    }
    const mjtJoint kind = type == kFloating    ? mjJNT_FREE
                          : type == kSpherical ? mjJNT_BALL
                          : type == kPrismatic ? mjJNT_SLIDE
                                               : mjJNT_HINGE;
    Joint& joint = addJoint(node, name, kind, axis, body);
    readLimit(node, joint);
    if (type == kContinuous && !hasQuirk(spec_.option, quirk::kLimitedContinuousJoints)) {
      joint.limited = mjLIMITED_FALSE;
      std::ranges::fill(joint.range, 0);
    }
    if (kind == mjJNT_HINGE || kind == mjJNT_SLIDE) scalar_joints_[name] = &joint;
  }

  Joint& addJoint(const XmlNode& node, std::string name, mjtJoint type, const Vec3d& axis,
                  Body& body) {
    Joint& joint = spec_.add<Joint>(initialValues<mjsJoint>(), &body);
    joint.name = std::move(name);
    joint.source = node.source;
    joint.type = type;
    axis.store(joint.axis);
    readChild(node, "dynamics", [&](const XmlNode& dynamics) {
      readAttribute(dynamics, "damping", joint.damping[0]);
      readAttribute(dynamics, "friction", joint.frictionloss);
    });
    return joint;
  }

  // Exporters write an empty range, or no effort, for a joint without that limit.
  void readLimit(const XmlNode& node, Joint& joint) const {
    readChild(node, "limit", [&](const XmlNode& limit) {
      const auto applies = [](bool is) { return is ? mjLIMITED_TRUE : mjLIMITED_FALSE; };
      const bool lower = readAttribute(limit, "lower", joint.range[0]),
                 upper = readAttribute(limit, "upper", joint.range[1]);
      const bool bounded =
          (lower && upper) || !hasQuirk(spec_.option, quirk::kOmittedBoundUnlimits);
      joint.limited = applies(bounded && joint.range[0] < joint.range[1]);
      double effort = 0;
      readAttribute(limit, "effort", effort);
      joint.actfrclimited = applies(effort != 0);
      if (effort != 0) joint.actfrcrange[0] = -(joint.actfrcrange[1] = std::abs(effort));
    });
  }

  // A link that is no joint's child is fixed to the world.
  void plantRoot(const XmlNode& /*node*/, const std::string& name) {
    Body &body = *links_.at(name), &world = spec_.world();
    if (&body == &world) {
      world.children.insert(world.children.end(), on_world_.begin(), on_world_.end());
    } else if (!body.parent) {
      body.parent = &world;
      world.children.push_back(&body);
    }
  }

  void rejectLoops() {
    std::set<const Element*> reached;
    walkTree(spec_.world(), [&](const Element& element) { reached.insert(&element); });
    for (const Body& body : spec_.all<Body>()) {
      if (!reached.contains(&body))
        throw ModelError(body.source, body.name,
                         "the joints above it form a loop, with no root link");
    }
  }

  // follower = offset + multiplier * leader
  void readMimic(const XmlNode& node, const std::string& name) {
    if (!scalar_joints_.contains(name)) return;
    readChild(node, "mimic", [&](const XmlNode& mimic) {
      const std::string& leader = mimic.require("joint");
      if (leader == name || !scalar_joints_.contains(leader)) {
        return warn(
            mimic,
            fmt::format("it is ignored, as no other joint that turns or slides is named '{}'",
                        leader));
      }
      if (!hasQuirk(spec_.option, quirk::kMimicKeepsLimits))
        scalar_joints_.at(name)->limited = mjLIMITED_FALSE;
      Equality& coupling = spec_.add<Equality>(initialValues<mjsEquality>());
      coupling.source = mimic.source;
      coupling.type = mjEQ_JOINT;
      coupling.objtype = mjOBJ_JOINT;
      coupling.name = *coupling.name1 = name;
      *coupling.name2 = leader;
      readAttribute(mimic, "offset", coupling.data[0]);
      readAttribute(mimic, "multiplier", coupling.data[1]);
    });
  }

  const XmlNode& robot_;
  Spec& spec_;
  LinkReader contents_;
  std::map<std::string, Body*> links_;
  std::vector<Element*> on_world_;
  std::map<std::string, Joint*> scalar_joints_;
};

// The first element that xacro should have expanded, or null.
const XmlNode* findMacro(const XmlNode& node) {
  if (node.tag().starts_with("xacro:")) return &node;
  for (const XmlNode& child : node.children) {
    if (const XmlNode* macro = findMacro(child)) return macro;
  }
  return nullptr;
}

}  // namespace

XmlNode urdfSettings(const XmlNode& robot, bool with_visuals) {
  const auto sourceOf = [&](const char* tag) {
    return Source{robot.source.file, robot.source.line, tag};
  };
  XmlNode settings{sourceOf("mujoco")};
  readChild(robot, "mujoco",
            [&](const XmlNode& extension) { settings = knownSettings(extension); });
  if (const std::string* name = robot.find("name")) settings.attributes = {{"model", *name}};
  const XmlNode defaults{sourceOf("compiler"),
                         {{"angle", "radian"},
                          {"discardvisual", with_visuals ? "false" : "true"},
                          {"fusestatic", "true"}}};
  settings.children.insert(settings.children.begin(), defaults);
  return settings;
}

void readRobot(const XmlNode& robot, Spec& spec) {
  if (const XmlNode* macro = findMacro(robot))
    warn(*macro, "macros are ignored: run xacro on the file first");
  warnOfMisspellings(robot);
  RobotReader(robot, spec).read();
}

void hideShapesUnderVisuals(Spec& spec) {
  constexpr int kHiddenGroup = 3;
  const auto isVisual = [](const Geom& geom) { return geom.group != 0; };
  if (std::ranges::none_of(spec.all<Geom>(), isVisual)) return;
  for (Geom& geom : spec.all<Geom>()) {
    if (!isVisual(geom)) geom.group = kHiddenGroup;
  }
}

}  // namespace supple
