// Kernels that were written for values must give their derivatives when they run on dual numbers.
#include "engine/math/scalar/dual.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "engine/actuator/muscle.h"
#include "engine/base/range.h"
#include "engine/collision/primitive/closed_forms.h"
#include "engine/math/scalar/pack.h"
#include "engine/math/spatial/spatial.h"

namespace supple {
namespace {

static_assert(Scalar<double> && Scalar<Pack> && Scalar<FloatPack>);
static_assert(Scalar<Dual<double>> && Scalar<Dual<Pack>> && Scalar<Dual<FloatPack>>);
static_assert(!Scalar<Vec3d>);

struct OnlyDeclared {
  using IsScalar = void;
};
static_assert(!Scalar<OnlyDeclared>);

std::vector<double> randomNumbers(size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> numbers(count);
  for (double& x : numbers) x = 2.0 * static_cast<double>(random()) / std::mt19937::max() - 1;
  return numbers;
}

// `function` maps a vector of any scalar to another. Each lane of a pack takes the direction times
// a factor of its own.
template <class Function>
void expectDerivative(Function function, const std::vector<double>& at) {
  constexpr double kStep = 1e-6, kTolerance = 1e-7;
  const std::vector<double> direction = randomNumbers(at.size(), 99);
  Pack factors = 0.0;
  for (int i : upTo(Pack::kLanes)) factors.setLane(i, i + 1);
  std::vector<double> behind, ahead;
  std::vector<Dual<double>> seeded;
  std::vector<Dual<Pack>> packed;
  for (int i : upTo(std::ssize(at))) {
    behind.push_back(at[i] - kStep * direction[i]);
    ahead.push_back(at[i] + kStep * direction[i]);
    seeded.emplace_back(at[i], direction[i]);
    packed.emplace_back(Pack(at[i]), factors * direction[i]);
  }
  const std::vector<double> value = function(at), low = function(behind), high = function(ahead);
  const std::vector<Dual<double>> one = function(seeded);
  const std::vector<Dual<Pack>> lanes = function(packed);
  ASSERT_FALSE(value.empty());
  ASSERT_EQ(one.size(), value.size());
  ASSERT_EQ(lanes.size(), value.size());
  for (int k : upTo(std::ssize(value))) {
    const double slope = (high[k] - low[k]) / (2 * kStep), slack = kTolerance * (1 + abs(slope));
    EXPECT_NEAR(one[k].value, value[k], 1e-12 * (1 + abs(value[k]))) << "output " << k;
    EXPECT_NEAR(one[k].slope, slope, slack) << "output " << k;
    for (int i : upTo(Pack::kLanes))
      EXPECT_NEAR(lanes[k].slope.lane(i) / (i + 1), slope, slack) << "output " << k;
  }
}

template <class T>
std::vector<T> flatten(std::initializer_list<Vec3<T>> vectors) {
  std::vector<T> numbers;
  for (const Vec3<T>& v : vectors) numbers.insert(numbers.end(), {v.x, v.y, v.z});
  return numbers;
}

TEST(Dual, EveryOperation) {
  const auto operations = []<class T>(const std::vector<T>& x) {
    const T a = x[0], b = x[1], positive = 1.5 + a;
    T compound = a;
    compound *= b;
    compound += a;
    compound -= b;
    return std::vector<T>{a + b,
                          a - b,
                          a * b,
                          a / positive,
                          -a,
                          compound,
                          min(a, b),
                          max(a, b),
                          abs(a),
                          copysign(a, b),
                          nearbyint(3.0 * a),
                          sqrt(positive),
                          expm1(a),
                          log(positive),
                          pow(positive, b),
                          pow(a, T(3.0)),
                          sin(4.0 * a),
                          cos(4.0 * a),
                          atan2(a, b),
                          smootherstep(a),
                          select(a <= b, a * a, b)};
  };
  for (int seed : upTo(20)) expectDerivative(operations, randomNumbers(2, seed));
}

TEST(Dual, SlopesStayFiniteAtZero) {
  const Dual<double> zero(0, 1);
  EXPECT_EQ(sqrt(zero * zero).slope, 0);
  EXPECT_EQ(pow(zero, 2.0).slope, 0);
  EXPECT_EQ(pow(zero, 1.0).slope, 1);
  EXPECT_EQ(pow(zero, 0.0).slope, 0);
  EXPECT_EQ(atan2(zero, zero).slope, 0);
}

TEST(Dual, Rotations) {
  const auto rotations = []<class T>(const std::vector<T>& x) {
    const Quat<T> a = normalized(Quat<T>::load(&x[0]));
    const Quat<T> b = fromRotationVector(Vec3<T>::load(&x[4]));
    const Vec3<T> v = Vec3<T>::load(&x[7]);
    return flatten<T>({(a * b) * v, a.matrix().toLocal(v), b.vector(), toRotationVector(a),
                       rotationBetween(a, b), tangentTo(normalized(v))});
  };
  for (int seed : upTo(20)) expectDerivative(rotations, randomNumbers(10, seed));
  // No turn is where most models start, and where the norm has no derivative.
  for (double w : {1.0, -1.0}) expectDerivative(rotations, {w, 0, 0, 0, 0, 0, 0, 0.3, 0.1, 0.7});
}

TEST(Dual, SpatialAlgebra) {
  const auto newtonEuler = []<class T>(const std::vector<T>& x) {
    const auto vector = [&](int first) { return Vec3<T>::load(&x[first]); };
    const Mat3<T> axes = normalized(Quat<T>::load(&x[0])).matrix();
    const auto inertia = Inertia<T>::of(2.0 + x[4], abs(vector(5)), axes, vector(8));
    const Motion<T> velocity{vector(11), vector(14)}, axis{vector(17), vector(20)};
    const Force<T> force = inertia * cross(velocity, axis) + cross(velocity, inertia * velocity);
    return flatten<T>(
        {force.linear, force.about(vector(8)), axis.at(vector(8)) * dot(axis, force)});
  };
  for (int seed : upTo(20)) expectDerivative(newtonEuler, randomNumbers(23, seed));
}

TEST(Dual, Muscles) {
  const auto muscle = []<class T>(const std::vector<T>& x) {
    constexpr double kParameters[] = {0.6, 1.5, 10, 200, 0.5, 1.6, 1.5, 1.3, 1.2};
    constexpr double kLengthRange[] = {-1, 1};
    const Muscle fibers(kParameters, kLengthRange, 1.0);
    return std::vector<T>{fibers.gain(x[0], x[1]), fibers.bias(x[0]),
                          MuscleActivation<T>{0.1, 0.4, 0}.rate(x[2], x[3]),
                          MuscleActivation<T>{0.1, 0.4, 0.5}.rate(x[2], x[3])};
  };
  for (int seed : upTo(40)) expectDerivative(muscle, randomNumbers(4, seed));
}

template <class T>
struct PosedShape {
  explicit PosedShape(const T* x)
      : pos(Vec3<T>::load(x)),
        axes(normalized(Quat<T>::load(x + 3)).matrix()),
        size(Vec3<T>::load(x + 7) * 0.3 + Vec3d{0.7, 0.7, 0.7}) {}

  Vec3<T> pos;
  Mat3<T> axes;
  Vec3<T> size;
};

template <class T>
struct EveryPoint {
  void add(T distance, const Vec3<T>& point, const Vec3<T>& normal, const Vec3<T>& /*tangent*/) {
    numbers.insert(numbers.end(),
                   {distance, point.x, point.y, point.z, normal.x, normal.y, normal.z});
  }

  T margin = 100.0;
  std::vector<T> numbers;
};

TEST(Dual, ClosedFormColliders) {
  int pairs = 0;
  for (int first : {mjGEOM_PLANE, mjGEOM_SPHERE, mjGEOM_CAPSULE, mjGEOM_ELLIPSOID, mjGEOM_CYLINDER,
                    mjGEOM_BOX}) {
    for (int second = std::max<int>(first, mjGEOM_SPHERE); second <= mjGEOM_BOX; second++) {
      if (!primitives::covers(first, second)) continue;
      SCOPED_TRACE(testing::Message() << "types " << first << " and " << second);
      const auto collide = [&]<class T>(const std::vector<T>& x) {
        EveryPoint<T> points;
        primitives::collide(first, PosedShape<T>(&x[0]), second, PosedShape<T>(&x[10]), {}, points);
        return points.numbers;
      };
      int settled = 0;
      for (int seed = 0; settled < 20; seed++) {
        ASSERT_LT(seed, 500);
        const std::vector<double> poses = randomNumbers(20, seed);
        if (collide(poses).empty()) continue;  // it is left to the general search
        expectDerivative(collide, poses);
        settled++;
      }
      pairs++;
    }
  }
  EXPECT_EQ(pairs, 16);
}

}  // namespace
}  // namespace supple
