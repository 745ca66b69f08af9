#include "compiler/assets/import_checks.h"

#include <fmt/ranges.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "compiler/assets/collada_check.h"
#include "compiler/assets/encoding.h"
#include "compiler/assets/lines.h"
#include "compiler/schema/limits.h"
#include "compiler/schema/values.h"

namespace supple {
namespace {

// Assimp's reader of PLY hangs on a file that is cut short, or makes up the rest.
class PlyCheck {
 public:
  explicit PlyCheck(std::string_view bytes) {
    constexpr std::string_view kLastWord = "end_header";
    const size_t last_word = bytes.find(kLastWord);
    const size_t end = bytes.find('\n', last_word);
    if (!bytes.starts_with("ply") || end == std::string_view::npos)
      fail("it has no whole PLY header, from 'ply' to 'end_header'");
    forEachLine(bytes.substr(0, last_word), [&](std::string_view line) { readHeader(line); });
    body_ = bytes.substr(end + 1);
  }

  // With plain line ends and spaces.
  std::string clean() {
    const std::string body = format_ == "ascii" ? cleanText() : paddedBinary();
    return header_ + "end_header\n" + body;
  }

 private:
  struct Property {
    size_t size, size_of_count;  // the second is 0 unless it is a list
  };
  struct Element {
    std::string name;
    int count;
    std::vector<Property> properties;
  };

  static size_t sizeOf(std::string_view type) {
    static const std::map<std::string_view, size_t> sizes{
        {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
        {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
        {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
    const auto found = sizes.find(type);
    if (found == sizes.end()) fail("'{:.40}' is not a type", type);
    return found->second;
  }

  static int countIn(std::string_view word) {
    const int count = readNumbers<int>(word).at(0);
    if (count < 0) fail("a count is negative");
    return count;
  }

  void readHeader(std::string_view line) {
    const std::vector<std::string_view> words = splitWords(line);
    if (words.empty()) return;
    const bool is_property = words[0] == "property" && !elements_.empty();
    if (words[0] == "format" && words.size() == 3) {
      format_ = words[1];
    } else if (words[0] == "element" && words.size() == 3) {
      elements_.push_back({std::string(words[1]), countIn(words[2]), {}});
    } else if (is_property && words.size() == 3) {
      elements_.back().properties.push_back({sizeOf(words[1]), 0});
    } else if (is_property && words.size() == 5) {
      elements_.back().properties.push_back({sizeOf(words[3]), sizeOf(words[2])});
    } else if (words[0] != "ply" && words[0] != "comment" && words[0] != "obj_info") {
      fail("'{:.40}' does not belong in a header", line);
    }
    header_ += fmt::format("{}\n", fmt::join(words, " "));
  }

  template <class Visit>
  void forEachRow(Visit visit) const {
    if (elements_.empty()) fail("its header lists no elements");
    for (const Element& element : elements_) {
      if (element.count > 0 && element.properties.empty())
        fail("a {} has no properties", element.name);
      for (int row = 0; row < element.count; row++) {
        if (!visit(element))
          fail("it is cut short: it holds {} of its {} of '{}'", row, element.count, element.name);
      }
    }
  }

  std::string cleanText() const {
    readNumbers<double>(body_);  // which says what is wrong with any word
    const std::vector<std::string_view> words = splitWords(body_);
    std::string clean;
    size_t next = 0;
    forEachRow([&](const Element& element) {
      const size_t first = next;
      for (const Property& property : element.properties) {
        if (next >= words.size()) return false;
        next += property.size_of_count ? size_t{1} + countIn(words[next]) : 1;
      }
      if (next > words.size()) return false;
      clean += fmt::format("{}\n", fmt::join(std::span(words).subspan(first, next - first), " "));
      return true;
    });
    if (next < words.size())
      fail("it has {} more numbers than its header says", words.size() - next);
    return clean;
  }

  // Assimp takes a first byte that is a line feed for a part of the header. So each row of the
  // first element gets another before it.
  std::string paddedBinary() {
    const bool is_big_endian = format_ == "binary_big_endian";
    if (!is_big_endian && format_ != "binary_little_endian")
      fail("its header names no known format");
    std::string padded;
    forEachRow([&](const Element& element) {
      if (&element == elements_.data()) padded += '.';
      for (const auto [size, size_of_count] : element.properties) {
        if (body_.size() < size_of_count) return false;
        size_t count = size_of_count ? 0 : 1;
        for (size_t i = 0; i < size_of_count; i++)
          count =
              count << 8 | static_cast<uint8_t>(body_[is_big_endian ? i : size_of_count - 1 - i]);
        if (count > (body_.size() - size_of_count) / size) return false;
        padded += body_.substr(0, size_of_count + count * size);
        body_.remove_prefix(size_of_count + count * size);
      }
      return true;
    });
    header_.insert(header_.find('\n', header_.find("\nelement ") + 1) + 1,
                   "property uchar padding\n");
    return padded;
  }

  std::string header_, format_;
  std::vector<Element> elements_;
  std::string_view body_;
};

// Assimp names no cause for bad JSON, and crashes on a media type that has no slash.
void checkGltf(std::string_view text) {
  using Json = nlohmann::json;
  const auto check = [](int depth, Json::parse_event_t /*event*/, const Json& value) {
    limits.nesting.check(depth);
    constexpr std::string_view kScheme = "data:";
    const auto* uri = value.get_ptr<const std::string*>();
    if (!uri || !uri->starts_with(kScheme)) return true;
    const size_t end = uri->find_first_of(";,");
    if (end != kScheme.size() && end != std::string::npos && uri->find('/') > end)
      fail("'{:.40}' is not a media type", uri->substr(kScheme.size(), end - kScheme.size()));
    return true;
  };
  try {
    std::ignore = Json::parse(text, check);
  } catch (const Json::exception& error) {
    fail("it is not JSON: {:.200}", error.what());
  }
}

// Assimp takes the memory for a chunk before it reads any. Each starts with its length and its
// kind.
std::string checkedGlb(const std::string& bytes) {
  constexpr size_t kHeader = 12;
  constexpr size_t kChunkHeader = 8;
  for (size_t next = kHeader; next + kChunkHeader <= bytes.size();) {
    uint32_t length = 0;
    std::memcpy(&length, &bytes[next], sizeof length);
    if (length > bytes.size() - next - kChunkHeader)
      fail("it is cut short, in a chunk of {} bytes", length);
    if (next == kHeader) checkGltf(std::string_view(bytes).substr(next + kChunkHeader, length));
    next += kChunkHeader + (length + size_t{3}) / 4 * 4;
  }
  return bytes;
}

}  // namespace

std::string checkedForImport(const File& file, std::string_view format) {
  if (format == ".glb") return checkedGlb(file.contents);
  if (format == ".dae") return checkedCollada(decodeText(file));
  if (format == ".gltf") {
    std::string json = decodeText(file);
    checkGltf(json);
    return json;
  }
  const bool is_binary = file.contents.find("format binary") < file.contents.find("end_header");
  return PlyCheck(is_binary ? file.contents : asNumericText(decodeText(file))).clean();
}

}  // namespace supple
