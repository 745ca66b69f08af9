// A panel in an OpenGL context that has no window, and a user who clicks and types in it.
#ifndef MOUSE_AND_KEYS_H_
#define MOUSE_AND_KEYS_H_

#include <mujoco/mujoco.h>

// EGL's headers need not be installed.
void* eglGetPlatformDisplay(unsigned platform, void* native, const intptr_t* attributes);
unsigned eglInitialize(void* display, int* major, int* minor);
unsigned eglBindAPI(unsigned api);
void* eglCreateContext(void* display, void* config, void* shared, const int* attributes);
unsigned eglMakeCurrent(void* display, void* draw, void* read, void* context);

static mjUI ui;
static mjuiState input;
static mjrContext context;

static inline void openPanel(const mjuiDef* table, mjrRect area) {
  enum { kSurfaceless = 0x31DD, kOpenGl = 0x30A2 };
  void* display = eglGetPlatformDisplay(kSurfaceless, NULL, NULL);
  eglInitialize(display, NULL, NULL);
  eglBindAPI(kOpenGl);
  eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, NULL));
  mjr_makeContext(NULL, &context, mjFONTSCALE_100);

  ui.spacing = mjui_themeSpacing(0);
  ui.color = mjui_themeColor(0);
  ui.rectid = 1;
  mjui_add(&ui, table);
  mjui_resize(&ui, &context);
  mjr_addAux(ui.auxid, ui.width, ui.maxheight, ui.spacing.samples, &context);
  input.nrect = 2;
  input.rect[0] = input.rect[1] = area;
  mjui_update(-1, -1, &ui, &input, &context);
}

// These give the name of the item that answers, or "-".
static inline const char* happen(mjtEvent type) {
  input.type = type;
  const mjuiItem* item = mjui_event(&ui, &input, &context);
  return item ? item->name : "-";
}

// The place is in shares of a rectangle of the panel, from its lower left.
static inline void pointAt(mjrRect part, double across, double up) {
  const mjrRect area = input.rect[1];
  const double y =
      area.bottom + area.height + ui.scroll - ui.height + part.bottom + up * part.height;
  input.x = area.left + part.left + across * part.width;
  input.dy = y - input.y;
  input.y = y;
}

static inline const char* press(mjrRect part, double across, double up) {
  pointAt(part, across, up);
  input.left = input.mouserect = input.dragrect = 1;
  input.button = input.dragbutton = mjBUTTON_LEFT;
  return happen(mjEVENT_PRESS);
}

static inline const char* drag(mjrRect part, double across, double up) {
  pointAt(part, across, up);
  return happen(mjEVENT_MOVE);
}

static inline const char* release(void) {
  input.left = 0;
  const char* name = happen(mjEVENT_RELEASE);
  input.dragrect = input.dragbutton = 0;
  return name;
}

static inline const char* click(mjrRect part, double across, double up) {
  const char* name = press(part, across, up);
  release();
  return name;
}

static inline const char* hit(int key) {
  input.key = key;
  return happen(mjEVENT_KEY);
}

static inline void type(const char* keys) {
  for (; *keys; keys++) hit(*keys);
}

#endif  // MOUSE_AND_KEYS_H_
