#include "compiler/xml/document.h"

#include <tinyxml2.h>

#include "compiler/assets/encoding.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

std::string syntaxProblem(tinyxml2::XMLError error) {
  switch (error) {
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT: return "the file is empty";
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
      return "the element that starts here is closed by another tag";
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return "an attribute is repeated, or its quotes are wrong";
    case tinyxml2::XML_ERROR_PARSING_COMMENT: return "a comment is not closed";
    case tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED: return "elements are nested too deeply for one file";
    default: return "it is not well-formed XML: a tag is broken or not closed";
  }
}

class Splicer {
 public:
  Splicer(const File& main, const MemoryFiles* files)
      : folder_(main.path.parent_path()), files_(files) {}

  XmlNode parse(const File& file) {
    if (!seen_.insert(file.path.lexically_normal()).second)
      fail("'{}' is already included", file.path.string());
    const auto name = std::make_shared<const std::string>(file.path.string());
    tinyxml2::XMLDocument document;
    const std::string text = decodeXml(file);
    document.Parse(text.data(), text.size());
    if (document.Error() || !document.RootElement()) {
      throw ModelError({name, std::max(document.ErrorLineNum(), 1)}, "",
                       syntaxProblem(document.ErrorID()));
    }
    if (seen_.size() == 1) splices_ = !isUrdf(document.RootElement()->Name());
    return convert(*document.RootElement(), name);
  }

 private:
  XmlNode convert(const tinyxml2::XMLElement& element,
                  const std::shared_ptr<const std::string>& file) {
    XmlNode node{{file, element.GetLineNum(), element.Name()}};
    for (const auto* given = element.FirstAttribute(); given; given = given->Next()) {
      node.attributes.emplace_back(given->Name(), given->Value());
    }
    if (element.GetText()) node.text = element.GetText();
    for (const auto* child = element.FirstChildElement(); child;
         child = child->NextSiblingElement()) {
      XmlNode converted = convert(*child, file);
      if (!splices_ || converted.tag() != "include") {
        node.children.push_back(std::move(converted));
        continue;
      }
      for (XmlNode& included : blame(converted, [&] { return include(converted); }).children) {
        node.children.push_back(std::move(included));
      }
    }
    return node;
  }

  XmlNode include(const XmlNode& node) {
    const fs::path name = portablePath(node.require("file"));
    if (node.attributes.size() > 1 || !node.children.empty())
      fail("it takes only the attribute 'file'");
    return parse(readFile(
        std::array{folder_ / name, fs::path(*node.source.file).parent_path() / name}, files_));
  }

  fs::path folder_;
  const MemoryFiles* files_;
  std::set<fs::path> seen_;
  bool splices_ = true;  // in URDF, <include> belongs to other programs
};

}  // namespace

const std::string* XmlNode::find(std::string_view attribute) const {
  for (const auto& [name, value] : attributes) {
    if (name == attribute) return &value;
  }
  return nullptr;
}

const std::string& XmlNode::require(std::string_view attribute) const {
  const std::string* value = find(attribute);
  if (!value) fail("the attribute '{}' is required", attribute);
  return *value;
}

XmlNode parseDocument(const File& file, const MemoryFiles* files) {
  return Splicer(file, files).parse(file);
}

}  // namespace supple
