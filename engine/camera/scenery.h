// All that a ray caster needs to know of one picture, as plain data. viewer/rays makes it from an
// mjvScene, and this folder, which is compiled for each instruction set, draws it.
#pragma once

#include <supple/scene.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/math/spatial/vec3.h"

namespace supple::camera {

using Vec3f = Vec3<float>;

// A node of a tree of boxes. Nodes are in preorder, so an inner node's first child follows it.
// Nodes of four or eight children measured slower, since a pack then tests more boxes.
struct Node {
  static constexpr int kDeepest = 192;

  bool isLeaf() const { return second_child < 0; }

  Vec3f center;
  int second_child;
  Vec3f half;
  // Of a leaf, its triangle or object. Of an inner node, the axis that best parts its children,
  // plus 3 if the first child is the higher one.
  int item;
};

// The line from p to q, in Plucker's coordinates.
struct Edge {
  Vec3f direction, moment;  // q - p and p x q
};

struct Triangle {
  std::array<Edge, 3> edges;  // each across from its corner, clockwise from the front
  Vec3f normal;               // of any length
  float offset;               // normal . x, in its plane
};

struct Mesh {
  struct Vertex {
    Vec3f point, normal, tint;
    float u, v;
  };

  std::vector<Node> tree;
  std::vector<Triangle> triangles;
  std::vector<std::array<unsigned, 3>> corners;
  std::vector<Vertex> vertices;
  std::vector<std::array<float, 2>> uv_rates;  // of each triangle: |grad u| and |grad v|
};

// An image and its halvings, down to one texel. A cube has one face that serves for all, or six.
struct Texture {
  struct Level {
    int width, height;  // of one face
    int64_t start;
  };

  bool cube;
  int faces;
  std::vector<Level> levels;
  std::vector<uint32_t> texels;  // red in the lowest byte, and opacity in the highest
};

// A mesh, or else a primitive geom, with its place and its material.
struct Object {
  Vec3f pos;
  Mat3<float> to_local, to_world;  // a mesh's may scale as well as turn
  const Mesh* mesh;
  int type;    // mjtGeom
  Vec3f size;  // as geom_size has it

  std::array<float, 4> color;
  float emission, specular, shininess, reflectance;
  const Texture* texture;
  std::array<float, 4> mapping;  // scale and offset of uv, or scale of the direction into a cube
  bool tinted, unlit, blended, hazy, two_sided, casts_shadow;
  std::array<int, 2> label;  // in a segmentation image
};

struct Light {
  bool positional, casts_shadow;
  Vec3f pos, direction, attenuation;
  float cutoff_cosine, exponent;
  Vec3f ambient, diffuse, specular;
};

// The edges are slopes in distorted coordinates, or lengths if the projection is parallel.
struct Lens {
  bool isCurved() const {
    return projection == mjPROJ_FISHEYE ||
           (projection == mjPROJ_PERSPECTIVE && distortion != decltype(distortion){});
  }

  Vec3f eye, right, up, forward;
  float left_edge, right_edge, bottom_edge, top_edge, near, far;
  int projection;  // mjtProjection
  std::array<float, mjNDISTCOEF> distortion;
};

// A color that takes over between two distances.
struct Veil {
  bool is_on;
  Vec3f color;
  float start, end;
};

// The pixels in which an object may be seen. `right` and `bottom` are past the last ones.
struct Outline {
  int object;
  int left, right, top, bottom;
  float nearest;  // its least depth beyond the near plane
};

struct Scenery {
  Lens lens;
  std::vector<Object> objects;
  // Planes may be endless, so they are listed apart. Rays from the eye find the other objects by
  // their outlines, nearest first, unless the lens is curved. All other rays go down the tree.
  std::vector<int> planes;
  std::vector<Outline> outlines;
  std::vector<Node> tree;
  std::vector<Light> lights;
  const Texture* sky;
  Veil fog, haze;
  Vec3f ground_normal;  // of the plane whose horizon is hazy
};

// The top row comes first. Any may be null.
struct Film {
  int height, width;
  mjtByte* rgb;       // three for each pixel
  float* depth;       // one
  int* segmentation;  // two
};

// With the kernels of the best instruction set.
void draw(const Scenery& scenery, const Film& film);

}  // namespace supple::camera
