// Adds a model's shapes to a scene.
#pragma once

#include <supple/scene.h>

#include <algorithm>
#include <string>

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

// Calls visit(from, to, width) for each straight piece of a spatial tendon.
template <class Visit>
void forEachSegment(const mjModel& m, const mjData& d, int tendon, Visit visit) {
  constexpr int kPulley = -2;
  for (int i : run(d.ten_wrapadr[tendon], d.ten_wrapnum[tendon] - 1)) {
    if (d.wrap_obj[i] == kPulley || d.wrap_obj[i + 1] == kPulley) continue;
    // A piece that wraps is a chord of its arc, and is drawn thinner.
    const bool wraps = d.wrap_obj[i] >= 0 && d.wrap_obj[i + 1] == d.wrap_obj[i];
    visit(vectorAt(d.wrap_xpos, i), vectorAt(d.wrap_xpos, i + 1),
          m.tendon_width[tendon] * (wraps ? 0.5 : 1));
  }
}

}  // namespace supple::viewer
