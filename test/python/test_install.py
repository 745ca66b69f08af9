"""A C program builds against the installed package, as the manual says."""

import os
import re
import subprocess

import pytest


def output(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    path = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", build, "--prefix", path)
    return path


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.rglob("libsupple.so"))


def expect_balanced(program, root, library):
    environment = os.environ | {"LD_LIBRARY_PATH": str(library.parent)}
    report = output(program, root / "docs/examples/pendulum.xml", env=environment)
    assert abs(float(re.search(r"angle (\S+)", report)[1])) < 1e-6


def test_pkg_config(root, library, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    flags = output("pkg-config", "--cflags", "--libs", "supple", env=environment).split()
    source, program = root / "docs/examples/balance.c", tmp_path / "balance"
    output("cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", source, *flags, "-o", program)
    expect_balanced(program, root, library)


def test_cmake_package(root, prefix, library, tmp_path):
    output("cmake", "-S", root / "docs/examples", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    expect_balanced(tmp_path / "balance", root, library)
    assert (tmp_path / "trot").exists()


def test_pkg_config_finds_the_viewer(root, library, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    flags = output("pkg-config", "--cflags", "--libs", "supple-viewer", env=environment).split()
    output("cc", root / "docs/examples/trot.c", *flags, "-lm", "-o", tmp_path / "trot")
    usage = subprocess.run([tmp_path / "trot"], text=True, capture_output=True).stderr
    assert usage.startswith("usage: trot")


def test_mujocos_header_is_not_overwritten(prefix):
    assert not (prefix / "include/mujoco").exists()
    assert (prefix / "include/supple/compat/mujoco/mujoco.h").exists()


@pytest.fixture
def mujoco_project(root, tmp_path):
    """The example, as a user of MuJoCo would have it."""
    example = (root / "docs/examples/balance.c").read_text()
    includes = "#include <mujoco/mujoco.h>\n#include <mujoco/mjxmacro.h>"
    (tmp_path / "balance.c").write_text(
        re.sub(r"#include <\w+/(supple|mujoco).h>", includes, example)
    )
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(balance C)
        find_package(mujoco 4.2 REQUIRED)
        add_executable(balance balance.c)
        target_link_libraries(balance mujoco::mujoco m)""")
    return tmp_path


def test_cmake_finds_mujoco_only_where_it_is_pointed(root, prefix, library, mujoco_project):
    hidden = ["-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF", f"-DCMAKE_PREFIX_PATH={prefix}"]
    build = mujoco_project / "build"
    assert "mujocoConfig.cmake" in refusal(mujoco_project, build, *hidden)
    stand_in = library.parent / "supple/compat"
    output("cmake", "-S", mujoco_project, "-B", build, f"-DCMAKE_PREFIX_PATH={stand_in}")
    output("cmake", "--build", build)
    expect_balanced(build / "balance", root, library)


def test_the_prefix_passes_for_an_unpacked_mujoco(root, library, mujoco_project):
    (mujoco_project / "mujoco").symlink_to(library.parent / "supple/compat")
    flags = ["-Imujoco/include", "-Lmujoco/lib", "-lmujoco", "-lm"]
    output("cc", "balance.c", *flags, "-o", "balance", cwd=mujoco_project)
    expect_balanced(mujoco_project / "balance", root, mujoco_project / "mujoco/lib/libmujoco.so")


def test_the_library_exports_what_the_headers_declare(prefix, library):
    libraries = library.parent.glob("libsupple*.so")
    exported = output("nm", "-D", "--defined-only", "--format=just-symbols", *libraries).split()
    text = "".join(path.read_text() for path in (prefix / "include/supple").glob("*.h"))
    declared = re.findall(r"^MJAPI [^;]*?\b(\w+)(?:\)\(|\((?!\*)|\[|;)", text, re.M)
    assert "mj_step" in declared
    assert {name for name in exported if not name.endswith(":")} == set(declared)


def test_the_programs_are_named_after_the_project(prefix):
    names = sorted(path.name for path in (prefix / "bin").iterdir())
    assert names == ["supple-compile", "supple-simulate", "supple-testspeed"]
    model = prefix / "share/supple/model/humanoid/humanoid.xml"
    output(prefix / "bin/supple-compile", model, prefix / "humanoid.mjb")
    assert (prefix / "humanoid.mjb").exists()


def refusal(root, folder, *arguments):
    command = ["cmake", "-S", root, "-B", folder, *arguments]
    result = subprocess.run(command, text=True, capture_output=True)
    assert result.returncode != 0
    return " ".join(result.stderr.split())


def test_missing_libraries_get_one_command(root, tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("xsimd", "PNG")]
    message = refusal(root, tmp_path, "-DSUPPLE_APT=apt-get", *hidden)
    assert "Supple needs xsimd, PNG." in message
    assert "sudo apt-get install libxsimd-dev libpng-dev" in message


def test_an_old_library_is_named_with_its_least_version(root, tmp_path):
    (tmp_path / "xsimdConfig.cmake").write_text("set(xsimd_VERSION 7.6.0)")
    message = refusal(root, tmp_path / "build", f"-Dxsimd_DIR={tmp_path}")
    assert "xsimd 8.1 (found 7.6.0)" in message
    assert "conda install -c conda-forge" in message
