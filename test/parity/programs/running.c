// What only C can call while a model runs: the stack, messages, scenes and the macros.
#include "report.h"

static const char* const kModel =
    "<mujoco><worldbody><light pos='0 0 3'/><body pos='0 0 1' euler='10 20 30'><joint/>"
    "<geom size='.1' pos='.2 0 0'/><body><joint axis='1 0 0'/><geom size='.1' pos='0 .3 0'/>"
    "</body></body></worldbody></mujoco>";

static void defaults(void) {
  mjOption option;
  mjVisual visual;
  mjLROpt search;
  mjtNum solref[mjNREF], solimp[mjNIMP];
  mj_defaultOption(&option);
  mj_defaultVisual(&visual);
  mj_defaultLROpt(&search);
  mj_defaultSolRefImp(solref, solimp);
  NUMBER(option.tolerance);
  NUMBER(visual.map.zfar);
  NUMBER(search.inttotal);
  ARRAY(solref, mjNREF);
  ARRAY(solimp, mjNIMP);
  NUMBER(mj_version() == mjVERSION_HEADER);
  TEXT(mj_versionString());

  NUMBER(mju_sqrt(2) + mju_exp(1) + mju_log(2) + mju_log10(3) + mju_pow(2, 0.3) + mju_abs(-0.5));
  NUMBER(mju_sin(1) + mju_cos(1) + mju_tan(1) + mju_tanh(1) + mju_floor(1.5) + mju_ceil(2.5));
  NUMBER(mju_asin(0.5) + 2 * mju_acos(0.5) + mju_atan2(1, 2));
}

static void useTheStack(const mjModel* m, mjData* d) {
  mj_markStack(d);
  mjtNum* matrix = mj_stackAllocNum(d, 4);
  int* counts = mj_stackAllocInt(d, 2);
  NUMBER((uintptr_t)mj_stackAllocByte(d, 3, 256) % 256);
  mju_fill(matrix, 1, 4);
  counts[0] = 7;
  counts[1] = 8;
  mj_forward(m, d);
  mj_addM(m, d, matrix, NULL, NULL, NULL);
  ARRAY(matrix, 4);
  ARRAY(counts, 2);
  mj_freeStack(d);

  mjtNum pos[3], mat[9];
  mj_local2Global(d, pos, mat, (mjtNum[]){1, 2, 3}, (mjtNum[]){0, 1, 0, 0}, 1, mjSAMEFRAME_NONE);
  ARRAY(pos, 3);
  ARRAY(mat, 9);
}

static void hear(const mjLogMessage* message) {
  NUMBER(message->level);
  TEXT(message->subject);
}
static void countWarning(const char* message) { NUMBER(strlen(message) > 0); }

static void sendMessages(mjData* d) {
  mjLogConfig config = mju_getLogConfig();
  config.logto_console = 0;
  config.logto_file = 1;
  config.topics = 1 << (mjTOPIC_SLEEP - 1);
  mju_setLogConfig(config);
  mju_writeLog("NOTE", "kept");
  char text[200] = "";
  FILE* log = fopen(mju_getLogConfig().logfile, "r");
  NUMBER(fread(text, 1, sizeof text - 1, log) > 0 && strstr(text, "NOTE: kept"));
  fclose(log);

  const mjfLogHandler before = mju_setLogHandler(hear);
  mju_warning("%d apples", 3);
  mju_info(mjTOPIC_SLEEP, "%s", "asleep");
  mju_message(&(mjLogMessage){.level = mjLOG_INFO, .subject = "whole"});
  mju_setLogHandler(before);

  mju_user_warning = countWarning;
  mj_warning(d, mjWARN_BADCTRL, 4);
  mj_warning(d, mjWARN_BADCTRL, 5);
  NUMBER(d->warning[mjWARN_BADCTRL].number);
  NUMBER(d->warning[mjWARN_BADCTRL].lastinfo);
  mju_clearHandlers();
}

static long lengthOf(const char* path) {
  FILE* file = fopen(path, "r");
  fseek(file, 0, SEEK_END);
  const long length = ftell(file);
  fclose(file);
  return length;
}

static void buildScene(const mjModel* m, mjData* d) {
  static mjvFigure figure;
  mjvCamera camera;
  mjvOption option;
  mjvPerturb perturb;
  mjvScene scene;
  mjrContext context;
  mjv_defaultCamera(&camera);
  mjv_defaultOption(&option);
  mjv_defaultPerturb(&perturb);
  mjv_defaultFigure(&figure);
  mjv_defaultScene(&scene);
  mjr_defaultContext(&context);
  NUMBER(camera.elevation);
  NUMBER(perturb.scale);
  NUMBER(context.offFBO);
  ARRAY(option.flags, mjNVISFLAG);
  ARRAY(figure.gridsize, 2);

  mjModel* shown = mj_copyModel(NULL, m);
  mjData* state = mj_makeData(m);
  shown->geom_size[0] = 9;
  mjv_copyModel(shown, m);
  mjv_copyData(state, m, d);
  mjv_makeScene(shown, &scene, 10);
  mjv_updateCamera(shown, state, &camera, &scene);
  mjv_makeLights(shown, state, &scene);
  mjv_addGeoms(shown, state, &option, &perturb, mjCAT_ALL, &scene);
  mjv_updateSkin(shown, state, &scene);
  NUMBER(scene.ngeom);
  NUMBER(scene.nlight);
  ARRAY(scene.geoms[0].size, 3);
  ARRAY(scene.geoms[1].pos, 3);
  ARRAY(mjv_averageCamera(scene.camera, scene.camera + 1).pos, 3);
  const mjvGLCamera eye = mjv_camera2GLCamera(shown, state, &camera);
  ARRAY(eye.forward, 3);
  NUMBER(eye.frustum_top);
  mjtNum head[3], forward[3], up[3], aligned[3];
  mjv_cameraInRoom(head, forward, up, &scene);
  mjv_alignToCamera(aligned, (mjtNum[]){1, 2, 3}, (mjtNum[]){0.6, 0.8, 0});
  ARRAY(head, 3);
  ARRAY(up, 3);
  ARRAY(aligned, 3);
  NUMBER(mjr_findRect(5, 5, 2, (mjrRect[]){{0, 0, 2, 2}, {4, 4, 2, 2}}));

  mj_printScene(&scene, "short.txt");
  mj_printFormattedScene(&scene, "long.txt", "%30.20f");
  NUMBER(lengthOf("long.txt") > lengthOf("short.txt"));
  mj_printModel(m, "short.txt");
  mj_printFormattedModel(m, "long.txt", "%30.20f");
  NUMBER(lengthOf("long.txt") > lengthOf("short.txt"));
  mjv_freeScene(&scene);
  mj_deleteData(state);
  mj_deleteModel(shown);
}

int main(void) {
  mjSpec* spec = parsed(kModel);
  mjModel* m = compiled(spec);
  mjData* d = mj_makeData(m);
  defaults();
  useTheStack(m, d);
  sendMessages(d);
  buildScene(m, d);
  mj_deleteData(d);
  mj_deleteModel(m);
  mj_deleteSpec(spec);
  return 0;
}
