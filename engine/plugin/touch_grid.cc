// mujoco.sensor.touch_grid: the contact forces on a site's body, binned by their direction from the
// site, which looks along its -z axis.
#include "engine/data/quirks.h"
#include "engine/plugin/builtin.h"
#include "generated/api.h"

namespace supple {
namespace {

// The bins of one angle.
class Bins {
 public:
  // `fovea` narrows those in the middle.
  Bins(int count, double half_degrees, double fovea) {
    for (int i : upTo(count + 1)) {
      const double even = 2.0 * i / count - 1;
      edges_.push_back(std::lerp(even, std::pow(even, 5), fovea) * half_degrees * kPi / 180);
    }
  }

  int64_t count() const { return std::ssize(edges_) - 1; }
  // -1 if it is out of view.
  int64_t of(double angle) const {
    const int64_t bin = std::ranges::lower_bound(edges_, angle) - edges_.begin() - 1;
    return bin < count() ? bin : -1;
  }

 private:
  std::vector<double> edges_;
};

struct Layout {
  explicit Layout(const Config& config) {
    constexpr double kMostCells = 1e7;
    const double wanted = config.number("nchannel").value_or(0);
    if (wanted < 0 || wanted > 6) fail("nchannel must be from 1 to 6");
    const auto [across, up] = config.requiredPair("size");
    if (min(across, up) < 1 || across * up > kMostCells) {
      fail("size must be positive, and give at most {} cells", kMostCells);
    }
    channels = std::max(static_cast<int>(wanted), 1);
    columns = static_cast<int>(across);
    rows = static_cast<int>(up);
  }

  int channels, columns, rows;
};

class TouchGrid {
 public:
  TouchGrid(const Model& m, int instance) {
    const Config config{*raw(m), instance};
    const Layout layout(config);
    const auto [width, height] = config.requiredPair("fov");
    const double fovea = config.number("gamma").value_or(0);
    if (min(width, height) <= 0 || width > 180 || height > 90) {
      fail("fov must be positive, and at most 180 and 90 degrees");
    }
    if (fovea < 0 || fovea > 1) fail("gamma must be from 0 to 1");
    channels_ = layout.channels;
    bins_ = {Bins(layout.columns, width, fovea), Bins(layout.rows, height, fovea)};
    for (int s : upTo(m.nsensor)) {
      if (m.sensor_plugin[s] != instance) continue;
      if (m.sensor_objtype[s] != mjOBJ_SITE || m.sensor_objid[s] < 0)
        fail("sensor {} must be on a site", s);
      sensors_.push_back(s);
    }
  }

  void compute(const Model& m, WorldData& d) const {
    for (int s : sensors_) {
      double* image = d.sensordata + m.sensor_adr[s];
      std::fill_n(image, m.sensor_dim[s], 0.0);
      for (int c : upTo(d.ncon)) addContact(m, d, m.sensor_objid[s], c, image);
    }
  }

 private:
  void addContact(const Model& m, const WorldData& d, int site, int id, double* image) const {
    const mjContact& contact = d.contact[id];
    const auto bodyOf = [&](int geom) { return geom < 0 ? -1 : m.geom_bodyid[geom]; };
    const int own = m.body_weldid[m.site_bodyid[site]];
    const auto isOwn = [&](int body) { return body >= 0 && m.body_weldid[body] == own; };
    const int first = bodyOf(contact.geom[0]), second = bodyOf(contact.geom[1]);
    if (!isOwn(first) && !isOwn(second)) return;

    const Mat3d& axes = d.site_xmat[site];
    const Vec3d p = axes.toLocal(Vec3d::load(contact.pos) - d.site_xpos[site]);
    const int64_t column = bins_[0].of(atan2(p.x, -p.z));
    const int64_t row = bins_[1].of(atan2(p.y, std::hypot(p.x, p.z)));
    if (column < 0 || row < 0) return;

    // The force on the site's body. MuJoCo 3.12 takes the sign from the ids of the bodies, though
    // a contact's direction goes by the types of the geoms.
    const bool reversed = hasQuirk(m.opt, quirk::kTouchGridSignByIds)
                              ? own < std::max(first, second)
                              : !isOwn(second);
    double wrench[6];
    api::mj_contactForce(raw(m), raw(d), id, wrench);
    for (int channel : upTo(channels_)) {
      const Vec3d load = Mat3d::load(contact.frame).toLocal(Vec3d::load(wrench + channel / 3 * 3));
      const double part = dot(axes.column((channel + 2) % 3), load);  // z, x, y
      image[(channel * bins_[1].count() + row) * bins_[0].count() + column] +=
          reversed ? -part : part;
    }
  }

  int channels_;
  std::vector<Bins> bins_;  // of azimuth and elevation
  std::vector<int> sensors_;
};

}  // namespace

mjpPlugin touchGridPlugin() {
  static constexpr const char* kKeys[] = {"nchannel", "size", "fov", "gamma"};
  mjpPlugin plugin = describePlugin<TouchGrid>("mujoco.sensor.touch_grid", kKeys, mjPLUGIN_SENSOR);
  plugin.needstage = mjSTAGE_ACC;
  plugin.nsensordata = [](const mjModel* m, int instance, int) {
    const Layout layout({*m, instance});
    return layout.channels * layout.columns * layout.rows;
  };
  return plugin;
}

}  // namespace supple
