// The MSH format: https://gmsh.info/doc/texinfo/gmsh.html#MSH-file-format
#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

#include "compiler/assets/encoding.h"
#include "compiler/assets/simplices.h"

namespace supple {
namespace {

class GmshReader {
 public:
  explicit GmshReader(const File& file) : file_(file) {
    const std::string text = aboutFile(file.path, [&] { return decodeText(file); });
    const bool binary = text.find('\0') < text.find_last_not_of('\0');
    if (!binary) rest_ = decoded_ = asNumericText(text);
  }

  Simplices read() {
    enter("$MeshFormat");
    const auto version = text<double>();
    binary_ = text<int>() != 0;
    if (version != 2.2 && version != 4.1) reject("only versions 2.2 and 4.1 can be read");
    if (text<int>() != sizeof(double)) reject("its numbers must have 8 bytes");
    skipLine();
    if (binary_ && next<int32_t>() != 1) reject("it must be little-endian");

    enter("$Nodes");
    if (version == 2.2) {
      readOldNodes();
      enter("$Elements");
      readOldElements();
    } else {
      readNodeBlocks();
      enter("$Elements");
      readElementBlocks();
    }
    if (rest_.find("$EndElements") == std::string_view::npos) reject("it is cut short");
    if (mesh_.elements.empty()) reject("it has no lines, triangles or tetrahedra");
    return mesh_;
  }

 private:
  [[noreturn]] void reject(const std::string& cause) const {
    fail("'{}' cannot be read as GMSH: {}", file_.path.string(), cause);
  }

  void skipLine() {
    const size_t end = rest_.find('\n');
    rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 1);
  }

  void enter(const std::string& section) {
    const size_t start = rest_.find(section);
    if (start == std::string_view::npos) reject("it has no " + section);
    rest_.remove_prefix(start);
    skipLine();
  }

  template <class T>
  T text() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    T value{};
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc())
      reject(rest_.empty() ? "a number is missing: it is cut short" : "a number is missing");
    rest_.remove_prefix(end - rest_.data());
    if (rest_.starts_with(',')) reject("a number has a comma: write decimals with a point");
    return value;
  }

  template <class T>
  T next() {
    if (!binary_) return text<T>();
    if (rest_.size() < sizeof(T)) reject("it is cut short");
    T value;
    rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest_.remove_prefix(sizeof value);
    return value;
  }

  template <class T>
  void skip(int64_t count) {
    for (int64_t i = 0; i < count; i++) next<T>();
  }

  void nameNode(int64_t tag) {
    if (!ids_.try_emplace(tag, std::ssize(ids_)).second) reject("two nodes have the same tag");
  }

  void readPoint() {
    mesh_.points.push_back({next<double>(), next<double>(), next<double>()});
    if (!std::isfinite(squaredNorm(mesh_.points.back()))) reject("a node is not finite");
  }

  template <class Tag>
  void readElement(int type) {
    constexpr int kLine = 1, kTriangle = 2, kTetrahedron = 4, kPoint = 15;
    if (type != kLine && type != kTriangle && type != kTetrahedron && type != kPoint) {
      reject(fmt::format("element type {} is not a line, a triangle or a tetrahedron", type));
    }
    const int dim = type == kPoint ? 0 : std::min(type, 3);
    if (dim > mesh_.dim) {
      mesh_.dim = dim;
      mesh_.elements.clear();
    }
    for (int corner = 0; corner <= dim; corner++) {
      const auto found = ids_.find(next<Tag>());
      if (found == ids_.end()) reject("an element uses a node that is not listed");
      if (dim == mesh_.dim && dim > 0) mesh_.elements.push_back(found->second);
    }
  }

  void readOldNodes() {
    int count = text<int>();
    skipLine();
    for (; count > 0; count--) {
      nameNode(next<int32_t>());
      readPoint();
    }
  }

  // In binary, a run of elements shares one header.
  void readOldElements() {
    int count = text<int>();
    skipLine();
    while (count > 0) {
      if (!binary_) skip<int32_t>(1);
      const int type = next<int32_t>(), in_run = binary_ ? next<int32_t>() : 1;
      const int64_t tags = next<int32_t>();
      for (int i = 0; i < in_run; i++, count--) {
        skip<int32_t>(tags + binary_);
        readElement<int32_t>(type);
      }
    }
  }

  // Calls read(dimension, kind, count) for each block of a section.
  template <class Read>
  void forEachBlock(Read read) {
    auto blocks = next<int64_t>();
    skip<int64_t>(3);
    for (; blocks > 0; blocks--) {
      const int dim = next<int32_t>();
      skip<int32_t>(1);
      const int kind = next<int32_t>();
      read(dim, kind, next<int64_t>());
    }
  }

  void readNodeBlocks() {
    forEachBlock([&](int dim, int parametric, int64_t count) {
      for (int64_t i = 0; i < count; i++) nameNode(next<int64_t>());
      for (int64_t i = 0; i < count; i++) {
        readPoint();
        if (parametric) skip<double>(dim);
      }
    });
  }

  void readElementBlocks() {
    forEachBlock([&](int, int type, int64_t count) {
      for (int64_t i = 0; i < count; i++) {
        skip<int64_t>(1);
        readElement<int64_t>(type);
      }
    });
  }

  const File& file_;
  std::string decoded_;
  std::string_view rest_ = file_.contents;
  bool binary_ = false;
  std::unordered_map<int64_t, int> ids_;
  Simplices mesh_;
};

// Elements are the same if they have the same nodes, in any order.
void dropRepeatedElements(Simplices& mesh) {
  std::set<std::array<int, 4>> seen;
  std::vector<int> kept;
  for (size_t first = 0; first < mesh.elements.size(); first += mesh.dim + 1) {
    const auto nodes = std::span(mesh.elements).subspan(first, mesh.dim + 1);
    std::array<int, 4> key{-1, -1, -1, -1};
    std::ranges::copy(nodes, key.begin());
    std::ranges::sort(key);
    if (seen.insert(key).second) kept.insert(kept.end(), nodes.begin(), nodes.end());
  }
  mesh.elements = std::move(kept);
}

}  // namespace

Simplices readGmsh(const File& file, bool keep_repeats) {
  Simplices mesh = GmshReader(file).read();
  if (!keep_repeats) dropRepeatedElements(mesh);
  return mesh;
}

}  // namespace supple
