// Number types and constants.
#ifndef SUPPLE_TYPES_H_
#define SUPPLE_TYPES_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef double mjtNum;
typedef unsigned char mjtByte;
typedef bool mjtBool;
typedef int64_t mjtSize;

#ifndef _WIN32
#define MJAPI __attribute__((visibility("default")))
#elif defined(SUPPLE_BUILDS_LIBRARY)
#define MJAPI __declspec(dllexport)
#else
#define MJAPI __declspec(dllimport)
#endif

// The library also reads mjModel and mjData as structs of the same layout, whose arrays are typed.
#ifdef __GNUC__
#define SUPPLE_MAY_ALIAS __attribute__((may_alias))
#else
#define SUPPLE_MAY_ALIAS
#endif

#define SUPPLE_VERSION "0.1.0"    // Supple's own version
#define mjVERSION_HEADER 4002000  // the level of MuJoCo's API that is offered

#define mjPI 3.14159265358979323846
#define mjMINVAL 1e-15   // least divisor
#define mjMAXVAL 1e10    // largest sane position, velocity or acceleration
#define mjMINMU 1e-5     // least friction coefficient
#define mjMINIMP 0.0001  // least impedance
#define mjMAXIMP 0.9999  // greatest impedance
#define mjMAXCONPAIR 50  // most contacts between two geoms
#define mjMINAWAKE 10    // quiet steps before a tree may sleep
#define mjMAXCAPBEND 8   // most bends with friction on one tendon

#define mjNEQDATA 12   // numbers per equality
#define mjNDYN 10      // activation parameters
#define mjNGAIN 10     // gain parameters
#define mjNBIAS 10     // bias parameters
#define mjNFLUID 12    // fluid parameters per geom
#define mjNREF 2       // size of solref
#define mjNIMP 5       // size of solimp
#define mjNPOLY 2      // spring and damper coefficients past the linear one
#define mjNSENS 3      // integer parameters per sensor
#define mjNDISTCOEF 8  // coefficients of a lens's distortion
#define mjNSOLVER 200  // iterations recorded per island
#define mjNISLAND 20   // islands recorded

// Limits that MuJoCo has and Supple does not. Programs size their arrays by them.
#define mjMAXTREEDEPTH 50
#define mjMAXFLEXNODES 27
#define mjMAXMATERIAL 1000
#define mjMAXPLANEGRID 200

#define mjMAX(a, b) (((a) > (b)) ? (a) : (b))
#define mjMIN(a, b) (((a) < (b)) ? (a) : (b))

// These expect a model named m.
#define mjDISABLED(x) (m->opt.disableflags & (x))
#define mjENABLED(x) (m->opt.enableflags & (x))
#define mjACTUATORDISABLED(i)                                 \
  (m->actuator_group[i] >= 0 && m->actuator_group[i] <= 30 && \
   (m->opt.disableactuator >> m->actuator_group[i] & 1))

#endif  // SUPPLE_TYPES_H_
