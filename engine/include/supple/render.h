// Drawing scenes with OpenGL 3.3 or later, in a context that the caller has made current.
//
// OpenGL is found when it is first needed, through EGL, GLX or OSMesa. Pixels count from the lower
// left.
#ifndef SUPPLE_RENDER_H_
#define SUPPLE_RENDER_H_

#include <supple/scene.h>

#define mjNAUX 10          // auxiliary buffers
#define mjMAXTEXTURE 1000  // textures whose names a context lists

// Where overlay text goes.
typedef enum mjtGridPos_ {
  mjGRID_TOPLEFT,
  mjGRID_TOPRIGHT,
  mjGRID_BOTTOMLEFT,
  mjGRID_BOTTOMRIGHT,
  mjGRID_TOP,
  mjGRID_BOTTOM,
  mjGRID_LEFT,
  mjGRID_RIGHT
} mjtGridPos;

typedef enum mjtFramebuffer_ { mjFB_WINDOW, mjFB_OFFSCREEN } mjtFramebuffer;

// Which end of the frustum reads as depth 0.
typedef enum mjtDepthMap_ { mjDEPTH_ZERONEAR, mjDEPTH_ZEROFAR } mjtDepthMap;

// Size of text, in percent.
typedef enum mjtFontScale_ {
  mjFONTSCALE_50 = 50,
  mjFONTSCALE_100 = 100,
  mjFONTSCALE_150 = 150,
  mjFONTSCALE_200 = 200,
  mjFONTSCALE_250 = 250,
  mjFONTSCALE_300 = 300
} mjtFontScale;

typedef enum mjtFont_ { mjFONT_NORMAL, mjFONT_SHADOW, mjFONT_BIG } mjtFont;

// A rectangle of pixels.
typedef struct mjrRect_ {
  int left;    // first column
  int bottom;  // first row
  int width;   // columns
  int height;  // rows
} mjrRect;

// What draws the scenes.
typedef struct mjrRendererInfo_ {
  const char* renderer;  // always "classic"
  const char* backend;   // "opengl" once a context has been made, and empty before
} mjrRendererInfo;

// A model's meshes and textures on the graphics card, with fonts and buffers to draw into.
typedef struct mjrContext_ {
  float lineWidth;    // pixels per line of a wireframe
  float shadowClip;   // least reach of a directional light's shadows
  float shadowScale;  // the model's setting; shadows fill a spot's whole cone regardless
  float fogStart;     // depth at which fog begins
  float fogEnd;       // depth at which it hides all
  float fogRGBA[4];   // color of the fog
  int shadowSize;     // pixels along a shadow map
  int offWidth;       // columns of the offscreen buffer
  int offHeight;      // its rows
  int offSamples;     // its samples per pixel, or 0 for one
  int fontScale;      // mjtFontScale

  int auxWidth[mjNAUX];    // columns of each auxiliary buffer
  int auxHeight[mjNAUX];   // its rows
  int auxSamples[mjNAUX];  // its samples per pixel, or 0 for one

  // OpenGL's names, for programs that draw with it too. A name in _r has one sample per pixel.
  unsigned offFBO;                 // offscreen framebuffer
  unsigned offFBO_r;               // its resolved twin, or 0
  unsigned offColor;               // its color renderbuffer
  unsigned offColor_r;             // the twin's
  unsigned offDepthStencil;        // its depth and stencil renderbuffer
  unsigned offDepthStencil_r;      // the twin's
  unsigned auxFBO[mjNAUX];         // auxiliary framebuffers
  unsigned auxFBO_r[mjNAUX];       // their resolved twins
  unsigned auxColor[mjNAUX];       // their color renderbuffers
  unsigned auxColor_r[mjNAUX];     // the twins'
  int ntexture;                    // textures listed
  int textureType[mjMAXTEXTURE];   // mjtTexture of each
  unsigned texture[mjMAXTEXTURE];  // name of each

  int charWidth[127];     // pixels per ASCII character
  int charWidthBig[127];  // the same in mjFONT_BIG
  int charHeight;         // pixels per line of text
  int charHeightBig;      // the same in mjFONT_BIG

  int glInitialized;       // whether OpenGL has been found
  int windowAvailable;     // whether there is a window to draw into
  int windowSamples;       // its samples per pixel
  int windowStereo;        // whether it has a buffer for each eye
  int windowDoublebuffer;  // whether it has a back buffer
  int currentBuffer;       // mjtFramebuffer drawn into
  int readPixelFormat;     // OpenGL's format for mjr_readPixels; GL_RGB at first
  int readDepthMap;        // mjtDepthMap for mjr_readPixels and mjr_drawPixels

  void* impl_;  // opaque
} mjrContext;

#ifdef __cplusplus
extern "C" {
#endif

// Zeroes a context that holds nothing yet.
MJAPI void mjr_defaultContext(mjrContext* con);
// Frees a context, then uploads a model's assets. Without a model, only 2D drawing and shapes work.
// Sizes: m? = 1
MJAPI void mjr_makeContext(const mjModel* m, mjrContext* con, int fontscale);
// Frees all that a context holds.
MJAPI void mjr_freeContext(mjrContext* con);
// Changes the size of text to an mjtFontScale.
MJAPI void mjr_changeFont(int fontscale, mjrContext* con);
// Fills in the description of a renderer that has not started.
MJAPI void mjr_defaultRendererInfo(mjrRendererInfo* info);
// Describes the renderer.
MJAPI void mjr_getRendererInfo(mjrRendererInfo* info);

// Uploads a texture again, after an edit.
MJAPI void mjr_uploadTexture(const mjModel* m, const mjrContext* con, int texid);
// Uploads a mesh again, after an edit.
MJAPI void mjr_uploadMesh(const mjModel* m, const mjrContext* con, int meshid);
// Uploads a height field again, after an edit.
MJAPI void mjr_uploadHField(const mjModel* m, const mjrContext* con, int hfieldid);

// Directs drawing to an mjtFramebuffer, or to the other if there is no such buffer.
MJAPI void mjr_setBuffer(int framebuffer, mjrContext* con);
// Directs drawing back to currentBuffer.
MJAPI void mjr_restoreBuffer(const mjrContext* con);
// Changes the size of the offscreen buffer.
MJAPI void mjr_resizeOffscreen(int width, int height, mjrContext* con);
// The whole of the current buffer.
MJAPI mjrRect mjr_maxViewport(const mjrContext* con);
// Copies pixels out of the current buffer, the bottom row first.
// Sizes: rgb? = 3 * viewport.width * viewport.height; depth? = viewport.width * viewport.height
MJAPI void mjr_readPixels(mjtByte* rgb, float* depth, mjrRect viewport, const mjrContext* con);
// Copies pixels into the current buffer, the bottom row first.
// Sizes: rgb? = 3 * viewport.width * viewport.height; depth? = viewport.width * viewport.height
MJAPI void mjr_drawPixels(const mjtByte* rgb, const float* depth, mjrRect viewport,
                          const mjrContext* con);
// Copies a rectangle from the current buffer to the other, stretching it to fit.
MJAPI void mjr_blitBuffer(mjrRect src, mjrRect dst, int flg_color, int flg_depth,
                          const mjrContext* con);
// Creates or replaces an auxiliary buffer.
MJAPI void mjr_addAux(int index, int width, int height, int samples, mjrContext* con);
// Directs drawing to an auxiliary buffer, until mjr_restoreBuffer.
MJAPI void mjr_setAux(int index, const mjrContext* con);
// Copies a rectangle from an auxiliary buffer to the current one.
MJAPI void mjr_blitAux(int index, mjrRect src, int left, int bottom, const mjrContext* con);

// Clears the viewport and draws a scene in it.
MJAPI void mjr_render(mjrRect viewport, mjvScene* scn, const mjrContext* con);
// Draws text in an mjtFont. x and y run from 0 to 1 across the viewport last drawn in.
MJAPI void mjr_text(int font, const char* txt, const mjrContext* con, float x, float y, float r,
                    float g, float b);
// Draws one or two columns of text on a dark panel, at an mjtGridPos.
// Sizes: overlay? = 1; overlay2? = 1
MJAPI void mjr_overlay(int font, int gridpos, mjrRect viewport, const char* overlay,
                       const char* overlay2, const mjrContext* con);
// Fills a rectangle.
MJAPI void mjr_rectangle(mjrRect viewport, float r, float g, float b, float a);
// Fills a rectangle, and centers text of color (rt, gt, bt) in it.
MJAPI void mjr_label(mjrRect viewport, int font, const char* txt, float r, float g, float b,
                     float a, float rt, float gt, float bt, const mjrContext* con);
// Draws a plot.
MJAPI void mjr_figure(mjrRect viewport, mjvFigure* fig, const mjrContext* con);

// Waits until all is drawn.
MJAPI void mjr_finish(void);
// Takes OpenGL's pending error code, or 0.
MJAPI int mjr_getError(void);
// The first rectangle that holds a pixel, or -1.
MJAPI int mjr_findRect(int x, int y, int nrect, const mjrRect* rect);

#ifdef __cplusplus
}
#endif

#endif  // SUPPLE_RENDER_H_
