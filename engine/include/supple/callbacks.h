// Hooks into the engine, and its tables of names. A null hook is not called.
#ifndef SUPPLE_CALLBACKS_H_
#define SUPPLE_CALLBACKS_H_

#include <supple/data.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*mjfGeneric)(const mjModel* m, mjData* d);
typedef int (*mjfConFilt)(const mjModel* m, mjData* d, int geom1, int geom2);
typedef void (*mjfSensor)(const mjModel* m, mjData* d, int stage);
typedef mjtNum (*mjfTime)(void);
typedef mjtNum (*mjfAct)(const mjModel* m, const mjData* d, int id);

// Receives an error. It may exit or longjmp; if it returns, the failed call returns zero.
// Without it, the message is printed and the process exits.
MJAPI extern void (*mju_user_error)(const char* message);
// Receives a warning, which is otherwise printed.
MJAPI extern void (*mju_user_warning)(const char* message);

MJAPI extern mjfGeneric mjcb_passive;        // adds to qfrc_passive
MJAPI extern mjfGeneric mjcb_control;        // sets controls and applied forces
MJAPI extern mjfConFilt mjcb_contactfilter;  // replaces the contype test; nonzero drops the pair
MJAPI extern mjfSensor mjcb_sensor;          // fills the user sensors of a stage
MJAPI extern mjfTime mjcb_time;              // the clock behind mjData.timer
MJAPI extern mjfAct mjcb_act_dyn;            // for mjDYN_USER
MJAPI extern mjfAct mjcb_act_gain;           // for mjGAIN_USER
MJAPI extern mjfAct mjcb_act_bias;           // for mjBIAS_USER

MJAPI extern const char* mjDISABLESTRING[mjNDISABLE];
MJAPI extern const char* mjENABLESTRING[mjNENABLE];
MJAPI extern const char* mjTIMERSTRING[mjNTIMER];

// Raise an error or a warning, formatted as by printf.
MJAPI void mju_error(const char* msg, ...) __attribute__((format(printf, 1, 2)));
MJAPI void mju_warning(const char* msg, ...) __attribute__((format(printf, 1, 2)));

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_CALLBACKS_H_
