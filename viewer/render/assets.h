// The meshes and textures on the graphics card.
#pragma once

#include <map>

#include "viewer/render/gl.h"
#include "viewer/render/shapes.h"

namespace supple::viewer {

struct Sphere {
  Vec3d center;
  double radius;
};

struct Mesh {
  GLuint vertices = 0, indices = 0;
  int count = 0;  // of corners
  bool indexed = false, lines = false;
  Vec3d center{}, half{};  // of its bounding box
};

struct Texture {
  GLuint name = 0;
  bool cube = false;
};

// Which texture a shape has, and how it repeats.
struct Pattern {
  int texture;
  bool uniform;
  float repeat[2];
};

enum class Detail {
  kCoarse,      // for a shape a few pixels wide
  kRound,       // cut only where it curves
  kCutAllOver,  // for light that is computed at vertices
  kCount
};

class Assets {
 public:
  // `m` may be null.
  Assets(GlObjects& objects, const GlFeatures& features, const mjModel* m);

  void uploadTexture(const mjModel& m, int id);
  void uploadMesh(const mjModel& m, int id);
  void uploadHeightField(const mjModel& m, int id);

  const Mesh& primitive(Primitive kind, Detail detail) const {
    return primitives_[int(detail)][int(kind)];
  }
  // For the plane that has this place among those of a scene. It is remade if its cells change.
  const Mesh& griddedPlane(int place, const std::array<PlaneCells, 2>& cells);
  // Of radius 1, with a hole of this radius.
  const Mesh& disc(double hole);
  // By a geom's dataid.
  const Mesh& mesh(int id) const;
  // Its faces that have colors from its file, by the name of the texture that they tint.
  const std::map<GLuint, Mesh>& paintedParts(int id) const;
  const Mesh& heightField(int id) const;
  // These upload the scene's present vertices.
  const Mesh& flex(const mjvScene& scene, const mjvGeom& geom);
  const Mesh& skin(const mjvScene& scene, int id);

  Pattern patternOf(const mjvGeom& geom) const;
  const std::vector<Texture>& textures() const { return textures_; }
  const Texture* sky() const { return sky_ < 0 ? nullptr : &textures_[sky_]; }

 private:
  void upload(const Shape& shape, Mesh& mesh);
  void finishTexture(GLenum target, GLenum wrap) const;
  GLuint meshImage(const mjModel& m, int image);

  GlObjects& objects_;
  bool anisotropic_;
  Mesh primitives_[int(Detail::kCount)][int(Primitive::kCount)];
  std::map<int, std::pair<std::array<PlaneCells, 2>, Mesh>> gridded_planes_;
  std::vector<Mesh> meshes_, height_fields_, skins_;
  std::map<std::pair<int, int>, Mesh> flexes_;  // by flex and material
  std::map<int, Mesh> discs_;
  std::vector<std::map<GLuint, Mesh>> painted_parts_;  // by mesh
  std::map<int, GLuint> mesh_images_;
  std::vector<Shape> skin_shapes_;
  std::vector<Texture> textures_;
  std::vector<Pattern> materials_;
  int sky_ = -1;
};

}  // namespace supple::viewer
