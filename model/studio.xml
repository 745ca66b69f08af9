<!-- The floor, sky and light that the other models share. -->
<mujoco>
  <visual>
    <headlight ambient="0.42 0.42 0.44" diffuse="0.36 0.36 0.36" specular="0.1 0.1 0.1"/>
    <rgba haze="0.82 0.87 0.92 1"/>
    <global azimuth="135" elevation="-18"/>
  </visual>

  <asset>
    <texture name="sky" type="skybox" builtin="gradient" rgb1="0.45 0.62 0.85" rgb2="0.92 0.94 0.96" width="256"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.72 0.78 0.85" rgb2="0.67 0.74 0.82"
             mark="edge" markrgb="0.83 0.87 0.92" width="256" height="256"/>
    <material name="floor" texture="tiles" texrepeat="2 2" texuniform="true" reflectance="0.05"/>
  </asset>

  <worldbody>
    <light name="sun" type="directional" pos="3 1 5" dir="-0.6 -0.15 -1" diffuse="0.48 0.45 0.4" specular="0.15 0.15 0.15"/>
    <geom name="floor" type="plane" size="0 0 0.1" material="floor"/>
  </worldbody>
</mujoco>
