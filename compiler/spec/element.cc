#include "compiler/spec/element.h"

#include "compiler/spec/kinds.h"

namespace supple {
namespace {

std::string describe(const Source& source, const std::string& name, const std::string& cause) {
  std::string place;
  if (source.file) {
    // Programs that generate the text find the element by the word "line".
    place = *source.file == "(string)" ? fmt::format("line {}: ", source.line)
                                       : fmt::format("{}:{}: ", *source.file, source.line);
  }
  if (source.tag.empty()) return place + cause;
  return fmt::format("{}<{}{}>: {}", place, source.tag, name.empty() ? "" : " name=\"" + name + '"',
                     cause);
}

}  // namespace

ModelError::ModelError(const Source& source, const std::string& name, const std::string& cause)
    : Error(describe(source, name, cause)) {}

void rethrowAbout(const Element& element, const Error& error) {
  if (const auto* placed = dynamic_cast<const ModelError*>(&error)) throw *placed;
  std::string cause = error.what();
  withType(const_cast<Element&>(element), [&](const auto& node) {
    if (!node.info->empty()) cause += " (" + *node.info + ")";
  });
  throw ModelError(element.source, element.name, cause);
}

Element::Element() : mjsElement{} {}
Element::Element(const Element&) = default;
Element::~Element() = default;

}  // namespace supple
