#include "compiler/edit/settings.h"

#include "compiler/elements/tables.h"
#include "engine/data/field.h"

namespace supple {
namespace {

// Calls visit(tag, name, the span of its numbers in each of the specs).
template <class Visit>
void forEachSetting(mjSpec& a, mjSpec& b, mjSpec& c, Visit visit) {
  const auto one = [&](const char* tag, const char* name, auto locate, size_t count = 1) {
    visit(tag, name, std::span(locate(a), count), std::span(locate(b), count),
          std::span(locate(c), count));
  };
  for (const Field& field : fieldsOf<mjOption>()) {
    const auto as = [&]<class T>(T) {
      const auto locate = [&](mjSpec& s) {
        return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(&s.option) + field.offset);
      };
      const std::string_view name = field.name;
      const bool bits = name.ends_with("flags") || name == "disableactuator";
      one(bits ? "flag" : "option", field.name, locate, field.width);
    };
    if (field.type == FieldType::kDouble) as(double{});
    if (field.type == FieldType::kInt) as(int{});
  }
  for (const auto& size : {std::pair("nkey", &mjSpec::nkey),
                           {"nuserdata", &mjSpec::nuserdata},
                           {"nuser_body", &mjSpec::nuser_body},
                           {"nuser_jnt", &mjSpec::nuser_jnt},
                           {"nuser_geom", &mjSpec::nuser_geom},
                           {"nuser_site", &mjSpec::nuser_site},
                           {"nuser_cam", &mjSpec::nuser_cam},
                           {"nuser_tendon", &mjSpec::nuser_tendon},
                           {"nuser_actuator", &mjSpec::nuser_actuator},
                           {"nuser_sensor", &mjSpec::nuser_sensor}}) {
    one("size", size.first, [&](mjSpec& s) { return &(s.*size.second); });
  }
  one("size", "memory", [](mjSpec& s) { return &s.memory; });
  one("map", "znear", [](mjSpec& s) { return &s.visual.map.znear; });
  one("map", "zfar", [](mjSpec& s) { return &s.visual.map.zfar; });
  one("global", "realtime", [](mjSpec& s) { return &s.visual.global.realtime; });
}

}  // namespace

Merge mergeRule(std::string_view tag, std::string_view name) {
  if (tag == "compiler" || tag == "lengthrange") return Merge::kNever;
  if (tag == "flag" || name == "actuatorgroupdisable") return Merge::kUnion;
  if (name == "timestep" || name.ends_with("tolerance") || name == "znear" || name == "realtime")
    return Merge::kLeast;
  if (tag == "size" || name.ends_with("iterations") || name == "sdf_initpoints" || name == "zfar")
    return Merge::kGreatest;
  return tag == "option" ? Merge::kMustAgree : Merge::kNever;
}

void reconcileSettings(Spec& target, const Spec& attached) {
  const mjtConflict policy = target.compiler.conflict;
  mjSpec merged = target, child = attached;
  const auto reconcile = [&](const char* tag, const char* name, auto ours, auto theirs,
                             auto initial) {
    using std::ranges::equal;
    const auto isGiven = [&](const Spec& spec, auto values) {
      return !equal(values, initial) || spec.settings.contains({tag, name});
    };
    if (equal(theirs, ours) || !isGiven(attached, theirs)) return;
    const Merge rule = mergeRule(tag, name);
    const bool both = isGiven(target, ours), merges = policy == mjCONFLICT_MERGE;
    if (rule == Merge::kUnion) {
      if (merges) ours[0] = static_cast<int>(ours[0]) | static_cast<int>(theirs[0]);
    } else if (both && (!merges || rule == Merge::kMustAgree)) {
      const std::string problem = fmt::format("the attached model sets {} differently", name);
      if (policy != mjCONFLICT_WARNING) throwError(problem);
      reportWarning(problem + ", and this one's is kept");
    } else if (merges && (!both || (rule == Merge::kLeast) == (theirs[0] < ours[0]))) {
      std::ranges::copy(theirs, ours.begin());
    }
  };
  forEachSetting(merged, child, *makeSpec(), reconcile);
  static_cast<mjSpec&>(target) = merged;
}

}  // namespace supple
