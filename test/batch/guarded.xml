<!-- Each guard has something to do here. -->
<mujoco>
  <option gravity="2 1 -9.81"/>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <geom name="shelf" type="box" size=".3 .3 .001" pos="3 0 .5"/>
    <body name="light" pos="0 0 .05">
      <freejoint/>
      <geom type="box" size=".1 .1 .05" mass=".1"/>
    </body>
    <body name="heavy" pos="0 0 .14">
      <freejoint/>
      <geom type="box" size=".08 .08 .04" mass="30"/>
    </body>
    <body name="sled" pos="0 1 .02">
      <freejoint/>
      <geom type="box" size=".05 .05 .02" friction=".1" priority="1"/>
    </body>
    <body name="pellet" pos="2.9 -.05 1">
      <freejoint/>
      <geom size=".004"/>
    </body>
    <body name="ball" pos="0 -1 .3">
      <freejoint/>
      <geom size=".05" restitution=".6"/>
    </body>
    <body name="arm" pos="-2 0 .12">
      <joint name="shoulder" axis="0 1 0" damping=".1"/>
      <geom type="capsule" size=".02" fromto="0 0 0 .3 0 0"/>
      <body pos=".3 0 0">
        <joint name="wrist" axis="0 1 0" frictionloss=".05"/>
        <geom size=".02" pos="0 0 -.1" mass=".05"/>
      </body>
    </body>
    <body name="plunger" pos="-3 0 1">
      <joint name="plunger" type="slide" range="0 1"/>
      <geom size=".02" mass=".1"/>
    </body>
    <body name="tray" pos="0 3 .1" mocap="true">
      <geom type="box" size=".3 .3 .02"/>
    </body>
    <body name="cup" pos="0 3 .15">
      <freejoint/>
      <geom type="box" size=".03 .03 .03"/>
    </body>
  </worldbody>
  <actuator>
    <general joint="shoulder" biastype="affine" biasprm="30"/>
    <position joint="wrist" kp="1e4" gear="1" ctrlrange="-.01 .01"/>
    <general joint="plunger" biastype="affine" biasprm="-50"/>
  </actuator>
</mujoco>
