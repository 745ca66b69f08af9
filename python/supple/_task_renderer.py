"""Pictures of a batch's worlds, as Gymnasium's environments take them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from supple import _supple as api
from supple import viewer
from supple.batch import Batch
from supple.renderer import Renderer

RENDER_MODES = ("human", "rgb_array", "depth_array", "rgbd_tuple")


@dataclass
class RenderOptions:
    """Gymnasium's keyword arguments for rendering."""

    render_mode: str | None = None
    width: int = 480
    height: int = 480
    camera_id: int | None = None
    camera_name: str | None = None
    default_camera_config: dict[str, Any] | None = None
    max_geom: int = 1000
    visual_options: dict[int, bool] | None = None

    def __post_init__(self) -> None:
        if self.render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be one of {RENDER_MODES}, not {self.render_mode!r}")
        if self.camera_id is not None and self.camera_name is not None:
            raise ValueError("give camera_id or camera_name, not both")


class TaskRenderer:
    """It opens an OpenGL context or a window when it first draws."""

    def __init__(self, batch: Batch, options: RenderOptions, free_view: dict[str, Any]) -> None:
        self._batch, self._options = batch, options
        self._model = batch.get_model(0)
        self._data = api.MjData(self._model)
        self._free_view = options.default_camera_config or free_view
        self._renderer: Renderer | None = None
        self._window: viewer.Handle | None = None
        self._camera, self._shown = api.MjvCamera(), api.MjvOption()
        for flag, value in (options.visual_options or {}).items():
            self._shown.flags[flag] = value

    def render(self) -> tuple[Any, ...]:
        """A frame for each world. A window shows the first, and gives None for each."""
        if self._options.render_mode != "human":
            return tuple(self._frame(world) for world in range(self._batch.nsim))
        if self._window is None:
            self._load(0)
            self._window = viewer.launch_passive(self._model, self._data)
            with self._window.lock():
                self._aim(self._window.cam)
        with self._window.lock():
            self._load(0)
        self._window.sync()
        return (None,) * self._batch.nsim

    def close(self) -> None:
        for opened in (self._renderer, self._window):
            if opened is not None:
                opened.close()
        self._renderer = self._window = None

    def _load(self, world: int) -> None:
        self._batch.get_model(world, self._model)
        self._batch.get_data(world, self._data)
        api.mj_forward(self._model, self._data)

    def _aim(self, camera: api.MjvCamera) -> None:
        """Through the camera that was asked for, or else a free one."""
        options = self._options
        if options.camera_name is not None:
            camera.fixedcamid = self._model.camera(options.camera_name).id
        else:
            camera.fixedcamid = -1 if options.camera_id is None else options.camera_id
        camera.lookat = np.median(self._data.geom_xpos, axis=0)
        camera.distance = self._model.stat.extent
        for name, value in self._free_view.items():
            setattr(camera, name, value)
        if camera.fixedcamid >= 0:
            camera.type = api.mjtCamera.mjCAMERA_FIXED

    def _frame(self, world: int) -> Any:
        options = self._options
        self._load(world)
        if self._renderer is None:
            self._aim(self._camera)
            self._renderer = Renderer(self._model, options.height, options.width, options.max_geom)
        self._renderer.update_scene(self._data, self._camera, self._shown)
        if options.render_mode == "rgb_array":
            return self._renderer.render()
        depth = _stored_depth(self._renderer)
        return depth if options.render_mode == "depth_array" else (self._renderer.render(), depth)


def _stored_depth(renderer: Renderer) -> Any:
    """As OpenGL stores it, from 0 at the near plane to 1 at the far one."""
    renderer.enable_depth_rendering()
    distance = renderer.render()
    renderer.disable_depth_rendering()
    lens = renderer.scene.camera[0]
    near, far = lens.frustum_near, lens.frustum_far
    share = (distance - near) / (far - near)
    return share if lens.orthographic else share * far / distance
