// OpenGL, taken from whichever of EGL, GLX and OSMesa has a current context. Nothing is linked.
#pragma once

// The prototypes only give the types of the pointers.
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <array>
#include <string>
#include <vector>

namespace supple::viewer {

// clang-format off
#define SUPPLE_GL_FUNCTIONS(F) \
  F(ActiveTexture) F(AttachShader) F(BindBuffer) F(BindBufferBase) F(BindFramebuffer) \
  F(BindRenderbuffer) F(BindTexture) F(BindVertexArray) F(BlendFuncSeparate) F(BlitFramebuffer) \
  F(BufferData) F(CheckFramebufferStatus) F(Clear) F(ClearColor) F(ClearDepth) F(ClipControl) \
  F(ColorMask) F(CompileShader) F(CreateProgram) F(CreateShader) F(DeleteBuffers) \
  F(DeleteFramebuffers) F(DeleteProgram) F(DeleteRenderbuffers) F(DeleteShader) \
  F(DeleteTextures) F(DeleteVertexArrays) F(DepthFunc) F(DepthMask) F(Disable) F(DrawArrays) \
  F(DrawArraysInstanced) F(DrawBuffer) F(DrawElements) F(DrawElementsInstanced) F(Enable) \
  F(EnableVertexAttribArray) F(Finish) F(FramebufferRenderbuffer) F(FramebufferTextureLayer) \
  F(FrontFace) F(GenBuffers) F(GenFramebuffers) F(GenRenderbuffers) F(GenTextures) \
  F(GenVertexArrays) F(GenerateMipmap) F(GetError) F(GetIntegerv) F(GetProgramInfoLog) \
  F(GetProgramiv) F(GetShaderInfoLog) F(GetString) F(GetStringi) F(GetUniformLocation) \
  F(LineWidth) F(LinkProgram) F(PixelStorei) F(PolygonMode) F(PolygonOffset) F(ReadBuffer) \
  F(ReadPixels) F(RenderbufferStorageMultisample) F(Scissor) F(ShaderSource) F(StencilFunc) \
  F(StencilOp) F(TexImage2D) F(TexImage3D) F(TexParameteri) F(Uniform1i) F(Uniform4f) \
  F(UseProgram) F(VertexAttribDivisor) F(VertexAttribPointer) F(Viewport)
// clang-format on

struct GlFunctions {
#define SUPPLE_GL_POINTER(name) decltype(&gl##name) name;  // NOLINT(bugprone-macro-parentheses)
  SUPPLE_GL_FUNCTIONS(SUPPLE_GL_POINTER)
#undef SUPPLE_GL_POINTER
};

// Of the context that currentGlContext last found on this thread.
inline thread_local const GlFunctions* gl = nullptr;

// Points `gl` at the current context's functions, and gives its handle. Null if there is none.
void* currentGlContext();

// The width and height of the current context's window.
std::array<int, 2> glWindowSize();

int glInteger(GLenum name);

struct GlFeatures {
  int version;        // major * 10 + minor
  bool software;      // drawn by the CPU
  bool clip_control;  // depth can span 0 to 1 without passing through -1 to 1
  bool anisotropy;
};
GlFeatures glFeatures();

// Creates OpenGL objects, and deletes them all at its end. A name means another object in another
// context, so if its own is no longer current, they are left to go with that context.
class GlObjects {
 public:
  GlObjects() = default;
  GlObjects(const GlObjects&) = delete;
  GlObjects& operator=(const GlObjects&) = delete;
  ~GlObjects();

  GLuint buffer() { return add(buffers_, gl->GenBuffers); }
  GLuint vertexArray() { return add(vertex_arrays_, gl->GenVertexArrays); }
  GLuint texture() { return add(textures_, gl->GenTextures); }
  GLuint framebuffer() { return add(framebuffers_, gl->GenFramebuffers); }
  GLuint renderbuffer() { return add(renderbuffers_, gl->GenRenderbuffers); }
  // From GLSL without a version line. The sampler `second`, if there is one, reads texture unit 1.
  GLuint program(const std::string& vertex, const std::string& fragment);

  void* context() const { return context_; }

 private:
  static GLuint add(std::vector<GLuint>& names, PFNGLGENBUFFERSPROC generate) {
    generate(1, &names.emplace_back());
    return names.back();
  }

  void* context_ = currentGlContext();
  std::vector<GLuint> buffers_, vertex_arrays_, textures_, framebuffers_, renderbuffers_, programs_;
};

inline void glSwitch(GLenum capability, bool on) { (on ? gl->Enable : gl->Disable)(capability); }

// OpenGL takes offsets into buffers as pointers.
inline void* glOffset(size_t bytes) {
  return reinterpret_cast<void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

// Reads an attribute from the bound array buffer.
void glAttribute(int index, int size, size_t stride, size_t offset, GLenum type = GL_FLOAT);

// For the bound texture.
void glSampling(GLenum target, GLenum shrinking, GLenum wrap);

// Leaves nothing bound or switched on that would surprise the caller's own OpenGL code.
void glTidyUp();

}  // namespace supple::viewer
