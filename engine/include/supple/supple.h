// Supple's C API. It is source compatible with MuJoCo 4.2's.
#ifndef SUPPLE_SUPPLE_H_
#define SUPPLE_SUPPLE_H_

// Programs written for MuJoCo count on these two.
#include <math.h>
#include <stdlib.h>
#include <supple/batch.h>
#include <supple/callbacks.h>
#include <supple/derivatives.h>
#include <supple/editing.h>
#include <supple/lifecycle.h>
#include <supple/log.h>
#include <supple/maths.h>
#include <supple/plugin.h>
#include <supple/render.h>
#include <supple/resources.h>
#include <supple/scene.h>
#include <supple/shapes.h>
#include <supple/simulation.h>
#include <supple/storage.h>
#include <supple/support.h>
#include <supple/ui.h>
#include <supple/utilities.h>

#endif  // SUPPLE_SUPPLE_H_
