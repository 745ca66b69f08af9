"""Which of a spec's global settings were written in MJCF, as masks of bits."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from supple import _supple

Settings = list[tuple[str, str, str]]  # tag, attribute and text
VISUAL_PARTS = ("global", "quality", "headlight", "map", "scale", "rgba")


class MjsAuthored(NamedTuple):
    """The flags and groups have their own bits. The rest go by the order of MJCF's reference."""

    option: int
    disableflags: int
    enableflags: int
    disableactuator: int
    visual_global: int
    visual_quality: int
    visual_headlight: int
    visual_map: int
    visual_scale: int
    visual_rgba: int


@functools.cache
def _attributes() -> dict[str, list[str]]:
    sections: dict[str, Any] = {part["tag"]: part for part in _supple._mjcf_outline()["children"]}
    parts = [sections["compiler"], sections["option"], *sections["visual"]["children"]]
    return {part["tag"]: [row["name"] for row in part["attributes"]] for part in parts}


def written_bits(settings: Settings, tag: str) -> int:
    written = {name for owner, name, _ in settings if owner == tag}
    return sum(1 << bit for bit, name in enumerate(_attributes()[tag]) if name in written)


def _flag_bits(settings: Settings, flags: Any, prefix: str) -> int:
    written = {prefix + name.upper() for tag, name, _ in settings if tag == "flag"}
    return sum(int(bit) for name, bit in flags.__members__.items() if name in written)


def authored(settings: Settings) -> MjsAuthored:
    groups = " ".join(text for _, name, text in settings if name == "actuatorgroupdisable")
    return MjsAuthored(
        written_bits(settings, "option"),
        _flag_bits(settings, _supple.mjtDisableBit, "mjDSBL_"),
        _flag_bits(settings, _supple.mjtEnableBit, "mjENBL_"),
        sum({1 << int(group) for group in groups.split()}),
        *(written_bits(settings, part) for part in VISUAL_PARTS),
    )
