"""The generated pages are current, the guides' examples run, and the XSD finds mistakes."""

import re
import runpy
import subprocess

import pytest
from lxml import etree
from models import EVERYTHING, PINNED_FLEX


@pytest.mark.parametrize("subject", ["mjcf", "api", "quirks"])
def test_the_pages_are_current(root, subject):
    script = f"docs/generate_{subject}.py"
    for page, write in runpy.run_path(str(root / script))["PAGES"].items():
        is_current = (root / "docs" / page).read_text() == write()
        assert is_current, f"run {script}"


def test_the_tables_have_every_quirk(root):
    quirks = (root / "engine/data/quirks.h").read_text().count("constexpr Quirk ")
    rows = re.findall(
        r"\| (3\.12|4\.2|3\.12, 4\.2) \|$", (root / "docs/mujoco.md").read_text(), re.M
    )
    assert len(rows) == quirks > 0


def test_every_quirk_is_asked_for(root):
    declared = re.findall(r"constexpr Quirk (\w+)", (root / "engine/data/quirks.h").read_text())
    folders = ("engine", "compiler", "viewer")
    sources = [path for folder in folders for path in (root / folder).rglob("*")]
    text = "".join(path.read_text() for path in sources if path.suffix in {".h", ".cc"})
    assert set(declared) == set(re.findall(r"quirk::(\w+)", text))


def example_in(page, language):
    (example,) = re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    return example


@pytest.mark.parametrize("page", ["python.md", "editing.md", "minimize.md", "step.md"])
def test_the_python_example_holds(root, page):
    exec(example_in(root / "docs" / page, "python"), {})


def test_the_c_example_reaches_its_goal(root, build, tmp_path):
    (tmp_path / "reach.c").write_text(example_in(root / "docs/c.md", "c"))
    flags = ["-std=c11", "-Wall", "-Werror", f"-I{root}/engine/include", f"-Wl,-rpath,{build}/lib"]
    subprocess.run(["cc", "reach.c", *flags, build / "lib/libsupple.so"], check=True, cwd=tmp_path)
    report = subprocess.check_output([tmp_path / "a.out", root / "model/arm/arm.xml"])
    assert float(report.split()[-1]) < 0.005


@pytest.fixture(scope="module")
def schema(root):
    return etree.XMLSchema(file=str(root / "docs/mjcf.xsd"))


def test_our_models_are_valid(schema, root):
    for text in [EVERYTHING, PINNED_FLEX, *(p.read_bytes() for p in root.glob("model/**/*.xml"))]:
        schema.assertValid(etree.fromstring(text))


@pytest.mark.parametrize(
    "bad", ['<geom type="blob"/>', '<geom sise="1"/>', '<site pos="a"/>', "<x/>"]
)
def test_mistakes_are_found(schema, bad):
    text = f"<mujoco><worldbody><body>{bad}</body></worldbody></mujoco>"
    assert not schema.validate(etree.fromstring(text))
