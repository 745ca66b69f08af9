// Finds, attaches, deletes, recompiles and saves.
#include "report.h"

static const char* const kArm =
    "<mujoco model='arm'><default><default class='thin'><geom size='.05'/></default></default>"
    "<asset><model name='spare' file='spare.xml'/></asset><worldbody>"
    "  <body name='upper'><joint name='shoulder'/><geom name='a' class='thin'/>"
    "    <frame name='mount' pos='0 0 1'/>"
    "    <body name='lower' pos='1 0 0'><joint name='elbow'/><geom name='b' size='.1'/></body>"
    "  </body>"
    "  <body name='stand' pos='0 2 0'><geom name='c' size='.2'/></body>"
    "</worldbody><actuator><motor joint='shoulder'/><motor joint='elbow'/></actuator></mujoco>";
static const char* const kTool =
    "<mujoco><compiler angle='radian'/><worldbody><body name='tool'>"
    "<joint name='spin' range='-1 1'/><geom size='.1'/></body></worldbody></mujoco>";

static int cleaned;
static void clean(const void* value) { cleaned += *(const int*)value; }

static void write(const char* path, const char* text) {
  FILE* file = fopen(path, "w");
  fputs(text, file);
  fclose(file);
}

static void find(mjSpec* spec) {
  mjsBody *world = mjs_findBody(spec, "world"), *lower = mjs_findChild(world, "lower");
  TEXT(nameOf(mjs_getParent(lower->element)->element));
  NUMBER(mjs_getId(lower->element));
  NUMBER(mjs_getSpec(lower->element) == spec);
  NUMBER(mjs_findBody(spec, "nothing") == NULL);
  NUMBER(mjs_findSpec(spec, "spare") != NULL);
  for (mjsElement* e = mjs_firstElement(spec, mjOBJ_GEOM); e; e = mjs_nextElement(spec, e)) {
    TEXT(nameOf(e));
    NUMBER(mjs_getDefault(e)->geom->size[0]);
  }
  for (int deep = 0; deep < 2; deep++) {
    for (mjsElement* e = mjs_firstChild(world, mjOBJ_BODY, deep); e;
         e = mjs_nextChild(world, e, deep))
      TEXT(nameOf(e));
  }
  mjsElement* geom = mjs_findElement(spec, mjOBJ_GEOM, "b");
  mjs_setDefault(geom, mjs_findDefault(spec, "thin"));
  NUMBER(mjs_getDefault(geom)->geom->size[0]);
  NUMBER(mjs_asGeom(geom)->size[0]);

  static const int kFive = 5;
  mjs_setUserValue(geom, "plain", &kFive);
  mjs_setUserValueWithCleanup(geom, "owned", &kFive, clean);
  NUMBER(*(const int*)mjs_getUserValue(geom, "plain"));
  mjs_deleteUserValue(geom, "owned");
  NUMBER(cleaned);
  NUMBER(mjs_getUserValue(geom, "owned") == NULL);
}

static void change(mjSpec* spec, mjModel* m) {
  mjData* d = mj_makeData(m);
  d->time = 2;
  d->qpos[0] = 0.25;
  d->qpos[1] = 0.5;
  d->ctrl[0] = 3;
  mjSpec* tool = parsed(kTool);
  NUMBER(mjs_setDeepCopy(spec, 1));
  mjsElement* attached = mjs_attach(mjs_findFrame(spec, "mount")->element,
                                    mjs_findBody(tool, "tool")->element, "my/", "");
  TEXT(nameOf(attached));
  NUMBER(mjs_getCompiler(attached)->degree);
  NUMBER(mjs_getOriginSpec(attached)->compiler.degree);
  NUMBER(mjs_delete(spec, mjs_findBody(spec, "lower")->element));
  mjsBody* stand = mjs_findBody(spec, "stand");
  NUMBER(mjs_bodyToFrame(&stand)->pos[1]);
  NUMBER(stand == NULL);

  NUMBER(mj_recompile(spec, NULL, m, d));
  NUMBER(d->time);
  ARRAY(d->qpos, m->nq);
  ARRAY(d->ctrl, m->nu);
  ARRAY(m->jnt_range, 2 * m->njnt);
  ARRAY(m->body_pos, 3 * m->nbody);
  ARRAY(m->geom_pos, 3 * m->ngeom);
  mj_deleteData(d);
  mj_deleteSpec(tool);
}

static void reportSize(mjModel* m) {
  NUMBER(m->geom_size[0]);
  NUMBER(m->nbody);
  mj_deleteModel(m);
}

static void save(mjSpec* spec, mjModel* m) {
  static char text[1 << 14];
  char error[1000];
  mjSpec* unedited = mj_copySpec(spec);
  m->geom_size[0] = 0.75;
  NUMBER(mj_copyBack(spec, m));
  NUMBER(mj_saveXMLString(spec, text, 10, error, sizeof error) > 0);
  NUMBER(mj_saveXMLString(spec, text, sizeof text, error, sizeof error));
  NUMBER(mj_saveXML(spec, "saved.xml", error, sizeof error));
  NUMBER(mj_encode(spec, m, "saved.mjz", NULL, NULL, error, sizeof error) > 0);
  mjSpec* copies[] = {unedited, parsed(text), mj_parseXML("saved.xml", NULL, error, sizeof error),
                      mj_parse("saved.mjz", NULL, NULL, error, sizeof error)};
  for (int i = 0; i < 4; i++) {
    reportSize(compiled(copies[i]));
    mj_deleteSpec(copies[i]);
  }

  const int size = (int)mj_sizeModel(m);
  void* buffer = mju_malloc(size);
  mj_saveModel(m, NULL, buffer, size);
  mj_saveModel(m, "saved.mjb", NULL, 0);
  reportSize(mj_loadModelBuffer(buffer, size));
  reportSize(mj_loadModel("saved.mjb", NULL));
  mju_free(buffer);

  mjModel* loaded = mj_loadXML("saved.xml", NULL, error, sizeof error);
  loaded->geom_size[0] = 0.5;
  NUMBER(mj_saveLastXML("last.xml", loaded, error, sizeof error));
  mj_freeLastXML();
  NUMBER(mj_saveLastXML("none.xml", loaded, error, sizeof error));
  reportSize(mj_loadXML("last.xml", NULL, error, sizeof error));
  mj_deleteModel(loaded);
}

int main(void) {
  write("spare.xml", kTool);
  mjSpec* spec = parsed(kArm);
  mjModel* m = compiled(spec);
  find(spec);
  change(spec, m);
  mj_deleteModel(m);
  save(spec, m = compiled(spec));

  mjs_asGeom(mjs_firstElement(spec, mjOBJ_GEOM))->size[0] = -1;
  NUMBER(mj_compile(spec, NULL) == NULL);
  NUMBER(strstr(mjs_getError(spec), "size") != NULL);
  mj_deleteModel(m);
  mj_deleteSpec(spec);
  return 0;
}
