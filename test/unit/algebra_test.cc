// The algebra works in blocks, so it is held against Eigen at every size that ends a block
// differently. Arrays have just the size that is asked for, for the sanitizers to guard.
#include "test/simulation.h"

namespace {

constexpr int kSizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 11, 12, 13, 16, 19, 23, 24, 29, 37, 101};
constexpr double kRounding = 1e-12;

Matrix unset(int rows, int columns) { return Matrix::Constant(rows, columns, NAN); }

TEST(Algebra, OfVectorsHoldsAtEverySize) {
  for (int n = 1; n < 70; n++) {
    SCOPED_TRACE(n);
    const Vector a = Vector::Random(n), b = Vector::Random(n);
    EXPECT_NEAR(mju_dot(a.data(), b.data(), n), a.dot(b), kRounding);
    EXPECT_NEAR(mju_sum(a.data(), n), a.sum(), kRounding);
    EXPECT_NEAR(mju_L1(a.data(), n), a.lpNorm<1>(), kRounding);
    Vector x = a;
    mju_addToScl(x.data(), b.data(), 2, n);
    mju_subFrom(x.data(), a.data(), n);
    mju_add(x.data(), b.data(), x.data(), n);
    EXPECT_NEAR(mju_normalize(x.data(), n), 3 * b.norm(), kRounding);
    EXPECT_TRUE(near(x, b.normalized(), kRounding));
  }
}

TEST(Algebra, SortsListsOfAnyLengthWithTheirNansLast) {
  for (int n : kSizes) {
    Vector list = Vector::Random(n + 2), expected = list.segment(1, n);
    list[0] = list[n + 1] = NAN;
    std::swap(list[n / 2], list[n + 1]);
    std::sort(expected.begin(), expected.end());
    mju_insertionSort(list.data(), n + 2);
    EXPECT_TRUE(near(list.head(n), expected, 0));
    EXPECT_TRUE(list.tail(2).array().isNaN().all());
  }
}

TEST(Algebra, OfNothingTouchesNothing) {
  for (int n : {0, -1, -4}) {
    mju_add(nullptr, nullptr, nullptr, n);
    EXPECT_EQ(mju_dot(nullptr, nullptr, n), 0);
    mju_mulMatMat(nullptr, nullptr, nullptr, n, n, n);
    mju_transpose(nullptr, nullptr, n, n);
  }
}

TEST(Algebra, OfMatricesHoldsAtEverySize) {
  constexpr int kDepth = 6;
  for (int rows : kSizes) {
    for (int columns : kSizes) {
      SCOPED_TRACE(testing::Message() << rows << " x " << columns);
      const Matrix left = Matrix::Random(rows, kDepth), right = Matrix::Random(kDepth, columns);
      const Matrix left_turned = left.transpose(), right_turned = right.transpose();
      const Matrix product = left * right;
      Matrix found = unset(rows, columns);
      mju_mulMatMat(found.data(), left.data(), right.data(), rows, kDepth, columns);
      EXPECT_TRUE(near(found, product, kRounding));
      found = unset(rows, columns);
      mju_mulMatTMat(found.data(), left_turned.data(), right.data(), kDepth, rows, columns);
      EXPECT_TRUE(near(found, product, kRounding));
      found = unset(rows, columns);
      mju_mulMatMatT(found.data(), left.data(), right_turned.data(), rows, kDepth, columns);
      EXPECT_TRUE(near(found, product, kRounding));
      found = unset(columns, rows);
      mju_transpose(found.data(), product.data(), rows, columns);
      EXPECT_TRUE(near(found, product.transpose(), 0));

      const Vector across = Vector::Random(columns), down = Vector::Random(rows);
      found = unset(rows, 1);
      mju_mulMatVec(found.data(), product.data(), across.data(), rows, columns);
      EXPECT_TRUE(near(found, product * across, kRounding));
      found = unset(columns, 1);
      mju_mulMatTVec(found.data(), product.data(), down.data(), rows, columns);
      EXPECT_TRUE(near(found, product.transpose() * down, kRounding));
      found = unset(columns, columns);
      mju_sqrMatTD(found.data(), product.data(), down.data(), rows, columns);
      EXPECT_TRUE(near(found, product.transpose() * down.asDiagonal() * product, kRounding));
      EXPECT_TRUE(near(found, found.transpose(), 0));
    }
  }
}

TEST(Algebra, OfSquareMatricesHoldsAtEverySize) {
  for (int n : kSizes) {
    SCOPED_TRACE(n);
    const Matrix given = Matrix::Random(n, n), mean = (given + given.transpose()) / 2;
    Matrix apart = unset(n, n), in_place = given;
    mju_symmetrize(apart.data(), given.data(), n);
    mju_symmetrize(in_place.data(), in_place.data(), n);
    EXPECT_TRUE(near(apart, mean, 0));
    EXPECT_TRUE(near(in_place, mean, 0));

    // The upper triangle is neither read nor written.
    const Matrix definite = mean + n * Matrix::Identity(n, n) * 2;
    Matrix factor = definite;
    factor.triangularView<Eigen::StrictlyUpper>().setConstant(7);
    Matrix expected = factor;
    expected.triangularView<Eigen::Lower>() = Matrix(definite.llt().matrixL());
    EXPECT_EQ(mju_cholFactor(factor.data(), n, 0), n);
    EXPECT_TRUE(near(factor, expected, kRounding));

    const Vector b = Vector::Random(n);
    Vector x = b;
    mju_cholSolve(x.data(), factor.data(), x.data(), n);
    EXPECT_TRUE(near(definite * x, b, kRounding));
    EXPECT_NEAR(mju_mulVecMatVec(x.data(), given.data(), b.data(), n), x.dot(given * b), kRounding);

    x = b;
    EXPECT_EQ(mju_cholUpdate(factor.data(), x.data(), n, true), n);
    expected.triangularView<Eigen::Lower>() =
        Matrix((definite + b * b.transpose()).llt().matrixL());
    EXPECT_TRUE(near(factor, expected, kRounding));
  }
}

}  // namespace
