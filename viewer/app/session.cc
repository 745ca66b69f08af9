#include "viewer/app/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "engine/base/range.h"
#include "viewer/app/counterparts.h"

namespace supple::viewer {

Session::Session() {
  mjv_defaultCamera(&camera);
  mjv_defaultOption(&options);
  mjv_defaultPerturb(&perturb);
  for (int flag : upTo(mjNRNDFLAG)) effects[flag] = *mjRNDSTRING[flag][1] == '1';
}

void Session::adopt(World next, Keep keep) {
  const World before = std::exchange(world, std::move(next));
  if (!before) keep = Keep::kNothing;
  generation++;
  error.clear();
  const int selected = perturb.select;
  mjv_defaultPerturb(&perturb);
  pulled_body_ = 0;
  dragged_bodies_.clear();
  if (keep == Keep::kNothing || !keepView(*before.model)) {
    frameModel();
    const int first_camera = m().vis.global.cameraid;
    if (first_camera >= 0 && first_camera < m().ncam) {
      camera.type = mjCAMERA_FIXED;
      camera.fixedcamid = first_camera;
    }
  }
  if (keep == Keep::kNothing) {
    achieved_speed = speed = m().vis.global.realtime > 0 ? m().vis.global.realtime : 1;
  } else if (selected > 0 && selected < before.model->nbody) {
    select(counterparts(*before.model, m(), mjOBJ_BODY)[selected]);
  }
  signals.describe(m());
  if (keep == Keep::kViewAndState) {
    carryState(before, world);
  } else {
    signals.clear();
  }
  if (threads > 1) setThreads(threads);
  restartHistory();
  if (!passive) attempt([&] { refresh(); });
}

// Gives false if what the camera was tied to has gone.
bool Session::keepView(const mjModel& before) {
  const auto follow = [&](int& id, mjtObj type) {
    const std::vector<int> ids = counterparts(before, m(), type);
    id = id >= 0 && id < std::ssize(ids) ? ids[id] : -1;
  };
  follow(camera.fixedcamid, mjOBJ_CAMERA);
  follow(camera.trackbodyid, mjOBJ_BODY);
  if (camera.type == mjCAMERA_FIXED) return camera.fixedcamid >= 0;
  return camera.type != mjCAMERA_TRACKING || camera.trackbodyid >= 0;
}

void Session::restartHistory() {
  history.clear();
  history.record(m(), d());
}

void Session::frameModel() { mjv_defaultFreeCamera(&m(), &camera); }

void Session::reset(int key) {
  if (passive) {
    wanted_reset = key;
    return;
  }
  mj_resetDataKeyframe(&m(), &d(), key);
  signals.clear();
  restartHistory();
  refresh();
}

void Session::saveKey(int key) {
  mj_setKeyframe(&m(), &d(), key);
  if (passive) wanted_key_save = key;
}

std::string Session::addKey() {
  std::string name;
  for (int number = 1; name.empty() || mj_name2id(&m(), mjOBJ_KEY, name.c_str()) >= 0; number++)
    name = fmt::format("saved{}", number);
  mjSpec* spec = world.spec.get();
  if (!mj_copyBack(spec, &m())) throw std::runtime_error(mjs_getError(spec));
  mjsElement* key = mjs_addKey(spec)->element;
  mjs_setName(key, name.c_str());
  if (mj_recompile(spec, nullptr, &m(), &d()) != 0) {
    const std::string problem = mjs_getError(spec);
    mjs_delete(spec, key);
    throw std::runtime_error(problem);
  }
  // The files of its assets may have changed since the last compilation.
  generation++;
  setThreads(threads);
  saveKey(mj_name2id(&m(), mjOBJ_KEY, name.c_str()));
  refresh();
  return name;
}

void Session::step() {
  applyPull(m(), d(), false);
  // Computed within the step, the two energies belong to one instant.
  const int flags = m().opt.enableflags;
  const auto restore = [&] {
    m().opt.enableflags = flags;
    noise.remove(d());
  };
  if (plots("energy")) m().opt.enableflags |= mjENBL_ENERGY;
  noise.add(m(), d());
  try {
    mj_step(&m(), &d());
    sample(m(), d());
  } catch (...) {
    restore();
    throw;
  }
  restore();
  history.record(m(), d());
  played += m().opt.timestep / speed;
  changed = true;
}

void Session::sample(const mjModel& model, mjData& data) {
  const bool computed = model.opt.enableflags & mjENBL_ENERGY, wanted = plots("energy");
  if (wanted && !computed) {
    mj_energyPos(&model, &data);
    mj_energyVel(&model, &data);
  }
  signals.record(data, computed || wanted);
}

void Session::visit(int history_index) {
  paused = true;
  history.visit(history_index, m(), d());
  // A pull that was under way then would go on for ever.
  for (int body : dragged_bodies_) std::fill_n(d().xfrc_applied + 6 * body, 6, 0);
  refresh();
}

void Session::refresh() {
  // The solver's first guess is part of the state, and looking must not change what follows.
  const std::vector<mjtNum> guess(d().qacc_warmstart, d().qacc_warmstart + m().nv);
  mj_forward(&m(), &d());
  std::ranges::copy(guess, d().qacc_warmstart);
  changed = true;
}

void Session::select(int body) {
  mjv_defaultPerturb(&perturb);
  perturb.select = std::max(body, 0);
  std::copy_n(m().body_ipos + 3 * perturb.select, 3, perturb.localpos);
}

void Session::setThreads(int count) {
  threads = count;
  mju_threadpool(&d(), count - 1);
}

void Session::addChart(const std::string& names) {
  Chart chart;
  std::istringstream list(names);
  for (std::string name; std::getline(list >> std::ws, name, ',');) {
    name.erase(name.find_last_not_of(' ') + 1);
    if (signals.find({name}).empty()) {
      throw std::invalid_argument(fmt::format(
          "the model has no signal '{}'. Signals are named qpos/JOINT, qvel/JOINT, ctrl/ACTUATOR, "
          "force/ACTUATOR, sensor/SENSOR, energy and timing.",
          name));
    }
    chart.signals.push_back(name);
  }
  if (chart.signals.empty()) throw std::invalid_argument("a plot needs the name of a signal");
  charts.push_back(std::move(chart));
  changed = true;
}

bool Session::plots(std::string_view kind) const {
  return std::ranges::any_of(charts, [&](const Chart& chart) {
    return std::ranges::any_of(chart.signals,
                               [&](const std::string& name) { return name.starts_with(kind); });
  });
}

void Session::applyPull(const mjModel& model, mjData& data, bool still) {
  if (pulled_body_ > 0) std::fill_n(data.xfrc_applied + 6 * std::exchange(pulled_body_, 0), 6, 0);
  if (!perturb.active || perturb.select <= 0 || perturb.select >= model.nbody) return;
  mjv_applyPerturbPose(&model, &data, &perturb, still);
  if (still) return;
  mjv_applyPerturbForce(&model, &data, &perturb);
  dragged_bodies_.insert(pulled_body_ = perturb.select);
}

void Session::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    paused = true;
    complain(failure.what());
  }
}

void Session::complain(const std::string& message) {
  if (message != error) fmt::print(stderr, "{}\n", message);
  error = message;
  if (end_time) closing = true;
  changed = true;
}

}  // namespace supple::viewer
