#include "engine/flex/ray.h"

#include "engine/data/flex_mesh.h"

namespace supple {

Hit hitFlex(const Model& m, const WorldData& d, int flex, const FlexParts& parts, const Ray& ray,
            int& vertex) {
  const FlexMesh mesh(m, flex);
  const Vec3d* x = mesh.vertices(d);
  Hit nearest;
  const auto offer = [&](const Hit& hit, std::initializer_list<int> vertices) {
    if (hit.t < 0 || (nearest.t >= 0 && hit.t >= nearest.t)) return;
    nearest = hit;
    vertex =
        *std::ranges::min_element(vertices, {}, [&](int v) { return norm(x[v] - ray.at(hit.t)); });
  };
  const auto offerCapsule = [&](int a, int b) {
    const Mat3d axes = zAxisTo(x[b] - x[a]).matrix();
    const Vec3d size{m.flex_radius[flex], 0.5 * norm(x[b] - x[a]), 0};
    offer(hitPrimitive(mjGEOM_CAPSULE, size, ray.in((x[a] + x[b]) * 0.5, axes)).turned(axes),
          {a, b});
  };

  const bool skin = parts.skin && mesh.dim > 1;
  if (parts.edges || skin) {
    for (int e : mesh.edges()) offerCapsule(m.flex_edge[e][0], m.flex_edge[e][1]);
  } else if (parts.vertices) {
    for (int v : upTo(m.flex_vertnum[flex])) offerCapsule(v, v);
  }
  if (mesh.dim == 1 || !(parts.skin || parts.faces)) return nearest;
  const size_t triangles = mesh.dim == 3 ? 4 : 1;
  for (int e : upTo(mesh.element_count)) {
    if (mesh.dim == 3 && m.flex_elemlayer[m.flex_elemadr[flex] + e] != (skin ? 0 : parts.layer))
      continue;
    for (const auto& side : std::span(kSimplexSides[3], triangles)) {
      const int* corners = mesh.cornersOf(e);
      const int a = corners[side[0]], b = corners[side[1]], c = corners[side[2]];
      Hit hit;
      hitTriangle(ray, x[a], x[b], x[c], hit);
      offer(hit.turned(Mat3d::identity()), {a, b, c});
    }
  }
  return nearest;
}

}  // namespace supple
