<!-- Tendons with inertia: along a chain, across a fork, between trees, and from their drives. -->
<mujoco>
  <default><geom type="capsule" size="0.03 0.08"/><joint axis="0 1 0" damping="0.05"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/><site name="post" pos="0 0.5 0.5"/>
    <body pos="0 0 0.2"><freejoint/><geom/>
      <body pos="0.2 0 0"><joint name="root" range="-20 20"/><geom/>
        <body pos="0.1 0.1 0"><joint name="left" frictionloss="0.02"/><geom/><site name="tip"/></body>
        <body pos="0.1 -0.1 0"><joint name="right" stiffness="30"/><geom/></body>
      </body>
    </body>
    <body pos="1 0 1"><joint name="far"/><geom pos="0.1 0 0"/>
      <body pos="0.3 0 0"><joint name="farther"/><geom pos="0.1 0 0"/></body>
    </body>
  </worldbody>
  <tendon>
    <fixed name="fork" armature="0.004" stiffness="3" damping="0.1">
      <joint joint="root" coef="1"/><joint joint="left" coef="0.5"/><joint joint="right" coef="-0.5"/>
    </fixed>
    <fixed name="across" range="-0.3 0.3" stiffness="2" springlength="-0.05 0.05">
      <joint joint="root" coef="1"/><joint joint="far" coef="1"/><joint joint="farther" coef="2"/></fixed>
    <spatial armature="0.3" stiffness="10"><site site="post"/><site site="tip"/></spatial>
  </tendon>
  <actuator>
    <position tendon="across" armature="0.002" gear="1.5" kp="4" kv="0.1" forcerange="-2 2"/>
    <position joint="left" kp="20" kv="0.2" forcerange="-5 5"/>
  </actuator>
</mujoco>
