// Engine plugins: actuators, sensors, passive forces and shapes that a program adds to MJCF.
#ifndef SUPPLE_PLUGIN_H_
#define SUPPLE_PLUGIN_H_

#include <supple/data.h>

#ifdef __cplusplus
extern "C" {
#endif

struct mjvOption_;
struct mjvScene_;

// What a plugin can compute.
typedef enum mjtPluginCapabilityBit_ {
  mjPLUGIN_ACTUATOR = 1 << 0,
  mjPLUGIN_SENSOR = 1 << 1,
  mjPLUGIN_PASSIVE = 1 << 2,
  mjPLUGIN_SDF = 1 << 3
} mjtPluginCapabilityBit;

// A plugin's code. A model holds any number of instances of it. A null function is not called.
typedef struct mjpPlugin_ {
  const char* name;               // as MJCF names it
  int nattribute;                 // number of keys
  const char* const* attributes;  // the keys that <config> may set
  int capabilityflags;            // mjtPluginCapabilityBit
  int needstage;                  // the mjtStage after which its sensors are read

  // How many numbers of plugin_state the instance has.
  int (*nstate)(const mjModel* m, int instance);
  // How many numbers a sensor gives. A sensor plugin must have it.
  int (*nsensordata)(const mjModel* m, int instance, int sensor_id);
  // Prepares new data, and may set d->plugin_data[instance]. Gives 0, or -1 on failure.
  int (*init)(const mjModel* m, mjData* d, int instance);
  // Frees what init made.
  void (*destroy)(mjData* d, int instance);
  // Copies what init made. The engine has already copied plugin_state.
  void (*copy)(mjData* dest, const mjModel* m, const mjData* src, int instance);
  // Returns the instance to its start. Its state has been zeroed.
  void (*reset)(const mjModel* m, mjtNum* plugin_state, void* plugin_data, int instance);
  // Sets actuator_force or sensordata, or adds to qfrc_passive, as capability_bit says.
  void (*compute)(const mjModel* m, mjData* d, int instance, int capability_bit);
  // Moves its state on, after the rest of the state has been integrated.
  void (*advance)(const mjModel* m, mjData* d, int instance);
  // Adds to a scene.
  void (*visualize)(const mjModel* m, mjData* d, const struct mjvOption_* opt,
                    struct mjvScene_* scn, int instance);
  // Sets the entries of act_dot that its actuators have beyond those of their dyntype.
  void (*actuator_act_dot)(const mjModel* m, mjData* d, int instance);

  // Distance from a point in the geom's frame to the surface, negative inside.
  mjtNum (*sdf_distance)(const mjtNum point[3], const mjData* d, int instance);
  // The gradient of that distance.
  void (*sdf_gradient)(mjtNum gradient[3], const mjtNum point[3], const mjData* d, int instance);
  // The same distance for the compiler, which has no instance yet.
  mjtNum (*sdf_staticdistance)(const mjtNum point[3], const mjtNum* attributes);
  // Turns the text of each key into a number. The text of a key that is not set is empty.
  void (*sdf_attribute)(mjtNum attribute[], const char* name[], const char* value[]);
  // Center and half sizes of a box that holds the shape.
  void (*sdf_aabb)(mjtNum aabb[6], const mjtNum* attributes);
} mjpPlugin;

// Hears of each library, and of the slots that it filled. `first` is -1 if it filled none.
typedef void (*mjfPluginLibraryLoadCallback)(const char* filename, int first, int count);

// Starts the definition of a function that runs when its library is loaded.
#define mjPLUGIN_LIB_INIT(n) __attribute__((constructor)) static void mj_initLibrary_##n(void)

// Clears every member.
MJAPI void mjp_defaultPlugin(mjpPlugin* plugin);
// Copies a plugin into the registry, and gives its slot. No other plugin may have its name.
MJAPI int mjp_registerPlugin(const mjpPlugin* plugin);
// How many plugins are registered, the built-in ones included.
MJAPI int mjp_pluginCount(void);
// The plugin with this name, or null. Fills `slot`, which may be null, with its slot or -1.
MJAPI const mjpPlugin* mjp_getPlugin(const char* name, int* slot);
// The plugin in a slot, or null.
MJAPI const mjpPlugin* mjp_getPluginAtSlot(int slot);
// The text of an instance's key: empty if it is not set, and null if there is no such key.
MJAPI const char* mj_getPluginConfig(const mjModel* m, int plugin_id, const char* attrib);
// Loads a shared library, which registers its plugins.
MJAPI void mj_loadPluginLibrary(const char* path);
// Loads each shared library in a folder, in the order of their names. `callback` may be null.
MJAPI void mj_loadAllPluginLibraries(const char* directory, mjfPluginLibraryLoadCallback callback);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_PLUGIN_H_
