#include "engine/solver/systems/tiled_rows.h"

#include "engine/constraint/rows.h"
#include "engine/data/shared_loops.h"

namespace supple {
namespace {

using Band = TiledRows::Band;

constexpr int kLeastBands = 256;  // for a thread

// Where in a row of efc_J the four numbers of a quad are, or -1.
struct QuadSource {
  int quad;
  int offsets[kQuad];
};

// The rows from rows[i] on that follow each other in efc_J and have the same columns.
int countSharing(const WorldData& d, std::span<const int> rows, int64_t i) {
  const int row = rows[i], size = d.efc_J_rownnz[row];
  const int* columns = d.efc_J_colind + d.efc_J_rowadr[row];
  int count = blockSize(d, row);
  while (size > 1 && i + count < std::ssize(rows) && rows[i + count] == row + count &&
         d.efc_J_rownnz[row + count] == size) {
    const int* next = d.efc_J_colind + d.efc_J_rowadr[row + count];
    for (int k : downFrom(size)) {
      if (next[k] != columns[k]) return count;
    }
    count += blockSize(d, row + count);
  }
  return count;
}

int sortAndMerge(QuadSource* sources, int count) {
  std::sort(sources, sources + count, [](const auto& a, const auto& b) { return a.quad < b.quad; });
  QuadSource* last = sources;
  for (const QuadSource& source : std::span(sources + 1, count - 1)) {
    if (source.quad != last->quad) {
      *++last = source;
    } else {
      for (int k : upTo(kQuad)) last->offsets[k] = std::max(last->offsets[k], source.offsets[k]);
    }
  }
  return static_cast<int>(last + 1 - sources);
}

// Within a tree, places ascend as columns descend. Only rows across trees need sorting.
int listSources(const JacobianRow& row, const TiledRows::Layout& layout, QuadSource* sources) {
  QuadSource* last = sources - 1;
  int last_quad = -1;
  bool sorted = true;
  for (int k : downFrom(row.size)) {
    const unsigned place = layout.place[row.columns[k]];
    if (const int quad = static_cast<int>(place / kQuad); quad != last_quad) {
      sorted &= quad > last_quad;
      *++last = {last_quad = quad, {-1, -1, -1, -1}};
    }
    last->offsets[place % kQuad] = row.offset(k);
  }
  const int count = static_cast<int>(last + 1 - sources);
  return sorted || !layout.ascending ? count : sortAndMerge(sources, count);
}

// Of `rows` rows, which are `stride` apart in efc_J and `width` apart in `values`.
void gather(const QuadSource& source, const double* row, int64_t stride, int rows, int64_t width,
            Quad* values) {
  const auto [a, b, c, d] = source.offsets;
  const int64_t any = std::max(std::max(a, b), std::max(c, d));
  const int64_t at[] = {a < 0 ? any : a, b < 0 ? any : b, c < 0 ? any : c, d < 0 ? any : d};
  const QuadBits present = QuadBits{a, b, c, d} >= 0;
  for (; rows > 0; rows--, row += stride, values += width) {
    *values = masked(Quad{row[at[0]], row[at[1]], row[at[2]], row[at[3]]}, present);
  }
}

// Calls work(width), with a constant if it is a common one.
template <class Work>
[[gnu::always_inline]] inline void withWidth(int width, Work work) {
  switch (width) {
    case 1: return work(std::integral_constant<int64_t, 1>());
    case 2: return work(std::integral_constant<int64_t, 2>());
    case 3: return work(std::integral_constant<int64_t, 3>());
    case 4: return work(std::integral_constant<int64_t, 4>());
    default: return work(int64_t{width});
  }
}

// Four rows at a time. Past the last they are garbage, which later bands overwrite, and past `end`
// they are not stored. `step` is how far apart the lists of quads of two rows are.
[[gnu::always_inline]] inline void multiplyRows(const int* quads, auto step, const Quad* values,
                                                auto width, int count, const Quad* x, double* out,
                                                const double* end) {
  for (; count > 0; count -= kQuad) {
    Quad totals[kQuad];
    for (int64_t k = 0; k < kQuad; k++) totals[k] = values[k * width] * x[quads[k * step]];
    for (int64_t q = 1; q < width; q++) {
      for (int64_t k = 0; k < kQuad; k++)
        totals[k] += values[k * width + q] * x[quads[k * step + q]];
    }
    const Quad products = sums(totals[0], totals[1], totals[2], totals[3]);
    if (end - out >= kQuad) [[likely]] {
      storeQuad(out, products);
    } else {
      for (int k : upTo(end - out)) out[k] = products[k];
    }
    out += kQuad;
    values += kQuad * width;
    quads += kQuad * step;
  }
}

template <int kRows>
[[gnu::always_inline]] inline void addRows(const int* quads, const Quad* values, auto width,
                                           const double* factors, Counter<1> share, Quad* result) {
  double own[kRows];
  for (int k = 0; k < kRows; k++) own[k] = factors[k];
  for (int64_t q = 0; q < width; q++) {
    if (!share.contains(quads[q])) continue;
    Quad total = values[q] * own[0];
    for (int k = 1; k < kRows; k++) total += values[k * width + q] * own[k];
    result[quads[q]] += total;
  }
}

}  // namespace

TiledRows::TiledRows(const Model& m, const WorldData& d, std::span<const int> rows,
                     const Layout& layout, Arena& arena)
    : d_(d), row_count_(static_cast<int>(rows.size())), vector_quads_(layout.quads) {
  Band *const bands = arena.array<Band>(rows.size()), *end = bands;
  ArenaList<QuadSource> sources(arena, 2 * rows.size() + 32);
  size_t value_count = 0, widest = 0;
  for (int i = 0; i < row_count_; i += end++->rows) {
    const JacobianRow lead(m, d, rows[i]);
    sources.reserve(sources.size() + lead.size);
    *end = {i, countSharing(d, rows, i), listSources(lead, layout, sources.end())};
    sources.resize(sources.size() + end->width);
    value_count += static_cast<size_t>(end->rows) * end->width;
    widest = std::max<size_t>(widest, end->width);
  }
  bands_ = {bands, end};

  const size_t spare = (kQuad - 1) * widest;
  int* quads = arena.array<int>(sources.size() + spare);
  Quad* values = arena.array<Quad>(value_count + spare);
  const int* const first_quad = quads;
  for (Band& band : std::span(bands, end)) {
    band.quads = quads;
    band.values = values;
    quads += band.width;
    values += static_cast<size_t>(band.rows) * band.width;
  }
  forEachRunInParallel(d, end - bands, kLeastBands, [&](int first, int count) {
    for (const Band& band : bands_.subspan(first, count)) {
      const int* address = d.efc_J_rowadr + rows[band.first_row];
      const int64_t stride = address[band.rows > 1] - address[0];
      const QuadSource* source = sources.begin() + (band.quads - first_quad);
      for (int q : upTo(band.width)) {
        band.quads[q] = source[q].quad;
        gather(source[q], d.efc_J + *address, stride, band.rows, band.width, band.values + q);
      }
    }
  });
  for (size_t i = 0; i < spare; i++) {
    quads[i] = 0;
    values[i] = Quad{};
  }

  for (int alike = 0, width = 0; end-- != bands; width = end->width) {
    end->alike = alike = end->rows > 1 ? 0 : end->width == width ? alike + 1 : 1;
  }
}

// `end` is the first row that it must not write.
[[gnu::noinline]] void TiledRows::multiplyBands(std::span<const Band> bands, const Quad* x,
                                                double* rows, int end) const {
  for (auto band = bands.begin(); band != bands.end();) {
    const int alike = std::min<int>(band->alike, static_cast<int>(bands.end() - band));
    withWidth(band->width, [&](auto width) {
      double* out = rows + band->first_row;
      if (band->alike > 0) {
        multiplyRows(band->quads, width, band->values, width, alike, x, out, rows + end);
      } else {
        constexpr std::integral_constant<int64_t, 0> kShared;
        multiplyRows(band->quads, kShared, band->values, width, band->rows, x, out, rows + end);
      }
    });
    band += std::max(alike, 1);
  }
}

void TiledRows::multiply(const Quad* x, double* rows) const {
  forEachRunInParallel(d_, std::ssize(bands_), kLeastBands, [&](int first, int count) {
    const bool is_last = first + count == std::ssize(bands_);
    multiplyBands(bands_.subspan(first, count), x, rows,
                  is_last ? row_count_ + kQuad : bands_[first + count].first_row);
  });
  storeQuad(rows + row_count_, Quad{});
}

inline void TiledRows::addTransposed(const double* rows, Counter<1> share, Quad* result) const {
  for (int q : share) result[q] = Quad{};
  for (auto band = bands_.begin(); band != bands_.end(); band += std::max(band->alike, 1)) {
    withWidth(band->width, [&](auto width) {
      const int* quads = band->quads;
      const Quad* values = band->values;
      const double* factors = rows + band->first_row;
      if (band->alike > 0) {
        for (int64_t i : upTo(band->alike)) {
          addRows<1>(quads + i * width, values + i * width, width, factors + i, share, result);
        }
        return;
      }
      int left = band->rows;
      for (; left >= 4; left -= 4, factors += 4, values += 4 * width) {
        addRows<4>(quads, values, width, factors, share, result);
      }
      if (left == 0) return;
      if (left == 3) return addRows<3>(quads, values, width, factors, share, result);
      if (left == 2) return addRows<2>(quads, values, width, factors, share, result);
      addRows<1>(quads, values, width, factors, share, result);
    });
  }
}

void TiledRows::multiplyTransposed(const double* rows, Quad* result) const {
  forEachOwner(d_, vector_quads_, row_count_,
               [&](Counter<1> share) { addTransposed(rows, share, result); });
}

}  // namespace supple
