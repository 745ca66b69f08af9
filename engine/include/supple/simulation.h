// The simulation and its stages. These run the best code that the CPU supports.
//
// A "Sizes" line gives the length of each array. One marked with ? may be null.
#ifndef SUPPLE_SIMULATION_H_
#define SUPPLE_SIMULATION_H_

#include <supple/data.h>

#ifdef __cplusplus
extern "C" {
#endif

// Advances by one time step.
MJAPI void mj_step(const mjModel* m, mjData* d);
// The part of a step that comes before the controls are needed.
MJAPI void mj_step1(const mjModel* m, mjData* d);
// The rest of the step. RK4 cannot be split, so Euler stands in for it.
MJAPI void mj_step2(const mjModel* m, mjData* d);
// Computes accelerations and sensors without advancing time.
MJAPI void mj_forward(const mjModel* m, mjData* d);
// As mj_forward, reusing the stages up to the mjtStage `skipstage`.
MJAPI void mj_forwardSkip(const mjModel* m, mjData* d, int skipstage, int skipsensor);
// Computes the force that produces qacc, in qfrc_inverse.
MJAPI void mj_inverse(const mjModel* m, mjData* d);
// As mj_inverse, reusing the stages up to the mjtStage `skipstage`.
MJAPI void mj_inverseSkip(const mjModel* m, mjData* d, int skipstage, int skipsensor);

// Poses of everything, and tendon paths.
MJAPI void mj_fwdKinematics(const mjModel* m, mjData* d);
// All that depends on positions alone.
MJAPI void mj_fwdPosition(const mjModel* m, mjData* d);
// All that also depends on velocities.
MJAPI void mj_fwdVelocity(const mjModel* m, mjData* d);
// Actuator forces and activation rates.
MJAPI void mj_fwdActuation(const mjModel* m, mjData* d);
// Force and acceleration without constraints.
MJAPI void mj_fwdAcceleration(const mjModel* m, mjData* d);
// Solves for constraint forces and qacc.
MJAPI void mj_fwdConstraint(const mjModel* m, mjData* d);
// Integrates by semi-implicit Euler.
MJAPI void mj_Euler(const mjModel* m, mjData* d);
// Integrates by Runge-Kutta of order N, which must be 4.
MJAPI void mj_RungeKutta(const mjModel* m, mjData* d, int N);
// Integrates by the model's implicit or implicitfast scheme.
MJAPI void mj_implicit(const mjModel* m, mjData* d);
// The position stage of inverse dynamics.
MJAPI void mj_invPosition(const mjModel* m, mjData* d);
// The velocity stage of inverse dynamics.
MJAPI void mj_invVelocity(const mjModel* m, mjData* d);
// Constraint forces from qacc, in closed form.
MJAPI void mj_invConstraint(const mjModel* m, mjData* d);
// Measures how well the solver converged, in solver_fwdinv.
MJAPI void mj_compareFwdInv(const mjModel* m, mjData* d);

// Reads the sensors that need positions.
MJAPI void mj_sensorPos(const mjModel* m, mjData* d);
// Reads the sensors that need velocities.
MJAPI void mj_sensorVel(const mjModel* m, mjData* d);
// Reads the sensors that need forces and accelerations.
MJAPI void mj_sensorAcc(const mjModel* m, mjData* d);
// Potential energy.
MJAPI void mj_energyPos(const mjModel* m, mjData* d);
// Kinetic energy.
MJAPI void mj_energyVel(const mjModel* m, mjData* d);
// Warns and resets if qpos has diverged.
MJAPI void mj_checkPos(const mjModel* m, mjData* d);
// Warns and resets if qvel has diverged.
MJAPI void mj_checkVel(const mjModel* m, mjData* d);
// Warns and resets if qacc has diverged.
MJAPI void mj_checkAcc(const mjModel* m, mjData* d);

// Poses of bodies, joints, geoms and sites.
MJAPI void mj_kinematics(const mjModel* m, mjData* d);
// Centers of mass, and inertias and joint axes about them.
MJAPI void mj_comPos(const mjModel* m, mjData* d);
// Poses of cameras and lights.
MJAPI void mj_camlight(const mjModel* m, mjData* d);
// Flex vertices, boxes of elements, and lengths and Jacobians of edges.
MJAPI void mj_flex(const mjModel* m, mjData* d);
// Tendon paths, lengths and Jacobians.
MJAPI void mj_tendon(const mjModel* m, mjData* d);
// Actuator lengths and moment arms.
MJAPI void mj_transmission(const mjModel* m, mjData* d);
// The inertia matrix, without tendon armature.
MJAPI void mj_crb(const mjModel* m, mjData* d);
// The inertia matrix.
MJAPI void mj_makeM(const mjModel* m, mjData* d);
// Factors the inertia matrix.
MJAPI void mj_factorM(const mjModel* m, mjData* d);
// Solves M x = y for n right-hand sides.
// Sizes: x = n * m->nv; y = n * m->nv
MJAPI void mj_solveM(const mjModel* m, mjData* d, mjtNum* x, const mjtNum* y, int n);
// Body velocities.
MJAPI void mj_comVel(const mjModel* m, mjData* d);
// Spring, damper, gravity compensation and fluid forces.
MJAPI void mj_passive(const mjModel* m, mjData* d);
// Velocity and angular momentum of each subtree.
MJAPI void mj_subtreeVel(const mjModel* m, mjData* d);
// The bias force, plus the bodies' inertial force under qacc if `flg_acc`.
// Sizes: result = m->nv
MJAPI void mj_rne(const mjModel* m, mjData* d, int flg_acc, mjtNum* result);
// Body accelerations, and the forces on and between bodies.
MJAPI void mj_rnePostConstraint(const mjModel* m, mjData* d);
// Finds the contacts.
MJAPI void mj_collision(const mjModel* m, mjData* d);
// Builds the constraint rows.
MJAPI void mj_makeConstraint(const mjModel* m, mjData* d);
// Groups the rows and trees that affect each other.
MJAPI void mj_island(const mjModel* m, mjData* d);
// Builds efc_AR, if a dual solver needs it.
MJAPI void mj_projectConstraint(const mjModel* m, mjData* d);
// Row velocities and reference accelerations.
MJAPI void mj_referenceConstraint(const mjModel* m, mjData* d);
// Recomputes the model's derived constants after an edit. Overwrites `d`.
MJAPI void mj_setConst(mjModel* m, mjData* d);
// Finds an actuator's length range by simulation. Gives 1, or 0 and fills `error`.
MJAPI int mj_setLengthRange(mjModel* m, mjData* d, int index, const mjLROpt* opt, char* error,
                            int error_sz);

// Whether friction cones are pyramids.
MJAPI int mj_isPyramidal(const mjModel* m);
// Whether efc_J is stored sparse.
MJAPI int mj_isSparse(const mjModel* m);
// Whether PGS or noslip runs.
MJAPI int mj_isDual(const mjModel* m);
// res = efc_J vec.
// Sizes: res = d->nefc; vec = m->nv
MJAPI void mj_mulJacVec(const mjModel* m, const mjData* d, mjtNum* res, const mjtNum* vec);
// res = efc_J' vec.
// Sizes: res = m->nv; vec = d->nefc
MJAPI void mj_mulJacTVec(const mjModel* m, const mjData* d, mjtNum* res, const mjtNum* vec);
// Linear and angular Jacobians of a world point fixed to a body.
// Sizes: jacp? = 3 * m->nv; jacr? = 3 * m->nv
MJAPI void mj_jac(const mjModel* m, const mjData* d, mjtNum* jacp, mjtNum* jacr,
                  const mjtNum point[3], int body);
// Jacobians of a body's origin.
// Sizes: jacp? = 3 * m->nv; jacr? = 3 * m->nv
MJAPI void mj_jacBody(const mjModel* m, const mjData* d, mjtNum* jacp, mjtNum* jacr, int body);
// Jacobians of a body's center of mass.
// Sizes: jacp? = 3 * m->nv; jacr? = 3 * m->nv
MJAPI void mj_jacBodyCom(const mjModel* m, const mjData* d, mjtNum* jacp, mjtNum* jacr, int body);
// Jacobian of a subtree's center of mass.
// Sizes: jacp = 3 * m->nv
MJAPI void mj_jacSubtreeCom(const mjModel* m, mjData* d, mjtNum* jacp, int body);
// Jacobians of a geom.
// Sizes: jacp? = 3 * m->nv; jacr? = 3 * m->nv
MJAPI void mj_jacGeom(const mjModel* m, const mjData* d, mjtNum* jacp, mjtNum* jacr, int geom);
// Jacobians of a site.
// Sizes: jacp? = 3 * m->nv; jacr? = 3 * m->nv
MJAPI void mj_jacSite(const mjModel* m, const mjData* d, mjtNum* jacp, mjtNum* jacr, int site);
// Time derivatives of mj_jac's results.
// Sizes: jacp? = 3 * m->nv; jacr? = 3 * m->nv
MJAPI void mj_jacDot(const mjModel* m, const mjData* d, mjtNum* jacp, mjtNum* jacr,
                     const mjtNum point[3], int body);
// The inertia matrix, dense.
// Sizes: dst = m->nv * m->nv
MJAPI void mj_fullM(const mjModel* m, const mjData* d, mjtNum* dst);
// res = M vec.
// Sizes: res = m->nv; vec = m->nv
MJAPI void mj_mulM(const mjModel* m, const mjData* d, mjtNum* res, const mjtNum* vec);
// Adds the joint forces of a force and torque applied at a point of a body.
// Sizes: force? = 3; torque? = 3; qfrc_target = m->nv
MJAPI void mj_applyFT(const mjModel* m, mjData* d, const mjtNum force[3], const mjtNum torque[3],
                      const mjtNum point[3], int body, mjtNum* qfrc_target);
// Angular, then linear velocity of an object, in its own axes if `flg_local`.
MJAPI void mj_objectVelocity(const mjModel* m, const mjData* d, int objtype, int objid,
                             mjtNum res[6], int flg_local);
// Angular, then linear acceleration of an object. Needs mj_rnePostConstraint.
MJAPI void mj_objectAcceleration(const mjModel* m, const mjData* d, int objtype, int objid,
                                 mjtNum res[6], int flg_local);
// Whether a point of the world is in a site. A mesh counts as its convex hull.
MJAPI int mj_insideSite(const mjModel* m, const mjData* d, int siteid, const mjtNum point[3]);
// Signed distance of two geoms, at most `distmax`, and the nearest point on each.
// Sizes: fromto? = 6
MJAPI mjtNum mj_geomDistance(const mjModel* m, mjData* d, int geom1, int geom2, mjtNum distmax,
                             mjtNum fromto[6]);
// Force, then torque of a contact, in its own frame.
MJAPI void mj_contactForce(const mjModel* m, const mjData* d, int id, mjtNum result[6]);
// How many times `vec` from `pnt` to the first visible geom, or -1.
// Sizes: geomgroup? = 6; geomid? = 1; normal? = 3
MJAPI mjtNum mj_ray(const mjModel* m, const mjData* d, const mjtNum pnt[3], const mjtNum vec[3],
                    const mjtByte* geomgroup, mjtBool flg_static, int bodyexclude, int geomid[1],
                    mjtNum normal[3]);
// mj_ray for several directions. Geoms wholly beyond `cutoff` are left out.
// Sizes: vec = 3 * nray; geomgroup? = 6; geomid? = nray; dist = nray; normal? = 3 * nray
MJAPI void mj_multiRay(const mjModel* m, mjData* d, const mjtNum pnt[3], const mjtNum* vec,
                       const mjtByte* geomgroup, mjtBool flg_static, int bodyexclude, int* geomid,
                       mjtNum* dist, mjtNum* normal, int nray, mjtNum cutoff);
// mj_ray against one height field.
// Sizes: normal? = 3
MJAPI mjtNum mj_rayHfield(const mjModel* m, const mjData* d, int geomid, const mjtNum pnt[3],
                          const mjtNum vec[3], mjtNum normal[3]);
// mj_ray against one mesh.
// Sizes: normal? = 3
MJAPI mjtNum mj_rayMesh(const mjModel* m, const mjData* d, int geomid, const mjtNum pnt[3],
                        const mjtNum vec[3], mjtNum normal[3]);
// mj_ray against the chosen parts of one flex. `vertid` gets the vertex nearest to the hit.
// Sizes: vertid? = 1; normal? = 3
MJAPI mjtNum mj_rayFlex(const mjModel* m, const mjData* d, int flex_layer, mjtBool flg_vert,
                        mjtBool flg_edge, mjtBool flg_face, mjtBool flg_skin, int flexid,
                        const mjtNum pnt[3], const mjtNum vec[3], int vertid[1], mjtNum normal[3]);
// mj_ray against a primitive that need not be in a model.
// Sizes: normal? = 3
MJAPI mjtNum mju_rayGeom(const mjtNum pos[3], const mjtNum mat[9], const mjtNum size[3],
                         const mjtNum pnt[3], const mjtNum vec[3], int geomtype, mjtNum normal[3]);
// mj_ray against triangles. `vertid` gets the nearest corner of the one that is hit.
// Sizes: face = nface * 3; vert = nvert * 3; vertid? = 1
MJAPI mjtNum mju_raySkin(int nface, int nvert, const int* face, const float* vert,
                         const mjtNum pnt[3], const mjtNum vec[3], int vertid[1]);
// The velocity that leads from qpos1 to qpos2 in time dt.
// Sizes: qvel = m->nv; qpos1 = m->nq; qpos2 = m->nq
MJAPI void mj_differentiatePos(const mjModel* m, mjtNum* qvel, mjtNum dt, const mjtNum* qpos1,
                               const mjtNum* qpos2);
// Moves qpos at velocity qvel for time dt.
// Sizes: qpos = m->nq; qvel = m->nv
MJAPI void mj_integratePos(const mjModel* m, mjtNum* qpos, const mjtNum* qvel, mjtNum dt);
// Scales the quaternions in qpos to unit length.
// Sizes: qpos = m->nq
MJAPI void mj_normalizeQuat(const mjModel* m, mjtNum* qpos);
// The mass of all bodies.
MJAPI mjtNum mj_getTotalmass(const mjModel* m);
// Scales all masses and inertias to a new total.
MJAPI void mj_setTotalmass(mjModel* m, mjtNum newmass);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_SIMULATION_H_
