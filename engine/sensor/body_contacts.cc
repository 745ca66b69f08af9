#include "engine/sensor/body_contacts.h"

#include <numeric>

#include "engine/dynamics/flex_points.h"

namespace supple {

std::span<const int> BodyContacts::of(int body) {
  if (!starts_) sort();
  return {contacts_ + starts_[body], contacts_ + starts_[body + 1]};
}

void BodyContacts::sort() {
  starts_ = scratch_.filled<int>(m_.nbody + 1);
  contacts_ = scratch_.array<int>(2L * d_.ncon);
  auto* sides = scratch_.array<std::array<int, 2>>(d_.ncon);
  for (int c : upTo(d_.ncon)) {
    const auto [a, b] = sides[c] = {contactBody(m_, d_, d_.contact[c], 0),
                                    contactBody(m_, d_, d_.contact[c], 1)};
    starts_[a]++, starts_[b] += b != a;
  }
  std::inclusive_scan(starts_, starts_ + m_.nbody + 1, starts_);
  for (int c : downFrom(d_.ncon)) {
    const auto [a, b] = sides[c];
    contacts_[--starts_[a]] = c;
    if (b != a) contacts_[--starts_[b]] = c;
  }
}

}  // namespace supple
