// A function of a point with its gradient there: a dual number (dual.h) along three axes at once.
// At a kink, the gradient is that of the side that was selected.
#pragma once

#include "engine/math/spatial/vec3.h"

namespace supple {

template <Scalar T>
struct Sloped {
  using Mask = MaskOf<T>;
  T value;
  Vec3<T> gradient;

  Sloped(T value, const Vec3<T>& gradient) : value(value), gradient(gradient) {}
  explicit Sloped(double constant) : value(constant), gradient(Vec3d{}) {}

  using Self = const Sloped&;
  friend Sloped operator+(Self a, Self b) { return {a.value + b.value, a.gradient + b.gradient}; }
  friend Sloped operator-(Self a, Self b) { return {a.value - b.value, a.gradient - b.gradient}; }
  friend Sloped operator-(Self a) { return {-a.value, -a.gradient}; }
  friend Sloped operator*(Self a, Self b) {
    return {a.value * b.value, a.gradient * b.value + b.gradient * a.value};
  }
  friend Sloped operator+(Self a, double b) { return {a.value + b, a.gradient}; }
  friend Sloped operator-(Self a, double b) { return {a.value - b, a.gradient}; }
  friend Sloped operator*(Self a, double b) { return {a.value * b, a.gradient * b}; }
  friend Mask operator<(Self a, Self b) { return a.value < b.value; }

  friend Sloped select(Mask condition, Self yes, Self no) {
    return {select(condition, yes.value, no.value), select(condition, yes.gradient, no.gradient)};
  }
  friend Sloped min(Self a, Self b) { return select(b < a, b, a); }
  friend Sloped max(Self a, Self b) { return select(a < b, b, a); }
  friend Sloped abs(Self a) { return select(a.value < 0.0, -a, a); }
  friend Sloped nearbyint(Self a) { return {nearbyint(a.value), Vec3d{}}; }

  friend Sloped sqrt(Self a) {
    const T root = sqrt(a.value);
    return {root, a.gradient * (0.5 / max(root, T(mjMINVAL)))};
  }
  friend Sloped atan2(Self y, Self x) {
    const T squared = max(x.value * x.value + y.value * y.value, T(square(mjMINVAL)));
    return {atan2(y.value, x.value), (y.gradient * x.value - x.gradient * y.value) / squared};
  }
};

// `function` takes the three coordinates.
template <Scalar T, class Function>
Sloped<T> withGradient(const Function& function, const Vec3<T>& p) {
  return function(Sloped<T>(p.x, Vec3<T>::axis(0)), Sloped<T>(p.y, Vec3<T>::axis(1)),
                  Sloped<T>(p.z, Vec3<T>::axis(2)));
}

}  // namespace supple
