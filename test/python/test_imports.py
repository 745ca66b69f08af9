"""The modules of the Python package import each other in no circle, not even for annotations."""

import ast
import graphlib


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            # `from supple import x` needs only the module x, if there is one.
            for alias in node.names:
                yield f"supple.{alias.name}" if node.module == "supple" else node.module


def test_imports_have_no_circle(root):
    folder = root / "python"
    paths = {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (folder / "supple").rglob("*.py")
    }
    known = {*paths, "supple._supple", "supple._window"}
    graph = {
        module: {
            name if name in known else "supple"
            for name in imported_by(path)
            if name.partition(".")[0] == "supple"
        }
        for module, path in paths.items()
    }
    assert "supple.batch" in graph["supple._task_env"]
    graphlib.TopologicalSorter(graph).prepare()  # raises, and names the circle
