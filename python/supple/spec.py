"""MjSpec, a model that can be edited, and `bind`, which finds its elements in a compiled one."""

from __future__ import annotations

import functools
import io
import operator
import os
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from supple._authored import MjsAuthored, authored, written_bits
from supple._members import Struct, returning
from supple._supple import MjData, MjModel, _editing, mj_id2name
from supple.elements import (
    IN_BODIES,
    MjsBody,
    MjsDefault,
    MjsElement,
    MjsFrame,
    MjsOrientation,
    MjsSite,
    add,
    class_of,
    plural,
    type_of,
    wrap,
)

__all__ = ["MjSpec", "MjStruct", "MjVfs", "MjsAuthored", "from_zip", "to_zip"]

Files = Mapping[str, bytes] | None
Name = str | os.PathLike[str]


class MjVfs(dict[str, bytes]):
    """Files in memory, by name."""

    _closed = False

    def __setitem__(self, name: str, contents: bytes) -> None:
        if self._closed:
            raise RuntimeError("the MjVfs is closed")
        if name in self:
            raise ValueError(f"the MjVfs has {name!r} already: delete that first")
        super().__setitem__(name, contents)

    def close(self) -> None:
        self.clear()
        self._closed = True

    def __enter__(self) -> MjVfs:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _merged(*sets: Files) -> dict[str, bytes]:
    if any(isinstance(files, MjVfs) and files._closed for files in sets):
        raise RuntimeError("the MjVfs is closed")
    return {
        name: contents.encode() if isinstance(contents, str) else bytes(contents)
        for files in sets
        for name, contents in (files or {}).items()
    }


def _given(include: Files, assets: Files, vfs: Files) -> dict[str, bytes]:
    if vfs is not None and (include or assets):
        raise ValueError("give the files in include and assets or in vfs, not in both")
    return _merged(include, assets, vfs)


class MjSpec(Struct, struct="mjSpec"):
    """A model before it is compiled.

    For each kind of element it has a list (`geoms`), a search by name (`geom`) and, unless the kind
    lives in bodies, a method that adds one (`add_mesh`).
    """

    __slots__ = ("_element", "_listed", "assets", "override_assets", "parent")
    assets: dict[str, bytes]
    parent: MjSpec | None
    _listed: dict[str, list[MjsElement]]  # what it held when it was attached, by kind

    def __init__(self, native: Any = None, assets: Files = None) -> None:
        self._keeper = native or _editing.new()
        self._element = self._keeper.handle
        self._start = self._element.address
        self._own = None
        self._listed = {}
        self.assets = dict(assets or {})
        self.override_assets = True
        self.parent = None

    @classmethod
    def from_string(
        cls, xml: str | bytes, include: Files = None, assets: Files = None, vfs: Files = None
    ) -> MjSpec:
        """Reads MJCF or URDF. The mappings hold files by name."""
        text = xml.decode() if isinstance(xml, bytes) else xml
        return cls(_editing.parse_text(text, _given(include, assets, vfs)), assets)

    @classmethod
    def from_file(
        cls, filename: Name, include: Files = None, assets: Files = None, vfs: Files = None
    ) -> MjSpec:
        """Reads MJCF, URDF or an .mjz archive."""
        return cls(_editing.parse_file(filename, _given(include, assets, vfs)), assets)

    @classmethod
    def from_zip(cls, file: Name | IO[bytes] | zipfile.ZipFile) -> MjSpec:
        """Reads an archive that holds a model and its assets."""
        if isinstance(file, zipfile.ZipFile):
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
                for name in file.namelist():
                    copy.writestr(name, file.read(name))
            contents = buffer.getvalue()
        else:
            contents = (
                Path(file).read_bytes() if isinstance(file, str | os.PathLike) else file.read()
            )
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else "(archive)"
        native = _editing.parse_archive(contents, name)
        return cls(native, {k: v for k, v in native.files().items() if not k.endswith(".xml")})

    def copy(self) -> MjSpec:
        return MjSpec(self._whole().copy(), self.assets)

    __copy__ = copy

    def __deepcopy__(self, _: object) -> MjSpec:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the spec as it is written, however it is to be saved."""
        self._supply_files()
        written = self.copy()
        written.compiler.savecompiled = written.compiler.savecanonical = False
        ways = self.compiler.savecompiled, self.compiler.savecanonical
        return from_zip, (io.BytesIO(written._whole().to_archive()),), ways

    def __setstate__(self, ways: tuple[bool, bool]) -> None:
        self.compiler.savecompiled, self.compiler.savecanonical = ways

    @property
    def _spec(self) -> MjSpec:
        return self

    @property
    def _host(self) -> MjSpec:
        """The spec that gets what is added to this one: its parent, once all of it is there."""
        if not self.parent or self.worldbody.bodies or self.worldbody.frames:
            return self
        return self.parent._host

    def _whole(self) -> Any:
        if self.parent:
            raise ValueError(
                "the spec has been moved into another: use that one, or set its "
                "copy_during_attach before attaching"
            )
        self._keeper.remove_dependents()
        return self._keeper

    def _supply_files(self, vfs: Files = None) -> None:
        self._host._keeper.add_files(_merged(self.assets, vfs))

    def compile(self, vfs: Files = None) -> MjModel:
        self._supply_files(vfs)
        return self._whole().compile()

    def recompile(self, m: MjModel, d: MjData, vfs: Files = None) -> tuple[MjModel, MjData]:
        """Compiles, and gives the new data the state of the elements that `m` had."""
        self._supply_files(vfs)
        return self._whole().recompile(m, d)  # type: ignore[no-any-return]

    def copy_back(self, model: MjModel) -> None:
        """Takes over the edits of a model that it was compiled to, or fails and changes nothing."""
        self._supply_files()
        self._whole().copy_back(model)

    def fuse_static(self, vfs: Files = None) -> int:
        """Turns each body that can be merged into its parent into a frame. Gives how many."""
        self._supply_files(vfs)
        return int(self._whole().fuse_static())

    def discard_visual(self, vfs: Files = None) -> int:
        """Deletes the geoms and assets that are only drawn. Gives how many."""
        self._supply_files(vfs)
        return int(self._whole().discard_visual())

    def dedup_assets(self) -> int:
        """Keeps the first of each set of equal textures or meshes. Gives how many went."""
        return int(self._whole().merge_repeated_assets())

    def adopt_inertial(self, body: MjsBody, vfs: Files = None) -> None:
        """Gives a body, as its own, the inertia that its geoms give it now."""
        if not isinstance(body, MjsBody) or body._spec is not self:
            raise ValueError(f"{body!r} is not a body of this spec")
        self._supply_files(vfs)
        _editing.adopt_inertia(body._element)

    def to_xml(self) -> str:
        """MJCF that compiles to the same model."""
        self._supply_files()
        if self.compiler.savecompiled:
            self._whole().copy().check()
        return str(self._whole().to_xml())

    def to_file(self, filename: Name) -> None:
        self.encode(filename, content_type="text/xml")

    def to_zip(self, file: Name | IO[bytes]) -> None:
        """Writes an archive of the model and its assets."""
        if isinstance(file, str | os.PathLike):
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            self.encode(file, content_type="application/zip")
        else:
            self._supply_files()
            file.write(self._whole().to_archive())

    def encode(
        self, filename: Name, model: MjModel | None = None, content_type: str | None = None
    ) -> int:
        """Writes .xml, .mjz, .mjb or .txt, with the edits made to `model`. Gives the size."""
        self._supply_files()
        return int(self._whole().encode(model, filename, content_type or ""))

    @property
    def copy_during_attach(self) -> bool:
        """Whether attaching to this spec copies the child. By default it moves it."""
        return bool(self._keeper.attaches_copies)

    @copy_during_attach.setter
    def copy_during_attach(self, copies: bool) -> None:
        self._keeper.attaches_copies = bool(copies)

    def attach(
        self,
        child: MjSpec,
        prefix: str | None = None,
        suffix: str | None = None,
        site: MjsSite | str | None = None,
        frame: MjsFrame | str | None = None,
    ) -> Any:
        """Brings in all of another spec, at a site or a frame, and gives the frame that holds it.

        If no prefix is given, it is "/".
        """
        if (site is None) == (frame is None):
            raise ValueError("give either a site or a frame")
        word, given = ("site", site) if frame is None else ("frame", frame)
        place: Any = self._find(word, given) if isinstance(given, str) else given
        if getattr(place, "_word", None) != word or not self._holds(place):
            raise ValueError(f"{given!r} is not a {word} of this spec")
        return self._attach(place, child, "/" if prefix is None else prefix, suffix)

    def _holds(self, element: MjsElement) -> bool:
        return element._spec is self or element in self._listed.get(element._word, ())

    def _attach(self, place: Any, part: Any, prefix: str | None, suffix: str | None) -> Any:
        if not isinstance(part, MjSpec | MjsElement):
            raise TypeError(f"{part!r} is not a spec, a body or a frame")
        host: MjSpec = place._spec
        source: Any = part._spec
        moves = source is not host and not host.copy_during_attach
        if part is source:
            source._whole()
        elif source is host and hasattr(part, "_was_moved") and not host.copy_during_attach:
            raise ValueError(
                f"{part!r} has been moved into this spec already: set copy_during_attach to "
                "attach a copy"
            )
        if source is not host:
            source._rename_assets_unlike(host.assets)
        source._supply_files()
        listed = source._listed
        if moves and not listed:
            listed = {word: source._list(word) for word in _WORDS}
        root, gained = _editing.attach(place._element, part._element, prefix or "", suffix or "")
        if moves:
            source._listed, source.parent = listed, host
            for element in gained:
                moved = wrap(element, host)
                moved._keeper, moved._was_moved = host, True
        host.assets.update(source.assets)
        return wrap(root, host)

    def _rename_assets_unlike(self, others: dict[str, bytes]) -> None:
        """Files in memory are found by their last name, so different ones must not share it."""
        if not self.assets:
            return
        taken = {Path(name).name.lower(): contents for name, contents in others.items()}
        for name, contents in list(self.assets.items()):
            leaf = Path(name).name.lower()
            if taken.get(leaf, contents) == contents:
                continue
            mark = f"{zlib.crc32(_merged({name: contents})[name]):08x}-"

            def renamed(file: str, leaf: str = leaf, mark: str = mark) -> str:
                path = Path(file)
                return str(path.with_name(mark + path.name)) if path.name.lower() == leaf else file

            self.assets[renamed(name)] = self.assets.pop(name)
            for asset in (*self.meshes, *self.hfields, *self.textures, *self.skins):
                asset.name = asset.name or Path(asset.file).stem
                asset.file = renamed(asset.file)
            for texture in self.textures:
                texture.cubefiles = [renamed(file) for file in texture.cubefiles]

    def delete(self, element: MjsElement) -> None:
        """Removes an element. A body takes its contents, and all that refers to them."""
        if self.parent:
            raise ValueError("the spec has been attached: delete from its parent")
        self._keeper.remove(element._element)

    def _list(self, word: str) -> list[Any]:
        """A spec that has been attached goes on listing what has left it."""
        own: list[Any] = _editing.list(self._element, type_of(word), True, self)
        if not self.parent:
            return own
        listed = [element for element in self._listed[word] if not element._own.deleted]
        # Outside the tree, what is its own and not listed is a spare copy of an asset.
        return list(dict.fromkeys(listed + own)) if word in IN_BODIES else listed

    def _find(self, word: str, name: str) -> Any:
        for element in self._listed.get(word, ()):
            if name and element.name == name and not element._own.deleted:
                return element
        return _editing.find(self._element, type_of(word), name, self)

    worldbody = property(_editing.world_of, doc="The body that holds all others.")

    @property
    def timer(self) -> Any:
        """The seconds that the last compilation spent on each mjtCTimer."""
        return np.array(self._keeper.timers)

    @property
    def authored(self) -> MjsAuthored:
        """Which global settings were written in MJCF."""
        return authored(self._keeper.settings())

    def _authored_options(self) -> int:
        return written_bits(self._keeper.settings(), "compiler")

    @property
    def default(self) -> Any:
        """The main default class."""
        return self.find_default("main")

    def find_default(self, classname: str) -> Any:
        return wrap(self._keeper.find_class(classname), self)

    def add_default(self, classname: str, parent: MjsDefault | None = None) -> Any:
        return wrap(self._whole().add_class(classname, parent.name if parent else "main"), self)

    def activate_plugin(self, name: str) -> None:
        self._host._keeper.activate_plugin(name)

    @staticmethod
    def resolve_orientation(
        degree: bool,
        sequence: Sequence[str] | None = None,
        orientation: MjsOrientation | None = None,
    ) -> Any:
        """The quaternion that an orientation stands for."""
        if not isinstance(orientation, MjsOrientation):
            raise TypeError(f"{orientation!r} is not an MjsOrientation")
        axes = "".join(sequence or "xyz")
        return np.array(_editing.resolve_orientation(bool(degree), axes, orientation._address))


def _give_methods(word: str) -> None:
    def add_one(self: MjSpec, default: MjsDefault | None = None, **values: Any) -> Any:
        added = add(self._host, word, default, values)
        if self.parent:
            self._listed[word].append(added)
        return added

    def find(self: MjSpec, name: str) -> Any:
        if self._listed:
            return self._find(word, name)
        return _editing.find(self._element, number, name, self)

    number = type_of(word)
    kind = class_of(word)
    find.__doc__ = f"The {word} of this name, or None."
    add_one.__doc__ = f"Adds a {word}, and gives it. Each keyword sets the attribute of its name."
    listed = returning(f"list[{kind}]", lambda self: self._list(word))
    setattr(MjSpec, plural(word), property(listed))
    setattr(MjSpec, word, returning(f"{kind} | Any", find))
    if word not in IN_BODIES:
        setattr(MjSpec, f"add_{word}", returning(kind, add_one))


def _compiler_option(name: str) -> property:
    return property(
        lambda self: getattr(self.compiler, name),
        lambda self, value: setattr(self.compiler, name, value),
    )


_WORDS = [kind._word for kind in MjsElement._kinds.values() if kind is not MjsDefault]
for _word in _WORDS:
    _give_methods(_word)
for _name in ("meshdir", "texturedir"):
    setattr(MjSpec, _name, _compiler_option(_name))

#: The union of the classes of elements, for annotations.
MjStruct: Any = functools.reduce(operator.or_, MjsElement._kinds.values())
from_zip = MjSpec.from_zip


def to_zip(spec: MjSpec, file: Name | IO[bytes]) -> None:
    """As `MjSpec.to_zip`."""
    spec.to_zip(file)


class _Bound:
    """The fields of several elements at once. Reading gives a copy, and assigning writes."""

    def __init__(self, views: list[Any]) -> None:
        object.__setattr__(self, "_views", views)

    def __getattr__(self, name: str) -> Any:
        if name in ("id", "name"):
            return [getattr(view, name) for view in self._views]
        rows = [np.atleast_1d(getattr(view, name)) for view in self._views]
        stacked = len({row.shape for row in rows}) == 1 and rows[0].size > 1
        return np.stack(rows) if stacked else np.concatenate(rows or [np.empty(0)])

    def __setattr__(self, name: str, value: Any) -> None:
        numbers = np.broadcast_to(value, getattr(self, name).shape).ravel()
        for view in self._views:
            row = getattr(view, name)
            row[...], numbers = numbers[: row.size].reshape(row.shape), numbers[row.size :]


def _bind(self: Any, specs: MjsElement | Sequence[MjsElement]) -> Any:
    """The fields of an element of the spec that the model came from, or of a list of them."""
    if not isinstance(specs, MjsElement):
        return _Bound([_bind(self, element) for element in specs])
    model = self if isinstance(self, MjModel) else self.model
    if specs.id < 0 or (mj_id2name(model, specs._element.type, specs.id) or "") != specs.name:
        raise ValueError(f"{specs!r} is not in this model: compile its spec again")
    return getattr(self, specs._word)(specs.id)


MjModel.bind = MjData.bind = MjModel.bind_scalar = MjData.bind_scalar = _bind
