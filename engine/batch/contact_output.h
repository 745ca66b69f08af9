// One member of the first few contacts of a world, as an array of a fixed size.
#pragma once

#include <string_view>

#include "engine/data/field.h"

namespace supple {

// "force", or a member of mjContact that a batch can give. Null for any other name.
const Field* findContactMember(std::string_view name);

// Fills `place` with the member of as many contacts as it has room for, and pads the rest.
void writeContacts(const Field& member, const mjModel& m, const mjData& d,
                   std::span<std::byte> place);

}  // namespace supple
