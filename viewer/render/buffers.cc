// The window, offscreen and auxiliary buffers, and moving pixels between them.
#include "engine/base/error.h"
#include "generated/api.h"
#include "viewer/render/context.h"

namespace supple {
namespace viewer {
namespace {

// Creates whichever names are still 0, and gives the buffer its size.
void allocate(GlObjects& objects, int width, int height, int samples, GLuint& framebuffer,
              GLuint& color, GLuint* depth) {
  const int largest = glInteger(GL_MAX_RENDERBUFFER_SIZE);
  if (width < 1 || height < 1 || width > largest || height > largest)
    fail("a buffer cannot be {} x {}: each side must be from 1 to {}", width, height, largest);
  if (!framebuffer) framebuffer = objects.framebuffer();
  gl->BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  const auto attach = [&](GLuint& name, GLenum format, GLenum attachment) {
    if (!name) name = objects.renderbuffer();
    gl->BindRenderbuffer(GL_RENDERBUFFER, name);
    gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, width, height);
    gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
  };
  attach(color, GL_RGBA8, GL_COLOR_ATTACHMENT0);
  if (depth) attach(*depth, GL_DEPTH32F_STENCIL8, GL_DEPTH_STENCIL_ATTACHMENT);
  if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
    fail("OpenGL could not make a buffer of {} x {} with {} samples", width, height, samples);
}

int supportedSamples(int wanted) { return std::clamp(wanted, 0, glInteger(GL_MAX_SAMPLES)); }

GLuint framebufferOf(const mjrContext& con, int buffer) {
  return buffer == mjFB_WINDOW ? 0 : con.offFBO;
}

void blit(GLuint from, mjrRect source, GLuint to, mjrRect target, GLbitfield parts) {
  gl->Disable(GL_SCISSOR_TEST);
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, from);
  gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
  const bool stretched = source.width != target.width || source.height != target.height;
  gl->BlitFramebuffer(source.left, source.bottom, source.left + source.width,
                      source.bottom + source.height, target.left, target.bottom,
                      target.left + target.width, target.bottom + target.height, parts,
                      stretched && parts == GL_COLOR_BUFFER_BIT ? GL_LINEAR : GL_NEAREST);
}

GLbitfield partsOf(bool color, bool depth) {
  return color * GL_COLOR_BUFFER_BIT | depth * GL_DEPTH_BUFFER_BIT;
}

// The current buffer with one sample per pixel.
GLuint resolved(const mjrContext& con, mjrRect area, GLbitfield parts) {
  if (con.currentBuffer == mjFB_WINDOW || !con.offSamples)
    return framebufferOf(con, con.currentBuffer);
  blit(con.offFBO, area, con.offFBO_r, area, parts);
  return con.offFBO_r;
}

void checkAux(int index, const mjrContext* con) {
  resourcesOf(con);
  checkId(index, mjNAUX, "auxiliary buffer");
  if (!con->auxFBO[index]) fail("auxiliary buffer {} has not been added", index);
}

}  // namespace

void setUpBuffers(mjrContext& con) {
  gl->BindFramebuffer(GL_FRAMEBUFFER, 0);
  con.windowAvailable = gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
  if (con.windowAvailable) {
    con.windowSamples = glInteger(GL_SAMPLES);
    con.windowStereo = glInteger(GL_STEREO);
    con.windowDoublebuffer = glInteger(GL_DOUBLEBUFFER);
  }
  con.offSamples = supportedSamples(con.offSamples);
  con.currentBuffer = con.windowAvailable ? mjFB_WINDOW : mjFB_OFFSCREEN;
  if (con.offWidth > 0 && con.offHeight > 0)
    api::mjr_resizeOffscreen(con.offWidth, con.offHeight, &con);
}

}  // namespace viewer

using namespace viewer;

void api::mjr_resizeOffscreen(int width, int height, mjrContext* con) {
  GlObjects& objects = resourcesOf(con).objects;
  allocate(objects, width, height, con->offSamples, con->offFBO, con->offColor,
           &con->offDepthStencil);
  if (con->offSamples)
    allocate(objects, width, height, 0, con->offFBO_r, con->offColor_r, &con->offDepthStencil_r);
  con->offWidth = width;
  con->offHeight = height;
  api::mjr_restoreBuffer(con);
}

void api::mjr_setBuffer(int framebuffer, mjrContext* con) {
  const bool offscreen = !con->windowAvailable || (framebuffer == mjFB_OFFSCREEN && con->offFBO);
  con->currentBuffer = offscreen ? mjFB_OFFSCREEN : mjFB_WINDOW;
  api::mjr_restoreBuffer(con);
}

void api::mjr_restoreBuffer(const mjrContext* con) {
  resourcesOf(con);
  gl->BindFramebuffer(GL_FRAMEBUFFER, framebufferOf(*con, con->currentBuffer));
}

mjrRect api::mjr_maxViewport(const mjrContext* con) {
  resourcesOf(con);
  if (con->currentBuffer == mjFB_OFFSCREEN) return {0, 0, con->offWidth, con->offHeight};
  const auto [width, height] = glWindowSize();
  return {0, 0, width, height};
}

void api::mjr_readPixels(mjtByte* rgb, float* depth, mjrRect viewport, const mjrContext* con) {
  resourcesOf(con);
  if (viewport.width <= 0 || viewport.height <= 0) return;
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, resolved(*con, viewport, partsOf(rgb, depth)));
  gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
  const auto [left, bottom, width, height] = viewport;
  if (rgb) gl->ReadPixels(left, bottom, width, height, con->readPixelFormat, GL_UNSIGNED_BYTE, rgb);
  if (depth) {
    gl->ReadPixels(left, bottom, width, height, GL_DEPTH_COMPONENT, GL_FLOAT, depth);
    if (con->readDepthMap == mjDEPTH_ZERONEAR) {
      for (int i : upTo(width * height)) depth[i] = 1 - depth[i];
    }
  }
  api::mjr_restoreBuffer(con);
}

void api::mjr_drawPixels(const mjtByte* rgb, const float* depth, mjrRect viewport,
                         const mjrContext* con) {
  Painter& painter = resourcesOf(con).painter;
  if (viewport.width <= 0 || viewport.height <= 0) return;
  std::vector<float> stored(depth, depth ? depth + viewport.width * viewport.height : nullptr);
  if (con->readDepthMap == mjDEPTH_ZERONEAR) {
    for (float& value : stored) value = 1 - value;
  }
  painter.paintImage(rgb, depth ? stored.data() : nullptr, viewport);
}

void api::mjr_blitBuffer(mjrRect src, mjrRect dst, int flg_color, int flg_depth,
                         const mjrContext* con) {
  resourcesOf(con);
  if (!con->windowAvailable || !con->offFBO) return;
  const GLuint other =
      framebufferOf(*con, con->currentBuffer == mjFB_WINDOW ? mjFB_OFFSCREEN : mjFB_WINDOW);
  // Stretching reads a little past the edges of `src`.
  const mjrRect whole{0, 0, con->offWidth, con->offHeight};
  // Apart, so that depth formats that differ do not stop the color.
  for (const GLbitfield part : {partsOf(flg_color, false), partsOf(false, flg_depth)}) {
    if (part) blit(resolved(*con, whole, part), src, other, dst, part);
  }
  api::mjr_restoreBuffer(con);
}

void api::mjr_addAux(int index, int width, int height, int samples, mjrContext* con) {
  GlObjects& objects = resourcesOf(con).objects;
  checkId(index, mjNAUX, "auxiliary buffer");
  if (width < 1 || height < 1) return;
  samples = supportedSamples(samples);
  allocate(objects, width, height, samples, con->auxFBO[index], con->auxColor[index], nullptr);
  allocate(objects, width, height, 0, con->auxFBO_r[index], con->auxColor_r[index], nullptr);
  con->auxWidth[index] = width;
  con->auxHeight[index] = height;
  con->auxSamples[index] = samples;
  api::mjr_restoreBuffer(con);
}

void api::mjr_setAux(int index, const mjrContext* con) {
  checkAux(index, con);
  gl->BindFramebuffer(GL_FRAMEBUFFER, con->auxFBO[index]);
}

void api::mjr_blitAux(int index, mjrRect src, int left, int bottom, const mjrContext* con) {
  checkAux(index, con);
  blit(con->auxFBO[index], src, con->auxFBO_r[index], src, GL_COLOR_BUFFER_BIT);
  blit(con->auxFBO_r[index], src, framebufferOf(*con, con->currentBuffer),
       {left, bottom, src.width, src.height}, GL_COLOR_BUFFER_BIT);
  api::mjr_restoreBuffer(con);
}

}  // namespace supple
