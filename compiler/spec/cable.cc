#include "compiler/spec/cable.h"

#include <algorithm>
#include <array>
#include <span>

#include "compiler/spec/sheet_skin.h"
#include "engine/base/range.h"
#include "engine/math/spatial/quat.h"

namespace supple {
namespace {

struct Segment {
  Vec3d direction;
  double length;
  Quatd orientation;  // with x along it
};

// The first segment's y axis points into its bend. The others follow without twist (Bishop 1975).
std::vector<Segment> segmentsOf(std::span<const Vec3d> vertices) {
  std::vector<Segment> segments;
  for (size_t i = 1; i < vertices.size(); i++) {
    const Vec3d edge = vertices[i] - vertices[i - 1];
    if (!(norm(edge) > mjMINVAL)) fail("its vertices {} and {} coincide", i - 1, i);
    segments.push_back({normalized(edge), norm(edge), {}});
  }
  const Vec3d x = segments[0].direction;
  const Vec3d bend = segments.size() > 1 ? cross(x, segments[1].direction) : Vec3d{};
  Vec3d z = Vec3d::axis(2);
  if (norm(bend) > 1e-14) {
    z = bend / norm(bend);
  } else if (norm(cross(x, z)) > 1e-6) {
    z = normalized(z - x * x.z);
  } else {
    z = normalized(cross(x, Vec3d::axis(1)));
  }
  segments[0].orientation = fromMatrix(Mat3d::fromColumns(x, cross(z, x), z));
  for (size_t i = 1; i < segments.size(); i++) {
    const Vec3d &from = segments[i - 1].direction, &to = segments[i].direction;
    if (norm(from + to) < 1e-6) fail("it doubles back at vertex {}", i);
    const Quatd turn = Quatd::of(1 + dot(from, to), cross(from, to));
    segments[i].orientation = normalized(turn * segments[i - 1].orientation);
  }
  return segments;
}

class CableMaker {
 public:
  CableMaker(Spec& spec, const CablePlan& plan)
      : spec_(spec),
        plan_(plan),
        segments_(segmentsOf(plan.vertices)),
        count_(static_cast<int>(segments_.size())) {}

  void make(Body& parent, Frame* frame) {
    *add<Text>(Owned<mjsText>(), "composite_" + plan_.prefix).data = "rope_" + plan_.prefix;
    Body* previous = &parent;
    for (int i : upTo(count_)) previous = &addSegment(i, *previous, i == 0 ? frame : nullptr);
    if (plan_.geom.type == mjGEOM_BOX) addSkin();
  }

 private:
  std::string nameOf(char kind, int i) const {
    return fmt::format("{}{}_{}", plan_.prefix, kind,
                       i == 0            ? "first"
                       : i == count_ - 1 ? "last"
                                         : std::to_string(i));
  }

  template <class N>
  N& add(const Owned<typename N::Struct>& values, const std::string& name, Body* parent = nullptr,
         Frame* frame = nullptr) {
    N& element = spec_.add<N>(values, parent, frame);
    element.name = name;
    element.source = plan_.source;
    return element;
  }

  Body& addSegment(int i, Body& parent, Frame* frame) {
    const Segment& segment = segments_[i];
    Body& body = add<Body>(plan_.body, nameOf('B', i), &parent, frame);
    if (i == 0) {
      plan_.vertices[0].store(body.pos);
      segment.orientation.store(body.quat);
    } else {
      body.pos[0] = segments_[i - 1].length;
      (segments_[i - 1].orientation.inverse() * segment.orientation).store(body.quat);
      auto& neighbors = add<Exclude>(Owned<mjsExclude>(), "");
      *neighbors.bodyname1 = parent.name;
      *neighbors.bodyname2 = body.name;
    }
    if (i > 0 || plan_.root != CableRoot::kFixed) addJoint(i, body);

    Geom& geom = add<Geom>(plan_.geom, fmt::format("{}G{}", plan_.prefix, i), &body);
    if (geom.type == mjGEOM_BOX) {
      geom.pos[0] = geom.size[0] = segment.length / 2;
    } else {
      std::ranges::copy(std::array<double, 6>{0, 0, 0, segment.length, 0, 0}, geom.fromto);
    }
    if (i == 0 || i == count_ - 1) {
      add<Site>(plan_.site, nameOf('S', i), &body).pos[0] = i == count_ - 1 ? segment.length : 0;
    }
    return body;
  }

  void addJoint(int i, Body& body) {
    Joint& joint = add<Joint>(plan_.joint, nameOf('J', i), &body);
    joint.type = i == 0 && plan_.root == CableRoot::kFree ? mjJNT_FREE : mjJNT_BALL;
    if (joint.type != mjJNT_FREE) return;
    std::ranges::fill(joint.damping, 0);
    joint.armature = joint.frictionloss = 0;
  }

  // A ribbon as wide and thick as the boxes, with a row of bones at each vertex of the cable.
  void addSkin() {
    Skin& skin = add<Skin>(plan_.skin, plan_.prefix + "Skin");
    skin.inflate = static_cast<float>(2 * plan_.geom.size[2]);
    const int columns = plan_.skin_subgrid > 0 ? 3 : 2;
    for (int row : upTo(count_ + 1)) {
      const int segment = std::min(row, count_ - 1);
      const double along = row == count_ ? segments_[segment].length : 0;
      for (int column : upTo(columns)) {
        const double across = (2.0 * column / (columns - 1) - 1) * plan_.geom.size[1];
        skin.bodyname->push_back(nameOf('B', segment));
        for (double x : {-along, across, 0.0}) skin.bindpos->push_back(static_cast<float>(x));
        skin.bindquat->insert(skin.bindquat->end(), {1, 0, 0, 0});
      }
    }
    stretchSheet(skin, count_ + 1, columns, plan_.skin_subgrid, plan_.skin_has_texcoords);
  }

  Spec& spec_;
  const CablePlan& plan_;
  std::vector<Segment> segments_;
  int count_;
};

}  // namespace

void addCable(Spec& spec, const CablePlan& plan, Body& parent, Frame* frame) {
  if (plan.vertices.size() < 2) fail("a cable needs at least two vertices");
  const mjtGeom type = plan.geom.type;
  if (type != mjGEOM_CAPSULE && type != mjGEOM_CYLINDER && type != mjGEOM_BOX) {
    fail("a cable needs a <geom> that is a capsule, a cylinder or a box");
  }
  CableMaker(spec, plan).make(parent, frame);
}

}  // namespace supple
