// What an mjrContext keeps out of sight.
#pragma once

#include "viewer/render/painter.h"
#include "viewer/render/sketch.h"

namespace supple::viewer {

struct Resources {
  Resources(const GlFeatures& features, const mjModel* m, const mjVisual& visual);
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;
  ~Resources();

  Sketch sketch() const { return {canvas, fonts}; }

  GlObjects objects;
  Assets assets;
  Painter painter;
  Canvas canvas;
  Fonts fonts;
};

// These fail unless an OpenGL context is current, and point `gl` at it.
void* requireGl();
Resources& resourcesOf(const mjrContext* con);
// For a call that names no context: the newest that was made in the current OpenGL context.
Resources& currentResources();

// Creates the offscreen buffer, and finds out about the window.
void setUpBuffers(mjrContext& con);

}  // namespace supple::viewer
