// Geoms, sites, tendons and slider-cranks.
#include <utility>

#include "engine/data/quirks.h"
#include "viewer/scene/builder.h"

namespace supple::viewer {
namespace {

// Islands are told apart by their first dof, which holds still while their numbers change.
Color islandColor(const mjModel& m, const mjData& d, int body) {
  const int tree = m.body_treeid[body];
  if (tree >= 0 && d.tree_asleep[tree] >= 0) return {0.3f, 0.3f, 0.35f, 1};
  const int island = tree >= 0 && d.nisland > 0 ? d.dof_island[m.tree_dofadr[tree]] : -1;
  return island < 0 ? Color{0.7f, 0.7f, 0.7f, 1} : distinctColor(d.island_dofadr[island]);
}

void attachMesh(const Builder& b, int geom, mjvGeom& shape) {
  const mjModel& m = b.m;
  const int mesh = m.geom_dataid[geom];
  if (mesh < 0) return;
  const bool is_concave =
      m.mesh_surface[mesh] >= mjSURFACE_SOLID &&
      (m.geom_type[geom] == mjGEOM_SDF || !hasQuirk(m.opt, quirk::kMeshesAreHulls));
  const bool hull = b.shows(mjVIS_CONVEXHULL) && m.mesh_graphadr[mesh] >= 0 &&
                    (m.geom_contype[geom] || m.geom_conaffinity[geom]) && !is_concave;
  shape.dataid = 2 * mesh + hull;
  shape.texcoord = !hull && m.mesh_texcoordadr[mesh] >= 0;
}

void highlightSelected(const Builder& b, int body, mjvGeom& shape) {
  if (body > 0 && body == b.perturb.select) shape.emission += b.m.vis.global.glow;
}

// The length of a tendon that hangs slack between two sites, or 0 if it is always taut.
double ropeLength(const mjModel& m, const mjData& d, int tendon) {
  const double *range = m.tendon_range + 2 * tendon,
               *rest = m.tendon_plasticadr[tendon] < 0 ? m.tendon_lengthspring + 2 * tendon
                                                       : d.plastic + m.tendon_plasticadr[tendon];
  const bool springy = m.tendon_stiffness[tendon] != 0, limited = m.tendon_limited[tendon];
  const bool slackens = springy && !hasQuirk(m.opt, quirk::kDampedSlackCables);  // its damper too
  if (m.tendon_num[tendon] != 2 || d.ten_wrapnum[tendon] != 2 || springy == limited ||
      (m.tendon_damping[tendon] != 0 && !slackens) || m.tendon_frictionloss[tendon] != 0 ||
      (m.opt.disableflags & mjDSBL_GRAVITY) || isZero(vectorAt(m.opt.gravity)))
    return 0;
  for (int actuator : upTo(m.nactuator)) {
    if (m.actuator_trntype[actuator] == mjTRN_TENDON && m.actuator_trnid[2 * actuator] == tendon)
      return 0;
  }
  const double* slack = limited ? range : rest;
  return slack[0] == 0 ? slack[1] : 0;
}

// For each segment of a tendon with capstan friction: how far its tension is above the reference,
// from -1 to 1.
std::vector<double> tensionShifts(const mjModel& m, const mjData& d, int tendon) {
  const int first = m.tendon_capadr[tendon], count = m.tendon_capnum[tendon];
  double rises[mjMAXCAPBEND] = {};
  double excess = 0;
  for (int r : run(d.ne, d.nf)) {
    if (d.efc_type[r] != mjCNSTR_FRICTION_CAPSTAN || m.cap_tendonid[d.efc_id[r]] != tendon)
      continue;
    rises[d.efc_id[r] - first] = d.efc_force[r];
    excess -= d.cap_weight[d.efc_id[r]] * d.efc_force[r];
  }
  std::vector<double> shifts;
  const auto addSegment = [&] {
    shifts.push_back(clamp(excess / max(d.ten_tref[tendon], mjMINVAL), -1, 1));
  };
  for (int bend = 0; int w : run(m.tendon_adr[tendon], m.tendon_num[tendon])) {
    const bool is_site = m.wrap_type[w] == mjWRAP_SITE;
    const bool wraps =
        !is_site && d.wrap_obj[d.ten_wrapadr[tendon] + std::ssize(shifts)] == m.wrap_objid[w];
    if (wraps) addSegment();
    if (m.wrap_capstan[w] > 0 && bend < count) excess += rises[bend++];
    if (wraps || is_site) addSegment();
  }
  return shifts;
}

Color tintByTension(Color color, double shift) {
  constexpr float kTaut[] = {1, 0.5, 0}, kLoose[] = {0, 0.4F, 1};
  for (int i : upTo(3))
    color[i] += static_cast<float>(abs(shift)) * ((shift > 0 ? kTaut : kLoose)[i] - color[i]);
  return color;
}

// A hanging rope: the catenary z = a cosh(x / a), walked by its arc length s = a sinh(x / a).
class Catenary {
 public:
  Catenary(const Vec3d& from, const Vec3d& to, const Vec3d& up, double length)
      : from_(from), up_(up), length_(length) {
    const double rise = dot(to - from, up);
    const Vec3d level = to - from - up * rise;
    const double span = max(norm(level), 1e-6 * length);
    across_ = level / span;
    // With u = span / 2a, the length fixes sinh(u) / u. This iteration contracts toward the root.
    const double ratio = sqrt(length * length - rise * rise) / span;
    double u = sqrt(6 * max(ratio - 1, 1e-12));
    for ([[maybe_unused]] int i : upTo(50)) u = std::asinh(ratio * u);
    a_ = span / (2 * u);
    start_ = a_ * std::sinh(std::atanh(rise / length) - u);
  }

  Vec3d at(double share) const {
    const double s = start_ + share * length_;
    return from_ + across_ * (a_ * (std::asinh(s / a_) - std::asinh(start_ / a_))) +
           up_ * (std::hypot(a_, s) - std::hypot(a_, start_));
  }

 private:
  Vec3d from_, up_, across_;
  double length_, a_, start_;
};

}  // namespace

void addGeoms(Builder& b) {
  const mjModel& m = b.m;
  int planes = 0;
  for (int geom : upTo(m.ngeom)) {
    const int type = m.geom_type[geom], body = m.geom_bodyid[geom];
    planes += type == mjGEOM_PLANE;
    if (!inShownGroup(b.options.geomgroup, m.geom_group[geom])) continue;
    const mjtCatBit category = b.categoryOf(body);
    const bool by_island = b.shows(mjVIS_ISLAND) && m.body_weldid[body] != 0;
    Color color = b.colorOf(m.geom_matid[geom], m.geom_rgba + 4 * geom, category);
    if (by_island) color = withOpacity(islandColor(m, b.d, body), color[3]);

    mjvGeom& shape =
        b.add({mjOBJ_GEOM, geom}, type, vectorAt(m.geom_size, geom), vectorAt(b.d.geom_xpos, geom),
              matrixAt(b.d.geom_xmat, geom), color, category);
    if (!by_island) b.dress(shape, m.geom_matid[geom]);
    b.name(shape, mjLABEL_GEOM);
    highlightSelected(b, body, shape);
    shape.modelrbound = m.geom_rbound[geom];
    shape.castshadow = m.geom_castshadow[geom];
    if (type == mjGEOM_MESH || type == mjGEOM_SDF) attachMesh(b, geom, shape);
    if (type == mjGEOM_HFIELD) shape.dataid = m.geom_dataid[geom];
    if (type == mjGEOM_PLANE) shape.dataid = planes - 1;
  }
}

void addSites(Builder& b) {
  const mjModel& m = b.m;
  for (int site : upTo(m.nsite)) {
    if (!inShownGroup(b.options.sitegroup, m.site_group[site])) continue;
    const mjtCatBit category = b.categoryOf(m.site_bodyid[site]);
    mjvGeom& shape =
        b.addSite({mjOBJ_SITE, site}, site, 1,
                  b.colorOf(m.site_matid[site], m.site_rgba + 4 * site, category), category);
    b.dress(shape, m.site_matid[site]);
    b.name(shape, mjLABEL_SITE);
    highlightSelected(b, m.site_bodyid[site], shape);
  }
}

void addTendons(Builder& b) {
  const mjModel& m = b.m;
  if (!b.shows(mjVIS_TENDON)) return;
  for (int tendon : upTo(m.ntendon)) {
    if (!inShownGroup(b.options.tendongroup, m.tendon_group[tendon])) continue;
    const Color color =
        b.colorOf(m.tendon_matid[tendon], m.tendon_rgba + 4 * tendon, mjCAT_DYNAMIC);
    const bool plain = m.tendon_matid[tendon] < 0 && color == Color{0.5, 0.5, 0.5, 1};
    const std::vector<double> shifts = plain && m.tendon_capnum[tendon] > 0
                                           ? tensionShifts(m, b.d, tendon)
                                           : std::vector<double>();
    bool first = true;
    const auto addPiece = [&](const Vec3d& from, const Vec3d& to, double width, int segment) {
      const Color own =
          segment < std::ssize(shifts) ? tintByTension(color, shifts[segment]) : color;
      mjvGeom& shape =
          b.connect({mjOBJ_TENDON, tendon}, mjGEOM_CAPSULE, width, from, to, own, mjCAT_DYNAMIC);
      b.dress(shape, m.tendon_matid[tendon]);
      if (std::exchange(first, false)) b.name(shape, mjLABEL_TENDON);
    };
    const double rope = ropeLength(m, b.d, tendon);
    forEachPiece(m, b.d, tendon,
                 [&](const Vec3d& from, const Vec3d& to, double width, int segment) {
                   if (rope <= 1.001 * norm(to - from)) return addPiece(from, to, width, segment);
                   const Catenary curve(from, to, -normalized(vectorAt(m.opt.gravity)), rope);
                   const int pieces = std::max(m.vis.quality.numslices, 2);
                   for (int i : upTo(pieces))
                     addPiece(curve.at(1.0 * i / pieces),
                              i + 1 < pieces ? curve.at((i + 1.0) / pieces) : to, width, segment);
                 });
  }
}

void addSliderCranks(Builder& b) {
  const mjModel& m = b.m;
  for (int actuator : upTo(m.nactuator)) {
    if (m.actuator_trntype[actuator] != mjTRN_SLIDERCRANK) continue;
    const int slider_site = m.actuator_trnid[2 * actuator + 1];
    const Vec3d crank = vectorAt(b.d.site_xpos, m.actuator_trnid[2 * actuator]);
    const Vec3d slider = vectorAt(b.d.site_xpos, slider_site),
                axis = matrixAt(b.d.site_xmat, slider_site).column(2);
    // The rod meets the slider's axis, if it is long enough.
    const double along = dot(crank - slider, axis), rod = m.actuator_cranklength[actuator];
    const double spare = rod * rod - (squaredNorm(crank - slider) - along * along);
    const Vec3d pin = slider + axis * (along - sqrt(max(spare, 0.0)));
    const double width = b.length(m.vis.scale.slidercrank);
    const Subject subject{mjOBJ_ACTUATOR, actuator};
    b.name(b.connect(subject, mjGEOM_CYLINDER, width, slider, pin, colorAt(m.vis.rgba.slidercrank),
                     mjCAT_DYNAMIC),
           mjLABEL_ACTUATOR);
    b.connect(subject, mjGEOM_CAPSULE, width / 2, pin, crank,
              colorAt(spare < 0 ? m.vis.rgba.crankbroken : m.vis.rgba.slidercrank), mjCAT_DYNAMIC);
  }
}

}  // namespace supple::viewer
