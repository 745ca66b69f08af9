// utilityspeed LIBRARY [PATTERN]: times the mju_ functions beside those of MuJoCo's shared library,
// and prints how many times as fast ours are. Each time is the least of several rounds, which the
// two libraries take by turns.
#include <dlfcn.h>
#include <fmt/format.h>
#include <supple/supple.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <random>
#include <regex>
#include <string>
#include <tuple>
#include <vector>

namespace {

constexpr int kSizes[] = {12, 70, 300};
constexpr int kBand = 6, kDenseRows = 2;
constexpr double kRange[] = {0.2, 0.8}, kFriction[] = {1, 1};
constexpr double kMuscle[] = {0.75, 1.05, -1, 200, 0.5, 1.6, 1.5, 1.3, 1.2};

// The arguments of every function, for one size.
struct Inputs {
  explicit Inputs(int size) : n(size) {
    std::mt19937 random(0);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (auto& values : any) std::ranges::generate(values, [&] { return uniform(random); });
    std::ranges::copy(any[0], floats.begin());
    for (int i = 0; i < n; i++) whole[i] = static_cast<int>(1000 * any[0][i]);
    mju_sqrMatTD(definite.data(), any[0].data(), nullptr, n, n);
    for (int i = 0; i < n; i++) definite[i * n + i] += n;
    factor = definite;
    mju_cholFactor(factor.data(), n, 0);
    mju_dense2Band(band.data(), definite.data(), n, kBand, kDenseRows);
    band_factor = band;
    mju_cholFactorBand(band_factor.data(), n, kBand, kDenseRows, 0, 0);
    for (int i = 0; i < n * n; i += 5) sparse[i] = definite[i];
    mju_dense2sparse(nonzeros.data(), sparse.data(), n, n, counts.data(), starts.data(),
                     columns.data(), n * n);
    for (auto& values : any) mju_normalize4(values.data());
    mju_quat2Mat(rotation, any[0].data());
    mju_sqrMatTD(inertia, rotation, any[1].data(), 3, 3);
    for (auto& values : out) values = any[0];
  }

  using Array = std::vector<double>;
  int n;
  size_t room = static_cast<size_t>(n) * (n + 7);
  Array blank = Array(room);
  Array any[4] = {blank, blank, blank, blank}, out[3];
  Array definite = blank, factor, band = blank, band_factor, sparse = blank, nonzeros = blank;
  Array lower = Array(n, -0.3 / n), upper = Array(n, 0.3 / n);
  std::vector<float> floats = std::vector<float>(room);
  std::vector<int> whole = std::vector<int>(room), counts = whole, starts = whole, columns = whole;
  double rotation[9], inertia[9];
};

// Makes so many calls of the function at an address.
using Calls = std::function<void(void* address, Inputs& inputs, int count)>;

struct Case {
  std::string name;
  void* ours;
  bool is_sized;
  Calls calls;
};

// Arguments by their types: sizes are n, and each array is another one.
class Defaults {
 public:
  explicit Defaults(Inputs& inputs) : in_(inputs) {}

  template <class T>
  T next() {
    if constexpr (std::is_same_v<T, double*>) {
      return in_.out[written_++].data();
    } else if constexpr (std::is_same_v<T, const double*>) {
      return in_.any[read_++].data();
    } else if constexpr (std::is_pointer_v<T>) {
      return in_.floats.data();
    } else {
      return static_cast<T>(std::is_integral_v<T> ? in_.n : 0.3 + 0.2 * numbers_++);
    }
  }

 private:
  Inputs& in_;
  int written_ = 0, read_ = 0, numbers_ = 0;
};

template <class Result, class... Args>
Case plainCase(const char* name, Result (*ours)(Args...)) {
  const auto calls = [](void* address, Inputs& inputs, int count) {
    Defaults defaults(inputs);
    const std::tuple<Args...> arguments{defaults.next<Args>()...};
    for (int i = 0; i < count; i++)
      std::apply(reinterpret_cast<decltype(ours)>(address), arguments);
  };
  return {name, reinterpret_cast<void*>(ours), (std::is_same_v<Args, int> || ...), calls};
}

// `call` also renews the arrays that the function overwrites, which both times then include.
template <class Function, class Call>
Case specialCase(const char* name, Function* ours, bool is_sized, Call call) {
  const auto calls = [=](void* address, Inputs& in, int count) {
    for (int i = 0; i < count; i++)
      call(reinterpret_cast<Function*>(address), in, in.out[0].data());
  };
  return {name, reinterpret_cast<void*>(ours), is_sized, calls};
}

double* renewed(double* target, const Inputs::Array& source, int count) {
  std::copy_n(source.data(), count, target);
  return target;
}

std::vector<Case> allCases() {
#define PLAIN(name) plainCase(#name, mju_##name)
#define SPECIAL(name, is_sized, ...) \
  specialCase(                       \
      #name, mju_##name, is_sized,   \
      [](auto f, [[maybe_unused]] Inputs& in, [[maybe_unused]] double* res) { __VA_ARGS__; })
#define SIZED(name, ...) SPECIAL(name, true, __VA_ARGS__)
#define FIXED(name, ...) SPECIAL(name, false, __VA_ARGS__)
  // clang-format off
  return {
      PLAIN(zero), PLAIN(fill), PLAIN(copy), PLAIN(scl), PLAIN(add), PLAIN(sub), PLAIN(addTo),
      PLAIN(subFrom), PLAIN(addToScl), PLAIN(addScl), PLAIN(normalize), PLAIN(sum), PLAIN(L1),
      PLAIN(norm), PLAIN(dot), PLAIN(f2n), PLAIN(n2f), PLAIN(d2n), PLAIN(n2d), PLAIN(mulMatVec),
      PLAIN(mulMatTVec), PLAIN(mulVecMatVec), PLAIN(transpose), PLAIN(symmetrize), PLAIN(eye),
      PLAIN(mulMatMat), PLAIN(mulMatMatT), PLAIN(mulMatTMat), PLAIN(sqrMatTD),
      SIZED(isZero, f(in.blank.data(), in.n)),
      SIZED(insertionSort, f(renewed(res, in.any[1], in.n), in.n)),
      SIZED(insertionSortInt, std::copy_n(in.whole.begin(), in.n, in.whole.begin() + in.n);
            f(&in.whole[in.n], in.n)),
      SIZED(cholFactor, f(renewed(res, in.definite, in.n * in.n), in.n, 0)),
      SIZED(cholSolve, f(res, in.factor.data(), in.any[1].data(), in.n)),
      SIZED(cholUpdate, f(renewed(res, in.factor, in.n * in.n),
                          renewed(in.out[1].data(), in.any[1], in.n), in.n, 1)),
      SIZED(cholFactorBand, f(renewed(res, in.band, in.n * (kBand + kDenseRows)), in.n, kBand,
                              kDenseRows, 0, 0)),
      SIZED(cholSolveBand, f(res, in.band_factor.data(), in.any[1].data(), in.n, kBand, kDenseRows)),
      SIZED(band2Dense, f(res, in.band.data(), in.n, kBand, kDenseRows, true)),
      SIZED(dense2Band, f(res, in.definite.data(), in.n, kBand, kDenseRows)),
      SIZED(bandMulMatVec, f(res, in.band.data(), in.any[1].data(), in.n, kBand, kDenseRows, 1, true)),
      SIZED(dense2sparse, f(res, in.sparse.data(), in.n, in.n, in.counts.data(), in.starts.data(),
                            in.columns.data(), in.n * in.n)),
      SIZED(sparse2dense, f(res, in.nonzeros.data(), in.n, in.n, in.counts.data(),
                            in.starts.data(), in.columns.data())),
      SIZED(sym2dense, f(res, in.nonzeros.data(), in.n, in.counts.data(), in.starts.data(),
                         in.columns.data())),
      SIZED(boxQP, f(renewed(res, in.blank, in.n), in.out[1].data(), nullptr, in.definite.data(),
                     in.any[1].data(), in.n, in.lower.data(), in.upper.data())),

      PLAIN(zero3), PLAIN(copy3), PLAIN(scl3), PLAIN(add3), PLAIN(sub3), PLAIN(addTo3),
      PLAIN(subFrom3), PLAIN(addToScl3), PLAIN(addScl3), PLAIN(normalize3), PLAIN(norm3),
      PLAIN(dot3), PLAIN(dist3), PLAIN(mulMatVec3), PLAIN(mulMatTVec3), PLAIN(cross), PLAIN(zero4),
      PLAIN(unit4), PLAIN(copy4), PLAIN(rotVecQuat), PLAIN(negQuat), PLAIN(mulQuat),
      PLAIN(axisAngle2Quat), PLAIN(quat2Vel), PLAIN(subQuat), PLAIN(quat2Mat), PLAIN(quatZ2Vec),
      PLAIN(quatIntegrate), PLAIN(mulQuatAxis), PLAIN(derivQuat), PLAIN(mulPose), PLAIN(negPose),
      PLAIN(trnVecPose), PLAIN(springDamper), PLAIN(min), PLAIN(max), PLAIN(clip), PLAIN(sign),
      PLAIN(round), PLAIN(isBad), PLAIN(sigmoid), PLAIN(standardNormal),
      FIXED(normalize4, f(renewed(res, in.definite, 4))),
      FIXED(mat2Quat, f(res, in.rotation)),
      FIXED(mat2Rot, f(renewed(res, in.any[1], 4), in.rotation)),
      FIXED(euler2Quat, f(res, in.any[1].data(), "xyz")),
      FIXED(eig3, f(res, res + 3, res + 12, in.inertia)),
      FIXED(transformSpatial, f(res, in.any[1].data(), 1, in.any[2].data(), in.any[3].data(),
                                in.rotation)),
      FIXED(Halton, f(1000, 3)),
      FIXED(muscleGain, f(0.5, 0.1, kRange, 1, kMuscle)),
      FIXED(muscleBias, f(0.7, kRange, 1, kMuscle)),
      FIXED(muscleDynamics, f(0.5, 0.1, kMuscle)),
      FIXED(encodePyramid, f(res, in.any[1].data(), kFriction, 3)),
      FIXED(decodePyramid, f(res, in.any[1].data(), kFriction, 3)),
  };
  // clang-format on
}

// Of one call.
double nanoseconds(const Case& tried, void* address, Inputs& inputs, int count) {
  const auto start = std::chrono::steady_clock::now();
  tried.calls(address, inputs, count);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         count;
}

std::string compare(const Case& tried, void* theirs, Inputs& inputs) {
  constexpr int kRounds = 15;
  constexpr double kRound = 2e5;  // ns
  double guess = INFINITY;
  for (int attempt = 0; attempt < 3; attempt++)
    guess = std::min(guess, nanoseconds(tried, theirs, inputs, 4));
  const int count = 1 + static_cast<int>(kRound / guess);
  double our_time = INFINITY, their_time = INFINITY;
  for (int round = 0; round < kRounds; round++) {
    our_time = std::min(our_time, nanoseconds(tried, tried.ours, inputs, count));
    their_time = std::min(their_time, nanoseconds(tried, theirs, inputs, count));
  }
  return fmt::format("{:>12.1f} ns {:5.2f}x", our_time, their_time / our_time);
}

int run(const char* library, const std::regex& pattern) {
  // Its calls of its own functions must not reach ours, which have the same names.
  void* peer = dlopen(library, RTLD_NOW | RTLD_DEEPBIND);
  if (!peer) throw std::runtime_error(dlerror());
  std::vector<Inputs> sized(std::begin(kSizes), std::end(kSizes));
  fmt::print("{:<22}{:>22}{:>22}{:>22}\n", "Size", kSizes[0], kSizes[1], kSizes[2]);
  for (const Case& tried : allCases()) {
    void* theirs = dlsym(peer, ("mju_" + tried.name).c_str());
    if (!theirs || !std::regex_search(tried.name, pattern)) continue;
    fmt::print("mju_{:<18}", tried.name);
    for (Inputs& inputs : sized) {
      fmt::print("{}", compare(tried, theirs, inputs));
      if (!tried.is_sized) break;
    }
    fmt::print("\n");
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("give the path of MuJoCo's shared library");
    return run(argv[1], std::regex(argc > 2 ? argv[2] : ""));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "utilityspeed: %s\n", error.what());
    return 1;
  }
}
