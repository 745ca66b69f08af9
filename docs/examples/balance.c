// Holds a pendulum upright. Usage: balance pendulum.xml
#include <mujoco/mujoco.h>  // or <supple/supple.h>
#include <stdio.h>

static void control(const mjModel* m, mjData* d) {
  (void)m;
  d->ctrl[0] = -10 * d->qpos[0] - 1.5 * d->qvel[0];
}

int main(int argc, char** argv) {
  char error[1000] = "give the path of a model";
  mjModel* m = argc == 2 ? mj_loadXML(argv[1], NULL, error, sizeof error) : NULL;
  if (!m) {
    fprintf(stderr, "%s\n", error);
    return 1;
  }
  mjData* d = mj_makeData(m);
  mjcb_control = control;
  d->qpos[0] = 0.5;
  while (d->time < 5) mj_step(m, d);
  printf("final angle %g\n", d->qpos[0]);
  mj_deleteData(d);
  mj_deleteModel(m);
  return 0;
}
