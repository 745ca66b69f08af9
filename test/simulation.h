// A model and its data, for tests of the C API.
#pragma once

#include <gmock/gmock.h>
#include <supple/supple.h>

#include <Eigen/Dense>
#include <functional>
#include <map>
#include <string>

using Vector = Eigen::VectorXd;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Files = std::map<std::string, std::string>;

constexpr double kGravity = 9.81;

inline Eigen::Map<Vector> vectorAt(mjtNum* start, long size) { return {start, size}; }

class Simulation {
 public:
  // `mjcf` is what goes inside <mujoco>. Throws with the compiler's message. Starts from the first
  // keyframe, if there is one, and runs mj_forward.
  explicit Simulation(const std::string& mjcf, const Files& files = {});
  // `path` is relative to the folder of the project's models.
  static Simulation ofModel(const std::string& path);

  Simulation(const Simulation& other);
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  void forward() const { mj_forward(model, data); }
  void runFor(double seconds, const std::function<void()>& after_each_step = {}) const;
  // Moves every joint, and gives it a velocity, by a repeatable random amount.
  void shake(double position, double velocity, unsigned seed = 0) const;

  int id(mjtObj type, const char* name) const;
  auto qpos() const { return vectorAt(data->qpos, model->nq); }
  auto qvel() const { return vectorAt(data->qvel, model->nv); }
  auto qacc() const { return vectorAt(data->qacc, model->nv); }
  auto sensors() const { return vectorAt(data->sensordata, model->nsensordata); }

  mjModel* model;
  mjData* data;

 private:
  explicit Simulation(mjModel* compiled);
};

// The compiler's message, or "" if the model compiles.
std::string errorOf(const std::string& mjcf, const Files& files = {});

// For EXPECT_TRUE. Compares entry by entry, and prints both on failure.
testing::AssertionResult near(const Matrix& actual, const Matrix& expected, double tolerance);
testing::AssertionResult near(const mjtNum* actual, std::initializer_list<double> expected,
                              double tolerance = 1e-12);
