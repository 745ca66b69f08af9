<!-- A winch over idlers, a cable with friction at its bends, springs that yield, and a stiff damper
     between two trees. -->
<mujoco>
  <option fricmix="geometric" solmix="series"/>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <geom type="plane" size="5 5 1" contype="1" friction="0.3" solref="0.01 1"/>
    <body name="drum" pos="0 0 2">
      <joint name="drum" axis="0 1 0" armature="0.01" damping="0.1"/>
      <geom name="drum" type="cylinder" size="0.05 0.04" zaxis="0 1 0"/>
      <site name="anchor" pos="-0.05 0 0"/>
    </body>
    <body pos="0.4 0 2">
      <joint type="slide" stiffness="300" damping="5" springyield="0.002"/>
      <geom name="dancer" type="cylinder" size="0.05 0.04" zaxis="0 1 0"/>
    </body>
    <body pos="0.8 0 2">
      <joint axis="0 1 0" armature="0.002" frictionloss="0.01"/>
      <geom name="sheave" type="cylinder" size="0.06 0.04" zaxis="0 1 0"/>
    </body>
    <site name="over_dancer" pos="0.4 0 2.2"/>
    <site name="over_sheave" pos="0.95 0 2.15"/>
    <body pos="0.86 0 1.5"><freejoint/><geom size="0.05" mass="1"/><site name="hook" pos="0 0 0.05"/></body>

    <geom name="ball" size="0.1" pos="0 1 1"/>
    <site name="over_ball" pos="0 1 1.3"/>
    <site name="eye" pos="0.5 1 0.9"/>
    <body pos="-0.1 1 0.5"><joint name="light" type="slide"/><geom size="0.03" mass="1"/><site name="light"/></body>
    <body pos="0.5 1.1 0.5">
      <joint type="ball" stiffness="3" damping="0.05" springyield="0.5"/>
      <geom type="capsule" size="0.03" fromto="0 0 0 0.3 0 0" mass="2"/>
      <site name="tip" pos="0.3 0 0"/>
    </body>

    <body pos="2 0 0.049"><freejoint/><geom type="box" size="0.1 0.1 0.05" conaffinity="1" solref="0.03 0.7"/><site name="crate"/></body>
    <body pos="2.5 0 0.049"><freejoint/><geom size="0.05" conaffinity="1" condim="4"/><site name="roller"/></body>
  </worldbody>
  <tendon>
    <spatial name="hoist" stiffness="2000" damping="10" springlength="0 2.1" tensionref="first">
      <site site="anchor"/>
      <geom geom="drum" turns="2.3"/>
      <geom geom="dancer" sidesite="over_dancer" capstan="0.2"/>
      <geom geom="sheave" sidesite="over_sheave" capstan="0.6"/>
      <site site="hook"/>
    </spatial>
    <spatial name="cable" stiffness="500" damping="5" springlength="0 1.6" springyield="0.03">
      <site site="light"/>
      <geom geom="ball" sidesite="over_ball" capstan="0.3"/>
      <site site="eye" capstan="0.2"/>
      <site site="tip"/>
    </spatial>
    <spatial name="dashpot" damping="150"><site site="crate"/><site site="roller"/></spatial>
  </tendon>
  <actuator>
    <velocity joint="drum" kv="1"/>
    <motor tendon="cable" gear="3"/>
  </actuator>
</mujoco>
