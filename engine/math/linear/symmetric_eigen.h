// The eigenvalues and eigenvectors of a symmetric 3x3 matrix.
#pragma once

#include "engine/math/spatial/quat.h"

namespace supple {

// matrix = R diag(values) R', where R is the rotation `axes`.
struct Eigensystem {
  Vec3d values;  // the greatest first
  Quatd axes;
};

// The eigenvectors' signs are free. This takes the right-handed frame that is turned least.
Eigensystem eigensystem(const Mat3d& symmetric);

}  // namespace supple
