"""What every OpenGL context offers, whichever back end makes it."""

from __future__ import annotations

import abc
import contextlib
from collections.abc import Callable


class Context(abc.ABC):
    @abc.abstractmethod
    def make_current(self) -> None:
        """Makes it the context in which this thread draws."""

    @abc.abstractmethod
    def free(self) -> None:
        """Frees it. Another context that is current stays so."""

    @abc.abstractmethod
    def _note_current(self) -> Callable[[], object]:
        """Gives what makes current again the back end's context that is now, or none."""

    def as_current(self) -> contextlib.AbstractContextManager[object]:
        """Makes it current for a `with` statement, and then the context that was before."""
        scope = contextlib.ExitStack()
        scope.callback(self._note_current())
        self.make_current()
        return scope

    def __del__(self) -> None:
        self.free()
