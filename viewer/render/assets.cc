#include "viewer/render/assets.h"

#include <algorithm>
#include <memory>

#include "engine/base/error.h"
#include "generated/api.h"
#include "generated/tools.h"

namespace supple::viewer {

constexpr int kFewestSlices = 12, kFewestStacks = 6;

Assets::Assets(GlObjects& objects, const GlFeatures& features, const mjModel* m)
    : objects_(objects), anisotropic_(features.anisotropy && !features.software) {
  const int slices = std::clamp(m ? m->vis.quality.numslices : 28, kFewestSlices, 256);
  const int stacks = std::clamp(m ? m->vis.quality.numstacks : 16, kFewestStacks, 256);
  const int quads = std::clamp(m ? m->vis.quality.numquads : 4, 1, 256);
  const Cuts cuts[] = {
      {kFewestSlices, kFewestStacks}, {slices, stacks}, {slices, stacks, stacks, quads}};
  for (int detail : upTo(int(Detail::kCount))) {
    for (int kind : upTo(int(Primitive::kCount)))
      upload(primitiveShape(Primitive(kind), cuts[detail]), primitives_[detail][kind]);
  }
  if (!m) return;
  meshes_.resize(2 * m->nmesh);
  painted_parts_.resize(m->nmesh);
  height_fields_.resize(m->nhfield);
  textures_.resize(m->ntex);
  skins_.resize(m->nskin);
  for (int id : upTo(m->nmesh)) uploadMesh(*m, id);
  for (int id : upTo(m->nhfield)) uploadHeightField(*m, id);
  for (int id : upTo(m->nskin)) skin_shapes_.push_back(skinShape(*m, id));
  for (int id : downFrom(m->ntex)) {
    uploadTexture(*m, id);
    if (m->tex_type[id] == mjTEXTURE_SKYBOX && textures_[id].name) sky_ = id;
  }
  for (int id : upTo(m->nmat)) {
    materials_.push_back({m->mat_texid[id * mjNTEXROLE + mjTEXROLE_RGB],
                          m->mat_texuniform[id],
                          {m->mat_texrepeat[2 * id], m->mat_texrepeat[2 * id + 1]}});
  }
}

void Assets::upload(const Shape& shape, Mesh& mesh) {
  if (!mesh.vertices) {
    mesh.vertices = objects_.buffer();
    mesh.indices = objects_.buffer();
  }
  const auto fill = [](GLuint buffer, const auto& items) {
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    gl->BufferData(GL_COPY_WRITE_BUFFER, items.size() * sizeof items[0], items.data(),
                   GL_STATIC_DRAW);
  };
  fill(mesh.vertices, shape.vertices);
  fill(mesh.indices, shape.indices);
  mesh.lines = shape.lines;
  mesh.indexed = !shape.indices.empty();
  mesh.count = mesh.indexed ? shape.indices.size() : shape.vertices.size();
  if (shape.vertices.empty()) return;
  Vec3d low = vectorAt(shape.vertices[0].position), high = low;
  for (const Vertex& vertex : shape.vertices) {
    low = min(low, vectorAt(vertex.position));
    high = max(high, vectorAt(vertex.position));
  }
  mesh.center = (low + high) * 0.5;
  mesh.half = (high - low) * 0.5;
}

void Assets::uploadMesh(const mjModel& m, int id) {
  checkId(id, std::min<int64_t>(m.nmesh, meshes_.size() / 2), "mesh");
  upload(meshShape(m, id), meshes_[2 * id]);
  upload(hullShape(m, id), meshes_[2 * id + 1]);
  for (const auto& [image, shape] : paintedShapes(m, id))
    upload(shape, painted_parts_[id][meshImage(m, image)]);
}

// Faces that have no image tint a white one.
GLuint Assets::meshImage(const mjModel& m, int image) {
  GLuint& name = mesh_images_[image];
  if (name) return name;
  constexpr int kOnePixel[] = {1, 1};
  constexpr mjtByte kWhite[] = {255, 255, 255};
  const int* row = image < 0 ? kOnePixel : m.mesh_image + int64_t{3} * image;
  name = objects_.texture();
  gl->BindTexture(GL_TEXTURE_2D, name);
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, row[0], row[1], 0, GL_RGB, GL_UNSIGNED_BYTE,
                 image < 0 ? kWhite : m.mesh_pixel + int64_t{3} * row[2]);
  finishTexture(GL_TEXTURE_2D, GL_REPEAT);
  return name;
}

void Assets::finishTexture(GLenum target, GLenum wrap) const {
  glSampling(target, GL_LINEAR_MIPMAP_LINEAR, wrap);
  if (anisotropic_) gl->TexParameteri(target, GL_TEXTURE_MAX_ANISOTROPY, 8);
  gl->GenerateMipmap(target);
  gl->BindTexture(target, 0);
}

void Assets::uploadHeightField(const mjModel& m, int id) {
  checkId(id, std::min<int64_t>(m.nhfield, height_fields_.size()), "height field");
  upload(heightFieldShape(m, id), height_fields_[id]);
}

void Assets::uploadTexture(const mjModel& m, int id) {
  checkId(id, std::min<int64_t>(m.ntex, textures_.size()), "texture");
  int columns = m.tex_width[id];
  int rows = m.tex_height[id];
  int colorspace = m.tex_colorspace[id];
  mjtByte* loaded = nullptr;
  char error[1024];
  if (m.tex_adr[id] < 0 && api::mj_loadTexture(&m, id, &loaded, &columns, &rows, &colorspace, error,
                                               sizeof error) != 0) {
    reportWarning(fmt::format("A texture is left out: {}", error));
    return;
  }
  const std::unique_ptr<mjtByte, decltype(&api::mju_free)> owner(loaded, api::mju_free);
  const mjtByte* pixels = loaded ? loaded : m.tex_data + m.tex_adr[id];
  Texture& texture = textures_[id];
  if (!texture.name) texture = {objects_.texture(), m.tex_type[id] != mjTEXTURE_2D};
  const int64_t width = columns, height = rows, channels = m.tex_nchannel[id];
  if (channels < 1 || channels > 4)
    fail("texture {} has {} channels; at most 4 can be drawn", id, channels);
  constexpr GLenum kFormats[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  const GLenum target = texture.cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D;
  const bool srgb = !texture.cube && colorspace == mjCOLORSPACE_SRGB;
  gl->BindTexture(target, texture.name);
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  // A cube is six squares in a column, or one that serves for all.
  for (int face : upTo(texture.cube ? 6 : 1)) {
    const int64_t first_row = height >= 6 * width ? face * width : 0;
    gl->TexImage2D(texture.cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, 0,
                   srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, width, texture.cube ? width : height, 0,
                   kFormats[channels - 1], GL_UNSIGNED_BYTE, pixels + first_row * width * channels);
  }
  if (channels < 3) {
    for (GLenum channel : {GL_TEXTURE_SWIZZLE_G, GL_TEXTURE_SWIZZLE_B})
      gl->TexParameteri(target, channel, GL_RED);
  }
  finishTexture(target, texture.cube ? GL_CLAMP_TO_EDGE : GL_REPEAT);
}

const Mesh& Assets::griddedPlane(int place, const std::array<PlaneCells, 2>& cells) {
  auto& [made_for, mesh] = gridded_planes_[place];
  if (!mesh.vertices || made_for != cells) upload(griddedPlaneShape(cells), mesh);
  made_for = cells;
  return mesh;
}

const Mesh& Assets::mesh(int id) const {
  checkId(id >> 1, meshes_.size() / 2, "mesh");
  return meshes_[id];
}

const std::map<GLuint, Mesh>& Assets::paintedParts(int id) const {
  checkId(id, painted_parts_.size(), "mesh");
  return painted_parts_[id];
}

const Mesh& Assets::heightField(int id) const {
  checkId(id, height_fields_.size(), "height field");
  return height_fields_[id];
}

const Mesh& Assets::disc(double hole) {
  constexpr int kSizes = 1000;
  const int key = hole > 0 ? static_cast<int>(std::lround(std::min(hole, 1.0) * kSizes)) : 0;
  Mesh& mesh = discs_[key];
  if (!mesh.vertices) upload(discShape(1.0 * key / kSizes), mesh);
  return mesh;
}

const Mesh& Assets::flex(const mjvScene& scene, const mjvGeom& geom) {
  const int used = scene.flexfaceused[geom.objid];
  const auto face = [&](float index) {
    return index > 0 ? static_cast<int>(std::min<double>(index, used)) : 0;
  };
  const bool sliced = geom.dataid >= 0;
  const int first = sliced ? face(geom.size[1]) : 0;
  const int end = sliced ? std::max(first, face(geom.size[1] + geom.size[2])) : used;
  Mesh& mesh = flexes_[{geom.objid, geom.dataid}];
  upload(flexShape(scene, scene.flexfaceadr[geom.objid] + first, end - first), mesh);
  return mesh;
}

const Mesh& Assets::skin(const mjvScene& scene, int id) {
  checkId(id, std::min<int64_t>(scene.nskin, skins_.size()), "skin");
  Shape& shape = skin_shapes_[id];
  if (std::ssize(shape.vertices) != scene.skinvertnum[id])
    fail("the scene and the context were made for different skins");
  for (int i : upTo(scene.skinvertnum[id])) {
    vectorAt(scene.skinvert, scene.skinvertadr[id] + i).store(shape.vertices[i].position);
    vectorAt(scene.skinnormal, scene.skinvertadr[id] + i).store(shape.vertices[i].normal);
  }
  upload(shape, skins_[id]);
  return skins_[id];
}

Pattern Assets::patternOf(const mjvGeom& geom) const {
  Pattern pattern{geom.texid, geom.texuniform != 0, {geom.texrepeat[0], geom.texrepeat[1]}};
  if (geom.texid < 0 && geom.matid >= 0 && geom.matid < std::ssize(materials_))
    pattern = materials_[geom.matid];
  if (pattern.texture >= std::ssize(textures_) ||
      (pattern.texture >= 0 && !textures_[pattern.texture].name))
    pattern.texture = -1;
  return pattern;
}

}  // namespace supple::viewer
