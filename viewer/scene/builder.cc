#include "viewer/scene/builder.h"

#include "engine/base/error.h"
#include "generated/api.h"

namespace supple {
namespace viewer {
namespace {

constexpr Color kDefaultColor{0.5f, 0.5f, 0.5f, 1};

const char* wordFor(mjtObj type) {
  switch (type) {
    case mjOBJ_BODY: return "body";
    case mjOBJ_JOINT: return "joint";
    case mjOBJ_GEOM: return "geom";
    case mjOBJ_SITE: return "site";
    case mjOBJ_CAMERA: return "camera";
    case mjOBJ_LIGHT: return "light";
    case mjOBJ_FLEX: return "flex";
    case mjOBJ_SKIN: return "skin";
    case mjOBJ_EQUALITY: return "equality";
    case mjOBJ_TENDON: return "tendon";
    default: return "actuator";
  }
}

// Half-sizes along x, y and z, from a geom's size parameters.
Vec3d halfSizes(int type, const double* size) {
  if (type == mjGEOM_SPHERE) return {size[0], size[0], size[0]};
  if (type == mjGEOM_DISC) return {size[0], size[1], 0};
  if (type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER) return {size[0], size[0], size[1]};
  return vectorAt(size);
}

}  // namespace

Builder::Builder(const mjModel& m, const mjData& d, const mjvOption& options,
                 const mjvPerturb& perturb, int categories, mjvScene& scene)
    : m(m),
      d(d),
      options(options),
      perturb(perturb),
      scene(scene),
      categories_(options.flags[mjVIS_STATIC] ? categories : categories & ~mjCAT_STATIC) {}

mjtCatBit Builder::categoryOf(int body) const {
  const bool moves = m.body_weldid[body] != 0 || m.body_mocapid[m.body_rootid[body]] >= 0;
  return moves ? mjCAT_DYNAMIC : mjCAT_STATIC;
}

mjvGeom& Builder::add(Subject subject, int type, const Vec3d& size, const Vec3d& pos,
                      const Mat3d& axes, const Color& color, mjtCatBit category) {
  const bool visible = wants(category) && color[3] > 0, full = scene.ngeom >= scene.maxgeom;
  if (visible && full && !scene.status) {
    scene.status = 1;
    reportWarning(
        fmt::format("The scene has room for only {} shapes; raise its maxgeom.", scene.maxgeom));
  }
  mjvGeom& shape = visible && !full ? scene.geoms[scene.ngeom++] : spare_;
  api::mjv_initGeom(&shape, type, &size.x, &pos.x, &axes[0].x, color.data());
  shape.objtype = subject.type;
  shape.objid = subject.id;
  shape.category = category;
  shape.segid = scene.ngeom - 1;
  return shape;
}

mjvGeom& Builder::addSite(Subject subject, int site, double enlargement, const Color& color,
                          mjtCatBit category) {
  Vec3d pos = vectorAt(d.site_xpos, site);
  Mat3d axes = matrixAt(d.site_xmat, site);
  const int mesh = m.site_type[site] == mjGEOM_MESH ? m.site_dataid[site] : -1;
  if (mesh >= 0) {  // the site has the frame of the mesh's file
    pos += axes * vectorAt(m.mesh_pos, mesh);
    axes = (fromMatrix(axes) * Quatd::load(m.mesh_quat + int64_t{4} * mesh)).matrix();
  }
  mjvGeom& shape = add(subject, m.site_type[site], vectorAt(m.site_size, site) * enlargement, pos,
                       axes, color, category);
  if (mesh >= 0) {
    shape.dataid = 2 * mesh;
    shape.texcoord = m.mesh_texcoordadr[mesh] >= 0;
  }
  return shape;
}

mjvGeom& Builder::addBall(Subject subject, double radius, const Vec3d& pos, const Color& color) {
  return add(subject, mjGEOM_SPHERE, {radius, 0, 0}, pos, Mat3d::identity(), color);
}

mjvGeom& Builder::connect(Subject subject, int type, double width, const Vec3d& from,
                          const Vec3d& to, const Color& color, mjtCatBit category) {
  mjvGeom& shape = add(subject, type, {}, {}, {}, color, category);
  api::mjv_connector(&shape, type, width, &from.x, &to.x);
  return shape;
}

void Builder::addText(const Vec3d& pos, const std::string& text) {
  setLabel(add({}, mjGEOM_LABEL, {}, pos, Mat3d::identity(), kWhite), text);
}

void Builder::addAxes(const Vec3d& pos, const Mat3d& axes, double enlargement) {
  for (int i : upTo(3)) {
    connect({}, mjGEOM_CYLINDER, enlargement * length(m.vis.scale.framewidth), pos,
            pos + axes.column(i) * (enlargement * length(m.vis.scale.framelength)), kAxisColors[i]);
  }
}

Color Builder::colorOf(int material, const float* own, mjtCatBit category) const {
  Color color = colorAt(own);
  if (material >= 0 && color == kDefaultColor) color = colorAt(m.mat_rgba, material);
  if (shows(mjVIS_TRANSPARENT) && category == mjCAT_DYNAMIC) color[3] *= m.vis.map.alpha;
  return color;
}

void Builder::dress(mjvGeom& shape, int material) const {
  if (material < 0) return;
  shape.emission = m.mat_emission[material];
  shape.specular = m.mat_specular[material];
  shape.shininess = m.mat_shininess[material];
  shape.reflectance = m.mat_reflectance[material];
  if (!shows(mjVIS_TEXTURE)) return;
  const int* textures = m.mat_texid + material * mjNTEXROLE;
  shape.matid = material;
  shape.texid = textures[textures[mjTEXROLE_RGB] >= 0 ? mjTEXROLE_RGB : mjTEXROLE_RGBA];
  shape.texuniform = m.mat_texuniform[material];
  std::copy_n(m.mat_texrepeat + 2 * material, 2, shape.texrepeat);
}

std::string Builder::nameOf(Subject subject) const {
  const char* given = api::mj_id2name(&m, subject.type, subject.id);
  return given ? given : fmt::format("{} {}", wordFor(subject.type), subject.id);
}

void Builder::name(mjvGeom& shape, mjtLabel kind) const {
  if (options.label == kind) setLabel(shape, nameOf({mjtObj(shape.objtype), shape.objid}));
}

void setLabel(mjvGeom& shape, const std::string& text) {
  copyMessage(text.c_str(), shape.label, sizeof shape.label);
}

}  // namespace viewer

using namespace viewer;

void api::mjv_initGeom(mjvGeom* geom, int type, const mjtNum* size, const mjtNum* pos,
                       const mjtNum* mat, const float* rgba) {
  const Vec3d half = size ? halfSizes(type, size) : Vec3d{0.1, 0.1, 0.1};
  const Vec3d place = pos ? vectorAt(pos) : Vec3d{};
  const Mat3d axes = mat ? matrixAt(mat) : Mat3d::identity();
  const Color color = rgba ? colorAt(rgba) : kDefaultColor;
  // What the shape stands for is the caller's to set, before or after.
  *geom = {.type = type,
           .dataid = -1,
           .objtype = geom->objtype,
           .objid = geom->objid,
           .category = geom->category,
           .matid = -1,
           .texid = -1,
           .segid = geom->segid,
           .specular = 0.5f,
           .shininess = 0.5f,
           .castshadow = 1};
  half.store(geom->size);
  place.store(geom->pos);
  for (int row : upTo(3)) axes[row].store(geom->mat + 3 * row);
  std::ranges::copy(color, geom->rgba);
}

void api::mjv_connector(mjvGeom* geom, int type, mjtNum width, const mjtNum* from,
                        const mjtNum* to) {
  const bool centered = type == mjGEOM_CAPSULE || type == mjGEOM_CYLINDER;
  if (!centered && (type < mjGEOM_ARROW || type > mjGEOM_LINE))
    fail("a connector is a capsule, cylinder, arrow or line, not a geom of type {}", type);
  const Vec3d span = vectorAt(to) - vectorAt(from);
  const Mat3d axes = zAxisTo(span).matrix();
  geom->type = type;
  Vec3d{width, width, norm(span) * (centered ? 0.5 : 1)}.store(geom->size);
  (vectorAt(from) + span * (centered ? 0.5 : 0)).store(geom->pos);
  for (int row : upTo(3)) axes[row].store(geom->mat + 3 * row);
}

}  // namespace supple
