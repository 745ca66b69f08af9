// What release 0.1 stored, in today's terms. docs/saving.md lists the differences.
#pragma once

#include <supple/data.h>
#include <supple/scene_types.h>

#include <string>
#include <string_view>

namespace supple::format1 {

constexpr int kEqualityColumns = 11;
constexpr size_t kContactBytes = 608;

// Whether mjModel had no such array.
bool lacks(std::string_view array);

// These take structs that hold the values as they were stored.
void upgrade(mjOption& options);
void upgrade(const mjModel& m, mjData& d);
// The model's indices must have been checked, and its eq_data and flex_matid are not yet set.
void upgrade(mjModel& m, std::string_view eq_data, std::string_view flex_matid);

// A struct from its bytes. False if they are not as many as it had.
bool read(std::string_view bytes, mjOption& options);
bool read(std::string_view bytes, mjContact& contact);
bool read(std::string_view bytes, mjvOption& options);
bool read(std::string_view bytes, mjvGLCamera& camera);
bool read(std::string_view bytes, mjvGeom& shape);

}  // namespace supple::format1
