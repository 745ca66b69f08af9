// What the files of the URDF reader share. URDF is extensible, so they skip what they do not know.
#pragma once

#include "compiler/xml/attributes.h"
#include "engine/math/spatial/quat.h"

namespace supple {

// Calls read(child) for the child with this tag, and blames it for an Error. False if there is
// none; fails if there are two.
template <class Read>
bool readChild(const XmlNode& node, std::string_view tag, Read read) {
  bool found = false;
  forEachChild(node, [&](const XmlNode& child) {
    if (child.tag() != tag) return;
    if (std::exchange(found, true)) fail("<{}> can have only one", node.tag());
    read(child);
  });
  return found;
}

template <class Read>
void requireChild(const XmlNode& node, std::string_view tag, Read read) {
  if (!readChild(node, tag, read)) fail("it needs the element <{}>", tag);
}

// False, leaving the value as it was, if the attribute is missing or blank.
template <class T>
bool readAttribute(const XmlNode& node, const char* name, T& value) {
  const std::string* text = node.find(name);
  if (!text || splitWords(*text).empty()) return false;
  if (text->find("${") != std::string::npos)
    fail("attribute '{}' holds a xacro expression: run xacro on the file first", name);
  AttributeReader(node).take(name, value);
  return true;
}

template <class T>
void requireAttribute(const XmlNode& node, const char* name, T& value) {
  node.require(name);
  if (!readAttribute(node, name, value)) fail("the attribute '{}' cannot be blank", name);
}

void warnOfMisspellings(const XmlNode& node);

// The pose in an element's <origin>.
Pose originOf(const XmlNode& node);

// Gives bodies their inertia and geoms, and shares colors and meshes among them.
class LinkReader {
 public:
  LinkReader(const XmlNode& robot, Spec& spec);

  void read(const XmlNode& link, Body& body);

 private:
  using Color = std::array<float, 4>;

  void collectColors(const XmlNode& node);
  std::optional<Color> colorOf(const XmlNode& visual) const;
  void readInertial(const XmlNode& node, Body& body) const;
  Geom& readGeom(const XmlNode& node, Body& body);
  void readShape(const XmlNode& shape, Geom& geom);
  std::string meshFor(const XmlNode& node);

  Spec& spec_;
  std::map<std::string, Color> colors_;
  std::map<std::pair<std::string, std::array<double, 3>>, const Mesh*> meshes_;
  std::map<std::string, int> mesh_names_;  // the next suffix of each
  std::set<std::string> geom_names_;
};

}  // namespace supple
