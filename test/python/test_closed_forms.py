"""Mixing of contacts, actuators' limits, fluids and solvers, against results known beforehand."""

import numpy as np
import pytest
import supple


def forward(xml, **state):
    model = supple.MjModel.from_xml_string(f"<mujoco>{xml}</mujoco>")
    data = supple.MjData(model)
    for name, value in state.items():
        getattr(data, name)[:] = value
    supple.mj_forward(model, data)
    return model, data


def contact(option, floor, ball):
    _, data = forward(f"""<option {option}/><worldbody><geom type="plane" size="1 1 1" {floor}/>
        <body pos="0 0 0.09"><freejoint/><geom size="0.1" {ball}/></body></worldbody>""")
    return data.contact[0]


@pytest.mark.parametrize(("rule", "friction"), [("max", 0.9), ("geometric", 0.6), ("min", 0.4)])
def test_frictions_mix_by_the_rule(rule, friction):
    mixed = contact(f'fricmix="{rule}"', 'friction="0.4"', 'friction="0.9"')
    assert mixed.friction[0] == pytest.approx(friction)


def test_springs_in_series_add_their_compliances():
    mixed = contact('solmix="series"', 'solref="0.01 1"', 'solref="0.07 1"')
    assert mixed.solref == pytest.approx([np.sqrt((0.01**2 + 0.07**2) / 2), 1])


def test_gravity_is_compensated_through_actuators_that_are_not_there():
    _, data = forward("""<worldbody><body gravcomp="1">
        <joint type="slide" actuatorgravcomp="true"/><geom size="0.1"/></body></worldbody>""")
    assert data.qacc == pytest.approx(0)


def test_a_servo_that_its_tendon_saturates_is_not_damped():
    model, data = forward(
        """<option integrator="implicitfast" gravity="0 0 0"/>
        <worldbody><body><joint name="j" type="slide"/><geom size="0.1" mass="1"/>
        </body></worldbody>
        <tendon><fixed name="t" actuatorfrcrange="-3 3"><joint joint="j" coef="1"/></fixed></tendon>
        <actuator><velocity tendon="t" kv="1000"/></actuator>""",
        ctrl=10,
    )
    supple.mj_step(model, data)
    assert data.qvel == pytest.approx(3 * model.opt.timestep)


def test_drag_and_lift_go_with_the_squares_of_size_and_speed():
    def force(scale, speed):
        size = " ".join(str(radius * scale) for radius in (1, 0.5, 0.02))
        _, data = forward(
            f"""<option density="1"/><worldbody><body><freejoint/>
            <geom type="ellipsoid" size="{size}" mass="1" fluidshape="ellipsoid"/>
            </body></worldbody>""",
            qvel=speed * np.array([1, 2, 0.3, 0, 0, 0]),
        )
        return data.qfrc_passive[:3] / (scale * speed) ** 2

    assert force(1e-3, 1e-2) == pytest.approx(force(1, 1))


def test_pgs_solves_an_island_whose_rows_do_not_all_share_a_tree():
    balls = "".join(
        f'<body pos="0 0 {0.099 + 0.199 * i}"><freejoint/><geom size="0.1"/></body>'
        for i in range(5)
    )
    world = f"""<default><geom condim="1"/></default>
        <worldbody><geom type="plane" size="1 1 1"/>{balls}</worldbody>"""
    _, exact = forward(world)
    _, dual = forward('<option solver="PGS" jacobian="sparse" iterations="2"/>' + world)
    assert dual.qacc == pytest.approx(exact.qacc, abs=1e-8)


def test_a_discrete_limit_is_no_stiffer_than_its_step_resolves():
    model, data = forward(
        """<option integrator="discrete" timestep="0.01" gravity="0 0 0"/><worldbody><body>
        <joint type="slide" range="0 1" solreflimit="1e-4 1" solimplimit="0.9999 0.9999"/>
        <geom size="0.1"/></body></worldbody>""",
        qpos=-0.01,
    )
    supple.mj_step(model, data)
    # With h^2 k = 1 and h b = 2, backward Euler gives v = h k e / (1 + h b + h^2 k).
    assert data.qvel == pytest.approx(0.25, rel=1e-3)


@pytest.mark.parametrize("integrator", ["Euler", "discrete"])
def test_a_soft_speculative_contact_lands_a_ball_on_a_wall(integrator):
    model, data = forward(
        f"""<option compat="4.2" gravity="0 0 0" integrator="{integrator}">
        <flag speculative="enable"/></option>
        <worldbody><geom type="box" size="0.005 1 1" pos="0.125 0 0"/>
        <body><freejoint/><geom size="0.02"/></body></worldbody>""",
        qvel=[100, 0, 0, 0, 0, 0],
    )
    supple.mj_step(model, data)
    # Of the wanted loss of 51 m/s, the contact brings about the share of its impedance.
    assert 0.098 < data.qpos[0] < 0.104
