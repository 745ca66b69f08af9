// Names of objects. mjModel.names_map is an open-addressing hash table with two slots per object.
#pragma once

#include <supple/model.h>

#include <span>

namespace supple {

struct NamedKind {
  mjtObj type;
  const char* word;  // as MJCF writes it
  mjtSize mjModel::*count;
  int* mjModel::*addresses;
};

// In the order in which their names are stored.
std::span<const NamedKind> namedKinds();

// Null if objects of this type have no names.
const NamedKind* namedKind(int type);

// Fills names_map from the names.
void indexNames(mjModel& m);

}  // namespace supple
