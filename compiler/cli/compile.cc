// compile MODEL [OUTPUT]: checks a model, or converts it.
#include <fmt/format.h>
#include <supple/supple.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>
#include <memory>

namespace {

using SpecPtr = std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)>;
using ModelPtr = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;

int warnings = 0;

int failure(const char* message) {
  fmt::print(stderr, "error: {}\n", message);
  return EXIT_FAILURE;
}

// One step shows what compiling cannot, such as forces that are not finite.
void check(const std::string& input, const mjModel& m) {
  mjData* d = mj_makeData(&m);
  mj_step(&m, d);
  mj_deleteData(d);
  fmt::print("{}: {} bodies, {} dofs, {} geoms, {} actuators, {} warnings\n", input, m.nbody, m.nv,
             m.ngeom, m.nactuator, warnings);
}

int convert(const std::string& input, const std::string& output) {
  char error[2048];
  const bool binary = std::filesystem::path(input).extension() == ".mjb";
  const SpecPtr spec(
      binary ? nullptr : mj_parse(input.c_str(), nullptr, nullptr, error, sizeof error),
      mj_deleteSpec);
  if (!binary && !spec) return failure(error);
  const ModelPtr model(
      binary ? mj_loadModel(input.c_str(), nullptr) : mj_compile(spec.get(), nullptr),
      mj_deleteModel);
  if (!model) return failure(binary ? "the model was not loaded" : mjs_getError(spec.get()));
  if (output.empty()) {
    check(input, *model);
    return EXIT_SUCCESS;
  }

  const bool as_source = output.ends_with(".xml") || output.ends_with(".mjz");
  const mjModel* compiled = as_source ? nullptr : model.get();
  if (mj_encode(spec.get(), compiled, output.c_str(), nullptr, nullptr, error, sizeof error) < 0)
    return failure(error);
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Checks a model and reports its warnings, or converts it.");
  std::string input, output;
  bool force = false;
  app.add_option("model", input, "MJCF, URDF, .mjz or .mjb")->required();
  app.add_option("output", output, "A name that ends in .xml, .mjz, .mjb or .txt");
  app.add_flag("-f,--force", force, "Replace the output if it exists");
  CLI11_PARSE(app, argc, argv);

  if (!force && std::filesystem::exists(output))
    return failure(fmt::format("'{}' exists: use --force to replace it", output).c_str());
  mju_user_warning = [](const char* message) {
    warnings++;
    fmt::print(stderr, "warning: {}\n", message);
  };
  return convert(input, output);
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return EXIT_FAILURE;
}
