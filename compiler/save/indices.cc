// The engine trusts a model's indices, so those of a loaded one are checked here.
#include "compiler/save/save.h"
#include "engine/collision/shape/hull.h"
#include "engine/data/field.h"
#include "engine/data/flex_material.h"
#include "engine/data/history.h"
#include "engine/data/names.h"
#include "engine/data/spring_state.h"
#include "engine/plugin/registry.h"

namespace supple {
namespace {

using Ints = int* mjModel::*;

class IndexChecker {
 public:
  explicit IndexChecker(const mjModel& m) : m_(m) {}

  // Each check relies on those before it.
  void checkAll() const {
    checkIds();
    checkRuns();
    checkTexts();
    checkTree();
    checkAssets();
    checkReferences();
    checkSpringBones();
    for (int64_t tendon : upTo(m_.ntendon)) checkTendon(tendon);
    for (int64_t mesh : upTo(m_.nmesh)) checkMesh(mesh);
    for (int64_t image : upTo(m_.nmeshimage)) checkMeshImage(image);
    for (int64_t flex : upTo(m_.nflex)) checkFlex(flex);
  }

 private:
  const Field& fieldOf(const void* member) const {
    const size_t offset = static_cast<const char*>(member) - reinterpret_cast<const char*>(&m_);
    return *std::ranges::find(fieldsOf<mjModel>(), offset, &Field::offset);
  }

  int64_t sizeOf(Ints array) const {
    return static_cast<int64_t>(fieldOf(&(m_.*array)).bytes(m_) / sizeof(int));
  }

  template <class Member>
  void expect(bool holds, Member member, int64_t index) const {
    if (!holds) fail("{}[{}] is out of range", fieldOf(&(m_.*member)).name, index);
  }

  // Entries `first` to `first + count` of the array are at least `least`, and below `end`.
  void within(Ints array, int64_t first, int64_t count, int64_t least, int64_t end) const {
    expect(count == 0 || (first >= 0 && count > 0 && first + count <= sizeOf(array)), array, first);
    for (int64_t i = first; i < first + count; i++)
      expect((m_.*array)[i] >= least && (m_.*array)[i] < end, array, i);
  }

  void ids(std::initializer_list<Ints> arrays, int64_t end, int64_t least = 0) const {
    for (Ints array : arrays) within(array, 0, sizeOf(array), least, end);
  }

  void span(Ints starts, int64_t i, int64_t count, int64_t total) const {
    const int64_t start = (m_.*starts)[i];
    expect(count == 0 || (start >= 0 && count > 0 && count <= total - start), starts, i);
  }

  void runs(Ints starts, Ints counts, int64_t total) const {
    for (int64_t i : upTo(sizeOf(starts))) span(starts, i, (m_.*counts)[i], total);
  }

  int64_t countOf(int type) const {
    if (type == mjOBJ_DOF) return m_.nv;
    return namedKind(type) ? m_.*namedKind(type)->count : 0;
  }

  void checkIds() const {
    using M = mjModel;
    ids({&M::body_parentid, &M::body_rootid, &M::body_weldid, &M::jnt_bodyid, &M::dof_bodyid,
         &M::geom_bodyid, &M::site_bodyid, &M::cam_bodyid, &M::light_bodyid, &M::flex_nodebodyid,
         &M::skin_bonebodyid},
        m_.nbody);
    ids({&M::cam_targetbodyid, &M::light_targetbodyid, &M::flex_vertbodyid}, m_.nbody, -1);
    ids({&M::body_mocapid}, m_.nmocap, -1);
    ids({&M::body_treeid, &M::tendon_treeid}, m_.ntree, -1);
    ids({&M::dof_treeid}, m_.ntree);
    ids({&M::tendon_treenum}, m_.ntree + 1);
    ids({&M::dof_jntid}, m_.njnt);
    ids({&M::pair_geom1, &M::pair_geom2}, m_.ngeom);
    ids({&M::jnt_actuatorid, &M::tendon_actuatorid}, m_.nactuator, -2);
    ids({&M::body_plugin, &M::geom_plugin, &M::actuator_plugin, &M::sensor_plugin}, m_.nplugin, -1);
    ids({&M::geom_matid, &M::site_matid, &M::flex_matid, &M::skin_matid, &M::tendon_matid}, m_.nmat,
        -1);
    ids({&M::site_dataid}, m_.nmesh, -1);
    ids({&M::cap_tendonid}, m_.ntendon);
    ids({&M::jnt_plasticadr, &M::tendon_plasticadr, &M::flex_plasticadr}, m_.nplastic, -1);
    ids({&M::tendon_slipadr}, m_.nJtenslip + 1, -1);
    ids({&M::flex_celladr}, m_.nflexcell, -1);
    ids({&M::flex_cagevertadr}, m_.nflexcagevert, -1);
    ids({&M::mesh_paintimage}, m_.nmeshimage, -1);
    ids({&M::mesh_hullvertadr}, m_.nmeshhullvert, -1);
    ids({&M::tex_contenttypeadr}, m_.npaths, -1);
    ids({&M::mat_texid, &M::light_texid}, m_.ntex, -1);
    ids({&M::B_colind, &M::M_colind, &M::D_colind, &M::ten_J_colind, &M::flexedge_J_colind,
         &M::flexvert_J_colind},
        m_.nv);
    ids({&M::dof_Madr, &M::mapM2M}, m_.nM);
    ids({&M::mapM2D}, m_.nC, -1);
    ids({&M::mapD2M}, m_.nD);
    ids({&M::oct_child}, m_.noct, -1);
    ids({&M::flex_vertedge}, m_.nflexedge);

    ids({&M::jnt_type}, mjJNT_HINGE + 1);
    ids({&M::geom_type, &M::site_type}, mjNGEOMTYPES);
    ids({&M::geom_condim, &M::pair_dim, &M::flex_condim}, 7, 1);
    ids({&M::flex_dim}, 4, 1);
    ids({&M::flex_interp}, 3, -2);
    ids({&M::cam_resolution}, INT32_MAX);
    ids({&M::tex_type}, mjTEXTURE_SKYBOX + 1);
    ids({&M::eq_type}, mjEQ_FLEXSTRAIN + 1);
    ids({&M::wrap_type}, mjWRAP_SPOOL + 1);
    ids({&M::actuator_dyntype}, mjDYN_USER + 1);
    ids({&M::actuator_gaintype}, mjGAIN_USER + 1);
    ids({&M::actuator_biastype}, mjBIAS_USER + 1);
    ids({&M::sensor_type}, mjSENS_USER + 1);
  }

  void checkRuns() const {
    using M = mjModel;
    runs(&M::body_jntadr, &M::body_jntnum, m_.njnt);
    runs(&M::body_dofadr, &M::body_dofnum, m_.nv);
    runs(&M::body_geomadr, &M::body_geomnum, m_.ngeom);
    runs(&M::body_bvhadr, &M::body_bvhnum, m_.nbvh);
    runs(&M::tree_bodyadr, &M::tree_bodynum, m_.nbody);
    runs(&M::tree_dofadr, &M::tree_dofnum, m_.nv);
    runs(&M::flex_nodeadr, &M::flex_nodenum, m_.nflexnode);
    runs(&M::flex_vertadr, &M::flex_vertnum, m_.nflexvert);
    runs(&M::flex_edgeadr, &M::flex_edgenum, m_.nflexedge);
    runs(&M::flex_elemadr, &M::flex_elemnum, m_.nflexelem);
    runs(&M::flex_evpairadr, &M::flex_evpairnum, m_.nflexevpair);
    runs(&M::flex_bvhadr, &M::flex_bvhnum, m_.nbvh);
    runs(&M::flex_vertedgeadr, &M::flex_vertedgenum, 2 * m_.nflexedge);
    runs(&M::flexedge_J_rowadr, &M::flexedge_J_rownnz, m_.nJfe);
    runs(&M::flexvert_J_rowadr, &M::flexvert_J_rownnz, 2 * m_.nJfv);
    runs(&M::mesh_vertadr, &M::mesh_vertnum, m_.nmeshvert);
    runs(&M::mesh_faceadr, &M::mesh_facenum, m_.nmeshface);
    runs(&M::mesh_normaladr, &M::mesh_normalnum, m_.nmeshnormal);
    runs(&M::mesh_texcoordadr, &M::mesh_texcoordnum, m_.nmeshtexcoord);
    runs(&M::mesh_bvhadr, &M::mesh_bvhnum, m_.nbvh);
    runs(&M::mesh_ridgeadr, &M::mesh_ridgenum, m_.nmeshridge);
    runs(&M::mesh_octadr, &M::mesh_octnum, m_.noct);
    runs(&M::mesh_polyadr, &M::mesh_polynum, m_.nmeshpoly);
    runs(&M::mesh_polyvertadr, &M::mesh_polyvertnum, m_.nmeshpolyvert);
    runs(&M::mesh_polymapadr, &M::mesh_polymapnum, m_.nmeshpolymap);
    runs(&M::skin_vertadr, &M::skin_vertnum, m_.nskinvert);
    runs(&M::skin_faceadr, &M::skin_facenum, m_.nskinface);
    runs(&M::skin_boneadr, &M::skin_bonenum, m_.nskinbone);
    runs(&M::skin_bonevertadr, &M::skin_bonevertnum, m_.nskinbonevert);
    runs(&M::tendon_adr, &M::tendon_num, m_.nwrap);
    runs(&M::tendon_capadr, &M::tendon_capnum, m_.ncap);
    runs(&M::ten_J_rowadr, &M::ten_J_rownnz, m_.nJten);
    runs(&M::actuator_ctrladr, &M::actuator_ctrlnum, m_.nu);
    runs(&M::actuator_outadr, &M::actuator_outnum, m_.nout);
    runs(&M::actuator_actadr, &M::actuator_actnum, m_.na);
    runs(&M::sensor_adr, &M::sensor_dim, m_.nsensordata);
    runs(&M::plugin_stateadr, &M::plugin_statenum, m_.npluginstate);
    runs(&M::numeric_adr, &M::numeric_size, m_.nnumericdata);
    runs(&M::text_adr, &M::text_size, m_.ntextdata);
    runs(&M::tuple_adr, &M::tuple_size, m_.ntupledata);
    runs(&M::B_rowadr, &M::B_rownnz, m_.nB);
    runs(&M::M_rowadr, &M::M_rownnz, m_.nC);
    runs(&M::D_rowadr, &M::D_rownnz, m_.nD);
  }

  void checkTexts() const {
    using M = mjModel;
    for (const Field& field : fieldsOf<M>()) {
      if (field.type != FieldType::kChar || field.bytes(m_) == 0) continue;
      if (field.pointerIn(&m_)[field.bytes(m_) - 1] != std::byte{})
        fail("{} has no end", field.name);
    }
    int64_t objects = 0;
    for (const NamedKind& kind : namedKinds()) {
      ids({kind.addresses}, m_.nnames);
      objects += m_.*kind.count;
    }
    expect(m_.nbody > 0, &M::nbody, 0);
    expect(m_.nnames_map >= 2 * objects, &M::nnames_map, 0);
    ids({&M::mesh_pathadr, &M::skin_pathadr, &M::hfield_pathadr, &M::tex_pathadr}, m_.npaths, -1);
    ids({&M::plugin_attradr}, m_.npluginattr);
    for (int64_t p : upTo(m_.nplugin)) {
      const char *first = m_.plugin_attr + m_.plugin_attradr[p],
                 *end = m_.plugin_attr + m_.npluginattr;
      expect(std::count(first, end, '\0') >= pluginAtSlot(m_.plugin[p])->nattribute,
             &M::plugin_attradr, p);
    }
  }

  // Parents come first, so that each walk to the root ends.
  void checkTree() const {
    using M = mjModel;
    for (int64_t b : upTo(m_.nbody)) within(&M::body_parentid, b, 1, 0, std::max(b, int64_t{1}));
    for (int64_t j : upTo(m_.njnt)) {
      span(&M::jnt_qposadr, j, positionCount(m_.jnt_type[j]), m_.nq);
      span(&M::jnt_dofadr, j, dofCount(m_.jnt_type[j]), m_.nv);
    }
    for (int64_t i : upTo(m_.nv)) {
      within(&M::dof_parentid, i, 1, -1, i);
      within(&M::dof_simplenum, i, 1, 0, m_.nv - i + 1);
      within(&M::D_diag, i, 1, 0, m_.D_rownnz[i]);
      within(&M::M_rownnz, i, 1, 1, i + 2);
      within(&M::M_colind, m_.M_rowadr[i], m_.M_rownnz[i], 0, i + 1);
    }
  }

  void checkAssets() const {
    using M = mjModel;
    ids({&M::hfield_nrow, &M::hfield_ncol}, INT32_MAX, 2);
    for (int64_t h : upTo(m_.nhfield))
      span(&M::hfield_adr, h, int64_t{m_.hfield_nrow[h]} * m_.hfield_ncol[h], m_.nhfielddata);
    ids({&M::tex_nchannel}, INT32_MAX, 1);
    for (int64_t t : upTo(m_.ntex)) {
      const bool only_named = m_.tex_adr[t] == -1;
      for (Ints side : {&M::tex_width, &M::tex_height})
        within(side, t, 1, only_named ? 0 : 1, only_named ? 1 : INT32_MAX);
      if (only_named) continue;
      const int64_t pixels = int64_t{m_.tex_width[t]} * m_.tex_height[t];
      expect(m_.tex_adr[t] >= 0 && pixels <= (m_.ntexdata - m_.tex_adr[t]) / m_.tex_nchannel[t],
             &M::tex_adr, t);
    }
    for (int64_t s : upTo(m_.nskin)) {
      const int64_t vertices = m_.skin_vertnum[s];
      if (m_.skin_texcoordadr[s] != -1) span(&M::skin_texcoordadr, s, vertices, m_.nskintexvert);
      within(&M::skin_face, int64_t{3} * m_.skin_faceadr[s], int64_t{3} * m_.skin_facenum[s], 0,
             vertices);
      for (int b : run(m_.skin_boneadr[s], m_.skin_bonenum[s]))
        within(&M::skin_bonevertid, m_.skin_bonevertadr[b], m_.skin_bonevertnum[b], 0, vertices);
    }
  }

  // Ids whose kind another array gives.
  void checkReferences() const {
    using M = mjModel;
    for (int64_t g : upTo(m_.ngeom)) {
      const int type = m_.geom_type[g];
      const bool needed = type == mjGEOM_HFIELD || type == mjGEOM_MESH || type == mjGEOM_SDF;
      within(&M::geom_dataid, g, 1, needed ? 0 : -1, type == mjGEOM_HFIELD ? m_.nhfield : m_.nmesh);
    }
    for (int64_t e : upTo(m_.neq)) {
      const int type = m_.eq_type[e];
      const int64_t count = type == mjEQ_JOINT               ? m_.njnt
                            : type == mjEQ_TENDON            ? m_.ntendon
                            : type >= mjEQ_FLEX              ? m_.nflex
                            : m_.eq_objtype[e] == mjOBJ_SITE ? m_.nsite
                                                             : m_.nbody;
      within(&M::eq_obj1id, e, 1, 0, count);
      within(&M::eq_obj2id, e, 1, type <= mjEQ_WELD ? 0 : -1, count);
    }
    for (int64_t w : upTo(m_.nwrap)) {
      const int type = m_.wrap_type[w];
      if (type <= mjWRAP_NONE || type == mjWRAP_PULLEY) continue;
      within(&M::wrap_objid, w, 1, 0,
             type == mjWRAP_JOINT  ? m_.njnt
             : type == mjWRAP_SITE ? m_.nsite
                                   : m_.ngeom);
      if (type == mjWRAP_SPHERE || type == mjWRAP_CYLINDER)  // its side site
        expect(m_.wrap_prm[w] >= -1 && m_.wrap_prm[w] < static_cast<double>(m_.nsite), &M::wrap_prm,
               w);
    }
    for (int64_t a : upTo(m_.nactuator)) {
      const int type = m_.actuator_trntype[a];
      const bool on_site = type == mjTRN_SITE || type == mjTRN_SLIDERCRANK ||
                           (type == mjTRN_SO3 && m_.actuator_trnid[2 * a + 1] >= 0);
      within(&M::actuator_trnid, 2 * a, 1, 0,
             on_site                ? m_.nsite
             : type == mjTRN_TENDON ? m_.ntendon
             : type == mjTRN_BODY   ? m_.nbody
                                    : m_.njnt);
      within(&M::actuator_trnid, 2 * a + 1, 1, type == mjTRN_SLIDERCRANK ? 0 : -1, m_.nsite);
      checkHistory(&M::actuator_historyadr, a, m_.actuator_history[2 * a], m_.actuator_ctrlnum[a]);
    }
    for (int64_t s : upTo(m_.nsensor)) {
      within(&M::sensor_objid, s, 1, m_.sensor_type[s] < mjSENS_CONTACT ? 0 : -1,
             countOf(m_.sensor_objtype[s]));
      within(&M::sensor_refid, s, 1, -1, countOf(m_.sensor_reftype[s]));
      checkHistory(&M::sensor_historyadr, s, m_.sensor_history[2 * s], m_.sensor_dim[s]);
    }
    for (int64_t i : upTo(m_.ntupledata))
      within(&M::tuple_objid, i, 1, 0, countOf(m_.tuple_objtype[i]));
  }

  void checkHistory(Ints starts, int64_t id, int64_t samples, int64_t width) const {
    if (samples > 0 || (m_.*starts)[id] >= 0)
      span(starts, id, History::sizeFor(std::max(samples, int64_t{1}), width), m_.nhistory);
  }

  // Geoms lie between sites, an idler has a side site, and a spool a joint.
  void checkTendon(int64_t t) const {
    using M = mjModel;
    const int first = m_.tendon_adr[t], last = first + m_.tendon_num[t] - 1;
    const auto isGeom = [&](int w) { return m_.wrap_type[w] > mjWRAP_SITE; };
    for (int w : run(first, m_.tendon_num[t])) {
      if (!isGeom(w)) continue;
      expect(w > first && w < last && m_.wrap_type[w - 1] >= mjWRAP_SITE &&
                 m_.wrap_type[w + 1] >= mjWRAP_SITE,
             &M::wrap_type, w);
      if (m_.wrap_type[w] == mjWRAP_SPOOL) {
        expect(!isGeom(w - 1) && m_.body_jntnum[m_.geom_bodyid[m_.wrap_objid[w]]] > 0,
               &M::wrap_type, w);
      } else if (isGeom(w - 1) || isGeom(w + 1)) {
        expect(m_.wrap_prm[w] >= 0, &M::wrap_prm, w);
      }
    }
    const int64_t bends = m_.tendon_capnum[t];
    expect(bends <= mjMAXCAPBEND, &M::tendon_capnum, t);
    span(&M::tendon_slipadr, t, bends * m_.ten_J_rownnz[t], m_.nJtenslip);
    within(&M::cap_tendonid, m_.tendon_capadr[t], bends, t, t + 1);
    span(&M::tendon_plasticadr, t, m_.tendon_plasticadr[t] < 0 ? 0 : 2, m_.nplastic);
  }

  void checkSpringBones() const {
    using M = mjModel;
    ids({&M::springbone_bodyid, &M::springnode_bodyid}, m_.nbody, 1);
    ids({&M::springcollider_geomid}, m_.ngeom);
    ids({&M::springchain_boneid}, m_.nspringbone);
    ids({&M::springbone_nodenum, &M::springchain_nodenum}, m_.nspringnode + 1, 1);
    runs(&M::springbone_nodeadr, &M::springbone_nodenum, m_.nspringnode);
    runs(&M::springbone_collideradr, &M::springbone_collidernum, m_.nspringcollider);
    for (int64_t bone : upTo(m_.nspringbone)) {
      const int64_t root = m_.springbone_nodeadr[bone], count = m_.springbone_nodenum[bone];
      span(&M::springbone_historyadr, bone, springStateSize(count), m_.nhistory);
      within(&M::springnode_parentid, root, 1, -1, 0);
      for (int64_t n : run(root, count)) {
        if (n != root) within(&M::springnode_parentid, n, 1, root, n);
        if (m_.springnode_aimid[n] != -1) within(&M::springnode_aimid, n, 1, n + 1, root + count);
      }
    }
    for (int64_t chain : upTo(m_.nspringchain)) {
      const int64_t bone = m_.springchain_boneid[chain], root = m_.springbone_nodeadr[bone];
      within(&M::springchain_nodeadr, chain, 1, root + 1,
             root + m_.springbone_nodenum[bone] - m_.springchain_nodenum[chain] + 1);
    }
  }

  void checkMeshImage(int64_t id) const {
    using M = mjModel;
    const int* row = m_.mesh_image + 3 * id;
    within(&M::mesh_image, 3 * id, 2, 1, INT32_MAX);
    within(&M::mesh_image, 3 * id + 2, 1, 0, m_.nmeshpixel - int64_t{row[0]} * row[1] + 1);
  }

  void checkMesh(int64_t id) const {
    using M = mjModel;
    const int64_t vertices = m_.mesh_vertnum[id], faces = m_.mesh_facenum[id];
    within(&M::mesh_vertnum, id, 1, 4, INT32_MAX);
    within(&M::mesh_bvhnum, id, 1, 1, INT32_MAX);
    const int64_t corner = int64_t{3} * m_.mesh_faceadr[id];
    within(&M::mesh_face, corner, 3 * faces, 0, vertices);
    within(&M::mesh_facenormal, corner, 3 * faces, 0, m_.mesh_normalnum[id]);
    if (m_.mesh_texcoordadr[id] >= 0)
      within(&M::mesh_facetexcoord, corner, 3 * faces, 0, m_.mesh_texcoordnum[id]);
    for (int64_t n : upTo(m_.mesh_bvhnum[id])) {
      const int64_t node = m_.mesh_bvhadr[id] + n;
      within(&M::bvh_nodeid, node, 1, -1, faces);
      if (m_.bvh_nodeid[node] < 0) within(&M::bvh_child, 2 * node, 2, n + 1, m_.mesh_bvhnum[id]);
    }
    for (int p : run(m_.mesh_polyadr[id], m_.mesh_polynum[id])) {
      within(&M::mesh_polyvert, m_.mesh_polyvertadr[p], m_.mesh_polyvertnum[p], 0, vertices);
      within(&M::mesh_polyvertnum, p, 1, 0, m_.npolygonmax + 1);
    }
    for (int v : run(m_.mesh_vertadr[id], m_.mesh_vertnum[id]))
      within(&M::mesh_polymap, m_.mesh_polymapadr[v], m_.mesh_polymapnum[v], 0,
             m_.mesh_polynum[id]);
    within(&M::mesh_surface, id, 1, 0, m_.mesh_graphadr[id] < 0 ? 1 : mjSURFACE_SHEET + 1);
    if (m_.mesh_surface[id] >= mjSURFACE_SOLID)
      within(&M::mesh_obbadr, id, 1, 0, m_.nmeshobb - m_.mesh_bvhnum[id] + 1);
    if (m_.mesh_paintadr[id] != -1) within(&M::mesh_paintadr, id, 1, 0, m_.nmeshpaint - faces + 1);
    within(&M::mesh_faceridge, corner, 3 * faces, -1, m_.mesh_ridgenum[id]);
    for (int r : upTo(m_.mesh_ridgenum[id])) {
      const int64_t row = int64_t{6} * (m_.mesh_ridgeadr[id] + r);
      within(&M::mesh_ridge, row, 4, 0, vertices);
      within(&M::mesh_ridge, row + 4, 2, 0, m_.mesh_ridgenum[id]);
    }
    if (m_.mesh_graphadr[id] == -1) return;

    // In the layout that engine/collision/shape/hull.h describes.
    const int64_t start = m_.mesh_graphadr[id];
    within(&M::mesh_graph, start, 2, 1, INT32_MAX);
    const int64_t points = m_.mesh_graph[start], corners = int64_t{3} * m_.mesh_graph[start + 1];
    const int64_t neighbors = start + 2 + 2 * points, triangles = neighbors + points + corners;
    within(&M::mesh_graph, start + 2, points, 0, points + corners);
    within(&M::mesh_graph, start + 2 + points, points, 0, vertices);
    within(&M::mesh_graph, neighbors, points + corners, -1, points);
    within(&M::mesh_graph, triangles - 1, 1, -1, 0);
    within(&M::mesh_graph, triangles, corners, 0, vertices);
    within(&M::mesh_extrema, 27 * id, 27, 0, points);
    if (const int64_t row = m_.mesh_hullvertadr[id]; row >= 0) {
      within(&M::mesh_hullblk, 2 * row, 2 * points, 0, m_.nmeshhullblk + 1);
      for (int64_t at = 2 * row; at < 2 * (row + points); at += 2) {
        const int64_t first = m_.mesh_hullblk[at];
        within(&M::mesh_hullblk, at + 1, 1, first + 1, first + 1 + Hull::kMostInBlocks / kQuad);
        within(&M::mesh_hulledge_id, kQuad * first, kQuad * (m_.mesh_hullblk[at + 1] - first), 0,
               points);
      }
    }
    if (const int64_t end = triangles + corners; end < m_.nmeshgraph && m_.mesh_graph[end] < 0) {
      within(&M::mesh_graph, end, 1, -DirectionGrid::kFinest, 0);
      within(&M::mesh_graph, end + 1, DirectionGrid{-m_.mesh_graph[end]}.cellCount(), 0, points);
    }
  }

  void checkFlexMaterial(int f) const {
    using M = mjModel;
    const Model& m = view(&m_);
    const FlexMesh mesh(m, f);
    const int mode = m.flex_plasticmode[f];
    if (mesh.bends() && !mesh.is_interpolated) span(&M::flex_bendingadr, f, 1, m.nflexbending);
    const int possible = (isRod(mesh) || isPlate(m, mesh) ? kYieldsInBending : 0) |
                         (mesh.stretches() && mesh.dim > 1 ? kYieldsInStretch : 0);
    expect(!(mode & ~(mesh.is_interpolated ? 0 : possible)), &M::flex_plasticmode, f);
    if (isRod(mesh)) {
      constexpr int64_t kNumbers = sizeof(RodSegment) / sizeof(double);
      expect(mesh.element_count > 1, &M::flex_elemnum, f);
      span(&M::flex_bendingadr, f, kNumbers * mesh.element_count, m.nflexbending);
      for (const RodSegment& segment : segmentsOf(m, mesh)) {
        const bool is_joint = segment.joint >= 0 && segment.joint < static_cast<double>(m.njnt);
        expect(is_joint || segment.joint == RodSegment::kClamped ||
                   (segment.joint == RodSegment::kTwistless && mode == 0),
               &M::flex_bendingadr, f);
      }
    } else if (isPlate(m, mesh)) {
      span(&M::flex_bendingadr, f, Plate::size(m, mesh), m.nflexbending);
    }
    span(&M::flex_plasticadr, f, PlasticLayout(m, mesh).size(), m.nplastic);
  }

  void checkFlex(int64_t f) const {
    using M = mjModel;
    const int64_t dim = m_.flex_dim[f], vertices = m_.flex_vertnum[f],
                  elements = m_.flex_elemnum[f];
    const int64_t edge = int64_t{2} * m_.flex_edgeadr[f], edges = m_.flex_edgenum[f];
    within(&M::flex_elem, m_.flex_elemdataadr[f], elements * (dim + 1), 0, vertices);
    within(&M::flex_elemedge, m_.flex_elemedgeadr[f], elements * dim * (dim + 1) / 2, 0, edges);
    within(&M::flex_edge, edge, 2 * edges, 0, vertices);
    within(&M::flex_edgeflap, edge, 2 * edges, -1, vertices);
    within(&M::flex_shell, m_.flex_shelldataadr[f], dim * m_.flex_shellnum[f], 0, vertices);
    for (int64_t p : run(m_.flex_evpairadr[f], m_.flex_evpairnum[f])) {
      within(&M::flex_evpair, 2 * p, 1, 0, elements);
      within(&M::flex_evpair, 2 * p + 1, 1, 0, vertices);
    }
    within(&M::flex_stiffnessadr, f, 1, -1, m_.nflexstiffness + 1);
    within(&M::flex_bendingadr, f, 1, -1, m_.nflexbending + 1);
    checkFlexMaterial(static_cast<int>(f));
    if (m_.flex_texcoordadr[f] != -1) {
      within(&M::flex_texcoordadr, f, 1, 0, m_.nflextexcoord);
      within(&M::flex_elemtexcoord, m_.flex_elemdataadr[f], elements * (dim + 1), 0,
             m_.nflextexcoord - m_.flex_texcoordadr[f]);
    }
    if (m_.flex_interp[f] == 0)
      return within(&M::flex_vertbodyid, m_.flex_vertadr[f], vertices, 0, m_.nbody);
    within(&M::flex_cellnum, 3 * f, 3, 1, 1 << 16);
    int64_t nodes = 1;
    for (int axis : upTo(3))
      nodes *= m_.flex_cellnum[3 * f + axis] * std::abs(m_.flex_interp[f]) + 1;
    expect(nodes == m_.flex_nodenum[f], &M::flex_nodenum, f);
  }

  const mjModel& m_;
};

}  // namespace

void checkIndices(const mjModel& m) { IndexChecker(m).checkAll(); }

}  // namespace supple
