#include "compiler/spec/sheet_skin.h"

#include <map>

#include "engine/base/range.h"

namespace supple {
namespace {

// One direction of the grid.
struct Axis {
  int bones, steps;  // steps from one bone to the next

  int lines() const { return (bones - 1) * steps + 1; }
  // The last cell has its far edge too.
  auto linesOf(int cell) const { return run(cell * steps, steps + (cell == bones - 2)); }

  // By bone, for a Catmull-Rom spline whose slopes at the ends are one-sided.
  std::map<int, double> weightsAt(int cell, int line) const {
    const double t = static_cast<double>(line - cell * steps) / steps;
    const double rise = t * t * (3 - 2 * t);
    std::map<int, double> weights{{cell, 1 - rise}, {cell + 1, rise}};
    const auto addSlope = [&](int bone, double factor) {
      const int before = std::max(bone - 1, 0), after = std::min(bone + 1, bones - 1);
      weights[after] += factor / (after - before);
      weights[before] -= factor / (after - before);
    };
    addSlope(cell, t * (1 - t) * (1 - t));
    addSlope(cell + 1, t * t * (t - 1));
    std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
    return weights;
  }
};

void bindCell(mjsSkin& skin, const Axis& down, const Axis& across, int row, int column) {
  for (int x : down.linesOf(row)) {
    for (int y : across.linesOf(column)) {
      const int front = x * across.lines() + y, back = front + down.lines() * across.lines();
      for (const auto& [bone_row, a] : down.weightsAt(row, x)) {
        for (const auto& [bone_column, b] : across.weightsAt(column, y)) {
          const int bone = bone_row * across.bones + bone_column;
          for (int vertex : {front, back}) {
            (*skin.vertid)[bone].push_back(vertex);
            (*skin.vertweight)[bone].push_back(static_cast<float>(a * b));
          }
        }
      }
    }
  }
}

// The front, the back, and the four walls between them.
void addFaces(std::vector<int>& faces, int length, int width) {
  const int back = length * width, last_row = back - width;
  const auto add = [&](std::initializer_list<int> corners) { faces.insert(faces.end(), corners); };
  for (int v : upTo(last_row)) {
    if (v % width < width - 1) add({v, v + width, v + width + 1, v, v + width + 1, v + 1});
  }
  for (int v : run(back, last_row)) {
    if (v % width < width - 1) add({v, v + width + 1, v + width, v, v + 1, v + width + 1});
  }
  const auto wall = [&](int a, int b) { add({a, b, b + back, a, b + back, a + back}); };
  const auto reversedWall = [&](int a, int b) { add({a, b + back, b, a, a + back, b + back}); };
  for (int v = 0; v < last_row; v += width) reversedWall(v, v + width);
  for (int v = width - 1; v < last_row; v += width) wall(v, v + width);
  for (int v : upTo(width - 1)) wall(v, v + 1);
  for (int v : run(last_row, width - 1)) reversedWall(v, v + 1);
}

}  // namespace

void stretchSheet(mjsSkin& skin, int rows, int columns, int subgrid, bool with_texcoords) {
  const Axis down{rows, subgrid + 1}, across{columns, subgrid + 1};
  const int length = down.lines(), width = across.lines(), count = 2 * length * width;
  skin.vert->resize(int64_t{3} * count);  // the bones alone place them
  if (with_texcoords) {
    for (int v : upTo(count)) {
      const int x = v / width % length, y = v % width;
      skin.texcoord->push_back(static_cast<float>(x) / static_cast<float>(length - 1));
      skin.texcoord->push_back(static_cast<float>(y) / static_cast<float>(width - 1));
    }
  }
  addFaces(*skin.face, length, width);
  skin.vertid->resize(int64_t{rows} * columns);
  skin.vertweight->resize(int64_t{rows} * columns);
  for (int row : upTo(rows - 1)) {
    for (int column : upTo(columns - 1)) bindCell(skin, down, across, row, column);
  }
}

}  // namespace supple
