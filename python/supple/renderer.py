"""Color, depth and segmentation images of a model."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from supple import _pictures
from supple import _supple as api
from supple.gl_context import GLContext, names_a_backend

_COLOR, _DEPTH, _SEGMENTATION = "color", "depth", "segmentation"


class Renderer:
    """Draws a model offscreen. Call `update_scene`, then `render`.

    Where there is no OpenGL, or MUJOCO_GL is "disable", it casts rays as Batch.render does.
    """

    _gl_context: GLContext | None = None
    _mjr_context: api.MjrContext | None = None
    _rays: api._RayRenderer | None = None

    def __init__(
        self,
        model: api.MjModel,
        height: int = 240,
        width: int = 320,
        max_geom: int = 10000,
        font_scale: int = api.mjtFontScale.mjFONTSCALE_150,
    ) -> None:
        _pictures.check_size(height, width)
        self._model = model
        self._mode = _COLOR
        self._rect = api.MjrRect(0, 0, width, height)
        self._scene = api.MjvScene(model, max_geom)
        self._scene_option = api.MjvOption()
        try:
            self._gl_context = GLContext(width, height)
        except api.FatalError:
            if names_a_backend():
                raise
            self._rays = api._RayRenderer(model)
            return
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
        camera = _pictures.camera_of(self._model, camera)
        options = scene_option or self._scene_option
        everything = api.mjtCatBit.mjCAT_ALL
        api.mjv_updateScene(self._model, data, options, None, camera, everything, self._scene)

    def render(self, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Draws the scene, into `out` if it is given. The top row comes first.

        Color is uint8 of shape (height, width, 3). Depth is float32 of shape (height, width): the
        distance ahead of the camera. Segmentation is int32 of shape (height, width, 2): the id and
        the mjtObj of what is seen, or -1 and -1.
        """
        if self._rays is not None:
            image = self._cast(self._rays)
        elif self._gl_context is not None:
            self._gl_context.make_current()
            draw = {_COLOR: self._color, _DEPTH: self._depth, _SEGMENTATION: self._segmentation}
            image = draw[self._mode]()[::-1]
        else:
            raise RuntimeError("the renderer is closed")
        if out is None:
            return image.copy()
        if out.shape != image.shape:
            raise ValueError(f"a {self._mode} image has shape {image.shape}, not {out.shape}")
        out[...] = image
        return out

    def close(self) -> None:
        """Frees the OpenGL context."""
        self._rays = None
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

    def _cast(self, rays: api._RayRenderer) -> NDArray[Any]:
        """Where OpenGL would smooth the edges, a pixel is the mean of four rays."""
        kind = "rgb" if self._mode == _COLOR else self._mode
        split = 2 if kind == "rgb" and self._model.vis.quality.offsamples > 1 else 1
        size = split * self.height, split * self.width
        image = _pictures.room_for(kind, size)
        rays.draw(self._scene, *size, **{kind: image})
        if split == 1:
            return image
        rows = np.add(image[0::2], image[1::2], dtype=np.uint16)
        return np.asarray((rows[:, 0::2] + rows[:, 1::2] + 2) // 4, np.uint8)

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
