// Questions about the shapes of geoms.
#ifndef SUPPLE_SHAPES_H_
#define SUPPLE_SHAPES_H_

#include <supple/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

// How the distances A and B to two shapes are combined.
typedef enum mjtSDFType_ {
  mjSDFTYPE_SINGLE,
  mjSDFTYPE_INTERSECTION,
  mjSDFTYPE_MIDSURFACE,
  mjSDFTYPE_COLLISION
} mjtSDFType;

// The signed distance A, max(A, B), A - B or A + B + |max(A, B)|, in the first shape's frame.
typedef struct mjSDF_ {
  const mjpPlugin** plugin;  // of each shape, or null for one that has none
  int* id;                   // each shape's plugin instance, or else its mesh, or else its geom
  mjtSDFType type;           // how they are combined
  mjtNum* relpos;            // a point x is at relmat x + relpos in the second shape's frame
  mjtNum* relmat;            // see relpos
  mjtGeom* geomtype;         // of each shape
} mjSDF;

// The plugin that gives a geom its shape.
MJAPI const mjpPlugin* mjc_getSDF(const mjModel* m, int id);
// The value of a distance field at a point.
MJAPI mjtNum mjc_distance(const mjModel* m, const mjData* d, const mjSDF* s, const mjtNum x[3]);
// Its gradient. That of a mid-surface is scaled to unit length.
MJAPI void mjc_gradient(const mjModel* m, const mjData* d, const mjSDF* s, mjtNum gradient[3],
                        const mjtNum x[3]);
// A bound on the contacts that two geoms can have. It holds with or without a margin.
MJAPI int mj_maxContact(const mjModel* m, int g1, int g2, int has_margin);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_SHAPES_H_
