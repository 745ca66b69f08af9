#include "compiler/spec/element.h"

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

}  // namespace supple
