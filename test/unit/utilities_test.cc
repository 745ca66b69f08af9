// The mju_ functions, against Eigen and closed forms.
#include <climits>
#include <cstdint>
#include <utility>

#include "test/simulation.h"

namespace {

using Eigen::AngleAxisd;
using Eigen::Vector3d;
using testing::ElementsAre;
using testing::HasSubstr;

Matrix positiveDefinite(int n) {
  const Matrix root = Matrix::Random(n, n);
  return root * root.transpose() + 0.01 * Matrix::Identity(n, n);
}

Matrix lowerOf(const Matrix& matrix) { return matrix.triangularView<Eigen::Lower>(); }

Matrix rotationOf(const double* quat) {
  return Eigen::Quaterniond(quat[0], quat[1], quat[2], quat[3]).toRotationMatrix();
}

std::string errorFrom(const std::function<void()>& call) {
  static std::string message;
  message.clear();
  const auto previous = std::exchange(mju_user_error, [](const char* text) { message = text; });
  call();
  mju_user_error = previous;
  return message;
}

TEST(Matrices, ProductsMatchTheirDefinitions) {
  const double a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, -1, 2, 0, 1}, weights[] = {2, -1};
  double res[9];
  mju_mulMatMat(res, a, b, 2, 3, 2);
  EXPECT_TRUE(near(res, {-1, 7, -1, 16}));
  mju_mulMatMatT(res, a, b, 2, 3, 2);
  EXPECT_TRUE(near(res, {-2, 5, -2, 14}));
  mju_mulMatTMat(res, a, b, 3, 2, 2);
  EXPECT_TRUE(near(res, {-2, 11, -2, 14}));
  mju_sqrMatTD(res, a, weights, 2, 3);
  EXPECT_TRUE(near(res, {-14, -16, -18, -16, -17, -18, -18, -18, -18}));
}

TEST(Matrices, CompressionReportsWhenItRunsOutOfRoom) {
  const double dense[] = {1, 0, 2, 0, 3, 0};
  double values[3], back[6];
  int counts[2], starts[2], columns[3];
  EXPECT_EQ(mju_dense2sparse(values, dense, 2, 3, counts, starts, columns, 2), 1);
  EXPECT_EQ(mju_dense2sparse(values, dense, 2, 3, counts, starts, columns, 3), 0);
  mju_sparse2dense(back, values, 2, 3, counts, starts, columns);
  EXPECT_THAT(back, testing::ElementsAreArray(dense));
}

TEST(Matrices, EigenvectorsAreARotationThatDiagonalizes) {
  for (const Matrix& matrix : {positiveDefinite(3), Matrix(Matrix::Ones(3, 3))}) {
    Vector3d values;
    Matrix vectors(3, 3);
    double quat[4];
    mju_eig3(values.data(), vectors.data(), quat, matrix.data());
    EXPECT_TRUE(near(vectors * values.asDiagonal() * vectors.transpose(), matrix, 1e-13));
    EXPECT_TRUE(near(rotationOf(quat), vectors, 1e-14));
    EXPECT_TRUE(values[0] >= values[1] && values[1] >= values[2]);
  }
}

TEST(Cholesky, FactorsSolvesAndUpdates) {
  const Matrix matrix = positiveDefinite(6);
  const Vector given = Vector::Random(6);
  Matrix factor = matrix;
  ASSERT_EQ(mju_cholFactor(factor.data(), 6, 0), 6);
  EXPECT_TRUE(near(lowerOf(factor), matrix.llt().matrixL(), 1e-12));

  Vector x = given;
  mju_cholSolve(x.data(), factor.data(), x.data(), 6);
  EXPECT_TRUE(near(matrix * x, given, 1e-12));

  for (const int plus : {1, 0}) {
    x = given;
    EXPECT_EQ(mju_cholUpdate(factor.data(), x.data(), 6, plus), 6);
    const Matrix expected = matrix + plus * given * given.transpose();
    EXPECT_TRUE(near(lowerOf(factor) * lowerOf(factor).transpose(), expected, 1e-12));
  }
}

TEST(Cholesky, BandFactorIsTheDenseFactor) {
  constexpr int kTotal = 8, kBand = 3, kDense = 2;
  Vector band = Vector::Random(34);
  for (int i = 0; i < kTotal; i++) band[mju_bandDiag(i, kTotal, kBand, kDense)] += 8;
  Matrix matrix(kTotal, kTotal), factor(kTotal, kTotal);
  mju_band2Dense(matrix.data(), band.data(), kTotal, kBand, kDense, true);
  matrix.diagonal() = 1.25 * matrix.diagonal().array() + 0.5;

  const double least = mju_cholFactorBand(band.data(), kTotal, kBand, kDense, 0.5, 0.25);
  mju_band2Dense(factor.data(), band.data(), kTotal, kBand, kDense, false);
  EXPECT_TRUE(near(factor, matrix.llt().matrixL(), 1e-13));
  EXPECT_NEAR(least, factor.diagonal().minCoeff(), 1e-13);
  EXPECT_EQ(mju_cholFactorBand(band.data(), kTotal, kBand, kDense, -100, 0), 0);
}

// A convex problem is solved when a step down the gradient, clipped to the box, goes nowhere.
TEST(BoxQp, MeetsTheConditionsOfOptimality) {
  for (int trial = 0; trial < 300; trial++) {
    const int n = 1 + trial % 30;
    const Matrix hessian = positiveDefinite(n), half = lowerOf(hessian);
    const Vector bias = (1 + trial % 7) * Vector::Random(n), lower = Vector::Random(n);
    const Vector upper = lower.array() + 1.01 + Vector::Random(n).array();
    Vector x = Vector::Random(n), room(n * (n + 7));
    std::vector<int> free(n);

    const int count = mju_boxQP(x.data(), room.data(), free.data(), half.data(), bias.data(), n,
                                lower.data(), upper.data());

    ASSERT_TRUE(near((x - hessian * x - bias).cwiseMax(lower).cwiseMin(upper), x, 1e-11));
    ASSERT_EQ(count, (x.array() > lower.array() && x.array() < upper.array()).count());
    free.resize(count);
    const Matrix factor = lowerOf(Matrix::Map(room.data(), count, count));
    ASSERT_TRUE(near(factor * factor.transpose(), hessian(free, free), 1e-12));
  }
}

TEST(BoxQp, FailsOnASaddle) {
  double *x, *room, *hessian, *bias;
  mju_boxQPmalloc(&x, &room, nullptr, &hessian, &bias, 2, nullptr, nullptr);
  mju_zero(x, 2);
  mju_fill(bias, 1, 2);
  Matrix::Map(hessian, 2, 2) << 1, 2, 2, 1;
  EXPECT_EQ(mju_boxQP(x, room, nullptr, hessian, bias, 2, nullptr, nullptr), -1);
  for (double* array : {x, room, hessian, bias}) mju_free(array);
}

TEST(Rotations, EulerLettersChooseMovingOrFixedAxes) {
  const double angles[] = {0.3, -1.1, 2};
  const AngleAxisd x(0.3, Vector3d::UnitX()), y(-1.1, Vector3d::UnitY()), z(2, Vector3d::UnitZ());
  double quat[4];
  mju_euler2Quat(quat, angles, "xyz");
  EXPECT_TRUE(near(rotationOf(quat), (x * y * z).matrix(), 1e-14));
  mju_euler2Quat(quat, angles, "XYZ");
  EXPECT_TRUE(near(rotationOf(quat), (z * y * x).matrix(), 1e-14));
}

TEST(Rotations, NearestRotationIsThePolarFactor) {
  const Matrix rotation = AngleAxisd(1, Vector3d(2, 3, 6) / 7).matrix();
  const Matrix stretched = rotation * Vector3d(1, 2, 0.5).asDiagonal();
  double quat[4] = {1, 0, 0, 0};
  EXPECT_GT(mju_mat2Rot(quat, stretched.data()), 0);
  EXPECT_TRUE(near(rotationOf(quat), rotation, 1e-8));
}

TEST(Rotations, APoseTimesItsInverseIsTheIdentity) {
  const double pos[] = {1, 2, 3}, quat[] = {0.5, -0.5, 0.5, 0.5};
  double res_pos[3], res_quat[4];
  mju_negPose(res_pos, res_quat, pos, quat);
  mju_mulPose(res_pos, res_quat, pos, quat, res_pos, res_quat);
  EXPECT_TRUE(near(res_pos, {0, 0, 0}));
  EXPECT_TRUE(near(res_quat, {1, 0, 0, 0}));
}

TEST(Rotations, PowerIsTheSameInEveryFrame) {
  Vector motion = Vector::Random(6), force = Vector::Random(6);
  const double power = motion.dot(force), from[] = {1, 2, 3}, to[] = {-1, 0, 5};
  const Matrix axes = AngleAxisd(1, Vector3d(2, 3, 6) / 7).matrix();
  mju_transformSpatial(motion.data(), motion.data(), 0, to, from, axes.data());
  mju_transformSpatial(force.data(), force.data(), 1, to, from, axes.data());
  EXPECT_NEAR(motion.dot(force), power, 1e-13);
}

TEST(Forces, PyramidCarriesAForceInsideIt) {
  const double force[] = {10, 1, -0.5}, mu[] = {0.5, 0.25};
  double edges[4], back[3];
  mju_encodePyramid(edges, force, mu, 3);
  EXPECT_TRUE(near(edges, {3.5, 1.5, 1.5, 3.5}));
  mju_decodePyramid(back, edges, mu, 3);
  EXPECT_TRUE(near(back, {10, 1, -0.5}));
}

TEST(Forces, SpringDamperFollowsItsClosedForms) {
  EXPECT_NEAR(mju_springDamper(1, 2, 0, 0, 0.5), 2, 1e-15);
  EXPECT_NEAR(mju_springDamper(1, 2, 4, 0, 0.5), cos(1) + sin(1), 1e-15);
  EXPECT_NEAR(mju_springDamper(1, 2, 1, 2, 0.5), 2.5 * exp(-0.5), 1e-15);
  EXPECT_NEAR(mju_springDamper(2, -3, 2, 3, 0.5), exp(-0.5) + exp(-1), 1e-15);
  EXPECT_NEAR(mju_springDamper(1, 2, 0, 1e6, 1), 1 + 2e-6, 1e-15);
}

TEST(Numbers, HalvesRoundAwayFromZero) {
  for (double x : {0.5, 1.5, 2.5, 1e9 + 0.5, std::nextafter(0.5, 0), std::nextafter(2.5, 0), 7.0}) {
    EXPECT_EQ(mju_round(x), std::lround(x));
    EXPECT_EQ(mju_round(-x), std::lround(-x));
  }
}

TEST(Numbers, ExtremesAreHandled) {
  EXPECT_EQ(mju_round(-2.5), -3);
  EXPECT_EQ(mju_round(1e20), INT_MAX);
  EXPECT_EQ(mju_Halton(6, 2), 0.375);
  double list[] = {3, NAN, -1, 2};
  mju_insertionSort(list, 4);
  EXPECT_THAT(list, ElementsAre(-1, 2, 3, testing::IsNan()));
}

TEST(Numbers, NormalSamplesAreStandardAndIndependent) {
  Matrix pairs(20000, 2);
  for (auto pair : pairs.rowwise()) pair[0] = mju_standardNormal(&pair[1]);
  // Five standard errors.
  EXPECT_TRUE(near(pairs.colwise().mean(), Matrix::Zero(1, 2), 0.035));
  EXPECT_TRUE(near(pairs.transpose() * pairs / pairs.rows(), Matrix::Identity(2, 2), 0.05));
}

TEST(Text, WordsAndSizes) {
  for (int type = 1; type < mjNOBJECT; type++) EXPECT_EQ(mju_str2Type(mju_type2Str(type)), type);
  EXPECT_STREQ(mju_writeNumBytes(16 << 20), "16M");
  EXPECT_THAT(mju_warningText(mjWARN_BADQVEL, 7), HasSubstr("qvel[7]"));
  char cut[4];
  EXPECT_STREQ(mju_strncpy(cut, "supple", sizeof cut), "sup");
}

TEST(Text, MatricesArePrintedByRow) {
  const double values[] = {1, -2.5};
  const int count[] = {2}, start[] = {0}, columns[] = {0, 3};
  testing::internal::CaptureStdout();
  mju_printMat(values, 2, 1);
  mju_printMatSparse(values, 1, count, start, columns);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "1.00000000 \n-2.50000000 \n\n(0 0):  1.000000  (0 3): -2.500000  \n\n");
}

TEST(Memory, HooksServeUntilTheyAreCleared) {
  static char block;
  static void* freed = nullptr;
  mju_user_malloc = [](size_t) -> void* { return &block; };
  mju_user_free = [](void* memory) { freed = memory; };
  mju_free(mju_malloc(1));
  EXPECT_EQ(freed, &block);

  mju_clearHandlers();
  void* memory = mju_malloc(1);
  EXPECT_NE(memory, &block);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 64, 0);
  mju_free(memory);
}

TEST(Utilities, BadArgumentsAreNamed) {
  double out[8] = {};
  const double one[] = {1, 1, 1};
  EXPECT_THAT(errorFrom([&] { mju_euler2Quat(out, one, "xyw"); }), HasSubstr("'xyw'"));
  EXPECT_THAT(errorFrom([&] { mju_boxQP(out, out, nullptr, one, one, 1, one, one); }),
              HasSubstr("lower[0]"));
  EXPECT_THAT(errorFrom([] { mju_bandDiag(0, 2, 1, 3); }), HasSubstr("ndense"));
  EXPECT_THAT(errorFrom([] { mju_Halton(1, 1); }), HasSubstr("base"));
  EXPECT_THAT(errorFrom([] { mju_malloc(SIZE_MAX); }), HasSubstr("out of memory"));
}

}  // namespace
