"""Color, depth and segmentation images of a model."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from supple import _supple as api
from supple.gl_context import GLContext

_COLOR, _DEPTH, _SEGMENTATION = "color", "depth", "segmentation"


class Renderer:
    """Draws a model offscreen. Call `update_scene`, then `render`."""

    _gl_context: GLContext | None = None
    _mjr_context: api.MjrContext | None = None

    def __init__(
        self,
        model: api.MjModel,
        height: int = 240,
        width: int = 320,
        max_geom: int = 10000,
        font_scale: int = api.mjtFontScale.mjFONTSCALE_150,
    ) -> None:
        if height < 1 or width < 1:
            raise ValueError(f"an image cannot be {width} pixels wide and {height} high")
        self._model = model
        self._mode = _COLOR
        self._rect = api.MjrRect(0, 0, width, height)
        self._scene = api.MjvScene(model, max_geom)
        self._scene_option = api.MjvOption()
        self._gl_context = GLContext(width, height)
        self._gl_context.make_current()
        self._mjr_context = context = api.MjrContext(model, font_scale)
        api.mjr_resizeOffscreen(width, height, context)
        api.mjr_setBuffer(api.mjtFramebuffer.mjFB_OFFSCREEN, context)
        context.readDepthMap = api.mjtDepthMap.mjDEPTH_ZEROFAR

    @property
    def model(self) -> api.MjModel:
        return self._model

    @property
    def scene(self) -> api.MjvScene:
        return self._scene

    @property
    def height(self) -> int:
        return int(self._rect.height)

    @property
    def width(self) -> int:
        return int(self._rect.width)

    def enable_depth_rendering(self) -> None:
        self._mode = _DEPTH

    def disable_depth_rendering(self) -> None:
        if self._mode == _DEPTH:
            self._mode = _COLOR

    def enable_segmentation_rendering(self) -> None:
        self._mode = _SEGMENTATION

    def disable_segmentation_rendering(self) -> None:
        if self._mode == _SEGMENTATION:
            self._mode = _COLOR

    def update_scene(
        self,
        data: api.MjData,
        camera: int | str | api.MjvCamera = -1,
        scene_option: api.MjvOption | None = None,
    ) -> None:
        """Takes the state to draw. `camera` may be a name or an id, with -1 for the free camera."""
        if not isinstance(camera, api.MjvCamera):
            camera = self._camera(camera)
        options = scene_option or self._scene_option
        everything = api.mjtCatBit.mjCAT_ALL
        api.mjv_updateScene(self._model, data, options, None, camera, everything, self._scene)

    def render(self, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Draws the scene, into `out` if it is given. The top row comes first.

        Color is uint8 of shape (height, width, 3). Depth is float32 of shape (height, width): the
        distance ahead of the camera. Segmentation is int32 of shape (height, width, 2): the id and
        the mjtObj of what is seen, or -1 and -1.
        """
        if self._gl_context is None:
            raise RuntimeError("the renderer is closed")
        self._gl_context.make_current()
        draw = {_COLOR: self._color, _DEPTH: self._depth, _SEGMENTATION: self._segmentation}
        image = draw[self._mode]()[::-1]
        if out is None:
            return image.copy()
        if out.shape != image.shape:
            raise ValueError(f"a {self._mode} image has shape {image.shape}, not {out.shape}")
        out[...] = image
        return out

    def close(self) -> None:
        """Frees the OpenGL context."""
        gl_context, self._gl_context = self._gl_context, None
        if gl_context is not None:
            # What the graphics card holds goes with the OpenGL context, whichever is current.
            if self._mjr_context is not None:
                self._mjr_context.free()
            gl_context.free()

    def __enter__(self) -> Renderer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def _camera(self, key: int | str) -> api.MjvCamera:
        camera = api.MjvCamera()
        api.mjv_defaultFreeCamera(self._model, camera)
        if key == -1:
            return camera
        kind = api.mjtObj.mjOBJ_CAMERA
        index = api.mj_name2id(self._model, kind, key) if isinstance(key, str) else key
        if not 0 <= index < self._model.ncam:
            raise ValueError(f"the model has no camera {key!r}")
        camera.type, camera.fixedcamid = api.mjtCamera.mjCAMERA_FIXED, index
        return camera

    def _draw(self) -> None:
        """For depth and ids, draws each shape solid, in the color of its id, with hard edges."""
        flags, kept = self._scene.flags, self._scene.flags.copy()
        if self._mode != _COLOR:
            flags[[api.mjtRndFlag.mjRND_SEGMENT, api.mjtRndFlag.mjRND_IDCOLOR]] = 1
        try:
            api.mjr_render(self._rect, self._scene, self._mjr_context)
        finally:
            flags[:] = kept

    def _color(self) -> NDArray[Any]:
        self._draw()
        rgb = np.empty((self.height, self.width, 3), np.uint8)
        api.mjr_readPixels(rgb, None, self._rect, self._mjr_context)
        return rgb

    def _depth(self) -> NDArray[Any]:
        self._draw()
        stored = np.empty((self.height, self.width), np.float32)
        api.mjr_readPixels(None, stored, self._rect, self._mjr_context)
        lens, nearness = self._scene.camera[0], stored.astype(np.float64)
        near, far = lens.frustum_near, lens.frustum_far
        if lens.orthographic:
            depth = far - nearness * (far - near)
        else:
            depth = near * far / (near + nearness * (far - near))
        return np.asarray(depth, np.float32)

    def _segmentation(self) -> NDArray[Any]:
        objects = np.full((self._scene.ngeom + 1, 2), -1, np.int32)
        for index, geom in enumerate(self._scene.geoms[: self._scene.ngeom]):
            # A shape that the user added has no number of its own yet.
            if geom.segid >= 0:
                geom.segid = index
                objects[index + 1] = geom.objid, geom.objtype
        return np.asarray(objects[self._color() @ np.array([1, 1 << 8, 1 << 16])])
