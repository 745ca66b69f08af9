// The project's models, for the tests that are programs of their own.
#pragma once

#include <supple/supple.h>

#include <memory>
#include <stdexcept>
#include <string>

using Model = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;

inline Model load(const std::string& name) {
  char error[500];
  Model model(mj_loadXML((SUPPLE_MODELS "/" + name).c_str(), nullptr, error, sizeof error),
              mj_deleteModel);
  if (!model) throw std::runtime_error(error);
  return model;
}
