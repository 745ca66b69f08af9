// The derivatives of the rigid bodies' inverse dynamics,  ID = M(q) a + bias(q, v),  by all the
// positions and velocities at once (Carpentier and Mansard 2018).
#pragma once

#include "engine/batch/lanes/terms/slope_matrix.h"

namespace supple::lanes {

class TreeSlopes {
 public:
  explicit TreeSlopes(const Model& m);

  // From the first lane.
  void takePose(const Data<Pack>& d);

  // slopes -= dID / d(q, v)
  void subtractOfInverseDynamics(const double* velocity, const double* acceleration,
                                 SlopeMatrix& slopes);
  // slopes -= d(M a) / dq
  void subtractOfInertia(const double* acceleration, SlopeMatrix& slopes);
  // slopes += d(J' xfrc_applied) / dq. The joint forces themselves go to column Inputs::qacc.
  void addOfWrench(const Data<Pack>& d, int body, const double* wrench, SlopeMatrix& slopes) const;

 private:
  // Sums over the bodies that a dof moves.
  struct Subtree {
    Force<double> force, momentum;
    Vec3d rate_diagonal, rate_across;  // of the rotational inertia: xx yy zz, and yz xz xy
  };
  struct Dof {
    Motion<double> axis;
    Motion<double> velocity, acceleration;  // just past its group
    Motion<double> sway, surge, drift;
    Inertia<double> own, composite;  // of the bodies whose last dof it is, and of its subtree
    Subtree subtree;
  };

  template <bool kMoving>
  void goOutward(const double* velocity, const double* acceleration);
  template <bool kMoving>
  void goInward(SlopeMatrix& slopes);

  const Model& m_;
  std::vector<Dof> dofs_;
};

}  // namespace supple::lanes
