// Each line of a program's report is an expression, a tab and its value.
#ifndef REPORT_H_
#define REPORT_H_

#include <mujoco/mujoco.h>
#include <stdio.h>
#include <string.h>

#define NUMBER(x) printf("%s\t%.12g\n", #x, (double)(x))
#define TEXT(x) printf("%s\t%s\n", #x, (x))
#define ARRAY(x, count)         \
  _Generic(*(x), double         \
           : showDoubles, float \
           : showFloats, int    \
           : showInts, default  \
           : showBytes)(#x, x, count)

#define DEFINE_SHOW(name, Type)                                                          \
  static inline void name(const char* label, const void* values, long count) {           \
    printf("%s\t", label);                                                               \
    for (long i = 0; i < count; i++) printf("%.12g ", (double)((const Type*)values)[i]); \
    printf("\n");                                                                        \
  }
DEFINE_SHOW(showDoubles, double)
DEFINE_SHOW(showFloats, float)
DEFINE_SHOW(showInts, int)
DEFINE_SHOW(showBytes, mjtByte)

static inline const char* nameOf(mjsElement* element) {
  return element ? mjs_getString(mjs_getName(element)) : "(none)";
}

static inline mjModel* compiled(mjSpec* spec) {
  mjModel* m = mj_compile(spec, NULL);
  if (!m) mju_error("%s", mjs_getError(spec));
  return m;
}

static inline mjSpec* parsed(const char* xml) {
  char error[1000];
  mjSpec* spec = mj_parseXMLString(xml, NULL, error, sizeof error);
  if (!spec) mju_error("%s", error);
  return spec;
}

#endif  // REPORT_H_
