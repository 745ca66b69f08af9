// What is in a <link>: its inertia, shapes, meshes and colors.
#include "compiler/assets/imported.h"
#include "compiler/xml/urdf_parts.h"
#include "engine/data/quirks.h"

namespace supple {
namespace {

// Empty if the material is only named.
std::optional<std::array<float, 4>> ownColor(const XmlNode& material) {
  float rgba[4] = {};
  if (!readChild(material, "color",
                 [&](const XmlNode& color) { requireAttribute(color, "rgba", rgba); }))
    return {};
  return std::to_array(rgba);
}

// R I R', with both tensors as xx, yy, zz, xy, xz, yz.
void rotateTensor(double (&t)[6], const Quatd& turn) {
  const Mat3d axes = turn.matrix();
  const Mat3d r = axes * Mat3d{{{t[0], t[3], t[4]}, {t[3], t[1], t[5]}, {t[4], t[5], t[2]}}} *
                  axes.transposed();
  std::ranges::copy(std::array{r[0].x, r[1].y, r[2].z, r[0].y, r[0].z, r[1].z}, t);
}

}  // namespace

Pose originOf(const XmlNode& node) {
  double xyz[3] = {}, rpy[3] = {};
  readChild(node, "origin", [&](const XmlNode& origin) {
    readAttribute(origin, "xyz", xyz);
    readAttribute(origin, "rpy", rpy);
  });
  const auto turn = [&](int axis) { return rotationAbout(Vec3d::axis(axis), rpy[axis]); };
  return {Vec3d::load(xyz), turn(2) * turn(1) * turn(0)};
}

LinkReader::LinkReader(const XmlNode& robot, Spec& spec) : spec_(spec) { collectColors(robot); }

// A material may be defined in any link, before or after its use. The first definition counts.
void LinkReader::collectColors(const XmlNode& node) {
  forEachChild(node, [&](const XmlNode& child) {
    const std::string& tag = child.tag();
    if (tag == "link" || tag == "visual" || tag == "collision") collectColors(child);
    const std::string* name = tag == "material" ? child.find("name") : nullptr;
    if (const auto color = name ? ownColor(child) : std::nullopt) colors_.emplace(*name, *color);
  });
}

std::optional<LinkReader::Color> LinkReader::colorOf(const XmlNode& visual) const {
  std::optional<Color> color;
  readChild(visual, "material", [&](const XmlNode& material) {
    color = ownColor(material);
    const std::string* name = material.find("name");
    if (!color && name && colors_.contains(*name)) color = colors_.at(*name);
  });
  return color;
}

void LinkReader::read(const XmlNode& link, Body& body) {
  readChild(link, "inertial", [&](const XmlNode& node) { readInertial(node, body); });
  std::optional<Color> color;  // it carries over to the link's later shapes
  forEachChild(link, [&](const XmlNode& node) {
    const bool visual = node.tag() == "visual";
    if (!visual && node.tag() != "collision") return;
    if (const auto own = visual ? colorOf(node) : std::nullopt) color = own;
    // Not read at all, so that its mesh may be missing, or in a format only for drawing.
    if (visual && spec_.compiler.discardvisual) return;

    Geom& geom = readGeom(node, body);
    if (color) std::ranges::copy(*color, geom.rgba);
    if (!visual) return;
    geom.contype = geom.conaffinity = 0;
    geom.group = 1;
    geom.density = 0;
  });
}

void LinkReader::readInertial(const XmlNode& node, Body& body) const {
  const Pose origin = originOf(node);
  double tensor[6] = {};
  requireChild(node, "mass",
               [&](const XmlNode& mass) { requireAttribute(mass, "value", body.mass); });
  requireChild(node, "inertia", [&](const XmlNode& inertia) {
    double* next = tensor;
    for (const char* name : {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"})
      requireAttribute(inertia, name, *next++);
  });
  body.explicitinertial = true;
  origin.pos.store(body.ipos);
  if (std::ranges::count(tensor, 0.0) == std::ssize(tensor)) return origin.quat.store(body.iquat);
  if (!hasQuirk(spec_.option, quirk::kUnturnedInertia)) rotateTensor(tensor, origin.quat);
  std::ranges::copy(tensor, body.fullinertia);
}

Geom& LinkReader::readGeom(const XmlNode& node, Body& body) {
  Geom& geom = spec_.add<Geom>(initialValues<mjsGeom>(), &body);
  geom.source = node.source;
  // URDF lets shapes share a name. Only the first keeps it.
  const std::string* name = node.find("name");
  if (name && geom_names_.insert(*name).second) geom.name = *name;

  const Pose origin = originOf(node);
  origin.pos.store(geom.pos);
  origin.quat.store(geom.quat);
  requireChild(node, "geometry", [&](const XmlNode& geometry) {
    // Of several shapes, the first of these wins.
    for (const char* tag : {"box", "cylinder", "sphere", "capsule", "mesh"}) {
      if (readChild(geometry, tag, [&](const XmlNode& shape) { readShape(shape, geom); })) return;
    }
    fail("it needs a <box>, <cylinder>, <sphere>, <capsule> or <mesh>");
  });
  return geom;
}

// URDF gives whole lengths, and a geom has half lengths.
void LinkReader::readShape(const XmlNode& shape, Geom& geom) {
  const std::string& tag = shape.tag();
  if (tag == "mesh") {
    geom.type = mjGEOM_MESH;
    *geom.meshname = meshFor(shape);
  } else if (tag == "box") {
    geom.type = mjGEOM_BOX;
    requireAttribute(shape, "size", geom.size);
    for (double& size : geom.size) size /= 2;
  } else {
    geom.type = tag == "sphere"    ? mjGEOM_SPHERE
                : tag == "capsule" ? mjGEOM_CAPSULE
                                   : mjGEOM_CYLINDER;
    requireAttribute(shape, "radius", geom.size[0]);
    if (geom.type != mjGEOM_SPHERE) requireAttribute(shape, "length", geom.size[1]);
    geom.size[1] /= 2;
  }
}

// Each file and scale makes one mesh. They are named after the file: base, base1, base2.
std::string LinkReader::meshFor(const XmlNode& node) {
  std::string file;
  std::string* text = &file;
  requireAttribute(node, "filename", text);
  double scale[3] = {1, 1, 1};
  readAttribute(node, "scale", scale);
  std::string stem = portablePath(file).stem().string();

  // MuJoCo 3.12 takes visual/base.stl and collision/base.stl for the same file, and gives
  // the first scale to a file and scale that are repeated.
  const bool by_stem = hasQuirk(spec_.option, quirk::kMeshesByStem);
  const Mesh*& shared = meshes_[{by_stem ? stem : file, std::to_array(scale)}];
  if (shared) return by_stem ? stem : shared->name;

  Mesh& mesh = spec_.add<Mesh>(initialValues<mjsMesh>());
  shared = &mesh;
  mesh.source = node.source;
  *mesh.file = file;
  // MuJoCo has no such attribute, so it is left off for the formats that MuJoCo reads.
  mesh.ros = isImported(lowercase(portablePath(file).extension().string()));
  std::ranges::copy(scale, mesh.scale);
  mesh.name = stem;
  while (!mesh_names_.emplace(mesh.name, 1).second)
    mesh.name = stem + std::to_string(mesh_names_.at(stem)++);
  return mesh.name;
}

}  // namespace supple
