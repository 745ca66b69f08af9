// Builds a model with every kind of element and actuator.
#include "report.h"

#define NAMED(element_, name) mjs_setName((element_)->element, name)

static void initialValues(void) {
#define INITIAL(Kind, member) \
  mjs##Kind Kind;             \
  mjs_default##Kind(&Kind);   \
  NUMBER(Kind.member)
  INITIAL(Body, quat[0]);
  INITIAL(Frame, quat[0]);
  INITIAL(Joint, axis[2]);
  INITIAL(Geom, density);
  INITIAL(Site, size[1]);
  INITIAL(Camera, fovy);
  INITIAL(Light, cutoff);
  INITIAL(Flex, radius);
  INITIAL(Mesh, scale[2]);
  INITIAL(HField, nrow);
  INITIAL(Skin, rgba[0]);
  INITIAL(Texture, rgb1[0]);
  INITIAL(Material, shininess);
  INITIAL(Pair, friction[2]);
  INITIAL(Equality, active);
  INITIAL(Tendon, springlength[0]);
  INITIAL(Actuator, gear[0]);
  INITIAL(Sensor, needstage);
  INITIAL(Numeric, size);
  INITIAL(Text, data == NULL);
  INITIAL(Tuple, objprm == NULL);
  INITIAL(Key, time);
  INITIAL(Plugin, active);
  INITIAL(Orientation, type);
  mjSpec spec;
  mjs_defaultSpec(&spec);
  NUMBER(spec.option.timestep);
  NUMBER(spec.compiler.degree);
  NUMBER(spec.nuser_geom);
}

static void addAssets(mjSpec* spec) {
  mjsTexture* texture =
#if mjVERSION_HEADER < 4000000
      mjs_addTexture(spec);
#else
      mjs_addTexture(spec, NULL);
#endif
  NAMED(texture, "pixels");
  texture->type = mjTEXTURE_2D;
  texture->width = 2;
  texture->height = 1;
  mjs_setBuffer(texture->data, (mjtByte[]){1, 2, 3, 4, 5, 6}, 6);
  mjsMaterial* material = mjs_addMaterial(spec, NULL);
  NAMED(material, "paint");
  NUMBER(mjs_setInStringVec(material->textures, mjTEXROLE_RGB, "pixels"));

  mjsMesh* wedge = mjs_addMesh(spec, NULL);
  NAMED(wedge, "wedge");
  mjs_setFloat(wedge->uservert, (float[]){0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3}, 12);
  mjs_setInt(wedge->userface, (int[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, 12);
  mjsMesh* cone = mjs_addMesh(spec, NULL);
  NAMED(cone, "cone");
  NUMBER(mjs_makeMesh(cone, mjMESH_BUILTIN_CONE, (double[]){5, 0.5}, 2));

  mjsHField* hill = mjs_addHField(spec);
  NAMED(hill, "hill");
  hill->nrow = hill->ncol = 2;
  for (int i = 0; i < 4; i++) hill->size[i] = 1;
  mjs_setFloat(hill->userdata, (float[]){0, 0.25f, 0.5f, 1}, 4);

  mjsSkin* skin = mjs_addSkin(spec);
  NAMED(skin, "skin");
  mjs_setFloat(skin->vert, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 9);
  mjs_setInt(skin->face, (int[]){0, 1, 2}, 3);
  mjs_appendString(skin->bodyname, "arm");
  mjs_setFloat(skin->bindpos, (float[]){0, 0, 1}, 3);
  mjs_setFloat(skin->bindquat, (float[]){1, 0, 0, 0}, 4);
  mjs_appendIntVec(skin->vertid, (int[]){0, 1, 2}, 3);
  mjs_appendFloatVec(skin->vertweight, (float[]){1, 1, 1}, 3);

  NUMBER(mjs_asTexture(texture->element) == texture && !mjs_asMesh(texture->element));
  NUMBER(mjs_asMaterial(material->element) == material && mjs_asMesh(cone->element) == cone);
  NUMBER(mjs_asHField(hill->element) == hill && mjs_asSkin(skin->element) == skin);
}

static mjsBody* addBall(mjsBody* parent, const char* name, const mjsDefault* def) {
  mjsBody* body = mjs_addBody(parent, NULL);
  NAMED(body, name);
  body->pos[0] = (double)strlen(name);
  mjsGeom* geom = mjs_addGeom(body, def);
  NAMED(geom, name);
  geom->size[0] = 0.1;
  NAMED(mjs_addSite(body, NULL), name);
  return body;
}

static void addTree(mjSpec* spec) {
  mjsDefault* rough = mjs_addDefault(spec, "rough", mjs_getSpecDefault(spec));
  rough->geom->friction[0] = 2;
  mjsBody* world = mjs_findBody(spec, "world");
  mjsBody* arm = addBall(world, "arm", rough);
  mjsJoint* hinge = mjs_addJoint(arm, NULL);
  NAMED(hinge, "hinge");
  hinge->range[0] = -30;
  hinge->range[1] = 60;
  mjs_setDouble(hinge->userdata, (double[]){7, 8}, 2);
  int count;
  const double* numbers = mjs_getDouble(hinge->userdata, &count);
  ARRAY(numbers, count);

  mjsJoint* wrist = mjs_addJoint(addBall(arm, "hand", NULL), NULL);
  NAMED(wrist, "wrist");
  wrist->type = mjJNT_BALL;
  mjs_addFreeJoint(addBall(world, "loose", NULL));

  mjsFrame* outer = mjs_addFrame(arm, NULL);
  outer->alt.type = mjORIENTATION_EULER;
  outer->alt.euler[1] = 40;
  mjsFrame* inner = mjs_addFrame(arm, outer);
  inner->pos[2] = 0.5;
  mjsCamera* camera = mjs_addCamera(arm, NULL);
  NUMBER(mjs_setFrame(camera->element, inner));
  mjsLight* light = mjs_addLight(world, NULL);
  NUMBER(mjs_asCamera(camera->element) == camera && mjs_asLight(light->element) == light);
  NUMBER(mjs_asFrame(inner->element) == mjs_getFrame(camera->element));
  NUMBER(mjs_asJoint(hinge->element) == hinge && mjs_asBody(arm->element) == arm);

  double quat[4];
  NUMBER(mjs_resolveOrientation(quat, 1, "xyz", &outer->alt) == NULL);
  ARRAY(quat, 4);

  const double unit[] = {1, 0, 0, 0}, zero[] = {0, 0, 0}, one[] = {1, 1, 1};
  mjsFlex* sheet = mjs_makeFlex(world, "sheet", "grid", 2, NULL, (int[]){3, 2, 1}, NULL, one, one,
                                0.01, 2, 0.005, 1, 0, 0, 0, zero, unit, NULL, NULL, NULL);
  NUMBER(sheet && mjs_asFlex(sheet->element) == sheet);
  mjsFlex* rope = mjs_addFlex(spec);
  rope->dim = 1;
  rope->edgedamping = 1;
  mjs_setStringVec(rope->vertbody, "hand loose");
  mjs_setDouble(rope->vert, (double[]){0, 0, 0, 0, 0, 1}, 6);
  mjs_setInt(rope->elem, (int[]){0, 1}, 2);
}

static void addConstraints(mjSpec* spec) {
  mjsPair* pair = mjs_addPair(spec, NULL);
  mjs_setString(pair->geomname1, "loose");
  mjs_setString(pair->geomname2, "arm");
  mjsExclude* exclude = mjs_addExclude(spec);
  mjs_setString(exclude->bodyname1, "loose");
  mjs_setString(exclude->bodyname2, "hand");
  mjsEquality* weld = mjs_addEquality(spec, NULL);
  weld->type = mjEQ_WELD;
  weld->objtype = mjOBJ_BODY;
  mjs_setString(weld->name1, "loose");
  NUMBER(mjs_asPair(pair->element) == pair && mjs_asExclude(exclude->element) == exclude);
  NUMBER(mjs_asEquality(weld->element) == weld);

  mjsTendon* cord = mjs_addTendon(spec, NULL);
  mjs_wrapSite(cord, "arm");
  mjsWrap* around = mjs_wrapGeom(cord, "hand", "hand");
  mjs_wrapSite(cord, "loose");
  mjsWrap* pulley = mjs_wrapPulley(cord, 2);
  mjs_wrapSite(cord, "arm");
  mjs_wrapSite(cord, "hand");
  mjsTendon* fixed = mjs_addTendon(spec, NULL);
  mjs_wrapJoint(fixed, "hinge", 3);
  mj_deleteModel(compiled(spec));
  NUMBER(mjs_getWrapNum(cord));
  NUMBER(mjs_getWrapDivisor(pulley));
  NUMBER(mjs_getWrapCoef(mjs_getWrap(fixed, 0)));
  NUMBER(mjs_asTendon(cord->element) == cord);
  TEXT(nameOf(mjs_asGeom(mjs_getWrapTarget(around))->element));
  TEXT(nameOf(mjs_asSite(mjs_getWrapSideSite(around)->element)->element));
}

static mjsActuator* addDrive(mjSpec* spec, mjtTrn transmission, const char* target) {
  mjsActuator* actuator = mjs_asActuator(mjs_addActuator(spec, NULL)->element);
  actuator->trntype = transmission;
  mjs_setString(actuator->target, target);
  return actuator;
}

static mjsActuator* onHinge(mjSpec* spec) {
  mjsActuator* actuator = addDrive(spec, mjTRN_JOINT, "hinge");
  actuator->lengthrange[1] = 1;
  return actuator;
}

static mjsActuator* oneWay(mjsActuator* actuator) {
  actuator->ctrlrange[1] = 1;
  return actuator;
}

static void addActuators(mjSpec* spec) {
  double two = 2, half = 0.5, unset[] = {-1, -1}, zeros[6] = {0}, motor[] = {0.1, 0.1};
  TEXT(mjs_setToMotor(onHinge(spec)));
  TEXT(mjs_setToPosition(onHinge(spec), 5, &two, NULL, &half, 1));
  TEXT(mjs_setToIntVelocity(onHinge(spec), 5, NULL, &half, NULL, 1));
  TEXT(mjs_setToVelocity(onHinge(spec), 3));
  TEXT(mjs_setToPID(onHinge(spec), 4, &two, NULL, &half, &two, NULL, 0, 0));
  TEXT(mjs_setToDamper(oneWay(onHinge(spec)), 3));
  TEXT(mjs_setToCylinder(onHinge(spec), 0.1, 2, 3, 0.5));
  TEXT(mjs_setToMuscle(onHinge(spec), unset, 0.1, unset, 50, -1, -1, 1.7, -1, -1, -1));
  TEXT(mjs_setToDCMotor(onHinge(spec), motor, 2, zeros, zeros, zeros, zeros, zeros, zeros, zeros,
                        0));
  TEXT(mjs_setToOrientation(addDrive(spec, mjTRN_JOINT, "wrist"), 3, &two, NULL, 0));
  TEXT(mjs_setToAdhesion(oneWay(addDrive(spec, mjTRN_BODY, "loose")), 6));
}

static void addTheRest(mjSpec* spec) {
  mjsSensor* sensor = mjs_addSensor(spec);
  sensor->type = mjSENS_FRAMEQUAT;
  sensor->objtype = mjOBJ_SITE;
  mjs_setString(sensor->objname, "hand");
  NUMBER(mjs_sensorDim(mjs_asSensor(sensor->element)));
  mjsNumeric* numeric = mjs_asNumeric(mjs_addNumeric(spec)->element);
  NAMED(numeric, "numbers");
  numeric->size = 3;
  mjs_setDouble(numeric->data, (double[]){4, 5}, 2);
  mjsText* text = mjs_asText(mjs_addText(spec)->element);
  NAMED(text, "note");
  mjs_setString(text->data, "hello");
  mjsTuple* tuple = mjs_asTuple(mjs_addTuple(spec)->element);
  NAMED(tuple, "group");
  mjs_setInt(tuple->objtype, (int[]){mjOBJ_SITE}, 1);
  mjs_setStringVec(tuple->objname, "hand");
  mjs_setDouble(tuple->objprm, (double[]){9}, 1);
  mjs_asKey(mjs_addKey(spec)->element)->time = 3;

  NUMBER(mjs_activatePlugin(spec, "mujoco.pid"));
  NUMBER(mjs_activatePlugin(spec, "nothing"));
  mjsPlugin* instance = mjs_addPlugin(spec);
  mjs_setString(instance->plugin_name, "mujoco.pid");
  NAMED(instance, "controller");
  NUMBER(mjs_asPlugin(instance->element) == instance);
  mjsActuator* driven = onHinge(spec);
  driven->plugin.element = instance->element;
  driven->plugin.active = 1;
  mjs_setString(driven->plugin.plugin_name, "mujoco.pid");
  mjs_setString(driven->plugin.name, "controller");
}

int main(int argc, char** argv) {
  if (argc > 1) mj_loadAllPluginLibraries(argv[1], NULL);
  initialValues();
  mjSpec* spec = mj_makeSpec();
  addTree(spec);
  addAssets(spec);
  addConstraints(spec);
  addActuators(spec);
  addTheRest(spec);
  mjModel* m = compiled(spec);
  NUMBER(mjs_getTimer(spec)[mjCTIMER_TOTAL] >= 0);
  NUMBER(mjs_isWarning(spec));
  NUMBER(mjs_numWarnings(spec));
  NUMBER(mjs_getWarning(spec, 5) == NULL);

  NUMBER(m->nq);
  NUMBER(m->nu);
  NUMBER(m->na);
  NUMBER(m->nlight);
  NUMBER(m->nplugin);
  ARRAY(m->names, m->nnames);
  ARRAY(m->body_mass, m->nbody);
  ARRAY(m->body_pos, 3 * m->nbody);
  ARRAY(m->jnt_range, 2 * m->njnt);
  ARRAY(m->jnt_user, 2);
  ARRAY(m->geom_friction, 3 * m->ngeom);
  ARRAY(m->cam_pos, 3);
  ARRAY(m->cam_quat, 4);
  ARRAY(m->mesh_vertnum, m->nmesh);
  ARRAY(m->tex_data, m->ntexdata);
  ARRAY(m->mat_texid, mjNTEXROLE);
  ARRAY(m->hfield_data, 4);
  ARRAY(m->skin_bonebodyid, 1);
  ARRAY(m->skin_bonevertweight, 3);
  ARRAY(m->flex_vertnum, m->nflex);
  ARRAY(m->pair_geom1, 1);
  ARRAY(m->exclude_signature, 1);
  ARRAY(m->eq_type, m->neq);
  ARRAY(m->wrap_type, m->nwrap);
  ARRAY(m->wrap_prm, m->nwrap);
  ARRAY(m->tendon_length0, 2);
  ARRAY(m->actuator_dyntype, m->nactuator);
  ARRAY(m->actuator_dynprm, mjNDYN * m->nactuator);
  ARRAY(m->actuator_gaintype, m->nactuator);
  ARRAY(m->actuator_gainprm, mjNGAIN * m->nactuator);
  ARRAY(m->actuator_biastype, m->nactuator);
  ARRAY(m->actuator_biasprm, mjNBIAS * m->nactuator);
  ARRAY(m->actuator_ctrlrange, 2 * m->nu);
  ARRAY(m->actuator_actrange, 2 * m->nactuator);
  ARRAY(m->actuator_plugin, m->nactuator);
  ARRAY(m->sensor_dim, 1);
  ARRAY(m->numeric_data, 3);
  ARRAY(m->tuple_objid, 1);
  ARRAY(m->key_time, 1);
  TEXT(m->text_data);
  mj_deleteModel(m);
  mj_deleteSpec(spec);
  return 0;
}
