#include "engine/math/linear/symmetric_eigen.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

namespace supple {

Eigensystem eigensystem(const Mat3d& symmetric) {
  Eigen::Matrix3d matrix;
  symmetric.store(matrix.data());
  // Eigen puts the least first. Negating reverses that, and leaves equal ones in their order.
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(Eigen::Matrix3d{-matrix});
  const Vec3d first = Vec3d::load(solver.eigenvectors().col(0).data());
  const Vec3d second = Vec3d::load(solver.eigenvectors().col(1).data());

  Quatd axes{};
  for (const Vec3d& x : {first, -first}) {
    for (const Vec3d& y : {second, -second}) {
      const Quatd candidate = fromMatrix(Mat3d::fromColumns(x, y, cross(x, y)));
      if (!(abs(candidate.w) <= abs(axes.w))) axes = candidate;
    }
  }
  return {-Vec3d::load(solver.eigenvalues().data()), axes};
}

}  // namespace supple
