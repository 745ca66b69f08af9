// Derivatives of the dynamics, and of quaternion arithmetic.
#ifndef SUPPLE_DERIVATIVES_H_
#define SUPPLE_DERIVATIVES_H_

#endif  // SUPPLE_DERIVATIVES_H_
