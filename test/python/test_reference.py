"""The MJCF reference and the XSD are current, and the XSD tells good models from bad."""

import runpy

import pytest
from models import EVERYTHING, PINNED_FLEX

etree = pytest.importorskip("lxml.etree")


def test_the_pages_are_current(root):
    for page, write in runpy.run_path(root / "docs/generate_mjcf.py")["PAGES"].items():
        assert (root / "docs" / page).read_text() == write(), "run docs/generate_mjcf.py"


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
