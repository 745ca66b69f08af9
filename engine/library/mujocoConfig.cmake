# Gives Supple to a project that asks for MuJoCo. This file is in LIBDIR/supple/compat/lib/cmake/mujoco.
get_filename_component(_supple_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_supple_here}/../../../../../cmake/supple/suppleConfig.cmake")

# It is a library and not an alias, so that a package which exports its links keeps this name.
if(NOT TARGET mujoco::mujoco)
  get_target_property(_supple_library supple::supple LOCATION)
  get_target_property(_supple_includes supple::supple INTERFACE_INCLUDE_DIRECTORIES)
  add_library(mujoco::mujoco SHARED IMPORTED)
  set_target_properties(mujoco::mujoco PROPERTIES
    IMPORTED_LOCATION "${_supple_library}" INTERFACE_INCLUDE_DIRECTORIES "${_supple_includes}")
endif()
