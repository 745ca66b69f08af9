// Default values, and the names of the flags.
#include <algorithm>
#include <cstring>

#include "generated/api.h"
#include "viewer/scene/color.h"

const char* mjLABELSTRING[mjNLABEL] = {
    "None",      "Body",     "Joint",    "Geom",         "Site",  "Camera",
    "Light",     "Tendon",   "Actuator", "Constraint",   "Flex",  "Skin",
    "Selection", "SelPoint", "Contact",  "ContactForce", "Island"};

const char* mjFRAMESTRING[mjNFRAME] = {"None",   "Body",  "Geom",    "Site",
                                       "Camera", "Light", "Contact", "World"};

const char* mjVISSTRING[mjNVISFLAG][3] = {
    {"Convex Hull", "0", "H"},   {"Texture", "1", "X"},        {"Joint", "0", "J"},
    {"Camera", "0", "Q"},        {"Actuator", "0", "U"},       {"Activation", "0", ","},
    {"Light", "0", "Z"},         {"Tendon", "1", "V"},         {"Range Finder", "1", "Y"},
    {"Equality", "0", "E"},      {"Inertia", "0", "I"},        {"Scale Inertia", "0", "'"},
    {"Perturb Force", "0", "B"}, {"Perturb Object", "1", "O"}, {"Contact Point", "0", "C"},
    {"Island", "0", "N"},        {"Contact Force", "0", "F"},  {"Contact Split", "0", "P"},
    {"Transparent", "0", "T"},   {"Auto Connect", "0", "A"},   {"Center of Mass", "0", "M"},
    {"Select Point", "0", ""},   {"Static Body", "1", "D"},    {"Skin", "1", ";"},
    {"Flex Vert", "0", ""},      {"Flex Edge", "1", ""},       {"Flex Face", "0", ""},
    {"Flex Skin", "1", ""},      {"Body Tree", "0", "`"},      {"Mesh Tree", "0", "\\"},
    {"SDF iters", "0", ""}};

const char* mjRNDSTRING[mjNRNDFLAG][3] = {
    {"Shadow", "1", "S"},   {"Wireframe", "0", "W"}, {"Reflection", "1", "R"},
    {"Additive", "0", "L"}, {"Skybox", "1", "K"},    {"Fog", "0", "G"},
    {"Haze", "1", "/"},     {"Depth", "0", ""},      {"Segment", "0", ","},
    {"Id Color", "0", ""},  {"Cull Face", "1", ""},  {"Post Processing", "1", ""}};

namespace supple {

using namespace viewer;

void api::mjv_defaultCamera(mjvCamera* cam) {
  *cam = {.type = mjCAMERA_FREE,
          .fixedcamid = -1,
          .trackbodyid = -1,
          .distance = 2,
          .azimuth = 90,
          .elevation = -45};
}

void api::mjv_defaultFreeCamera(const mjModel* m, mjvCamera* cam) {
  api::mjv_defaultCamera(cam);
  if (!m) return;
  std::ranges::copy(m->stat.center, cam->lookat);
  cam->distance = 1.5 * m->stat.extent;
  cam->azimuth = m->vis.global.azimuth;
  cam->elevation = m->vis.global.elevation;
  cam->orthographic = m->vis.global.orthographic;
}

void api::mjv_defaultPerturb(mjvPerturb* pert) {
  *pert = {.flexselect = -1, .skinselect = -1, .refquat = {1, 0, 0, 0}, .scale = 1};
}

void api::mjv_defaultOption(mjvOption* opt) {
  constexpr int kGroupsShown = 3;
  *opt = {.bvh_depth = 1};
  for (mjtByte* groups : {opt->geomgroup, opt->sitegroup, opt->jointgroup, opt->tendongroup,
                          opt->actuatorgroup, opt->flexgroup, opt->skingroup}) {
    std::fill_n(groups, kGroupsShown, 1);
  }
  for (int flag : upTo(mjNVISFLAG)) opt->flags[flag] = *mjVISSTRING[flag][1] == '1';
}

void api::mjv_defaultScene(mjvScene* scn) { *scn = {}; }

void api::mjv_defaultFigure(mjvFigure* fig) {
  std::memset(fig, 0, sizeof *fig);
  fig->flg_legend = fig->flg_extend = fig->flg_ticklabel[0] = fig->flg_ticklabel[1] = 1;
  fig->linewidth = 3;
  fig->gridwidth = 1;
  fig->gridsize[0] = fig->gridsize[1] = 2;
  std::ranges::fill(fig->gridrgb, 0.4f);
  std::ranges::fill(fig->textrgb, 1.0f);
  fig->figurergba[3] = fig->panergba[3] = 1;
  fig->legendrgba[3] = 0.3f;
  fig->range[0][1] = fig->range[1][1] = 1;
  fig->highlightid = -1;
  std::ranges::copy("%.0f", fig->xformat);
  std::ranges::copy("%.2g", fig->yformat);
  std::ranges::copy("XXX", fig->minwidth);
  for (int line : upTo(mjMAXLINE)) std::copy_n(distinctColor(line).begin(), 3, fig->linergb[line]);
}

}  // namespace supple
