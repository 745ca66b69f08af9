// Words for types and sizes.
#include <cstring>
#include <string>

#include "engine/base/range.h"
#include "engine/data/names.h"
#include "generated/api.h"

namespace supple::api {

const char* mju_type2Str(int type) {
  if (type == mjOBJ_XBODY) return "xbody";
  if (type == mjOBJ_DOF) return "dof";
  if (type == mjOBJ_FRAME) return "frame";
  const NamedKind* kind = namedKind(type);
  return kind ? kind->word : nullptr;
}

int mju_str2Type(const char* str) {
  if (!str) return mjOBJ_UNKNOWN;
  for (int type : {mjOBJ_XBODY, mjOBJ_DOF, mjOBJ_FRAME}) {
    if (!std::strcmp(str, mju_type2Str(type))) return type;
  }
  for (const NamedKind& kind : namedKinds()) {
    if (!std::strcmp(str, kind.word)) return kind.type;
  }
  return mjOBJ_UNKNOWN;
}

const char* mju_writeNumBytes(size_t nbytes) {
  constexpr const char* kSuffixes[] = {"", "K", "M", "G", "T", "P", "E"};
  int power = 0;
  for (; nbytes > 0 && nbytes % 1024 == 0; nbytes /= 1024) power++;
  thread_local std::string text;
  text = std::to_string(nbytes) + kSuffixes[power];
  return text.c_str();
}

char* mju_strncpy(char* dst, const char* src, int n) {
  if (dst && src && n > 0) {
    std::strncpy(dst, src, n - 1);
    dst[n - 1] = '\0';
  }
  return dst;
}

}  // namespace supple::api
