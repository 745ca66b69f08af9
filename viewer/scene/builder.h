// Adds a model's shapes to a scene.
#pragma once

#include <supple/scene.h>

#include <algorithm>
#include <string>
#include <vector>

#include "viewer/scene/color.h"
#include "viewer/scene/geometry.h"

namespace supple::viewer {

inline bool inShownGroup(const mjtByte* shown, int group) {
  return shown[std::clamp(group, 0, mjNGROUP - 1)];
}

inline bool showsFlexes(const mjvOption& options) {
  const mjtByte* flags = options.flags;
  return flags[mjVIS_FLEXVERT] || flags[mjVIS_FLEXEDGE] || flags[mjVIS_FLEXFACE] ||
         flags[mjVIS_FLEXSKIN];
}

// Whether a scene has room for the flexes and skins of a model.
bool fits(const mjvScene& scene, const mjModel& m);

// The object that a shape stands for.
struct Subject {
  mjtObj type = mjOBJ_UNKNOWN;
  int id = -1;
};

class Builder {
 public:
  Builder(const mjModel& m, const mjData& d, const mjvOption& options, const mjvPerturb& perturb,
          int categories, mjvScene& scene);

  bool shows(mjtVisFlag flag) const { return options.flags[flag]; }
  bool wants(mjtCatBit category) const { return categories_ & category; }
  mjtCatBit categoryOf(int body) const;

  // One of the model's vis.scale settings, as a length.
  double length(float setting) const { return setting * m.stat.meansize; }

  // Each gives the new shape. If it is invisible, or there is no room, that is a spare one.
  mjvGeom& add(Subject subject, int type, const Vec3d& size, const Vec3d& pos, const Mat3d& axes,
               const Color& color, mjtCatBit category = mjCAT_DECOR);
  mjvGeom& addBall(Subject subject, double radius, const Vec3d& pos, const Color& color);
  mjvGeom& addSite(Subject subject, int site, double enlargement, const Color& color,
                   mjtCatBit category = mjCAT_DECOR);
  mjvGeom& connect(Subject subject, int type, double width, const Vec3d& from, const Vec3d& to,
                   const Color& color, mjtCatBit category = mjCAT_DECOR);
  void addText(const Vec3d& pos, const std::string& text);
  void addAxes(const Vec3d& pos, const Mat3d& axes, double enlargement = 1);

  // An element's own color, unless that is the default and it has a material.
  Color colorOf(int material, const float* own, mjtCatBit category) const;
  void dress(mjvGeom& shape, int material) const;

  // Names a shape after its subject, if labels of this kind are shown.
  void name(mjvGeom& shape, mjtLabel kind) const;
  std::string nameOf(Subject subject) const;

  const mjModel& m;
  const mjData& d;
  const mjvOption& options;
  const mjvPerturb& perturb;
  mjvScene& scene;

 private:
  int categories_;
  mjvGeom spare_{};
};

void setLabel(mjvGeom& shape, const std::string& text);

// What the model is made of.
void addFlexes(Builder& builder);
void addSkins(Builder& builder);
void addGeoms(Builder& builder);
void addSites(Builder& builder);
void addTendons(Builder& builder);
void addSliderCranks(Builder& builder);

// Decorations.
void addActuators(Builder& builder);
void addBodyMarkers(Builder& builder);
void addBoundingBoxes(Builder& builder);
void addCamerasAndLights(Builder& builder);
void addContacts(Builder& builder);
void addEqualities(Builder& builder);
void addFrames(Builder& builder);
void addSelection(Builder& builder);
void addSensors(Builder& builder);

// Points from one point of a tendon's path to the next, where it lies on a spool or on an idler of
// a chain. Empty on any other geom.
std::vector<Vec3d> helixAfter(const mjModel& m, const mjData& d, int tendon, int point);

// Calls visit(from, to, width, segment) for each straight piece of a spatial tendon. Segments run
// between the points of its path.
template <class Visit>
void forEachPiece(const mjModel& m, const mjData& d, int tendon, Visit visit) {
  constexpr int kPulley = -2;
  const double width = m.tendon_width[tendon];
  for (int segment : upTo(std::max(d.ten_wrapnum[tendon] - 1, 0))) {
    const int i = d.ten_wrapadr[tendon] + segment;
    if (d.wrap_obj[i] == kPulley || d.wrap_obj[i + 1] == kPulley) continue;
    const bool wraps = d.wrap_obj[i] >= 0 && d.wrap_obj[i + 1] == d.wrap_obj[i];
    const std::vector<Vec3d> helix = wraps ? helixAfter(m, d, tendon, i) : std::vector<Vec3d>();
    for (size_t k = 1; k < helix.size(); k++) visit(helix[k - 1], helix[k], width, segment);
    // Any other arc is drawn as its chord, and thinner.
    if (helix.empty())
      visit(vectorAt(d.wrap_xpos, i), vectorAt(d.wrap_xpos, i + 1), wraps ? 0.5 * width : width,
            segment);
  }
}

}  // namespace supple::viewer
