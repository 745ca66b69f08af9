#include "compiler/xml/document.h"

#include <tinyxml2.h>

#include <algorithm>

#include "compiler/assets/encoding.h"
#include "compiler/assets/providers.h"
#include "compiler/schema/limits.h"
#include "compiler/xml/markup.h"
#include "compiler/xml/stray_text.h"

namespace supple {
namespace {

namespace fs = std::filesystem;

std::string syntaxProblem(tinyxml2::XMLError error) {
  switch (error) {
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT: return "the file is empty";
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
      return "the element that starts here is closed by another tag";
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return "an attribute is repeated, or is not between plain quotes";
    case tinyxml2::XML_ERROR_PARSING_COMMENT: return "a comment is not closed";
    case tinyxml2::XML_ERROR_PARSING_DECLARATION: return "<?xml ?> is broken, or is not first";
    default: return "it is not well-formed XML: a tag is broken, or the file is cut short";
  }
}

void checkText(const tinyxml2::XMLNode& parent, const Source& before) {
  for (const auto* child = parent.FirstChild(); child; child = child->NextSibling()) {
    if (child->ToText())
      checkStrayText(child->Value(), {before.file, before.line + child->GetLineNum()});
  }
}

void checkEncoding(const XmlNode& node) {
  const auto check = [&](const std::string& text) {
    if (isUtf8(text)) return;
    throw ModelError({node.source.file, node.source.line}, "",
                     "it has a character that is not in UTF-8: save the file as UTF-8");
  };
  check(node.tag());
  if (node.tag() == "text") check(node.text);
  for (const auto& [name, value] : node.attributes) {
    check(name);
    check(value);
  }
}

class Splicer {
 public:
  Splicer(const File& main, const MemoryFiles* files)
      : folder_(folderAround(main.path)), files_(files) {}

  // A file may come again under another spelling of its path.
  XmlNode parse(const File& file, const std::string& spelling = {}) {
    const fs::path path = file.path.lexically_normal();
    if (std::ranges::count(open_, path)) fail("'{}' includes itself, in a cycle", path.string());
    if (!seen_.emplace(path, spelling).second) fail("'{}' is already included", path.string());
    open_.push_back(path);
    limits.chain.check(static_cast<double>(open_.size()));
    const Source start{std::make_shared<const std::string>(file.path.string())};
    std::string text = aboutFile(file.path, [&] { return decodeText(file); });
    XmlNode root = parse(withPlainTags(withLineFeeds(std::move(text))), start);
    open_.pop_back();
    return root;
  }

 private:
  // What is being converted: a file, or a slice of one.
  struct Part {
    Source before;  // its file, and the line that precedes it
    std::deque<Slice> slices;
  };

  XmlNode parse(std::string text, const Source& before) {
    Part part{before};
    tinyxml2::XMLDocument document;
    if (document.Parse(text.data(), text.size()) == tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED) {
      part.slices = cutDeepContents(text);
      document.Parse(text.data(), text.size());
    }
    const auto* root = document.RootElement();
    if (document.Error() || !root) {
      throw ModelError({before.file, before.line + std::max(document.ErrorLineNum(), 1)}, "",
                       syntaxProblem(document.ErrorID()));
    }
    if (const auto* extra = root->NextSiblingElement()) {
      reportWarning(ModelError({before.file, before.line + extra->GetLineNum(), extra->Name()}, "",
                               "it comes after the top element has ended, and is ignored")
                        .what());
    }
    if (depth_ == 0) splices_ = !isUrdf(root->Name());
    checkText(document, part.before);
    return convert(*root, part, 1, splices_ ? Language::kMjcf : Language::kUrdf);
  }

  XmlNode convert(const tinyxml2::XMLElement& element, Part& part, int depth_in_part,
                  Language around) {
    XmlNode node{{part.before.file, part.before.line + element.GetLineNum(), element.Name()}};
    for (const auto* given = element.FirstAttribute(); given; given = given->Next()) {
      node.attributes.emplace_back(given->Name(), given->Value());
    }
    for (const auto* child = element.FirstChild(); child; child = child->NextSibling()) {
      if (child->ToText()) node.text += child->Value();
    }
    checkEncoding(node);
    blame(node, [&] { limits.nesting.check(depth_ + 1); });
    const Language inside = languageInside(node.tag(), around);
    if (inside != Language::kText) checkText(element, part.before);
    if (depth_in_part == kSliceDepth && !part.slices.empty()) {
      Slice slice = std::move(part.slices.front());
      part.slices.pop_front();
      node.children =
          parse(std::move(slice.text), {part.before.file, part.before.line + slice.lines_before})
              .children;
      return node;
    }
    depth_++;
    for (const auto* child = element.FirstChildElement(); child;
         child = child->NextSiblingElement()) {
      XmlNode converted = convert(*child, part, depth_in_part + 1, inside);
      if (!splices_ || converted.tag() != "include") {
        node.children.push_back(std::move(converted));
        continue;
      }
      for (XmlNode& included : blame(converted, [&] { return include(converted); }).children) {
        node.children.push_back(std::move(included));
      }
    }
    depth_--;
    return node;
  }

  XmlNode include(const XmlNode& node) {
    const fs::path name = portablePath(node.require("file"));
    if (node.attributes.size() > 1 || !node.children.empty())
      fail("it takes only the attribute 'file'");
    return parse(
        readFile(std::array{folder_ / name, folderAround(*node.source.file) / name}, files_),
        name.string());
  }

  fs::path folder_;
  const MemoryFiles* files_;
  std::set<std::pair<fs::path, std::string>> seen_;
  std::vector<fs::path> open_;
  int depth_ = 0;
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
  if (value) return *value;
  std::vector<std::string_view> given;
  given.reserve(attributes.size());
  for (const auto& pair : attributes) given.emplace_back(pair.first);
  const std::string_view near = nearestWord(attribute, given);
  fail("the attribute '{}' is required{}", attribute,
       near.empty() ? "" : fmt::format("; is '{}' meant for it?", near));
}

XmlNode parseDocument(const File& file, const MemoryFiles* files) {
  return Splicer(file, files).parse(file);
}

}  // namespace supple
