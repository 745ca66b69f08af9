#include "engine/sensor/contact_report.h"

#include "engine/math/scalar/lane_scalars.h"

namespace supple {
namespace {

enum Reduction { kFirst, kDeepest, kStrongest, kNetForce };

// One contact in world axes, at the centroid of the forces.
template <class T>
ContactMatch<T> netForce(std::span<ContactMatch<T>> matches) {
  ContactMatch<T> net{.frame = Mat3<T>::identity()};
  T weight = 0.0;
  for (const ContactMatch<T>& match : matches) {
    const T size = select(match.present, norm(match.load.linear), T(0.0));
    net.pos += match.pos * size;
    weight += size;
  }
  net.pos = net.pos / max(weight, mjMINVAL);
  for (const auto& [present, load, distance, pos, frame, velocity] : matches) {
    const auto own =
        Force<T>::acting(pos - net.pos, frame.toLocal(load.linear), frame.toLocal(load.angular));
    net.load.linear += select(present, own.linear, Vec3<T>{});
    net.load.angular += select(present, own.angular, Vec3<T>{});
  }
  return net;
}

// Writes in the worlds that have the match, and gives the end of a slot.
template <class T>
T* write(const ContactMatch<T>& match, T found, int fields, T* out) {
  const auto number = [&](T value) {
    *out = select(match.present, value, *out);
    out++;
  };
  const auto vector = [&](mjtConDataField field, const Vec3<T>& value) {
    if (fields & 1 << field) unrolled<3>([&](int i) { number(value[i]); });
  };
  if (fields & 1 << mjCONDATA_FOUND) number(found);
  vector(mjCONDATA_FORCE, match.load.linear);
  vector(mjCONDATA_TORQUE, match.load.angular);
  if (fields & 1 << mjCONDATA_DIST) number(match.distance);
  vector(mjCONDATA_POS, match.pos);
  vector(mjCONDATA_NORMAL, match.frame[0]);
  vector(mjCONDATA_TANGENT, match.frame[1]);
  vector(mjCONDATA_LINVEL, match.velocity.linear);
  vector(mjCONDATA_ANGVEL, match.velocity.angular);
  return out;
}

// The index of the first among the best, or -1.
template <class T>
T bestOf(std::span<ContactMatch<T>> matches, int reduction) {
  T best = -1.0;
  T least = 0.0;
  for (int i : upTo(std::ssize(matches))) {
    const ContactMatch<T>& match = matches[i];
    if (!any(match.present)) continue;
    const T rank = reduction == kDeepest     ? match.distance
                   : reduction == kStrongest ? -squaredNorm(match.load.linear)
                                             : T(0.0);
    const MaskOf<T> better = match.present && (best < 0.0 || rank < least);
    best = select(better, T(i), best);
    least = select(better, rank, least);
    if (reduction == kFirst && !any(best < 0.0)) break;
  }
  return best;
}

}  // namespace

template <Scalar T>
void reportContacts(const Model& m, int sensor, std::span<ContactMatch<T>> matches, T* out) {
  const auto [fields, reduction, slots] = m.sensor_intprm[sensor];
  std::fill_n(out, m.sensor_dim[sensor], T(0.0));
  T found = 0.0;
  for (const ContactMatch<T>& match : matches) found += select(match.present, T(1.0), T(0.0));
  if (reduction == kNetForce) {
    ContactMatch<T> net = netForce(matches);
    net.present = found > 0.0;
    write(net, found, fields, out);
    return;
  }
  for (int slot = 0; slot < slots && any(found > slot); slot++) {
    const T best = bestOf(matches, reduction);
    T* const start = out;
    for (int i = 0; any(best >= i); i++) {
      ContactMatch<T>& match = matches[i];
      const MaskOf<T> chosen = !(best != i);
      if (!any(chosen)) continue;
      const MaskOf<T> left = std::exchange(match.present, chosen) && !chosen;
      out = write(match, found, fields, start);
      match.present = left;
    }
  }
}
SUPPLE_INSTANTIATE(reportContacts);

}  // namespace supple
