// The sites and geoms that tendons and the sensors in lanes read. A muscle model has hundreds of
// sites, and needs the axes of almost none.
#pragma once

#include <set>

#include "engine/batch/lanes/placed_geoms.h"
#include "engine/batch/plan.h"
#include "engine/dynamics/tendon/tendon.h"

namespace supple::lanes {

template <class T>
class ListedFrames {
 public:
  explicit ListedFrames(const BatchPlan& plan) : m_(view(&plan.model)) {
    std::set<int> points;
    std::set<int> turned;
    std::set<int> geoms;
    for (int w : upTo(m_.nwrap)) {
      const int type = m_.wrap_type[w];
      if (type == mjWRAP_SITE) points.insert(m_.wrap_objid[w]);
      if (isObstacle(type)) geoms.insert(m_.wrap_objid[w]);
      // A spool's parameter is its turns, and any other obstacle's is its side site.
      if (isObstacle(type) && type != mjWRAP_SPOOL && m_.wrap_prm[w] >= 0)
        points.insert(static_cast<int>(m_.wrap_prm[w]));
    }
    const auto addObject = [&](int type, int id) {
      if (type == mjOBJ_GEOM && id >= 0 && id < m_.ngeom) geoms.insert(id);
      if (type == mjOBJ_SITE && id >= 0 && id < m_.nsite) turned.insert(id);
    };
    for (int s : upTo(m_.nsensor)) {
      if (plan.pathOf(s) != SensorPath::kInLanes || m_.sensor_type[s] == mjSENS_CONTACT) continue;
      addObject(m_.sensor_objtype[s], m_.sensor_objid[s]);
      addObject(m_.sensor_reftype[s], m_.sensor_refid[s]);
    }
    points.insert(turned.begin(), turned.end());
    points_.assign(points.begin(), points.end());
    turned_.assign(turned.begin(), turned.end());
    geoms_.assign(geoms.begin(), geoms.end());
  }

  // Even if kinematics has placed them for an output, so that their bits do not depend on that.
  void place(Data<T>& d, PlacedGeoms<T>& placed) const {
    const Mounts<T>& own = mounts(m_, d);
    for (int s : points_)
      d.site_xpos[s] = pointOnBody(d, m_.site_bodyid[s], m_.site_sameframe[s], own.site_pos[s]);
    for (int s : turned_)
      orientOnBody(d, m_.site_bodyid[s], m_.site_sameframe[s], own.site_quat[s], d.site_xmat[s]);
    for (int g : geoms_) {
      d.geom_xpos[g] = placed.placed(g).pos;
      d.geom_xmat[g] = placed[g].axes;
    }
  }

 private:
  const Model& m_;
  std::vector<int> points_, turned_, geoms_;
};

}  // namespace supple::lanes
