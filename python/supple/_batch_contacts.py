"""The contacts of a batch's worlds, as padded arrays."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray


class Contacts:
    """The first `ncontact` contacts of each world, in live, read-only arrays of nsim x ncontact.

    A place past a world's `ncon` has zeros, and -1 for its geoms. As with any output of a batch, an
    array takes time and memory only once it has been read.
    """

    def __init__(self, core: Any, ncontact: int) -> None:
        self._core = core
        self.ncontact = ncontact

    @property
    def geom(self) -> NDArray[Any]:
        """The two geoms."""
        return self._member("geom", 2)

    @property
    def dist(self) -> NDArray[Any]:
        """The distance, which is negative for an overlap."""
        return self._member("dist")

    @property
    def pos(self) -> NDArray[Any]:
        """The point midway between the surfaces."""
        return self._member("pos", 3)

    @property
    def frame(self) -> NDArray[Any]:
        """Nine numbers: the normal, from the first geom to the second, and then two tangents."""
        return self._member("frame", 9)

    @property
    def dim(self) -> NDArray[Any]:
        """How many directions it acts in."""
        return self._member("dim")

    @property
    def force(self) -> NDArray[Any]:
        """As from mj_contactForce: the force and the torque on the second geom, in the frame."""
        return self._member("force", 6)

    def _member(self, name: str, *shape: int) -> NDArray[Any]:
        rows: NDArray[Any] = self._core.contact_output(name, self.ncontact)
        rows.flags.writeable = False
        return rows.reshape(len(rows), self.ncontact, *shape)
