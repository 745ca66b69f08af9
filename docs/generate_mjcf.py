"""Writes mjcf.md and mjcf.xsd beside this file, from the compiler's tables of attributes."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from supple._supple import _mjcf_outline

Outline = dict[str, Any]

NOTICE = "Written by generate_mjcf.py from the tables in compiler/elements."
INTRODUCTION = f"""# MJCF reference

<!-- {NOTICE} -->

These are all the elements and attributes that Supple reads. Any other is an error. Anywhere in a
file, `<include file="..."/>` stands for the contents of another file's top element. A number with
no default is zero, or is not given. For completion in an editor, use [mjcf.xsd](mjcf.xsd).
"""


def keywords(attribute: Outline) -> list[str]:
    return [word for word in attribute["keywords"].split() if word != "-"] or ["false", "true"]


def value_of(attribute: Outline) -> str:
    kind, count = attribute["kind"], attribute["count"]
    if kind == "keyword" or attribute["keywords"]:
        return ", ".join(f"`{word}`" for word in keywords(attribute))
    if kind == "text" or count == 1:
        return str(kind)
    return f"{'up to ' * attribute['partial']}{count or ''} {kind}s".strip()


def table(attributes: list[Outline]) -> str:
    rows = [
        f"| `{a['name']}` | {value_of(a)} | {'required' if a['required'] else a['initial']} "
        f"| {a['doc']} |\n"
        for a in attributes
    ]
    heading = "\n| Attribute | Value | Default | Meaning |\n| --- | --- | --- | --- |\n"
    return heading + "".join(rows) if rows else ""


def section(element: Outline, path: list[str], shared: list[Outline]) -> str:
    path = [*path, element["tag"]]
    text = f"\n{'#' * min(max(len(path), 2), 4)} {'/'.join(path[1:] or path)}\n"
    if element["doc"]:
        text += f"\n{element['doc']}\n"
    if element["children_like"]:
        text += f"\nIt holds what `{element['children_like']}` does.\n"
    text += table([a for a in element["attributes"] if a not in shared])
    if element["tag"] == "default":
        return text
    children = element["children"]
    common = []
    if len(children) > 1 and element["tag"] in ("actuator", "sensor", "equality", "tendon"):
        rest = [child["attributes"] for child in children]
        common = [a for a in rest[0] if all(a in attributes for attributes in rest)]
        text += "\nAll of its elements have these attributes:\n" + table(common)
    return text + "".join(section(child, path, common) for child in children)


def markdown() -> str:
    return INTRODUCTION + section(_mjcf_outline(), [], [])


class Schema:
    """Each distinct attribute is declared once, in a group, and each element has a named type."""

    def __init__(self) -> None:
        self.root = ElementTree.Element(
            "xs:schema", {"xmlns:xs": "http://www.w3.org/2001/XMLSchema"}
        )
        self.root.append(ElementTree.Comment(f" {NOTICE} "))
        self.groups: dict[str, str] = {}
        self.uses: Counter[str] = Counter()
        for kind, item in (("reals", "xs:double"), ("integers", "xs:long")):
            self.add(self.add(self.root, "simpleType", name=kind), "list", itemType=item)
        include = self.add(self.root, "complexType", name="include")
        self.add(include, "attribute", name="file", use="required")
        self.add(self.root, "element", name="mujoco", type=self.element(_mjcf_outline(), "", {}))

    @staticmethod
    def add(parent: ElementTree.Element, tag: str, **given: str) -> ElementTree.Element:
        return ElementTree.SubElement(parent, f"xs:{tag}", given)

    def document(self, node: ElementTree.Element, doc: str) -> None:
        if doc:
            self.add(self.add(node, "annotation"), "documentation").text = doc

    def attribute(self, attribute: Outline) -> str:
        if (key := repr(attribute)) in self.groups:
            return self.groups[key]
        self.uses[attribute["name"]] += 1
        name = self.groups[key] = f"{attribute['name']}.{self.uses[attribute['name']]}"
        group = self.add(self.root, "attributeGroup", name=name)
        node = self.add(group, "attribute", name=attribute["name"])
        self.document(node, attribute["doc"])
        if attribute["required"]:
            node.set("use", "required")
        if attribute["kind"] == "keyword":
            choices = self.add(self.add(node, "simpleType"), "restriction", base="xs:string")
            for word in keywords(attribute):
                self.add(choices, "enumeration", value=word)
        elif attribute["kind"] != "text":
            node.set("type", attribute["kind"] + "s")
        return name

    def element(self, element: Outline, outer: str, enclosing: dict[str, str]) -> str:
        name = f"{outer}.{element['tag']}".removeprefix("mujoco").lstrip(".")
        kind = self.add(self.root, "complexType", name=name)
        self.document(kind, element["doc"])
        if element["tag"] == "text":
            kind.set("mixed", "true")
        if element["children"]:
            inner = {**enclosing, element["tag"]: name}
            choice = self.add(self.add(self.root, "group", name=name), "choice")
            self.add(choice, "element", name="include", type="include")
            for child in element["children"]:
                self.add(
                    choice, "element", name=child["tag"], type=self.element(child, name, inner)
                )
        if children := name if element["children"] else enclosing.get(element["children_like"]):
            self.add(kind, "group", ref=children, minOccurs="0", maxOccurs="unbounded")
        for attribute in element["attributes"]:
            self.add(kind, "attributeGroup", ref=self.attribute(attribute))
        return name


def xsd() -> str:
    root = Schema().root
    root.text = "\n"
    for declaration in root:
        declaration.tail = "\n"
    return ElementTree.tostring(root, encoding="unicode") + "\n"


PAGES = {"mjcf.md": markdown, "mjcf.xsd": xsd}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write())
