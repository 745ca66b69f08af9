#include "engine/dynamics/tree/body_contacts.h"

#include <numeric>

#include "engine/dynamics/tree/flex_points.h"

namespace supple {

std::span<const int> BodyContacts::of(int body) {
  if (!starts_) sortByBody();
  return {contacts_ + starts_[body], contacts_ + starts_[body + 1]};
}

std::span<const int> BodyContacts::ofSubtree(int root) {
  if (!starts_) sortByBody();
  int end = root + 1;
  while (end < m_.nbody && m_.body_parentid[end] >= root) end++;
  return ascending(std::copy(contacts_ + starts_[root], contacts_ + starts_[end], chosen()));
}

std::span<const int> BodyContacts::within(const Vec3d& center, double radius) {
  const Vec3d line = normalized(Vec3d{1, std::numbers::phi, std::numbers::sqrt2});
  if (!placed_.data()) {
    placed_ = {arena_.array<Placed>(d_.ncon), static_cast<size_t>(d_.ncon)};
    for (int c : upTo(d_.ncon)) {
      const Vec3d pos = Vec3d::load(d_.contact[c].pos);
      placed_[c] = {min(dot(pos, line), INFINITY), c, pos};  // NaN goes last
    }
    std::ranges::sort(placed_, {}, &Placed::level);
  }
  constexpr double kRoundingMargin = 1 + 1e-6;  // the caller makes the exact test
  const double level = dot(center, line), reach = radius * kRoundingMargin;
  int* end = chosen();
  for (auto next = std::ranges::lower_bound(placed_, level - reach, {}, &Placed::level);
       next != placed_.end() && next->level <= level + reach; ++next) {
    if (squaredNorm(next->pos - center) <= square(reach)) *end++ = next->contact;
  }
  return ascending(end);
}

int* BodyContacts::chosen() {
  if (!chosen_) chosen_ = arena_.array<int>(int64_t{2} * d_.ncon);
  return chosen_;
}

std::span<const int> BodyContacts::ascending(int* end) const {
  std::sort(chosen_, end);
  return {chosen_, std::unique(chosen_, end)};
}

void BodyContacts::sortByBody() {
  starts_ = arena_.filled<int>(m_.nbody + 1);
  contacts_ = arena_.array<int>(int64_t{2} * d_.ncon);
  auto* sides = arena_.array<std::array<int, 2>>(d_.ncon);
  for (int c : upTo(d_.ncon)) {
    sides[c] = {contactBody(m_, d_, d_.contact[c], 0), contactBody(m_, d_, d_.contact[c], 1)};
    const auto [a, b] = sides[c];
    starts_[a]++;
    starts_[b] += b != a;
  }
  std::inclusive_scan(starts_, starts_ + m_.nbody + 1, starts_);
  for (int c : downFrom(d_.ncon)) {
    const auto [a, b] = sides[c];
    contacts_[--starts_[a]] = c;
    if (b != a) contacts_[--starts_[b]] = c;
  }
}

}  // namespace supple
