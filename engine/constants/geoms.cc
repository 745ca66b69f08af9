// What follows from the sizes, poses and masks of geoms, and from the poses of sites.
#include "engine/collision/shape/bounds.h"
#include "engine/constants/constants.h"
#include "engine/data/quirks.h"
#include "engine/dynamics/passive/fluid.h"
#include "engine/dynamics/tree/same_frame.h"

namespace supple {
namespace {

// Lamb's coefficient of an ellipsoid with semi-axes a, b, c, along the axis r (one of those):
//   kappa = a b c  integral over l from 0 to infinity of
//           dl / ((r^2 + l) sqrt((a^2 + l) (b^2 + l) (c^2 + l)))
// `coarse` takes MuJoCo 3.12's quadrature, which is off for thin shapes.
double lambCoefficient(const Vec3d& radii, int axis, bool coarse) {
  const double product = radii.x * radii.y * radii.z;
  const auto integrand = [&](double lambda) {
    const Vec3d shifted = scale(radii, radii) + Vec3d{lambda, lambda, lambda};
    return product / (shifted[axis] * sqrt(shifted.x * shifted.y * shifted.z));
  };
  double sum = 0;
  if (!coarse) {  // it is smooth in log(lambda), so the trapezoid rule converges fast
    constexpr double kStep = 0.25;  // of log(lambda), from -60 to 30
    for (int n : run(-240, 360)) {
      const double lambda = square(largest(radii)) * std::exp(n * kStep);
      sum += integrand(lambda) * lambda * kStep;
    }
    return sum;
  }
  // Half of Kronrod's 15-point rule on [0, 1], for lambda = unit x^3 / (1 - x)^2.
  constexpr std::pair<double, double> kNodes[] = {
      {0.00427231, 0.01146766}, {0.02544604, 0.03154605}, {0.06756779, 0.05239501},
      {0.12923441, 0.07032663}, {0.20695638, 0.08450236}, {0.29707742, 0.09517529},
      {0.39610752, 0.10221647}, {0.5, 0.10474107 / 2}};
  const double unit = std::pow(product * square(radii[axis]), 0.4);
  for (const auto& [node, weight] : kNodes) {
    for (double x : {node, 1 - node}) {
      const double stretch = unit * square(x / (1 - x));
      sum += weight * integrand(stretch * x) * stretch * (3 - x) / (1 - x);
    }
  }
  return sum;
}

// The mass and moments of the fluid that an ellipsoid of volume V drags along, at unit density
// (Tuckerman 1925). With i, j, k the axes in cyclic order, and D = r_j^2 - r_k^2,
//   m_i = V kappa_i / (2 - kappa_i)
//   I_i = V/5  D^2 |kappa_j - kappa_k| / |2 D + (r_j^2 + r_k^2) (kappa_j - kappa_k)|
std::array<Vec3d, 2> addedMass(const Vec3d& radii, bool coarse) {
  const Vec3d squares = scale(radii, radii);
  const double volume = 4 * kPi / 3 * radii.x * radii.y * radii.z;
  Vec3d kappa{};
  for (int i : upTo(3)) kappa[i] = lambCoefficient(radii, i, coarse);
  std::array<Vec3d, 2> added;
  for (int i : upTo(3)) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const double difference = squares[j] - squares[k], spread = kappa[j] - kappa[k];
    added[0][i] = volume * kappa[i] / max(2 - kappa[i], mjMINVAL);
    added[1][i] = volume / 5 * square(difference) * abs(spread) /
                  max(abs(2 * difference + (squares[j] + squares[k]) * spread), mjMINVAL);
  }
  return added;
}

void setBounds(Model& m, int geom) {
  if (m.geom_type[geom] == mjGEOM_HFIELD && m.geom_dataid[geom] >= 0)
    m.geom_size[geom] = heightFieldGeomSize(m.hfield_size[m.geom_dataid[geom]].data());
  const CoreBox box = coreBox(m, geom);
  box.center.store(m.geom_aabb[geom].data());
  box.fullHalf().store(m.geom_aabb[geom].data() + 3);
  m.geom_rbound[geom] = boundingRadius(m.geom_type[geom], box);
}

void setAddedMass(Model& m, int geom) {
  constexpr int kSwitch = 0, kMass = 6, kInertia = 9;  // places in a row of geom_fluid
  double* fluid = m.geom_fluid[geom].data();
  if (!(fluid[kSwitch] > 0)) return;
  const auto [mass, inertia] = addedMass(fluidRadii(m.geom_type[geom], m.geom_size[geom]),
                                         hasQuirk(m.opt, quirk::kCoarseAddedMass));
  mass.store(fluid + kMass);
  inertia.store(fluid + kInertia);
}

void sumGeomsOfBody(Model& m, int body) {
  m.body_contype[body] = m.body_conaffinity[body] = 0;
  m.body_margin[body] = 0;
  for (int g : geomsOf(m, body)) {
    m.body_contype[body] |= m.geom_contype[g];
    m.body_conaffinity[body] |= m.geom_conaffinity[g];
    m.body_margin[body] = max(m.body_margin[body], m.geom_margin[g] + m.geom_gap[g]);
  }
}

}  // namespace

void setGeomConstants(Model& m) {
  for (int g : upTo(m.ngeom)) {
    setBounds(m, g);
    setAddedMass(m, g);
  }
  for (int b : upTo(m.nbody)) sumGeomsOfBody(m, b);
}

void setSameFrames(Model& m) {
  for (int b : upTo(m.nbody)) m.body_sameframe[b] = sameFrameOfInertia(m, b);
  for (int g : upTo(m.ngeom))
    m.geom_sameframe[g] = sameFrame(m, m.geom_bodyid[g], m.geom_pos[g], m.geom_quat[g]);
  for (int s : upTo(m.nsite))
    m.site_sameframe[s] = sameFrame(m, m.site_bodyid[s], m.site_pos[s], m.site_quat[s]);
}

}  // namespace supple
