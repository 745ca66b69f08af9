// A skin with a front and a back, stretched over a grid of bones.
#pragma once

#include <supple/spec.h>

namespace supple {

// Fills in the vertices, faces and weights for bones that are listed row by row. `subgrid` more
// lines of vertices run between each two lines of bones.
void stretchSheet(mjsSkin& skin, int rows, int columns, int subgrid, bool with_texcoords);

}  // namespace supple
