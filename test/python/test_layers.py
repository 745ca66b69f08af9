"""A folder includes only from itself and from folders on earlier lines."""

import re

LAYERS = """
    engine/include
    engine/base
    engine/math
    engine/data
    engine/plugin
    engine/dynamics engine/collision
    engine/actuator engine/constraint engine/flex engine/camera
    engine/solver engine/sensor
    engine/step
    engine/constants engine/batch
    engine/api
    compiler/schema
    compiler/assets
    compiler/spec
    compiler/elements
    compiler/edit
    compiler/build
    compiler/xml
    compiler/save
    compiler/api
    compiler/cli python/bindings
"""
RANKS = {folder: i for i, line in enumerate(LAYERS.splitlines()) for folder in line.split()}


def folder_of(path):
    return "/".join(path.split("/")[:2])


def includes_under(root, top):
    for source in (root / top).rglob("*"):
        if source.suffix in {".h", ".cc"}:
            for header in re.findall(r'^#include "(.*)"', source.read_text(), re.M):
                yield source.relative_to(root).as_posix(), header


def test_includes_point_down(root):
    pairs = [pair for top in ["engine", "compiler"] for pair in includes_under(root, top)]
    assert len(pairs) > 500
    wrong = [
        (source, header)
        for source, header in pairs
        if not header.startswith("generated/")
        and folder_of(source) != folder_of(header)
        and RANKS[folder_of(header)] >= RANKS[folder_of(source)]
    ]
    assert wrong == []


def test_kernels_do_not_call_up_into_the_api(root):
    folders = (
        "math dynamics collision actuator constraint flex solver sensor step constants batch/lanes"
    )
    for folder in [*folders.split(), "camera"]:
        pairs = list(includes_under(root, f"engine/{folder}"))
        assert pairs
        assert [source for source, header in pairs if header == "generated/api.h"] == []


def test_each_extension_has_one_seam(root):
    named = re.compile(
        r"mjENBL_HARD|mjENBL_SPECULATIVE|mjSOL_WIDE|mjINT_DISCRETE"
        r"|uses(Hard|Speculative|Discrete|Wide)"
        r'|(hard/hard|wide/wide|step/speculative|integrators/discrete)\.h"'
    )
    own = re.compile(
        r"include/|solver/(hard|wide)/|step/(speculative|impacts|integrators/discrete)"
    )
    sources = [path for path in (root / "engine").rglob("*") if path.suffix in {".h", ".cc"}]
    naming = [
        path.relative_to(root / "engine").as_posix()
        for path in sources
        if named.search(path.read_text())
    ]
    assert {path for path in naming if not own.match(path)} == {
        "data/extensions.h",  # what each needs
        "step/extensions.cc",  # where each acts
        "step/lane_constraints.cc",  # and where in lanes
        "batch/features.cc",  # which do not run in lanes
    }


def test_the_viewer_uses_only_the_public_api_and_arithmetic(root):
    shared = ("engine/math/", "engine/base/range.h", "viewer/scene/")
    # The library's own parts call the public functions in the form that throws.
    inside = (
        *shared,
        "engine/base/error.h",
        "engine/data/quirks.h",
        "generated/api.h",
        "generated/tools.h",
    )
    allowed = {
        "viewer/scene": inside,
        "viewer/render": (*inside, "viewer/render/", "generated/typeface.inc"),
        "viewer/rays": (
            *inside,
            "viewer/render/",
            "viewer/rays/",
            "engine/camera/scenery.h",
            "engine/batch/photographer.h",
        ),
        "viewer/ui": (*inside, "viewer/render/", "viewer/ui/"),
        "viewer/app": (*shared, "viewer/render/", "viewer/app/", "generated/viewer_members.h"),
    }
    pairs = list(includes_under(root, "viewer"))
    assert len(pairs) > 50
    assert [pair for pair in pairs if not pair[1].startswith(allowed[folder_of(pair[0])])] == []
