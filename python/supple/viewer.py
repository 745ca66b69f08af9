"""The interactive viewer. `python -m supple.viewer --mjcf=MODEL` opens it from a shell."""

from __future__ import annotations

import argparse
import atexit
import contextlib
import importlib
import os
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from supple import _supple as api

Loader = Callable[[], tuple[api.MjModel, api.MjData]]
KeyCallback = Callable[[int], object]
Text = tuple[int | None, int | None, str | None, str | None]

_MOST_USER_GEOMS = 100000


def _window() -> ModuleType:
    """Loaded late, so that a server with no GLFW can still import this module."""
    try:
        return importlib.import_module("supple._window")
    except ImportError as error:
        raise RuntimeError(
            f"the viewer's window is not available ({error}). It needs GLFW and Dear ImGui when "
            "Supple is built, and GLFW to run. supple.Renderer needs neither."
        ) from error


def _check(model: api.MjModel, data: api.MjData) -> None:
    """Also computes the poses that the first frame shows."""
    if not isinstance(model, api.MjModel) or not isinstance(data, api.MjData):
        raise ValueError("the viewer needs an MjModel and its MjData")
    api.mj_forward(model, data)


def _listed(items: Any) -> list[Any]:
    """One tuple stands for a list of it."""
    return [items] if isinstance(items, tuple) and not isinstance(items[0], tuple) else list(items)


class Handle:
    """A viewer that runs beside a script. `launch_passive` makes one."""

    def __init__(
        self,
        model: api.MjModel,
        data: api.MjData,
        key_callback: KeyCallback | None,
        panels: tuple[bool, bool],
    ) -> None:
        self._model, self._data = model, data
        self._key_callback = key_callback
        self._user_scn = api.MjvScene(None, _MOST_USER_GEOMS)
        self._viewer = _window().Passive(model, data, self._user_scn)
        self._closed = False
        self._locks = threading.local()
        opened: Future[None] = Future()
        self._thread = threading.Thread(target=self._run, args=(opened, panels), daemon=True)
        self._thread.start()
        atexit.register(self.close)
        opened.result()

    def _run(self, opened: Future[None], panels: tuple[bool, bool]) -> None:
        try:
            self._viewer.run(lambda: opened.set_result(None), self._on_key, *panels)
        except Exception as error:
            if opened.done():
                raise
            opened.set_exception(error)

    def _on_key(self, key: int) -> None:
        try:
            if self._key_callback:
                self._key_callback(key)
        except Exception:
            traceback.print_exc()

    @property
    def m(self) -> api.MjModel:
        return self._model

    @property
    def d(self) -> api.MjData:
        return self._data

    @property
    def cam(self) -> api.MjvCamera:
        return self._viewer.cam

    @property
    def opt(self) -> api.MjvOption:
        return self._viewer.opt

    @property
    def perturb(self) -> api.MjvPerturb:
        return self._viewer.perturb

    pert = perturb

    @property
    def user_scn(self) -> api.MjvScene:
        """Its geoms are added to the scene at each sync, and its flags choose the effects."""
        return self._user_scn

    @property
    def viewport(self) -> api.MjrRect:
        """The part of the window that shows the scene."""
        with self.lock():
            return self._viewer.viewport

    def is_running(self) -> bool:
        return not self._closed and self._thread.is_alive()

    def close(self) -> None:
        """Closes the window, and waits for it to go unless that would never happen."""
        self._closed = True
        self._viewer.close()
        if threading.current_thread() is not self._thread and not getattr(self._locks, "held", 0):
            self._thread.join()
            atexit.unregister(self.close)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keeps the window's thread from `cam`, `opt` and `perturb`."""
        self._viewer.lock()
        self._locks.held = getattr(self._locks, "held", 0) + 1
        try:
            yield
        finally:
            self._locks.held -= 1
            self._viewer.unlock()

    def sync(self, state_only: bool = False) -> None:
        """Takes in the sliders and the mouse's pull, and shows the present state.

        With `state_only`, edits of the model are not picked up.
        """
        if self.is_running():
            self._viewer.sync(state_only)

    def sample(self) -> None:
        """Only plots the present state. It is for the steps between two calls of `sync`."""
        if self.is_running():
            self._viewer.sample()

    def add_plot(self, *signals: str) -> None:
        """Opens a plot of signals such as "ctrl/knee", "qpos/knee" or "sensor"."""
        self._viewer.add_plot(",".join(signals))

    def update_hfield(self, hfieldid: int) -> None:
        self._viewer.update_asset(api.mjtObj.mjOBJ_HFIELD, hfieldid)

    def update_mesh(self, meshid: int) -> None:
        self._viewer.update_asset(api.mjtObj.mjOBJ_MESH, meshid)

    def update_texture(self, texid: int) -> None:
        self._viewer.update_asset(api.mjtObj.mjOBJ_TEXTURE, texid)

    def set_texts(self, texts: Text | Sequence[Text]) -> None:
        """Each is an mjtFont, an mjtGridPos and two columns of text, any of which may be None."""
        self._viewer.set_texts(
            [
                (font or 0, position or 0, left or "", right or "")
                for font, position, left, right in _listed(texts)
            ]
        )

    def set_figures(self, viewports_figures: Any) -> None:
        """Each is an MjrRect and an MjvFigure."""
        self._viewer.set_figures(_listed(viewports_figures))

    def set_images(self, viewports_images: Any) -> None:
        """Each is an MjrRect and an array of its height, its width and 3, the top row first."""

        def bottom_up(area: api.MjrRect, image: ArrayLike) -> tuple[api.MjrRect, bytes]:
            pixels = np.asarray(image, np.uint8)
            if pixels.shape != (area.height, area.width, 3):
                raise ValueError(f"the image is {pixels.shape}, not {(area.height, area.width, 3)}")
            return area, pixels[::-1].tobytes()

        self._viewer.set_images([bottom_up(*item) for item in _listed(viewports_images)])

    def clear_texts(self) -> None:
        self.set_texts([])

    def clear_figures(self) -> None:
        self.set_figures([])

    def clear_images(self) -> None:
        self.set_images([])

    def __enter__(self) -> Handle:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def launch_passive(
    model: api.MjModel,
    data: api.MjData,
    *,
    key_callback: KeyCallback | None = None,
    show_left_ui: bool = True,
    show_right_ui: bool = True,
) -> Handle:
    """Opens a viewer and returns. The script steps the physics, and calls `sync` to show it.

    `key_callback` gets the GLFW code of each key pressed, on the window's thread.
    """
    _check(model, data)
    return Handle(model, data, key_callback, (bool(show_left_ui), bool(show_right_ui)))


def launch(
    model: api.MjModel | None = None,
    data: api.MjData | None = None,
    *,
    loader: Loader | None = None,
    show_left_ui: bool = True,
    show_right_ui: bool = True,
) -> None:
    """Opens a viewer that steps `data` in real time, and returns when it is closed.

    `loader` may give the model and its data instead. It is called again by Reload.
    """
    if loader and (model is not None or data is not None):
        raise ValueError("give either a model or a loader")
    if model is not None and data is None and isinstance(model, api.MjModel):
        data = api.MjData(model)
    if model is not None or data is not None:
        _check(model, data)

    def load() -> tuple[api.MjModel, api.MjData]:
        assert loader
        loaded = loader()
        _check(*loaded)
        return loaded

    _window().launch(model, data, loader and load, None, bool(show_left_ui), bool(show_right_ui))


def launch_from_path(path: str | os.PathLike[str]) -> None:
    """Opens a viewer on a model file, which is loaded again whenever it is saved."""
    _window().launch(None, None, None, path, True, True)


def _main() -> None:
    parser = argparse.ArgumentParser("python -m supple.viewer", description="Opens the viewer.")
    parser.add_argument("model", nargs="?", help="an MJCF or URDF file")
    parser.add_argument("--mjcf", help="the same")
    parser.add_argument(
        "--plugin", action="append", default=[], help="a library of plugins, or a folder of them"
    )
    arguments = parser.parse_args()
    path = arguments.mjcf or arguments.model
    try:
        for plugin in map(os.path.abspath, arguments.plugin):
            is_folder = os.path.isdir(plugin)
            (api.mj_loadAllPluginLibraries if is_folder else api.mj_loadPluginLibrary)(plugin)
        launch_from_path(os.path.expanduser(path)) if path else launch()
    except (RuntimeError, api.FatalError) as error:
        parser.exit(1, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(130)


if __name__ == "__main__":
    _main()
