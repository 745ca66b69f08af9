// mujoco.pid: force = kp e + ki (integral of e) + kd de/dt, where e is setpoint minus length.
// An actuator's activations are the integral if ki is set, the last setpoint if slewmax is, and
// then the one of its dyntype.
#include "engine/plugin/builtin.h"

namespace supple {
namespace {

class Pid {
 public:
  Pid(const Model& m, int instance) {
    const Config config{*raw(m), instance};
    kp_ = config.number("kp").value_or(0);
    ki_ = config.number("ki").value_or(0);
    kd_ = config.number("kd").value_or(0);
    if (const auto force = config.number("imax"); force && ki_ != 0) most_integral_ = *force / ki_;
    slew_ = config.number("slewmax");
    if (most_integral_ < 0) fail("imax must not be negative");
    if (slew_ && *slew_ < 0) fail("slewmax must not be negative");

    for (int a : upTo(m.nactuator)) {
      if (m.actuator_plugin[a] != instance) continue;
      const int needed = (ki_ != 0) + slew_.has_value() + hasDynamics(m, a);
      if (m.actuator_actnum[a] != needed) fail("actuator {} needs actdim=\"{}\"", a, needed);
      actuators_.push_back(a);
    }
  }

  // The rates are those that reach the new values in one step.
  void setRates(const Model& m, WorldData& d) const {
    for (int a : actuators_) {
      const double target = setpoint(m, d, a, false);
      const auto moveTo = [&](int index, double value) {
        d.act_dot[index] = (value - d.act[index]) / m.opt.timestep;
      };
      if (ki_ != 0) moveTo(m.actuator_actadr[a], nextIntegral(m, d, a, target));
      if (slew_) moveTo(lastSetpointAddress(m, a), target);
    }
  }

  void compute(const Model& m, WorldData& d) const {
    for (int a : actuators_) {
      const int output = m.actuator_outadr[a];
      const double target = setpoint(m, d, a, m.actuator_actearly[a]);
      const double target_rate = hasDynamics(m, a) ? d.act_dot[filterAddress(m, a)] : 0;
      d.actuator_force[output] = kp_ * (target - d.actuator_length[output]) +
                                 kd_ * (target_rate - d.actuator_velocity[output]) +
                                 (ki_ != 0 ? ki_ * nextIntegral(m, d, a, target) : 0);
    }
  }

 private:
  static bool hasDynamics(const Model& m, int a) { return m.actuator_dyntype[a] != mjDYN_NONE; }
  static int filterAddress(const Model& m, int a) {
    return m.actuator_actadr[a] + m.actuator_actnum[a] - 1;
  }
  int lastSetpointAddress(const Model& m, int a) const { return m.actuator_actadr[a] + (ki_ != 0); }

  static double request(const Model& m, const WorldData& d, int a, bool early) {
    const auto limit = [](double value, bool limited, const std::array<double, 2>& range) {
      return limited ? clamp(value, range[0], range[1]) : value;
    };
    if (!hasDynamics(m, a)) {
      const int i = m.actuator_ctrladr[a];
      return limit(d.ctrl[i], m.actuator_ctrllimited[i], m.actuator_ctrlrange[i]);
    }
    const int i = filterAddress(m, a);
    if (!early) return d.act[i];
    const double tau = max(m.actuator_dynprm[a][0], mjMINVAL), h = m.opt.timestep;
    const double span =
        m.actuator_dyntype[a] == mjDYN_FILTEREXACT ? -tau * std::expm1(-h / tau) : h;
    return limit(d.act[i] + d.act_dot[i] * span, m.actuator_actlimited[a], m.actuator_actrange[a]);
  }

  // The first step has no last setpoint to stay near.
  double setpoint(const Model& m, const WorldData& d, int a, bool early) const {
    const double wanted = request(m, d, a, early);
    if (!slew_ || d.time <= 0) return wanted;
    const double last = d.act[lastSetpointAddress(m, a)], reach = *slew_ * m.opt.timestep;
    return clamp(wanted, last - reach, last + reach);
  }

  double nextIntegral(const Model& m, const WorldData& d, int a, double target) const {
    const double error = target - d.actuator_length[m.actuator_outadr[a]];
    return clamp(d.act[m.actuator_actadr[a]] + error * m.opt.timestep, -most_integral_,
                 most_integral_);
  }

  double kp_, ki_, kd_, most_integral_ = INFINITY;
  std::optional<double> slew_;
  std::vector<int> actuators_;
};

}  // namespace

mjpPlugin pidPlugin() {
  static constexpr const char* kKeys[] = {"kp", "ki", "kd", "imax", "slewmax"};
  mjpPlugin plugin = describePlugin<Pid>("mujoco.pid", kKeys, mjPLUGIN_ACTUATOR);
  plugin.actuator_act_dot = [](const mjModel* m, mjData* d, int i) {
    instanceIn<Pid>(d, i).setRates(view(m), view(d));
  };
  return plugin;
}

}  // namespace supple
