// Two geoms, followed along their paths through a step.
#pragma once

#include <optional>

#include "engine/collision/contact_parameters.h"

namespace supple {

// A geom turns about the anchor of its nearest joint, which moves in a straight line. For a body
// with one joint, that is just what the integrator does.
struct GeomSweep {
  GeomSweep() = default;
  // `velocity` is that of the pivot.
  GeomSweep(const Model& m, const WorldData& d, int geom, const Vec3d& pivot, const Vec3d& velocity,
            const Vec3d& spin);

  double speed() const { return norm(velocity) + turning_speed; }
  Quatd turn(double time) const { return fromRotationVector(spin * time); }
  Vec3d velocityAt(const Vec3d& point) const { return velocity + cross(spin, point - pivot); }

  Vec3d pivot, velocity, spin;
  double turning_speed;  // the most speed that turning adds to the geom's surface
};

template <Scalar T>
const Vec3<T>& pivotOf(const Model& m, const Data<T>& d, int body) {
  const int dof = lastDof(m, body);
  return dof < 0 ? d.xpos[m.body_rootid[body]] : d.xanchor[m.dof_jntid[dof]];
}

// A contact of a moment within the step, carried back to its start.
struct SweptContact {
  mjContact contact;
  double speed;  // at which it closes
};

// Of the deepest contact that a pair has as the step starts. With none, the distance is infinite.
template <Scalar T>
struct Overlap {
  T distance = INFINITY;
  Vec3<T> normal{};
};

// It moves the geoms in mjData, and puts them back when it ends.
class SweptPair {
 public:
  SweptPair(const Model& m, WorldData& d, const ContactPair& candidate, const GeomSweep& first,
            const GeomSweep& second);
  SweptPair(const SweptPair&) = delete;
  SweptPair& operator=(const SweptPair&) = delete;
  ~SweptPair() { moveBack(); }

  // Spares the first search, if that would only find the same again.
  void startFrom(const Overlap<double>& overlap);
  double firstDistance() { return firstGap().distance; }
  // The most by which that distance falls in the step.
  double mostApproach() { return firstGap().closing * m_.opt.timestep; }

  // When they are first about `slack` deeper than they are now, and at least at `depth`. After the
  // first few, no advance is so short that it stalls on geoms that slide or roll. None is so long
  // that it could miss more than a corner.
  std::optional<double> impactTime(double slack, double least_advance, double depth = -INFINITY);

  void addContacts(double time, bool with_outer_points, ArenaList<SweptContact>& contacts);

 private:
  struct Gap {
    double distance, closing;  // the distance falls no faster than this from here on
  };

  struct Moment {
    double time, distance;
  };

  // To a time at which the distance is within a slack past the level.
  double narrow(Moment early, Moment late, double level, double slack);
  void moveTo(double time);
  void moveBack();
  void mendSeam(int side, Manifold& manifold) const;
  void addOuterPoints(int side, Manifold& manifold) const;
  Gap firstGap();
  // A distance over `enough` may be less than the true one.
  Gap gapAt(double time, double enough);
  double closingAlong(const Vec3d& normal, const Shape* shapes, double time) const;  // of hulls

  const Model& m_;
  WorldData& d_;
  const ContactPair pair_;
  const int geoms_[2];
  const GeomSweep sweeps_[2];
  const Vec3d positions_[2];
  const Mat3d axes_[2];
  const Vec3d relative_velocity_;
  const double turning_speed_, margin_, speed_;
  std::optional<Gap> first_gap_;
};

}  // namespace supple
