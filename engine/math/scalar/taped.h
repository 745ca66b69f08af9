// A pack whose arithmetic is written on a tape, which gives the gradient of one result by all the
// inputs at once (reverse mode; Griewank and Walther 2008, ch. 4). Its kinks are those of dual.h.
//
// It is only a handle. A number that all lanes share, and that depends on no input, is held in the
// handle itself, so what follows from the model alone leaves nothing on the tape.
#pragma once

#include <bit>
#include <cstdint>

#include "engine/math/scalar/pack.h"

namespace supple {

class Tape;

class Taped {
 public:
  using IsScalar = void;
  using Number = double;
  using Mask = Pack::Mask;
  static constexpr int kLanes = Pack::kLanes;

  Taped() = default;
  // NOLINTBEGIN(google-explicit-constructor): constants
  Taped(double constant) : bits_(std::bit_cast<uint64_t>(constant)) {}
  Taped(const Pack& constant);  // on the tape that this thread last began
  // NOLINTEND(google-explicit-constructor)

  Pack value() const;
  // Whether it depends on an input.
  bool isActive() const { return tape_ && bits_ & kActive; }

  friend Taped operator+(Taped a, Taped b) { return add(a, b, 1); }
  friend Taped operator-(Taped a, Taped b) { return add(a, b, -1); }
  friend Taped operator-(Taped a) { return multiply(a, -1.0); }
  friend Taped operator*(Taped a, Taped b) { return multiply(a, b); }
  friend Taped operator/(Taped a, Taped b) { return divide(a, b); }
  Taped& operator+=(Taped b) { return *this = *this + b; }
  Taped& operator-=(Taped b) { return *this = *this - b; }
  Taped& operator*=(Taped b) { return *this = *this * b; }

  friend Mask operator<(Taped a, Taped b) { return a.value() < b.value(); }
  friend Mask operator>(Taped a, Taped b) { return a.value() > b.value(); }
  friend Mask operator<=(Taped a, Taped b) { return a.value() <= b.value(); }
  friend Mask operator>=(Taped a, Taped b) { return a.value() >= b.value(); }
  friend Mask operator!=(Taped a, Taped b) { return a.value() != b.value(); }

  friend Taped select(Mask condition, Taped yes, Taped no) { return choose(condition, yes, no); }
  friend Taped min(Taped a, Taped b) { return choose(a <= b, a, b); }
  friend Taped max(Taped a, Taped b) { return choose(a >= b, a, b); }

  friend Taped abs(Taped a) { return apply(kAbs, a); }
  friend Taped nearbyint(Taped a) { return nearbyint(a.value()); }
  friend Taped sqrt(Taped a) { return apply(kSqrt, a); }
  friend Taped expm1(Taped a) { return apply(kExpm1, a); }
  friend Taped log(Taped a) { return apply(kLog, a); }
  friend Taped sin(Taped a) { return apply(kSin, a); }
  friend Taped cos(Taped a) { return apply(kCos, a); }
  friend void sinCos(Taped angle, Taped& sine, Taped& cosine) {
    sine = sin(angle);
    cosine = cos(angle);
  }
  friend Taped copysign(Taped size, Taped sign) { return apply(kCopysign, size, sign); }
  friend Taped pow(Taped a, Taped b) { return apply(kPow, a, b); }
  friend Taped atan2(Taped y, Taped x) { return apply(kAtan2, y, x); }

  // Each is one entry on the tape:  a . b,  and  a b - c d.
  static Taped dotProduct(const Taped* a, const Taped* b);  // of three
  static Taped determinant(const Taped& a, const Taped& b, const Taped& c, const Taped& d);

 private:
  friend class Tape;
  class Sum;
  enum Function { kAbs, kSqrt, kExpm1, kLog, kSin, kCos, kCopysign, kPow, kAtan2 };
  static constexpr uint64_t kActive = uint64_t{1} << 32;

  Taped(Tape* tape, uint32_t node, bool active)
      : tape_(tape), bits_(active ? node | kActive : node) {}
  double constant() const { return std::bit_cast<double>(bits_); }
  uint32_t node() const { return static_cast<uint32_t>(bits_); }

  static Taped add(Taped a, Taped b, double sign);
  static Taped multiply(Taped a, Taped b);
  static Taped divide(Taped a, Taped b);
  static Taped choose(Mask condition, Taped yes, Taped no);
  static Taped apply(Function function, Taped a, Taped b = 0.0);

  Tape* tape_ = nullptr;  // null for a constant
  uint64_t bits_ = 0;
};

static_assert(Scalar<Taped>);

inline Taped dot(const Vec3<Taped>& a, const Vec3<Taped>& b) {
  return Taped::dotProduct(&a.x, &b.x);
}
inline Vec3<Taped> cross(const Vec3<Taped>& a, const Vec3<Taped>& b) {
  return {Taped::determinant(a.y, b.z, a.z, b.y), Taped::determinant(a.z, b.x, a.x, b.z),
          Taped::determinant(a.x, b.y, a.y, b.x)};
}

}  // namespace supple
