// Preconditioned conjugate gradients on the cost of descent.h, with the directions of Hager and
// Zhang (2005). With g the gradient, z = inverse(P) g, y the change of g over the last step p, and
// w that of z, the next step is
//   -z + max(beta, 0) p,     beta = (y . z - 2 (y . w) (p . g) / (p . y)) / (p . y)
#pragma once

#include "engine/solver/descent.h"
#include "engine/solver/systems/tiled.h"

namespace supple {

inline void conjugateGradients(Descent<TiledSystem>& descent, const TileFactor& preconditioner,
                               Arena& arena) {
  const int size = descent.system.dofQuads();
  const Quad* gradient = descent.system.gradient();
  Quad* step = descent.system.step();
  Quad* scaled = arena.copy(gradient, size);
  Quad* last_scaled = arena.array<Quad>(size);
  Quad* last_gradient = arena.array<Quad>(size);

  // The preconditioner bounds the gain, if the Hessian exceeds it.
  preconditioner.solve(scaled);
  if (descent.isNegligible(0.5 * dot(scaled, gradient, size))) return;
  for (int q : upTo(size)) step[q] = -scaled[q];

  for ([[maybe_unused]] int iteration : upTo(descent.model.opt.iterations)) {
    std::swap(scaled, last_scaled);
    std::copy_n(gradient, size, last_gradient);
    const auto [moved, improvement] = descent.advance(true, 0, kGradientSlack, 0);
    if (!moved || descent.converged() || descent.isNegligible(improvement)) break;
    std::copy_n(gradient, size, scaled);
    preconditioner.solve(scaled);

    Quad bends{}, slopes{}, spreads{}, overlaps{};
    for (int q : upTo(size)) {
      const Quad change = gradient[q] - last_gradient[q];
      bends += step[q] * change;
      slopes += step[q] * gradient[q];
      spreads += change * (scaled[q] - last_scaled[q]);
      overlaps += change * scaled[q];
    }
    const double bend = sum(bends);
    const double correction = 2 * sum(spreads) * sum(slopes);
    const double beta = bend > 0 ? max((sum(overlaps) - correction / bend) / bend, 0) : 0;
    for (int q : upTo(size)) step[q] = step[q] * beta - scaled[q];
  }
}

}  // namespace supple
