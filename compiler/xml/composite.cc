// <composite>, whose only type is the cable. Default classes do not apply to its elements.
#include "compiler/schema/limits.h"
#include "compiler/spec/cable.h"
#include "compiler/xml/reader.h"
#include "engine/base/range.h"
#include "engine/math/spatial/quat.h"

namespace supple {
namespace {

// Reads those attributes of an element's own table that make sense for every segment.
template <class S>
void readPattern(AttributeReader& attributes, S& pattern, std::string_view allowed) {
  const std::vector<std::string_view> names = splitWords(allowed);
  for (const Attribute<S>& row : attributesOf<S>()) {
    if (std::ranges::count(names, row.name)) attributes.fill<S>({&row, 1}, pattern);
  }
}

bool readPart(const XmlNode& node, CablePlan& plan) {
  AttributeReader attributes(node);
  if (node.tag() == "geom") {
    readPattern<mjsGeom>(attributes, plan.geom, kCableGeomAttributes);
  } else if (node.tag() == "site") {
    readPattern<mjsSite>(attributes, plan.site, kCableSiteAttributes);
  } else if (node.tag() == "joint") {
    readKeyword(attributes.takeText("kind", true), "main");
    for (const char* unused_by_cables : {"solreffix", "solimpfix"})
      attributes.take(unused_by_cables);
    readPattern<mjsJoint>(attributes, plan.joint, kCableJointAttributes);
  } else if (node.tag() == "skin") {
    constexpr int kFinest = 10;
    attributes.take("subgrid", plan.skin_subgrid, {.bound = Bound::kNonNegative});
    if (plan.skin_subgrid > kFinest) fail("subgrid is at most {}", kFinest);
    attributes.take("texcoord", plan.skin_has_texcoords);
    readPattern<mjsSkin>(attributes, plan.skin, kCableSkinAttributes);
  } else {
    return false;
  }
  attributes.finish();
  rejectChildren(node);
  return true;
}

// `size` holds the length, the radius, and the number of half turns.
std::vector<Vec3d> sampleCurve(std::string_view curve, const double* size, int count) {
  const std::vector<std::string_view> words = splitWords(curve);
  if (words.size() > 3) fail("curve has at most three functions");
  std::vector<Vec3d> vertices(count, Vec3d{});
  for (int axis : upTo(std::ssize(words))) {
    const int function = readKeyword(words[axis], "s cos(s) sin(s) 0");
    for (int i : upTo(count)) {
      const double angle = kPi * i * size[2] / (count - 1);
      const double values[] = {i * size[0] / (count - 1), size[1] * cos(angle),
                               size[1] * sin(angle), 0};
      vertices[i][axis] = values[function];
    }
  }
  return vertices;
}

// Vertices have single precision, as MuJoCo's do, since they decide the axes of a straight cable.
std::vector<Vec3d> readVertices(AttributeReader& attributes) {
  int count[3] = {1, 1, 1};
  double size[3] = {1, 0, 0}, offset[3] = {}, quat[4] = {1, 0, 0, 0};
  std::vector<float> numbers, *given = &numbers;
  attributes.take("count", count, {.partial = true, .bound = Bound::kPositive});
  attributes.take("size", size, {.partial = true});
  attributes.take("offset", offset);
  attributes.take("quat", quat);
  attributes.take("vertex", given);
  const std::string curve = attributes.takeText("curve");
  if (count[1] > 1 || count[2] > 1)
    fail("a cable has one dimension, so only its first count can be above 1");
  limits.points.check(count[0]);
  if (count[0] > 1 && !numbers.empty()) fail("count and vertex cannot both be given");
  if (numbers.size() % 3) fail("vertex needs three numbers for each point");

  for (const Vec3d& point : sampleCurve(curve, size, count[0] > 1 ? count[0] : 0)) {
    const Vec3d turned = normalized(Quatd::load(quat)) * point;
    for (int i : upTo(3)) numbers.push_back(static_cast<float>(turned[i]));
  }
  std::vector<Vec3d> vertices;
  for (size_t i = 0; i < numbers.size(); i += 3) {
    vertices.push_back(Vec3d::load(&numbers[i]) + Vec3d::load(offset));
  }
  return vertices;
}

}  // namespace

void Reader::readComposite(const XmlNode& node, const Place& place) {
  AttributeReader attributes(node);
  if (lowercase(attributes.takeText("type", true)) != "cable") {
    fail(
        "its only type is cable: use <replicate> for repeated objects, and <flexcomp> for soft "
        "ones");
  }
  CablePlan plan{.prefix = attributes.takeText("prefix"),
                 .vertices = readVertices(attributes),
                 .body = initialValues<mjsBody>(),
                 .joint = initialValues<mjsJoint>(),
                 .geom = initialValues<mjsGeom>(),
                 .site = initialValues<mjsSite>(),
                 .skin = initialValues<mjsSkin>(),
                 .source = node.source};
  // Models say "fixed" too, which MuJoCo takes for a ball.
  const std::string root = lowercase(attributes.takeText("initial"));
  if (!root.empty() && root != "fixed") {
    plan.root = static_cast<CableRoot>(readKeyword(root, "ball free none"));
  }
  attributes.finish();
  constexpr int kHiddenGroup = 3;
  plan.joint.group = plan.site.group = kHiddenGroup;
  std::ranges::fill(plan.skin.rgba, 1);

  mjsPlugin& link = plan.body.plugin;
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() == "plugin") return readPluginLink(child, link);
    if (!readPart(child, plan)) rejectElement(child, node);
  });
  if (link.element)
    *link.name = static_cast<Plugin*>(link.element)->name = "composite" + plan.prefix;
  addCable(*spec_, plan, *place.body, place.frame);
}

}  // namespace supple
