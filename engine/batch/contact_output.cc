#include "engine/batch/contact_output.h"

#include <algorithm>

#include "engine/base/range.h"
#include "generated/api.h"

namespace supple {
namespace {

template <class Member, class Number = std::remove_extent_t<Member>>
constexpr Field memberOf(const char* name, size_t offset) {
  return {.name = name,
          .type = kFieldType<Number>,
          .offset = offset,
          .element_size = sizeof(Number),
          .width = std::max<int>(std::extent_v<Member>, 1)};
}

constexpr Field kMembers[] = {
    memberOf<decltype(mjContact::dist)>("dist", offsetof(mjContact, dist)),
    memberOf<decltype(mjContact::pos)>("pos", offsetof(mjContact, pos)),
    memberOf<decltype(mjContact::frame)>("frame", offsetof(mjContact, frame)),
    memberOf<decltype(mjContact::dim)>("dim", offsetof(mjContact, dim)),
    memberOf<decltype(mjContact::geom)>("geom", offsetof(mjContact, geom)),
    memberOf<decltype(mjContact::wrench)>("force", offsetof(mjContact, wrench))};

}  // namespace

const Field* findContactMember(std::string_view name) {
  const Field* found = std::ranges::find(kMembers, name, &Field::name);
  return found == std::end(kMembers) ? nullptr : found;
}

void writeContacts(const Field& member, const mjModel& m, const mjData& d,
                   std::span<std::byte> place) {
  const size_t bytes = member.width * member.element_size;
  const size_t count = std::min<size_t>(d.ncon, place.size() / bytes);
  for (int c : upTo(count)) {
    if (member.offset == offsetof(mjContact, wrench)) {
      api::mj_contactForce(&m, &d, c, reinterpret_cast<mjtNum*>(&place[c * bytes]));
    } else {
      std::copy_n(reinterpret_cast<const std::byte*>(d.contact + c) + member.offset, bytes,
                  &place[c * bytes]);
    }
  }
  constexpr std::byte kOfMinusOne{0xff};
  std::ranges::fill(place.subspan(count * bytes),
                    member.offset == offsetof(mjContact, geom) ? kOfMinusOne : std::byte{});
}

}  // namespace supple
