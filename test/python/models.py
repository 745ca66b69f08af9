"""Comparing compiled models, and models that use most of MJCF."""

import numpy as np

# Where files were found, and so how much room their names take.
INCIDENTAL = ("paths", "pathadr", "nbuffer")


def differences(a, b, tolerance=1e-9):
    """The names of the fields in which two models differ."""
    names = [n for n, v in vars(type(a)).items() if isinstance(v, property) and n[0] != "_"]
    found = []
    for name in names:
        x, y = getattr(a, name), getattr(b, name)
        if isinstance(x, np.ndarray) and x.dtype.kind == "f" and x.shape == y.shape:
            same = np.allclose(x, y, tolerance, tolerance, equal_nan=True)
        elif name == "stat":
            same = np.allclose(
                *(np.frombuffer(s.__getstate__()[1]) for s in (x, y)), tolerance, 1e-12
            )
        else:
            same = np.array_equal(x, y) if isinstance(x, np.ndarray) else x == y
        if not same and not name.endswith(INCIDENTAL):
            found.append(name)
    return found


EVERYTHING = """
<mujoco model="a &quot;model&quot; &amp; &lt;more&gt;">
  <compiler eulerseq="zyx"/>
  <option timestep="0.001" integrator="implicitfast" actuatorgroupdisable="2 4">
    <flag energy="enable" warmstart="disable"/>
  </option>
  <size nkey="3" memory="2M"/>
  <statistic extent="3"/>
  <visual><global fovy="50"/><rgba haze="0.1 0.2 0.3 1"/></visual>
  <default>
    <geom friction="0.7" rgba="1 0 0 1"/>
    <default class="link">
      <geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.03" mass="0.5" material="steel"/>
      <joint range="-60 90" damping="0.1 0.01" ref="10"/>
      <default class="tip"><site euler="0 30 0" size="0.02"/></default>
    </default>
  </default>
  <extension>
    <plugin plugin="mujoco.pid">
      <instance name="shared"><config key="kp" value="3"/></instance>
    </plugin>
  </extension>
  <custom>
    <numeric name="numbers" data="1 2" size="4"/>
    <text name="note" data="it's &quot;x &lt; y&quot; &amp; más"/>
    <tuple name="group"><element objtype="geom" objname="ball" prm="2"/></tuple>
  </custom>
  <asset>
    <texture name="checks" type="2d" builtin="checker" width="8" height="8" mark="edge"/>
    <material name="steel" texture="checks" shininess="0.9"/>
    <material name="layered"><layer texture="checks" role="normal"/></material>
    <mesh name="wedge" vertex="0 0 0  0.1 0 0  0 0.2 0  0 0 0.3"/>
    <mesh name="cone" builtin="cone" params="5 0.5" scale="0.1 0.1 0.1"/>
    <hfield name="hill" nrow="2" ncol="3" size="1 1 0.1 0.1" elevation="0 1 2 3 4 6"/>
  </asset>
  <worldbody>
    <light pos="0 0 3" directional="true"/>
    <geom type="hfield" hfield="hill" pos="0 0 -2" material="layered"/>
    <site name="hook" pos="0 0 2"/>
    <body name="bras &amp; &quot;épaule&quot;" pos="0 0 1" euler="10 20 30" childclass="link">
      <joint name="shoulder"/>
      <geom name="upper"/>
      <frame name="offset" pos="0.3 0 0" zaxis="0 1 1">
        <camera name="eye" output="rgb depth"/>
        <body name="前臂">
          <inertial pos="0.1 0 0" mass="1" fullinertia="0.02 0.03 0.04 0.001 0 0"/>
          <joint name="elbow" axis="0 1 0"/>
          <geom name="lower" material=""/>
          <site name="tip" class="tip" pos="0.3 0 0"/>
        </body>
      </frame>
    </body>
    <body name="ball" pos="1 0 1">
      <freejoint name="free"/>
      <geom name="ball" size="0.1"/><geom name="wedge" type="mesh" mesh="wedge" euler="5 0 0"/>
      <geom type="mesh" mesh="cone"/><site name="center"/>
    </body>
    <body name="gimbal" pos="2 0 1"><joint name="gimbal" type="ball"/><geom size="0.1"/></body>
    <body name="target" mocap="true" pos="0 1 1"/>
    <replicate count="2" offset="0 0.5 0"><site name="mark" pos="3 0 0"/></replicate>
  </worldbody>
  <contact>
    <pair geom1="ball" geom2="lower" condim="4"/><exclude body1="ball" body2="gimbal"/>
  </contact>
  <equality>
    <connect body1="ball" anchor="0 0 0" active="false"/>
    <weld body1="gimbal" body2="target" torquescale="2"/>
    <weld site1="tip" site2="center" active="false"/>
    <joint joint1="elbow" joint2="shoulder" polycoef="0 2"/>
  </equality>
  <tendon>
    <spatial name="rope" springlength="1 2">
      <site site="hook"/><geom geom="ball" sidesite="mark0"/><site site="tip"/>
      <pulley divisor="2"/><site site="hook"/><site site="center"/>
    </spatial>
    <fixed name="sum"><joint joint="elbow" coef="2"/></fixed>
  </tendon>
  <actuator>
    <position name="servo" joint="shoulder" kp="20" dampratio="1" inheritrange="0.9"/>
    <pid joint="elbow" kp="5" ki="1" input="pos vel ff" ffrange="-1 1"/>
    <orientation joint="gimbal" kp="3" input="quat"/>
    <dcmotor joint="elbow" motorconst="0.1" resistance="2" inductance="0.01"/>
    <muscle tendon="rope" lengthrange="0.5 3"/>
    <adhesion body="ball" ctrlrange="0 1" gain="4"/>
    <plugin joint="elbow" instance="shared"/>
    <plugin joint="shoulder" plugin="mujoco.pid"><config key="kp" value="2"/></plugin>
  </actuator>
  <sensor>
    <framepos objtype="site" objname="tip" reftype="xbody" refname="ball" nsample="2"/>
    <rangefinder site="tip" data="dist normal"/>
    <contact subtree1="ball" num="2" reduce="mindist" data="force dist"/>
    <distance geom1="ball" body2="gimbal" cutoff="3"/>
    <user dim="2" needstage="pos"/>
  </sensor>
  <keyframe><key name="later" time="2" qvel="1 2 0 0 0 0 0 0 0 0 0"/></keyframe>
</mujoco>"""

PINNED_FLEX = """
<mujoco>
  <worldbody>
    <body name="post" pos="0 0 1">
      <joint/><geom size="0.01" contype="0" conaffinity="0"/>
      <flexcomp name="soft" type="grid" dim="3" count="3 3 3" spacing="0.1 0.1 0.1" pos="0.2 0 0"
                euler="0 20 0" dof="trilinear">
        <contact selfcollide="none" internal="false"/><elasticity young="1e3" poisson="0.2"/>
        <pin id="0 1"/>
      </flexcomp>
    </body>
    <flexcomp name="sheet" type="grid" dim="2" count="3 3 1" spacing="0.1 0.1 0.1" pos="1 0 1">
      <edge equality="true"/><pin id="0"/>
    </flexcomp>
  </worldbody>
</mujoco>"""

URDF = """
<robot name="arm">
  <link name="base"/>
  <link name="arm">
    <inertial>
      <origin xyz="0 0 0.2" rpy="0.1 0.2 0.3"/><mass value="2"/>
      <inertia ixx="0.1" iyy="0.12" izz="0.05" ixy="0.01" ixz="0" iyz="0"/>
    </inertial>
    <collision><geometry><box size="0.1 0.1 0.4"/></geometry></collision>
  </link>
  <joint name="hinge" type="revolute">
    <parent link="base"/><child link="arm"/><origin xyz="0 0 1" rpy="0 0.5 0"/>
    <limit lower="-1" upper="1" effort="5" velocity="1"/>
  </joint>
</robot>"""

TETRAHEDRON = b"v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
