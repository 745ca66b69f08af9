<!-- What the other models lack: assets, delays, frames that coincide, and drives with inertia. -->
<mujoco>
  <asset>
    <hfield name="ground" nrow="3" ncol="3" size="1 1 0.05 0.1" elevation="0 1 0 1 0.5 0 0 1 0"/>
    <mesh name="rock" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1"/>
  </asset>
  <worldbody>
    <geom type="hfield" hfield="ground" margin="0.002" gap="0.003"/>
    <geom type="plane" size="0 0 1" pos="0 0 -1" solref="-2000 -50"/>
    <body pos="0.2 0.3 0.075"><freejoint/><geom size="0.05"/><site name="ball" size="0.049"/></body>
    <body pos="2 0 -1.002"><freejoint/><geom type="mesh" mesh="rock"/></body>
    <body pos="0 0 1">
      <joint name="shoulder" axis="0 1 0" stiffness="3" springref="10" range="-0.2 0.2"/>
      <geom name="upper" type="capsule" size="0.03" fromto="0 0 0 0.2 0 0.1"/>
      <site name="upper" type="capsule" size="0.03" fromto="0 0 0 0.2 0 0.1"/>
      <body pos="0.3 0 0" euler="10 0 0">
        <joint name="elbow" axis="0 1 0" frictionloss="0.1" solimpfriction="0.5 0.9 0.01 0.3 3"/>
        <geom type="box" size="0.1 0.02 0.03" pos="0.1 0 0"/><site name="hand" pos="0.2 0 0"/>
      </body>
    </body>
    <body name="hung" pos="0.5 0 1"><freejoint/><geom size="0.05" contype="0" conaffinity="0"/>
      <site name="hook" euler="10 0 0"/></body>
  </worldbody>
  <tendon>
    <fixed name="both" stiffness="2 1 1" damping="0.1 0.1" springlength="0.1 0.2" range="0.01 1"
           margin="0.01" frictionloss="0.05">
      <joint joint="shoulder" coef="1"/><joint joint="elbow" coef="-0.5"/></fixed>
  </tendon>
  <equality><weld site1="hand" site2="hook" torquescale="0.1"/></equality>
  <actuator>
    <position joint="shoulder" kp="5" delay="0.003" nsample="6" interp="linear" gear="2"
              armature="0.01" damping="0.1 0.05"/>
    <intvelocity joint="elbow" kp="2" actrange="-0.001 0.001"/>
    <motor tendon="both" damping="0.05" ctrlrange="-0.1 0.1"/>
  </actuator>
  <sensor>
    <touch site="ball"/><jointpos joint="elbow" delay="0.003" nsample="6" interp="linear"/>
    <jointvel joint="elbow" interval="0.005" nsample="2"/><gyro site="upper" cutoff="0.1"/>
    <framequat objtype="geom" objname="upper"/><framexaxis objtype="geom" objname="upper"/>
  </sensor>
</mujoco>
