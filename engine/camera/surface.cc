#include "engine/camera/surface.h"

namespace supple::camera {
namespace {

// Texture coordinates, and how much each changes over a unit of length.
struct Chart {
  Floats u, v, u_rate, v_rate;
};

Chart select(Mask condition, const Chart& yes, const Chart& no) {
  return {select(condition, yes.u, no.u), select(condition, yes.v, no.v),
          select(condition, yes.u_rate, no.u_rate), select(condition, yes.v_rate, no.v_rate)};
}

// A rectangle about the origin, with these half sizes, has the whole image.
Chart flatChart(Floats right, Floats down, Floats half_width, Floats half_height) {
  const Floats u_rate = 0.5 / half_width;
  const Floats v_rate = 0.5 / half_height;
  return {0.5 + right * u_rate, 0.5 + down * v_rate, u_rate, v_rate};
}

// Longitude and latitude, the latter over `arc` radians from the pole or the equator at `top`.
Chart roundChart(const Vectors& unit, float radius, Floats top, double arc) {
  const Floats latitude = atan2(unit.z, sqrt(square(unit.x) + square(unit.y)));
  const Floats turns = atan2(unit.y, unit.x) * (0.5 / kPi);
  return {turns - floorOf(turns), (top - latitude) * (1 / arc), 0.5 / (kPi * radius),
          1 / (arc * radius)};
}

// As viewer/render/primitives.cc lays images on its shapes.
Chart chartOfPrimitive(const Object& object, const Vectors& point, const Vectors& normal) {
  const Vec3f& size = object.size;
  switch (object.type) {
    case mjGEOM_PLANE: return {point.x, point.y, 1.0, 1.0};
    case mjGEOM_SPHERE: return roundChart(point, size.x, kPi / 2, kPi);
    case mjGEOM_ELLIPSOID:
      return roundChart({point.x / size.x, point.y / size.y, point.z / size.z}, size.x, kPi / 2,
                        kPi);
    case mjGEOM_BOX: {
      const Mask on_x = normal.x != 0.0;
      const Mask on_z = normal.z != 0.0;
      return flatChart(select(on_x, point.y, point.x), -select(on_z, point.y, point.z),
                       select(on_x, Floats(size.y), size.x), select(on_z, Floats(size.y), size.z));
    }
    default: {
      const Floats top = select(normal.z > 0.0, Floats(kPi / 2), 0.0);
      const Chart cap = roundChart(normal, size.x, top, kPi / 2);
      const Chart tube{cap.u, 0.5 - 0.5 * point.z / size.y, cap.u_rate, 0.5 / size.y};
      const bool round = object.type == mjGEOM_CAPSULE;
      return select(normal.z != 0.0, round ? cap : flatChart(point.x, point.y, size.x, size.x),
                    tube);
    }
  }
}

// The triangles that the rays have met, in the mesh's frame.
struct Triangles {
  std::array<Spot, 3> corners;
  Vectors tint;
  Chart chart;
};

Triangles trianglesAt(const Object& object, const Hits& hits, const Vectors& weights, Mask lanes) {
  const Mesh& mesh = *object.mesh;
  Triangles found{};
  forEachValue(hits.triangle, lanes, [&](float tag, Mask alike) {
    const int triangle = triangleOf(tag);
    const auto at = [&](int i) -> auto& { return mesh.vertices[mesh.corners[triangle][i]]; };
    const auto mixed = [&](auto member) {
      return at(0).*member * weights.x + at(1).*member * weights.y + at(2).*member * weights.z;
    };
    unrolled<3>([&](int i) {
      Spot& corner = found.corners[i];
      corner.point = select(alike, Vectors(at(i).point), corner.point);
      corner.normal = select(alike, Vectors(at(i).normal), corner.normal);
    });
    if (object.tinted) found.tint = select(alike, mixed(&Mesh::Vertex::tint), found.tint);
    if (!object.texture) return;
    const auto [u_rate, v_rate] = mesh.uv_rates[triangle];
    const Chart chart{mixed(&Mesh::Vertex::u), mixed(&Mesh::Vertex::v), u_rate, v_rate};
    found.chart = select(alike, chart, found.chart);
  });
  return found;
}

// `footprint` is the length of the surface that a pixel covers.
Colors textureAt(const Object& object, const Vectors& point, const Hits& hits, const Chart& of_mesh,
                 Floats footprint, Mask lanes) {
  const auto& mapping = object.mapping;
  if (object.texture->cube) {
    const Vectors stretch = Vec3f::load(mapping.data());
    const Floats rate = object.type == mjGEOM_PLANE ? stretch.x : largest(stretch);
    return sampleCube(*object.texture, scale(point, stretch), footprint * rate, lanes);
  }
  const Chart chart = object.mesh ? of_mesh : chartOfPrimitive(object, point, hits.where);
  return sampleFlat(*object.texture, chart.u * mapping[0] + mapping[2],
                    chart.v * mapping[1] + mapping[3],
                    footprint * chart.u_rate * std::abs(mapping[0]),
                    footprint * chart.v_rate * std::abs(mapping[1]), lanes);
}

void describe(const Object& object, const Rays& rays, const Hits& hits, Floats pixel, Mask lanes,
              Surfaces& surfaces) {
  const auto set = [&]<class T>(T& member, const std::type_identity_t<T>& value) {
    member = select(lanes, value, member);
  };
  const auto inWorld = [&](const Vectors& local_normal) {
    const Vectors unit = normalized(object.to_local.toLocal(local_normal));
    return object.two_sided ? select(dot(unit, rays.direction) > 0.0, -unit, unit) : unit;
  };
  Triangles on_mesh;
  Vectors local_normal = hits.where;
  if (object.mesh) {
    const Floats total = hits.where.x + hits.where.y + hits.where.z;
    set(surfaces.weights, select(total != 0.0, hits.where / total, Vectors::axis(0)));
    on_mesh = trianglesAt(object, hits, surfaces.weights, lanes);
    local_normal = {};
    unrolled<3>([&](int i) {
      const auto& [point, normal] = on_mesh.corners[i];
      set(surfaces.corners[i].point, object.pos + object.to_world * point);
      set(surfaces.corners[i].normal, inWorld(normal));
      local_normal += normal * surfaces.weights[i];
    });
    surfaces.on_mesh = surfaces.on_mesh || lanes;
  }
  const Vectors normal = inWorld(local_normal);

  Colors pattern{{1.0, 1.0, 1.0}, 1.0};
  if (object.texture) {
    constexpr double kLeastCosine = 1e-3;
    const Floats cosine = abs(dot(normal, rays.direction)) / norm(rays.direction);
    const Vectors point = object.to_local * (surfaces.point - object.pos);
    pattern =
        textureAt(object, point, hits, on_mesh.chart, pixel / max(cosine, kLeastCosine), lanes);
  }
  set(surfaces.normal, normal);
  set(surfaces.color, Vec3f::load(object.color.data()));
  set(surfaces.pattern, object.tinted ? scale(pattern.rgb, on_mesh.tint) : pattern.rgb);
  set(surfaces.opacity, object.blended ? pattern.opacity * object.color[3] : 1.0);
  set(surfaces.emission, object.emission);
  set(surfaces.specular, object.specular);
  set(surfaces.shininess, object.shininess);
  set(surfaces.unlit, object.unlit);
  set(surfaces.hazy, object.hazy);
  // Of a box, only the top is a mirror.
  set(surfaces.reflectance, select(hits.where.z > 0.0, Floats(object.reflectance), 0.0));
}

}  // namespace

[[gnu::flatten]] Surfaces surfacesAt(const Scenery& scenery, const Rays& rays, const Hits& hits,
                                     Floats pixel) {
  Surfaces surfaces{};
  surfaces.point = rays.at(hits.t);
  surfaces.weights = Vectors::axis(0);
  forEachValue(hits.object, hits.object >= 0.0, [&](float index, Mask lanes) {
    describe(scenery.objects[static_cast<int>(index)], rays, hits, pixel, lanes, surfaces);
  });
  return surfaces;
}

}  // namespace supple::camera
