// The interactive viewer, beside a program's own loop. These functions are in a library of their
// own, supple_viewer, and supple.h does not include them.
//
// The window has its own thread and its own copy of the model and the data. The program's are
// touched only during mjview_open, mjview_sync and mjview_sample.
#ifndef SUPPLE_VIEWER_H_
#define SUPPLE_VIEWER_H_

#include <supple/supple.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mjViewer_ mjViewer;

// How a viewer opens. Zeros are the defaults.
typedef struct mjViewerConfig_ {
  int width;              // of the window, before the display's scale
  int height;             // of the window, before the display's scale
  mjtBool hide_left_ui;   // whether the panel of settings starts hidden
  mjtBool hide_right_ui;  // whether the panel of sliders starts hidden
} mjViewerConfig;

// Calls mj_forward, opens a window, and returns once it shows. `config` may be null. The model and
// the data must outlive the viewer. On failure gives null and fills `error`.
MJAPI mjViewer* mjview_open(mjModel* m, mjData* d, const mjViewerConfig* config, char* error,
                            int error_sz);
// Closes the window if it is open, and frees the viewer, which may be null and must not be locked.
MJAPI void mjview_close(mjViewer* viewer);
// Whether the window is still open.
MJAPI int mjview_isRunning(const mjViewer* viewer);

// Takes in the sliders, the settings and the mouse's pull, and shows and plots the present state.
MJAPI void mjview_sync(mjViewer* viewer);
// Only plots the present state. It is for the steps between two calls of mjview_sync.
MJAPI void mjview_sample(mjViewer* viewer);
// GLFW's code of the next key that was pressed, or 0. Capital letters and digits are their ASCII.
MJAPI int mjview_nextKey(mjViewer* viewer);

// Adds a plot of some signals, named as in "ctrl/knee,qpos/knee". An unknown one is an error.
MJAPI void mjview_addPlot(mjViewer* viewer, const char* signals);
// Adds a slider for a number of the program's, such as a gain. mjview_sync reads and writes it.
MJAPI void mjview_addSlider(mjViewer* viewer, const char* name, mjtNum* value, mjtNum low,
                            mjtNum high);
// Writes two columns of text over the scene, at an mjtGridPos. Either may be null.
MJAPI void mjview_setText(mjViewer* viewer, int gridpos, const char* left, const char* right);
// A scene whose geoms mjview_sync adds to the window's, and whose flags choose the effects.
MJAPI mjvScene* mjview_userScene(mjViewer* viewer);

// Keeps the window's thread from the camera, the options and the perturbation.
MJAPI void mjview_lock(mjViewer* viewer);
// Ends that, and has the window drawn again.
MJAPI void mjview_unlock(mjViewer* viewer);
// The window's camera. Use it under the lock.
MJAPI mjvCamera* mjview_camera(mjViewer* viewer);
// What the window shows. Use it under the lock.
MJAPI mjvOption* mjview_option(mjViewer* viewer);
// The selected body and the mouse's pull. Use it under the lock.
MJAPI mjvPerturb* mjview_perturb(mjViewer* viewer);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_VIEWER_H_
