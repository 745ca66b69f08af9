// The model of each world of a batch: one that they share but for some fields, or the caller's.
#pragma once

#include <deque>
#include <vector>

#include "engine/data/model_fields.h"

namespace supple {

class WorldModels {
 public:
  WorldModels(const mjModel& shared, int worlds) : shared_(shared), worlds_(worlds) {}

  // What the others are compared with.
  const mjModel& first() const { return given_.empty() ? shared_ : *given_[0]; }
  std::span<const ModelField* const> varied() const { return varied_; }
  bool areGiven() const { return !given_.empty(); }
  bool differ() const { return areGiven() || !expanded_.empty(); }

  // The result may be `room`, made to point into the shared model and the world's own arrays.
  const mjModel& of(int world, mjModel& room) const;

  // The same, for a `room` that is a copy of the shared model, or that `of` or this last filled.
  const mjModel& again(int world, mjModel& room) const;

  // The values of every world, one after another. `find` gives null if they are shared.
  std::byte* expand(const ModelField& field);
  std::byte* find(const ModelField& field);

  // Copies what differs in `edited` into `shared`, which is the shared model, and each entry that
  // differs into every world's own values. Gives whether anything differed. Meshes, skins and
  // textures are too large to compare at each step, so they only come along with another edit.
  bool takeEdits(const mjModel& edited, mjModel& shared);

  // One for each world, or none.
  void give(std::span<const mjModel* const> models);

  // To and from a model of the same sizes that has its own arrays. Shared assets are left out.
  void write(int world, mjModel& target) const;
  void keepChanges(int world, const mjModel& source, bool with_assets);

 private:
  struct Expanded {
    const ModelField* field;
    std::vector<std::byte> values;
    size_t size;  // of one world's
  };

  const mjModel& shared_;
  int worlds_;
  std::deque<Expanded> expanded_;
  std::vector<const mjModel*> given_;
  std::vector<const ModelField*> varied_;
};

// A plugin reads its settings when an mjData is made, so that data serves no other settings.
bool havePluginsAlike(const mjModel& a, const mjModel& b);

// Fails unless an mjData and a state that were made for one would do for the other.
void checkSameData(const mjModel& a, const mjModel& b);

}  // namespace supple
