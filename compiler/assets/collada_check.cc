#include "compiler/assets/collada_check.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <pugixml.hpp>
#include <sstream>

#include "compiler/schema/limits.h"
#include "compiler/schema/values.h"

namespace supple {
namespace {

using pugi::xml_node;

bool isOneOf(const xml_node& element, std::string_view tags) {
  const std::vector<std::string_view> words = splitWords(tags);
  return std::ranges::find(words, element.name()) != words.end();
}

int64_t countOf(const xml_node& element, const char* attribute, int64_t otherwise = 0) {
  if (!element.attribute(attribute)) return otherwise;
  const std::vector<int> numbers = readNumbers<int>(element.attribute(attribute).value());
  if (numbers.size() != 1 || numbers[0] < 0)
    fail("the {} of a <{}> is not a count", attribute, element.name());
  return numbers[0];
}

// Assimp looks at any depth.
std::vector<xml_node> descendants(const xml_node& element, const char* tag) {
  std::vector<xml_node> found;
  element.find_node([&](const xml_node& node) {
    if (std::string_view(node.name()) == tag) found.push_back(node);
    return false;
  });
  return found;
}

class ColladaCheck {
 public:
  explicit ColladaCheck(const xml_node& root) : root_(root) {
    root.find_node([&](const xml_node& node) {
      if (node.attribute("id"))
        by_url_.emplace('#' + std::string(node.attribute("id").value()), node);
      return false;
    });
  }

  void run() {
    for (const char* tag : {"geometry", "source"}) {
      for (const xml_node& element : descendants(root_, tag)) {
        if (!descendants(element, tag).empty()) fail("a <{}> is inside another", tag);
      }
    }
    for (const xml_node& vertices : descendants(root_, "vertices")) {
      if (!vertices.find_child_by_attribute("input", "semantic", "POSITION"))
        fail("its <vertices> have no POSITION");
    }
    for (const xml_node& image : descendants(root_, "image")) dropEmptyPaths(image);
    for (const xml_node& instance : descendants(root_, "instance_controller")) unskin(instance);
    for (const xml_node& array : descendants(root_, "float_array")) checkArray(array);
    for (const xml_node& accessor : descendants(root_, "accessor")) fitToArray(accessor);
    for (const char* tag :
         {"triangles", "polylist", "polygons", "lines", "linestrips", "trifans", "tristrips"}) {
      for (const xml_node& faces : descendants(root_, tag)) checkFaces(faces);
    }
    for (const xml_node& scene : descendants(root_, "visual_scene")) countNodes(scene, 0);
    for (const xml_node& effect : descendants(root_, "effect")) checkSamplers(effect);
  }

 private:
  // Real files repeat ids.
  std::vector<xml_node> named(const pugi::xml_attribute& url) const {
    std::vector<xml_node> found;
    for (auto [entry, end] = by_url_.equal_range(url.value()); entry != end; ++entry)
      found.push_back(entry->second);
    return found;
  }

  // It becomes an instance of the geometry that its skin, or the morph under that, starts from.
  void unskin(xml_node instance) const {
    instance.set_name("instance_geometry");
    for (const char* tag : {"skin", "morph"}) {
      for (const xml_node& controller : named(instance.attribute("url"))) {
        if (const xml_node inner = controller.child(tag))
          instance.attribute("url").set_value(inner.attribute("source").value());
      }
    }
  }

  static void dropEmptyPaths(const xml_node& image) {
    for (const char* tag : {"ref", "init_from"}) {
      for (const xml_node& path : descendants(image, tag)) {
        const std::string_view text = path.text().get();
        const bool holds_more = path.child("ref") || path.child("hex");
        if ((text.empty() || text == "file://") && !holds_more) path.parent().remove_child(path);
      }
    }
  }

  static void checkArray(const xml_node& array) {
    const int64_t held = std::ssize(splitWords(array.text().get()));
    if (held < countOf(array, "count"))
      fail("the <float_array> '{:.40}' holds {} of its {} numbers", array.attribute("id").value(),
           held, countOf(array, "count"));
  }

  // Some exporters count too many items, and use none of those.
  void fitToArray(xml_node accessor) const {
    const int64_t stride = countOf(accessor, "stride", 1);
    const int64_t width = std::max<int64_t>(std::ssize(descendants(accessor, "param")), 1);
    int64_t count = countOf(accessor, "count");
    for (const xml_node& array : named(accessor.attribute("source"))) {
      if (!std::string_view(array.name()).ends_with("_array")) continue;
      const int64_t held = isOneOf(array, "float_array") ? countOf(array, "count") : 0;
      const int64_t spare = held - countOf(accessor, "offset") - width;
      count = std::min(count, spare < 0 ? 0 : spare / std::max<int64_t>(stride, 1) + 1);
    }
    accessor.attribute("count").set_value(count);
  }

  static void checkFaces(const xml_node& faces) {
    const int64_t count = countOf(faces, "count");
    int64_t per_corner = 1;
    for (const xml_node& input : descendants(faces, "input"))
      per_corner = std::max(per_corner, countOf(input, "offset") + 1);
    std::vector<int64_t> corners;  // of each list
    for (const xml_node& list : descendants(faces, "p")) {
      const int64_t indices = std::ssize(readNumbers<int>(list.text().get()));
      if (indices % per_corner != 0) fail("a list of <{}> ends within a corner", faces.name());
      if (indices > 0) corners.push_back(indices / per_corner);
    }
    const bool has_one_list = isOneOf(faces, "triangles polylist lines");
    if (std::ssize(corners) != (has_one_list ? std::min<int64_t>(count, 1) : count))
      fail("<{}> has {} lists of corners for its count of {}", faces.name(), corners.size(), count);
    if (corners.empty()) return;
    if (!faces.find_child_by_attribute("input", "semantic", "VERTEX") ||
        !faces.parent().child("vertices"))
      fail("<{}> has no vertices", faces.name());
    if (!has_one_list) {
      if (std::ranges::min(corners) < (isOneOf(faces, "linestrips") ? 2 : 3))
        fail("one of its <{}> has too few corners", faces.name());
      return;
    }
    int64_t wanted = count * (isOneOf(faces, "lines") ? 2 : 3);
    if (isOneOf(faces, "polylist")) wanted = cornersOfPolygons(faces, count);
    // SketchUp miscounts lines, which Assimp allows for.
    if (isOneOf(faces, "lines") ? corners[0] % 2 != 0 : corners[0] != wanted)
      fail("<{}> lists {} corners, and needs {}", faces.name(), corners[0], wanted);
  }

  static int64_t cornersOfPolygons(const xml_node& polylist, int64_t count) {
    const std::vector<int> sizes = readNumbers<int>(polylist.child("vcount").text().get());
    if (std::ssize(sizes) != count || std::ranges::min(sizes) < 0)
      fail("the <vcount> of a <polylist> does not give the sizes of {} polygons", count);
    return std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  }

  // Each instance is copied out, so a few nodes can make very many, or hold themselves.
  void countNodes(const xml_node& node, int depth) {
    limits.nesting.check(depth);
    limits.elements.check(++node_count_);
    for (const xml_node& child : node.children("node")) countNodes(child, depth + 1);
    for (const xml_node& instance : node.children("instance_node")) {
      for (const xml_node& target : named(instance.attribute("url"))) countNodes(target, depth + 1);
    }
  }

  // A sampler names a surface, which names an image. Assimp follows such names without end.
  static void checkSamplers(const xml_node& effect) {
    std::map<std::string_view, std::string_view> sources;
    for (const xml_node& parameter : descendants(effect, "newparam")) {
      for (const char* tag : {"init_from", "source"}) {
        for (const xml_node& source : descendants(parameter, tag))
          sources[parameter.attribute("sid").value()] = source.text().get();
      }
    }
    for (auto [name, source] : sources) {
      for (size_t steps = 0; sources.contains(source); source = sources.at(source)) {
        if (++steps > sources.size())
          fail("the parameter '{:.40}' of an effect leads to itself", name);
      }
    }
  }

  xml_node root_;
  std::multimap<std::string, xml_node> by_url_;
  double node_count_ = 0;
};

}  // namespace

std::string checkedCollada(std::string text) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer_inplace(
      text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata, pugi::encoding_utf8);
  if (!parsed) fail("it is not XML: {}, at byte {}", parsed.description(), parsed.offset);
  xml_node root = document.child("COLLADA");
  if (!root) fail("its root element is not <COLLADA>");
  ColladaCheck(root).run();
  for (const char* tag : {"library_controllers", "library_animations", "library_animation_clips"}) {
    while (root.remove_child(tag)) continue;
  }
  std::ostringstream clean;
  root.print(clean, "", pugi::format_raw);
  return std::move(clean).str();
}

}  // namespace supple
