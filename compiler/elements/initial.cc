// What elements start as. NaN marks a number that has not been given.
#include <cmath>
#include <cstdlib>

#include "compiler/elements/flex.h"

namespace supple {
namespace {

template <class S>
void completeInitial(S& element) {
  if constexpr (requires { element.fromto; }) element.fromto[0] = NAN;
  if constexpr (std::is_same_v<S, mjsGeom>) element.mass = NAN;
  if constexpr (std::is_same_v<S, mjsBody>) {
    setInitialValues(kInertialAttributes, element);
    element.fullinertia[0] = NAN;
  }
  if constexpr (std::is_same_v<S, mjsJoint>) setInitialValues(kFreeJointAttributes, element);
  if constexpr (std::is_same_v<S, mjsFlex>) {
    setInitialValues(kFlexContactAttributes, element);
    setInitialValues(kFlexElasticityAttributes, element);
  }
  if constexpr (std::is_same_v<S, mjsSensor>) element.needstage = mjSTAGE_ACC;
  if constexpr (std::is_same_v<S, mjsMaterial>) element.textures->resize(mjNTEXROLE);
  if constexpr (std::is_same_v<S, mjsTexture>) element.cubefiles->resize(6);
  if constexpr (std::is_same_v<S, mjsEquality>) element.data[1] = element.data[10] = 1;
  if constexpr (std::is_same_v<S, mjsActuator>) {
    setInitialValues(variantsOf<S>().front().attributes, element);
    element.trntype = mjTRN_UNDEFINED;
  }
}

}  // namespace

template <class S>
const Owned<S>& initialValues() {
  static const Owned<S> values = [] {
    Owned<S> element;
    setInitialValues<S>(attributesOf<S>(), element);
    completeInitial<S>(element);
    return element;
  }();
  return values;
}

#define INSTANTIATE(S) template const Owned<S>& initialValues<S>()
SUPPLE_FOR_EACH_STRUCT(INSTANTIATE);
#undef INSTANTIATE

void setDefaultOptions(mjOption& options) {
  options = {};
  setInitialValues(attributesOf<mjOption>(), options);
  const char* compat = std::getenv("SUPPLE_COMPAT");
  if (!compat || !*compat || std::string_view(compat) == "none") return;
  const std::string_view release = compat;
  if (release != "3.12" && release != "4.2")
    fail("SUPPLE_COMPAT is '{}', but only 3.12 and 4.2 are known", compat);
  options.compat = release == "3.12" ? mjCOMPAT_3_12 : mjCOMPAT_4_2;
}

void setDefaultVisual(mjVisual& visual) {
  visual = {};
  forEachVisualPart(
      visual, []<class S>(const char*, S& part) { setInitialValues(attributesOf<S>(), part); });
}

std::unique_ptr<Spec> makeSpec() {
  auto spec = std::make_unique<Spec>();
  setInitialValues<mjSpec>(attributesOf<mjSpec>(), *spec);
  setInitialValues<mjSpec>(kSizeAttributes, *spec);
  setInitialValues(attributesOf<mjsCompiler>(), spec->compiler);
  setInitialValues(attributesOf<mjLROpt>(), spec->compiler.LRopt);
  setDefaultOptions(spec->option);
  setDefaultVisual(spec->visual);
  spec->stat = {NAN, NAN, NAN, NAN, {NAN}};

  const auto mainClass = []<class... S>(std::tuple<Owned<S>...>*) {
    return DefaultClass(initialValues<S>()...);
  };
  spec->classes.emplace(kMainClass, mainClass(static_cast<DefaultClass*>(nullptr)));
  spec->add<Body>(initialValues<mjsBody>()).name = "world";
  return spec;
}

}  // namespace supple
