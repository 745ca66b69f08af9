// A program that hosts the viewer, and ends without closing it. Usage: host MODEL
#include <setjmp.h>
#include <stdio.h>
#include <supple/viewer.h>

static jmp_buf recovery;

static void onError(const char* message) {
  printf("error: %s\n", message);
  longjmp(recovery, 1);
}

int main(int argc, char** argv) {
  char error[1000] = "";
  mjModel* m = mj_loadXML(argv[argc - 1], NULL, error, sizeof error);
  mjData* d = mj_makeData(m);
  mju_user_error = onError;
  const mjViewerConfig config = {.width = 840, .height = 440, .hide_left_ui = 1};
  mjViewer* viewer = mjview_open(m, d, &config, error, sizeof error);
  if (!viewer) {
    printf("not opened: %s\n", error);
    return 2;
  }
  if (!mjview_open(m, d, NULL, error, sizeof error)) printf("not opened: %s\n", error);
  if (!setjmp(recovery)) mj_setKeyframe(m, d, 99);
  if (!setjmp(recovery)) mjview_addPlot(viewer, "qpos/nothing");

  mjtNum gain = 1;
  mjview_addSlider(viewer, "gain", &gain, 0, 8);
  mjvScene* scene = mjview_userScene(viewer);
  mjv_initGeom(scene->geoms, mjGEOM_SPHERE, (mjtNum[]){0.12, 0, 0}, NULL, NULL,
               (float[]){1, 0, 0, 1});
  scene->ngeom = 1;
  while (mjview_nextKey(viewer) != 'Z') mjview_sync(viewer);
  mjview_sync(viewer);
  printf("gain %g, control %g\n", gain, d->ctrl[0]);

  mjview_lock(viewer);
  return 0;
}
