"""A model is the same whatever the cache of assets holds."""

import contextlib
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import supple
import turned
from asset_files import OBJ, PNG, png

CACHE = supple.mj_getCache()
BOWL = turned.as_obj(turned.bowl(0.1, 0.01, 24, 8)).encode()
RED, BLUE = png([b"\xff\0\0"], 1, color=2), png([b"\0\0\xff"], 1, color=2)
WEDGE = png([b"\0\x40", b"\x80\xff"], 2)
FILES = {"bowl.obj": BOWL, "tetrahedron.obj": OBJ.encode(), "wedge.png": WEDGE}


@contextlib.contextmanager
def capacity(size):
    before = supple.mj_getCacheCapacity(CACHE)
    supple.mj_setCacheCapacity(CACHE, size)
    try:
        yield
    finally:
        supple.mj_setCacheCapacity(CACHE, before)


def bytes_of(model):
    buffer = np.zeros(supple.mj_sizeModel(model), np.uint8)
    supple.mj_saveModel(model, None, buffer)
    return buffer.tobytes()


def scene(mesh="", geom="", image="", builtin="", option="", before=""):
    return f"""<mujoco><option {option}/>
      <asset>{before}<mesh name="m" file="bowl.obj" {mesh}/>
        <texture name="a" type="2d" file="wedge.png" {image}/>
        <texture name="b" {builtin or 'builtin="checker" type="2d" width="8" height="8"'}/>
        <hfield name="h" file="wedge.png" size="1 1 1 1"/></asset>
      <worldbody><body><freejoint/><geom type="mesh" mesh="m" {geom}/></body></worldbody>
    </mujoco>"""


def load(xml):
    return bytes_of(supple.MjModel.from_xml_string(xml, FILES))


def variants():
    yield scene()
    for mesh in ('scale="1 2 1"', 'scale="-1 1 1"', 'refpos="0 0 1"', 'refquat="1 1 0 0"',
                 'maxhullvert="9"', 'inertia="shell"', 'smoothnormal="true"'):  # fmt: skip
        yield scene(mesh=mesh)
    yield scene(geom='contype="0" conaffinity="0"')
    for image in ('hflip="true"', 'vflip="true"', 'nchannel="4"'):
        yield scene(image=image)
    for compat in ("3.12", "4.2"):
        yield scene(option=f'compat="{compat}"')
    plain = {"builtin": "checker", "type": "2d", "width": 8, "height": 8, "mark": "random"}
    plain["random"] = 0.2
    for change in ({}, {"builtin": "gradient"}, {"type": "cube"}, {"width": 6}, {"height": 6},
                   {"rgb1": "1 0 0"}, {"rgb2": "1 0 0"}, {"random": 0.5}, {"markrgb": "1 0 0"},
 {"builtin": "gradient", "mark": "cross"}, {"nchannel": 4}):  # fmt: skip
        yield scene(builtin=" ".join(f'{k}="{v}"' for k, v in (plain | change).items()))
    # These also move the bowl's rows to other addresses.
    yield scene(before='<mesh file="bowl.obj" scale="2 2 2" inertia="convex"/>')
    for outline in ([(0, 0), (1, 0), (0, 1)], [(0, 0), (2, 0), (0, 1)]):
        yield scene(before=turned.as_mjcf("cone", turned.lathe(outline, 5)))


@pytest.fixture(scope="module")
def uncached():
    with capacity(0):
        return {xml: load(xml) for xml in variants()}


def test_each_setting_gives_its_own_model(uncached):
    assert len(set(uncached.values())) == len(uncached)
    for _ in range(2):
        for xml, expected in uncached.items():
            assert load(xml) == expected, xml


def test_loading_again_adds_nothing():
    supple.mj_clearCache(CACHE)
    load(scene())
    size = supple.mj_getCacheSize(CACHE)
    load(scene())
    assert supple.mj_getCacheSize(CACHE) == size > len(BOWL)


@pytest.mark.parametrize("size", [1_000, 100_000, 400_000])
def test_threads_share_a_cache_that_stays_within_its_bound(uncached, size):
    with capacity(size), ThreadPoolExecutor(4) as threads:
        assert list(threads.map(load, 2 * [*uncached])) == 2 * [*uncached.values()]
        assert supple.mj_getCacheSize(CACHE) <= size


def test_an_edit_of_a_model_does_not_reach_the_next(uncached):
    supple.mj_clearCache(CACHE)
    model = supple.MjModel.from_xml_string(scene(), FILES)
    model.mesh_vert[:] *= 2
    model.tex_data[:] = 7
    supple.mj_setConst(model, supple.MjData(model))
    assert load(scene()) == uncached[scene()]


def test_an_edited_file_is_seen_though_its_size_and_time_stay(tmp_path):
    xml = """<mujoco><asset><mesh file="a.obj"/><texture type="2d" file="a.png"/></asset>
      <worldbody><body><geom type="mesh" mesh="a"/></body></worldbody></mujoco>"""
    (tmp_path / "a.xml").write_text(xml)
    masses = []
    for height, image, color in (("2.5", RED, [255, 0, 0]), ("5.0", BLUE, [0, 0, 255])):
        # One number changes, deep inside a long file.
        text = "#\n" * 50_500 + OBJ.replace("2.5", height) + "#\n" * 50_000
        for name, contents in (("a.obj", text.encode()), ("a.png", image)):
            (tmp_path / name).write_bytes(contents)
            os.utime(tmp_path / name, (1, 1))
        model = supple.MjModel.from_xml_path(str(tmp_path / "a.xml"))
        masses.append(model.body_mass[1])
        assert model.tex_data.tolist() == color
    assert masses[1] == pytest.approx(2 * masses[0])


def write_painted(folder):
    folder.mkdir(exist_ok=True)
    lines = OBJ.splitlines()
    faces = ["f " + " ".join(f"{v}/1" for v in line.split()[1:]) for line in lines[4:]]
    (folder / "a.obj").write_text(
        "\n".join(["mtllib a.mtl", *lines[:4], "vt 0 0", "usemtl p", *faces])
    )
    (folder / "a.xml").write_text(
        '<mujoco><asset><mesh file="a.obj"/></asset>'
        '<worldbody><geom type="mesh" mesh="a"/></worldbody></mujoco>'
    )
    return lambda: supple.MjModel.from_xml_path(str(folder / "a.xml"))


def test_the_files_that_a_mesh_names_are_checked_too(tmp_path):
    painted = write_painted(tmp_path)
    assert painted().nmeshpaint == 0
    for rgb in ("1 0 0", "0 1 0"):
        (tmp_path / "a.mtl").write_text(f"newmtl p\nKd {rgb}\n")
        assert painted().mesh_paint[0, :3].tolist() == [255 * int(x) for x in rgb.split()]
    (tmp_path / "a.mtl").write_text("newmtl p\nKd 1 1 1\nmap_Kd a.png\n")
    for image, color in ((RED, [255, 0, 0]), (BLUE, [0, 0, 255])):
        (tmp_path / "a.png").write_bytes(image)
        assert painted().mesh_pixel.tolist() == [color]
    assert write_painted(tmp_path / "elsewhere")().nmeshpaint == 0
    assert painted().nmeshpixel == 1
    (tmp_path / "a.mtl").unlink()
    assert painted().nmeshpaint == 0


def test_a_mesh_warns_each_time(tmp_path):
    write_painted(tmp_path)
    (tmp_path / "a.mtl").write_text("newmtl p\nmap_Kd a.png\n")
    (tmp_path / "a.png").write_bytes(PNG[:40])
    for _ in range(2):
        with pytest.warns(UserWarning, match="without a texture"):
            supple.MjSpec.from_file(tmp_path / "a.xml").compile()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_process_may_fork_while_another_thread_uses_the_cache(uncached):
    # To compare so long a file holds the cache's lock for much of the time.
    long = FILES | {"wedge.png": WEDGE + bytes(20_000_000)}
    spec, done = supple.MjSpec.from_string(scene(), assets=long), threading.Event()

    def keep_loading():
        while not done.is_set():
            spec.compile()

    def check():
        assert load(scene()) == uncached[scene()]

    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(keep_loading)
        try:
            for _ in range(12):
                done.wait(0.007)
                child = multiprocessing.get_context("fork").Process(target=check)
                child.start()
                child.join(30)
                child.kill()
                assert child.exitcode == 0
        finally:
            done.set()
        loading.result()
