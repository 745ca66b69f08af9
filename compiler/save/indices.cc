// The engine trusts a model's indices, so those of a loaded one are checked here.
#include "compiler/save/save.h"
#include "engine/data/field.h"
#include "engine/data/history.h"
#include "engine/data/names.h"
#include "engine/data/spring_state.h"
#include "engine/math/direction_grid.h"
#include "engine/plugin/registry.h"

namespace supple {
namespace {

using Ints = int* mjModel::*;

class IndexChecker {
 public:
  explicit IndexChecker(const mjModel& m) : m(m) {}

  // Each check relies on those before it.
  void checkAll() const {
    checkIds();
    checkRuns();
    checkTexts();
    checkTree();
    checkAssets();
    checkReferences();
    checkSpringBones();
    for (long mesh : upTo(m.nmesh)) checkMesh(mesh);
    for (long flex : upTo(m.nflex)) checkFlex(flex);
  }

 private:
  const Field& fieldOf(const void* member) const {
    const size_t offset = static_cast<const char*>(member) - reinterpret_cast<const char*>(&m);
    return *std::ranges::find(fieldsOf<mjModel>(), offset, &Field::offset);
  }

  long sizeOf(Ints array) const {
    return static_cast<long>(fieldOf(&(m.*array)).bytes(m) / sizeof(int));
  }

  template <class Member>
  void expect(bool holds, Member member, long index) const {
    if (!holds) fail("{}[{}] is out of range", fieldOf(&(m.*member)).name, index);
  }

  // Entries `first` to `first + count` of the array are at least `least`, and below `end`.
  void within(Ints array, long first, long count, long least, long end) const {
    expect(count == 0 || (first >= 0 && count > 0 && first + count <= sizeOf(array)), array, first);
    for (long i = first; i < first + count; i++)
      expect((m.*array)[i] >= least && (m.*array)[i] < end, array, i);
  }

  void ids(std::initializer_list<Ints> arrays, long end, long least = 0) const {
    for (Ints array : arrays) within(array, 0, sizeOf(array), least, end);
  }

  void span(Ints starts, long i, long count, long total) const {
    const long start = (m.*starts)[i];
    expect(count == 0 || (start >= 0 && count > 0 && count <= total - start), starts, i);
  }

  void runs(Ints starts, Ints counts, long total) const {
    for (long i : upTo(sizeOf(starts))) span(starts, i, (m.*counts)[i], total);
  }

  long countOf(int type) const {
    if (type == mjOBJ_DOF) return m.nv;
    return namedKind(type) ? m.*namedKind(type)->count : 0;
  }

  void checkIds() const {
    using M = mjModel;
    ids({&M::body_parentid, &M::body_rootid, &M::body_weldid, &M::jnt_bodyid, &M::dof_bodyid,
         &M::geom_bodyid, &M::site_bodyid, &M::cam_bodyid, &M::light_bodyid, &M::flex_nodebodyid,
         &M::skin_bonebodyid},
        m.nbody);
    ids({&M::cam_targetbodyid, &M::light_targetbodyid, &M::flex_vertbodyid}, m.nbody, -1);
    ids({&M::body_mocapid}, m.nmocap, -1);
    ids({&M::body_treeid, &M::tendon_treeid}, m.ntree, -1);
    ids({&M::dof_treeid}, m.ntree);
    ids({&M::tendon_treenum}, m.ntree + 1);
    ids({&M::dof_jntid}, m.njnt);
    ids({&M::pair_geom1, &M::pair_geom2}, m.ngeom);
    ids({&M::jnt_actuatorid, &M::tendon_actuatorid}, m.nactuator, -2);
    ids({&M::body_plugin, &M::geom_plugin, &M::actuator_plugin, &M::sensor_plugin}, m.nplugin, -1);
    ids({&M::geom_matid, &M::site_matid, &M::flex_matid, &M::skin_matid, &M::tendon_matid}, m.nmat,
        -1);
    ids({&M::mat_texid, &M::light_texid}, m.ntex, -1);
    ids({&M::B_colind, &M::M_colind, &M::D_colind, &M::ten_J_colind, &M::flexedge_J_colind,
         &M::flexvert_J_colind, &M::efm0_dofid},
        m.nv);
    ids({&M::efm0_L_colind}, m.nefm0dof);
    ids({&M::dof_Madr, &M::mapM2M}, m.nM);
    ids({&M::mapM2D}, m.nC, -1);
    ids({&M::mapD2M}, m.nD);
    ids({&M::oct_child}, m.noct, -1);
    ids({&M::flex_vertedge}, m.nflexedge);

    ids({&M::jnt_type}, mjJNT_HINGE + 1);
    ids({&M::geom_type, &M::site_type}, mjNGEOMTYPES);
    ids({&M::geom_condim, &M::pair_dim, &M::flex_condim}, 7, 1);
    ids({&M::flex_dim}, 4, 1);
    ids({&M::flex_interp}, 3, -2);
    ids({&M::cam_resolution}, INT32_MAX);
    ids({&M::tex_type}, mjTEXTURE_SKYBOX + 1);
    ids({&M::eq_type}, mjEQ_FLEXSTRAIN + 1);
    ids({&M::wrap_type}, mjWRAP_CYLINDER + 1);
    ids({&M::actuator_dyntype}, mjDYN_USER + 1);
    ids({&M::actuator_gaintype}, mjGAIN_USER + 1);
    ids({&M::actuator_biastype}, mjBIAS_USER + 1);
    ids({&M::sensor_type}, mjSENS_USER + 1);
  }

  void checkRuns() const {
    using M = mjModel;
    runs(&M::body_jntadr, &M::body_jntnum, m.njnt);
    runs(&M::body_dofadr, &M::body_dofnum, m.nv);
    runs(&M::body_geomadr, &M::body_geomnum, m.ngeom);
    runs(&M::body_bvhadr, &M::body_bvhnum, m.nbvh);
    runs(&M::tree_bodyadr, &M::tree_bodynum, m.nbody);
    runs(&M::tree_dofadr, &M::tree_dofnum, m.nv);
    runs(&M::flex_nodeadr, &M::flex_nodenum, m.nflexnode);
    runs(&M::flex_vertadr, &M::flex_vertnum, m.nflexvert);
    runs(&M::flex_edgeadr, &M::flex_edgenum, m.nflexedge);
    runs(&M::flex_elemadr, &M::flex_elemnum, m.nflexelem);
    runs(&M::flex_evpairadr, &M::flex_evpairnum, m.nflexevpair);
    runs(&M::flex_bvhadr, &M::flex_bvhnum, m.nbvh);
    runs(&M::flex_vertedgeadr, &M::flex_vertedgenum, 2 * m.nflexedge);
    runs(&M::flexedge_J_rowadr, &M::flexedge_J_rownnz, m.nJfe);
    runs(&M::flexvert_J_rowadr, &M::flexvert_J_rownnz, 2 * m.nJfv);
    runs(&M::efm0_L_rowadr, &M::efm0_L_rownnz, m.nefm0L);
    runs(&M::mesh_vertadr, &M::mesh_vertnum, m.nmeshvert);
    runs(&M::mesh_faceadr, &M::mesh_facenum, m.nmeshface);
    runs(&M::mesh_normaladr, &M::mesh_normalnum, m.nmeshnormal);
    runs(&M::mesh_texcoordadr, &M::mesh_texcoordnum, m.nmeshtexcoord);
    runs(&M::mesh_bvhadr, &M::mesh_bvhnum, m.nbvh);
    runs(&M::mesh_octadr, &M::mesh_octnum, m.noct);
    runs(&M::mesh_polyadr, &M::mesh_polynum, m.nmeshpoly);
    runs(&M::mesh_polyvertadr, &M::mesh_polyvertnum, m.nmeshpolyvert);
    runs(&M::mesh_polymapadr, &M::mesh_polymapnum, m.nmeshpolymap);
    runs(&M::skin_vertadr, &M::skin_vertnum, m.nskinvert);
    runs(&M::skin_faceadr, &M::skin_facenum, m.nskinface);
    runs(&M::skin_boneadr, &M::skin_bonenum, m.nskinbone);
    runs(&M::skin_bonevertadr, &M::skin_bonevertnum, m.nskinbonevert);
    runs(&M::tendon_adr, &M::tendon_num, m.nwrap);
    runs(&M::ten_J_rowadr, &M::ten_J_rownnz, m.nJten);
    runs(&M::actuator_ctrladr, &M::actuator_ctrlnum, m.nu);
    runs(&M::actuator_outadr, &M::actuator_outnum, m.nout);
    runs(&M::actuator_actadr, &M::actuator_actnum, m.na);
    runs(&M::sensor_adr, &M::sensor_dim, m.nsensordata);
    runs(&M::plugin_stateadr, &M::plugin_statenum, m.npluginstate);
    runs(&M::numeric_adr, &M::numeric_size, m.nnumericdata);
    runs(&M::text_adr, &M::text_size, m.ntextdata);
    runs(&M::tuple_adr, &M::tuple_size, m.ntupledata);
    runs(&M::B_rowadr, &M::B_rownnz, m.nB);
    runs(&M::M_rowadr, &M::M_rownnz, m.nC);
    runs(&M::D_rowadr, &M::D_rownnz, m.nD);
  }

  void checkTexts() const {
    using M = mjModel;
    for (const Field& field : fieldsOf<M>()) {
      if (field.type != FieldType::kChar || field.bytes(m) == 0) continue;
      if (field.pointerIn(&m)[field.bytes(m) - 1] != std::byte{}) fail("{} has no end", field.name);
    }
    long objects = 0;
    for (const NamedKind& kind : namedKinds()) {
      ids({kind.addresses}, m.nnames);
      objects += m.*kind.count;
    }
    expect(m.nbody > 0, &M::nbody, 0);
    expect(m.nnames_map >= 2 * objects, &M::nnames_map, 0);
    ids({&M::mesh_pathadr, &M::skin_pathadr, &M::hfield_pathadr, &M::tex_pathadr}, m.npaths, -1);
    ids({&M::plugin_attradr}, m.npluginattr);
    for (long p : upTo(m.nplugin)) {
      const char *first = m.plugin_attr + m.plugin_attradr[p], *end = m.plugin_attr + m.npluginattr;
      expect(std::count(first, end, '\0') >= pluginAtSlot(m.plugin[p])->nattribute,
             &M::plugin_attradr, p);
    }
  }

  // Parents come first, so that each walk to the root ends.
  void checkTree() const {
    using M = mjModel;
    for (long b : upTo(m.nbody)) within(&M::body_parentid, b, 1, 0, std::max(b, 1L));
    for (long j : upTo(m.njnt)) {
      span(&M::jnt_qposadr, j, positionCount(m.jnt_type[j]), m.nq);
      span(&M::jnt_dofadr, j, dofCount(m.jnt_type[j]), m.nv);
    }
    for (long i : upTo(m.nv)) {
      within(&M::dof_parentid, i, 1, -1, i);
      within(&M::dof_simplenum, i, 1, 0, m.nv - i + 1);
      within(&M::D_diag, i, 1, 0, m.D_rownnz[i]);
      within(&M::M_rownnz, i, 1, 1, i + 2);
      within(&M::M_colind, m.M_rowadr[i], m.M_rownnz[i], 0, i + 1);
    }
  }

  void checkAssets() const {
    using M = mjModel;
    ids({&M::hfield_nrow, &M::hfield_ncol}, INT32_MAX, 2);
    for (long h : upTo(m.nhfield))
      span(&M::hfield_adr, h, long{m.hfield_nrow[h]} * m.hfield_ncol[h], m.nhfielddata);
    ids({&M::tex_width, &M::tex_height, &M::tex_nchannel}, INT32_MAX, 1);
    for (long t : upTo(m.ntex)) {
      const long pixels = long{m.tex_width[t]} * m.tex_height[t];
      expect(m.tex_adr[t] >= 0 && pixels <= (m.ntexdata - m.tex_adr[t]) / m.tex_nchannel[t],
             &M::tex_adr, t);
    }
    for (long s : upTo(m.nskin)) {
      const long vertices = m.skin_vertnum[s];
      if (m.skin_texcoordadr[s] != -1) span(&M::skin_texcoordadr, s, vertices, m.nskintexvert);
      within(&M::skin_face, 3L * m.skin_faceadr[s], 3L * m.skin_facenum[s], 0, vertices);
      for (int b : run(m.skin_boneadr[s], m.skin_bonenum[s]))
        within(&M::skin_bonevertid, m.skin_bonevertadr[b], m.skin_bonevertnum[b], 0, vertices);
    }
  }

  // Ids whose kind another array gives.
  void checkReferences() const {
    using M = mjModel;
    for (long g : upTo(m.ngeom)) {
      const int type = m.geom_type[g];
      const bool needed = type == mjGEOM_HFIELD || type == mjGEOM_MESH || type == mjGEOM_SDF;
      within(&M::geom_dataid, g, 1, needed ? 0 : -1, type == mjGEOM_HFIELD ? m.nhfield : m.nmesh);
    }
    for (long e : upTo(m.neq)) {
      const int type = m.eq_type[e];
      const long count = type == mjEQ_JOINT              ? m.njnt
                         : type == mjEQ_TENDON           ? m.ntendon
                         : type >= mjEQ_FLEX             ? m.nflex
                         : m.eq_objtype[e] == mjOBJ_SITE ? m.nsite
                                                         : m.nbody;
      within(&M::eq_obj1id, e, 1, 0, count);
      within(&M::eq_obj2id, e, 1, type <= mjEQ_WELD ? 0 : -1, count);
    }
    for (long w : upTo(m.nwrap)) {
      const int type = m.wrap_type[w];
      if (type <= mjWRAP_NONE || type == mjWRAP_PULLEY) continue;
      within(&M::wrap_objid, w, 1, 0,
             type == mjWRAP_JOINT  ? m.njnt
             : type == mjWRAP_SITE ? m.nsite
                                   : m.ngeom);
      if (type > mjWRAP_SITE)  // its side site
        expect(m.wrap_prm[w] >= -1 && m.wrap_prm[w] < static_cast<double>(m.nsite), &M::wrap_prm,
               w);
    }
    for (long a : upTo(m.nactuator)) {
      const int type = m.actuator_trntype[a];
      const bool on_site = type == mjTRN_SITE || type == mjTRN_SLIDERCRANK ||
                           (type == mjTRN_SO3 && m.actuator_trnid[2 * a + 1] >= 0);
      within(&M::actuator_trnid, 2 * a, 1, 0,
             on_site                ? m.nsite
             : type == mjTRN_TENDON ? m.ntendon
             : type == mjTRN_BODY   ? m.nbody
                                    : m.njnt);
      within(&M::actuator_trnid, 2 * a + 1, 1, type == mjTRN_SLIDERCRANK ? 0 : -1, m.nsite);
      checkHistory(&M::actuator_historyadr, a, m.actuator_history[2 * a], m.actuator_ctrlnum[a]);
    }
    for (long s : upTo(m.nsensor)) {
      within(&M::sensor_objid, s, 1, m.sensor_type[s] < mjSENS_CONTACT ? 0 : -1,
             countOf(m.sensor_objtype[s]));
      within(&M::sensor_refid, s, 1, -1, countOf(m.sensor_reftype[s]));
      checkHistory(&M::sensor_historyadr, s, m.sensor_history[2 * s], m.sensor_dim[s]);
    }
    for (long i : upTo(m.ntupledata)) within(&M::tuple_objid, i, 1, 0, countOf(m.tuple_objtype[i]));
  }

  void checkHistory(Ints starts, long id, long samples, long width) const {
    if (samples > 0 || (m.*starts)[id] >= 0)
      span(starts, id, History::sizeFor(std::max(samples, 1L), width), m.nhistory);
  }

  void checkSpringBones() const {
    using M = mjModel;
    ids({&M::springbone_bodyid, &M::springnode_bodyid}, m.nbody, 1);
    ids({&M::springcollider_geomid}, m.ngeom);
    ids({&M::springchain_boneid}, m.nspringbone);
    ids({&M::springbone_nodenum, &M::springchain_nodenum}, m.nspringnode + 1, 1);
    runs(&M::springbone_nodeadr, &M::springbone_nodenum, m.nspringnode);
    runs(&M::springbone_collideradr, &M::springbone_collidernum, m.nspringcollider);
    for (long bone : upTo(m.nspringbone)) {
      const long root = m.springbone_nodeadr[bone], count = m.springbone_nodenum[bone];
      span(&M::springbone_historyadr, bone, springStateSize(count), m.nhistory);
      within(&M::springnode_parentid, root, 1, -1, 0);
      for (long n : run(root, count)) {
        if (n != root) within(&M::springnode_parentid, n, 1, root, n);
        if (m.springnode_aimid[n] != -1) within(&M::springnode_aimid, n, 1, n + 1, root + count);
      }
    }
    for (long chain : upTo(m.nspringchain)) {
      const long bone = m.springchain_boneid[chain], root = m.springbone_nodeadr[bone];
      within(&M::springchain_nodeadr, chain, 1, root + 1,
             root + m.springbone_nodenum[bone] - m.springchain_nodenum[chain] + 1);
    }
  }

  void checkMesh(long id) const {
    using M = mjModel;
    const long vertices = m.mesh_vertnum[id], faces = m.mesh_facenum[id];
    const long corner = 3L * m.mesh_faceadr[id];
    within(&M::mesh_face, corner, 3 * faces, 0, vertices);
    within(&M::mesh_facenormal, corner, 3 * faces, 0, m.mesh_normalnum[id]);
    if (m.mesh_texcoordadr[id] >= 0)
      within(&M::mesh_facetexcoord, corner, 3 * faces, 0, m.mesh_texcoordnum[id]);
    for (long n : upTo(m.mesh_bvhnum[id])) {
      const long node = m.mesh_bvhadr[id] + n;
      within(&M::bvh_nodeid, node, 1, -1, faces);
      if (m.bvh_nodeid[node] < 0) within(&M::bvh_child, 2 * node, 2, n + 1, m.mesh_bvhnum[id]);
    }
    for (int p : run(m.mesh_polyadr[id], m.mesh_polynum[id])) {
      within(&M::mesh_polyvert, m.mesh_polyvertadr[p], m.mesh_polyvertnum[p], 0, vertices);
      within(&M::mesh_polyvertnum, p, 1, 0, m.npolygonmax + 1);
    }
    for (int v : run(m.mesh_vertadr[id], m.mesh_vertnum[id]))
      within(&M::mesh_polymap, m.mesh_polymapadr[v], m.mesh_polymapnum[v], 0, m.mesh_polynum[id]);
    if (m.mesh_graphadr[id] == -1) return;

    // In the layout that engine/collision/shape.h describes.
    const long start = m.mesh_graphadr[id];
    within(&M::mesh_graph, start, 2, 1, INT32_MAX);
    const long points = m.mesh_graph[start], corners = 3L * m.mesh_graph[start + 1];
    const long neighbors = start + 2 + 2 * points, triangles = neighbors + points + corners;
    within(&M::mesh_graph, start + 2, points, 0, points + corners);
    within(&M::mesh_graph, start + 2 + points, points, 0, vertices);
    within(&M::mesh_graph, neighbors, points + corners, -1, points);
    within(&M::mesh_graph, triangles - 1, 1, -1, 0);
    within(&M::mesh_graph, triangles, corners, 0, vertices);
    within(&M::mesh_extrema, 27 * id, 27, 0, points);
    if (const long end = triangles + corners; end < m.nmeshgraph && m.mesh_graph[end] < 0) {
      within(&M::mesh_graph, end, 1, -DirectionGrid::kFinest, 0);
      within(&M::mesh_graph, end + 1, DirectionGrid{-m.mesh_graph[end]}.cellCount(), 0, points);
    }
  }

  void checkFlex(long f) const {
    using M = mjModel;
    const long dim = m.flex_dim[f], vertices = m.flex_vertnum[f], elements = m.flex_elemnum[f];
    const long edge = 2L * m.flex_edgeadr[f], edges = m.flex_edgenum[f];
    within(&M::flex_elem, m.flex_elemdataadr[f], elements * (dim + 1), 0, vertices);
    within(&M::flex_elemedge, m.flex_elemedgeadr[f], elements * dim * (dim + 1) / 2, 0, edges);
    within(&M::flex_edge, edge, 2 * edges, 0, vertices);
    within(&M::flex_edgeflap, edge, 2 * edges, -1, vertices);
    within(&M::flex_shell, m.flex_shelldataadr[f], dim * m.flex_shellnum[f], 0, vertices);
    for (long p : run(m.flex_evpairadr[f], m.flex_evpairnum[f])) {
      within(&M::flex_evpair, 2 * p, 1, 0, elements);
      within(&M::flex_evpair, 2 * p + 1, 1, 0, vertices);
    }
    within(&M::flex_stiffnessadr, f, 1, -1, m.nflexstiffness + 1);
    within(&M::flex_bendingadr, f, 1, -1, m.nflexbending + 1);
    if (m.flex_texcoordadr[f] != -1) {
      within(&M::flex_texcoordadr, f, 1, 0, m.nflextexcoord);
      within(&M::flex_elemtexcoord, m.flex_elemdataadr[f], elements * (dim + 1), 0,
             m.nflextexcoord - m.flex_texcoordadr[f]);
    }
    if (m.flex_interp[f] == 0)
      return within(&M::flex_vertbodyid, m.flex_vertadr[f], vertices, 0, m.nbody);
    within(&M::flex_cellnum, 3 * f, 3, 1, 1 << 16);
    long nodes = 1;
    for (int axis : upTo(3)) nodes *= m.flex_cellnum[3 * f + axis] * std::abs(m.flex_interp[f]) + 1;
    expect(nodes == m.flex_nodenum[f], &M::flex_nodenum, f);
  }

  const mjModel& m;
};

}  // namespace

void checkIndices(const mjModel& m) { IndexChecker(m).checkAll(); }

}  // namespace supple
