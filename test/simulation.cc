#include "test/simulation.h"

#include <random>

namespace {

mjModel* load(const std::string& path, const Files& files) {
  mjVFS vfs;
  mj_defaultVFS(&vfs);
  for (const auto& [name, contents] : files) {
    mj_addBufferVFS(&vfs, name.c_str(), contents.data(), static_cast<int>(contents.size()));
  }
  char error[1000];
  mjModel* model = mj_loadXML(path.c_str(), &vfs, error, sizeof error);
  mj_deleteVFS(&vfs);
  if (!model) throw std::runtime_error(error);
  return model;
}

Files withMain(const std::string& mjcf, Files files) {
  files["main.xml"] = "<mujoco>" + mjcf + "</mujoco>";
  return files;
}

}  // namespace

Simulation::Simulation(mjModel* compiled) : model(compiled), data(mj_makeData(model)) {
  mj_resetDataKeyframe(model, data, 0);
  forward();
}

Simulation::Simulation(const std::string& mjcf, const Files& files)
    : Simulation(load("main.xml", withMain(mjcf, files))) {}

Simulation Simulation::ofModel(const std::string& path) {
  return Simulation(load(SUPPLE_MODELS "/" + path, {}));
}

Simulation::Simulation(const Simulation& other)
    : model(mj_copyModel(nullptr, other.model)), data(mj_copyData(nullptr, model, other.data)) {}

Simulation::~Simulation() {
  mj_deleteData(data);
  mj_deleteModel(model);
}

void Simulation::runFor(double seconds, const std::function<void()>& after_each_step) const {
  for (long steps = std::lround(seconds / model->opt.timestep); steps > 0; steps--) {
    mj_step(model, data);
    if (after_each_step) after_each_step();
  }
}

void Simulation::shake(double position, double velocity, unsigned seed) const {
  std::mt19937 random(seed);
  const auto draw = [&] { return std::uniform_real_distribution<double>(-1, 1)(random); };
  const Vector move = Vector::NullaryExpr(model->nv, draw);
  mj_integratePos(model, data->qpos, move.data(), position);
  qvel() = velocity * Vector::NullaryExpr(model->nv, draw);
  forward();
}

int Simulation::id(mjtObj type, const char* name) const {
  const int found = mj_name2id(model, type, name);
  if (found < 0) throw std::runtime_error(std::string("nothing is named ") + name);
  return found;
}

std::string errorOf(const std::string& mjcf, const Files& files) {
  try {
    const Simulation compiled(mjcf, files);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

testing::AssertionResult near(const Matrix& actual, const Matrix& expected, double tolerance) {
  const bool same_shape = actual.rows() == expected.rows() && actual.cols() == expected.cols();
  if (same_shape && ((actual - expected).array().abs() <= tolerance).all())
    return testing::AssertionSuccess();
  const Eigen::IOFormat digits(12);
  return testing::AssertionFailure()
         << "\n"
         << actual.transpose().format(digits) << "\nis not within " << tolerance << " of\n"
         << expected.transpose().format(digits);
}

testing::AssertionResult near(const mjtNum* actual, std::initializer_list<double> expected,
                              double tolerance) {
  return near(Vector::Map(actual, std::ssize(expected)),
              Vector::Map(expected.begin(), std::ssize(expected)), tolerance);
}
