// The kernels of the tree as single entries of the tape. Each computes on values, and goes back by
// a recursion of its own, several times as fast as the tape would go through its arithmetic.
#pragma once

#include "engine/data/view.h"
#include "engine/math/scalar/taped.h"

namespace supple::adjoints {

// What centeredKinematics gives of the bodies and the joints, which `values` has already. Gives
// false, and does nothing, if that depends on any input but qpos, the masses and the inertias.
bool placeBodies(const Model& m, Data<Taped>& d, const Data<Pack>& values);

// cvel, cdof_dot, and the rigid bodies' qfrc_bias.
void velocitiesAndBias(const Model& m, Data<Taped>& d);

// crb, and M without any armature.
void compositeInertia(const Model& m, Data<Taped>& d);

// As in inertia.h, over all the dofs.
void factorTree(const Model& m, const Taped* matrix, Taped* factor, Taped* inverse_diagonal,
                double least_pivot);
void solveTree(const Model& m, const Taped* factor, const Taped* inverse_diagonal, Taped* x);

// The motion of each body, when the dofs have these rates.
void moveBodies(const Model& m, const Data<Taped>& d, Taped* rates, Motion<Taped>* motions);
// qfrc += J' (forces - I motions). `motions` may be null.
void applyToBodies(const Model& m, const Data<Taped>& d, Force<Taped>* forces,
                   Motion<Taped>* motions, Taped* qfrc);

}  // namespace supple::adjoints
