// Trots the quadruped round a circle, in the viewer. Sliders tune the gait, and T stops and starts.
//
// Usage: trot model/quadruped/quadruped.xml [SECONDS]
#define _POSIX_C_SOURCE 200112L
#include <stdio.h>
#include <supple/viewer.h>
#include <time.h>

typedef struct {
  mjtNum speed;      // m/s
  mjtNum turn;       // rad/s, to the left
  mjtNum frequency;  // strides per second
  mjtNum height;     // of the hips above the feet
  mjtNum lift;       // of a foot in its swing
} Gait;

typedef struct {
  mjtNum strides;  // so far
  mjtNum effort;   // from 0, standing, to 1
  mjtNum trim[3];  // added to the speed ahead, the speed to the left and the turn
} State;

// Sets a leg's three servos so that its foot is at (x, y, z) from the hip.
static void reach(mjtNum* servos, mjtNum x, mjtNum y, mjtNum z) {
  const mjtNum straight_length = 0.42;
  const mjtNum bend = acos(fmin(sqrt(x * x + y * y + z * z) / straight_length, 1));
  servos[0] = atan2(y, -z);
  servos[1] = atan2(-x, hypot(y, z)) + bend;
  servos[2] = -2 * bend;
}

// The servos give under load and the feet slip, so the error in the trunk's velocity is integrated.
static void advance(const mjModel* m, const mjData* d, int trunk, const Gait* gait, State* state) {
  const mjtNum gain = 1.5, most_trim = 0.6;
  mjtNum velocity[6];
  mj_objectVelocity(m, d, mjOBJ_XBODY, trunk, velocity, 1);
  const mjtNum error[3] = {state->effort * gait->speed - velocity[3], -velocity[4],
                           state->effort * gait->turn - velocity[2]};
  for (int i = 0; i < 3; i++) {
    const mjtNum trim = state->trim[i] + gain * m->opt.timestep * error[i];
    state->trim[i] = mju_clip(trim, -most_trim, most_trim);
  }
  state->strides += gait->frequency * m->opt.timestep;
}

// Diagonal legs move together. For half of a stride a foot slides back as fast as the ground
// should pass under its hip, and for the other half it swings forward.
static void trot(const Gait* gait, const State* state, mjtNum* ctrl) {
  const mjtNum speed = gait->speed + state->trim[0], turn = gait->turn + state->trim[2];
  const mjtNum hips[4][2] = {{0.22, 0.11}, {0.22, -0.11}, {-0.22, 0.11}, {-0.22, -0.11}};
  for (int leg = 0; leg < 4; leg++) {
    const mjtNum phase = 2 * fmod(state->strides + (leg == 1 || leg == 2 ? 0.5 : 0), 1);
    const mjtNum ahead = phase < 1 ? 0.5 - phase : 0.5 * cos(mjPI * phase);
    const mjtNum raised = phase < 1 ? 0 : -sin(mjPI * phase);
    const mjtNum seconds_ahead = state->effort * ahead / (2 * gait->frequency);
    reach(ctrl + 3 * leg, seconds_ahead * (speed - turn * hips[leg][1]),
          seconds_ahead * (state->trim[1] + turn * hips[leg][0]),
          state->effort * raised * gait->lift - gait->height);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int argc, char** argv) {
  char error[1000] = "usage: trot quadruped.xml [SECONDS]";
  mjModel* m = argc > 1 ? mj_loadXML(argv[1], NULL, error, sizeof error) : NULL;
  mjData* d = m ? mj_makeData(m) : NULL;
  if (d) mj_resetDataKeyframe(m, d, 0);
  mjViewer* viewer = d ? mjview_open(m, d, NULL, error, sizeof error) : NULL;
  if (!viewer) {
    fprintf(stderr, "%s\n", error);
    return 1;
  }

  Gait gait = {.speed = 0.3, .turn = -0.7, .frequency = 3, .height = 0.31, .lift = 0.07};
  mjview_addSlider(viewer, "speed", &gait.speed, 0, 0.4);
  mjview_addSlider(viewer, "turn", &gait.turn, -1, 1);
  mjview_addSlider(viewer, "frequency", &gait.frequency, 2, 4);
  mjview_addSlider(viewer, "height", &gait.height, 0.2, 0.38);
  mjview_addSlider(viewer, "lift", &gait.lift, 0, 0.12);
  mjview_addPlot(viewer, "ctrl/front_left_knee,qpos/front_left_knee");
  mjview_setText(viewer, mjGRID_TOPLEFT, "T", "stop or trot");

  const int trunk = mj_name2id(m, mjOBJ_BODY, "trunk");
  mjview_lock(viewer);
  mjvCamera* camera = mjview_camera(viewer);
  camera->type = mjCAMERA_TRACKING;
  camera->trackbodyid = trunk;
  camera->distance = 2;
  mjview_unlock(viewer);

  const double duration = argc > 2 ? atof(argv[2]) : INFINITY;
  State state = {0};
  int trotting = 1;
  double due = now();
  while (mjview_isRunning(viewer) && d->time < duration) {
    if (mjview_nextKey(viewer) == 'T') trotting = !trotting;
    if (d->time == 0) state = (State){0};  // the person has pressed Reset
    state.effort = mju_clip(state.effort + (trotting ? 2 : -2) * m->opt.timestep, 0, 1);
    advance(m, d, trunk, &gait, &state);
    trot(&gait, &state, d->ctrl);
    mj_step(m, d);
    mjview_sync(viewer);

    // Keep to real time, without racing to make up for a stall.
    due = fmax(due + m->opt.timestep, now() - 0.1);
    const double spare = due - now();
    if (spare > 0) nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * spare)}, NULL);
  }
  printf("after %.2f s the trunk is at %.3f %.3f %.3f\n", d->time, d->qpos[0], d->qpos[1],
         d->qpos[2]);

  mjview_close(viewer);
  mj_deleteData(d);
  mj_deleteModel(m);
  return 0;
}
