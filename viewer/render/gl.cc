#include "viewer/render/gl.h"

#include <dlfcn.h>

#include <mutex>
#include <stdexcept>
#include <string_view>

#include "engine/base/range.h"

namespace supple::viewer {
namespace {

// One way of making contexts. Its library is looked at only if the program has loaded it.
struct Platform {
  std::vector<const char*> libraries;
  const char *current_name, *lookup_name;
  std::array<int, 2> (*window_size)(const Platform&);

  void* library = nullptr;
  void* (*current)() = nullptr;
  GlFunctions functions{};

  template <class Result, class... Args>
  Result call(const char* name, Args... args) const {
    return reinterpret_cast<Result (*)(Args...)>(dlsym(library, name))(args...);
  }

  void* currentContext() {
    for (const char* name : libraries) {
      if (!library) library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    }
    if (!library) return nullptr;
    if (!current) current = reinterpret_cast<void* (*)()>(dlsym(library, current_name));
    void* context = current ? current() : nullptr;
    if (context && !functions.Clear) {
#define SUPPLE_GL_LOAD(name) \
  functions.name = reinterpret_cast<decltype(&gl##name)>(call<void*>(lookup_name, "gl" #name));
      SUPPLE_GL_FUNCTIONS(SUPPLE_GL_LOAD)
#undef SUPPLE_GL_LOAD
    }
    return context;
  }
};

std::array<int, 2> eglSize(const Platform& egl) {
  constexpr int kDraw = 0x3059, kAxes[] = {0x3057, 0x3056};
  std::array<int, 2> size{};
  for (int i : upTo(2)) {
    egl.call<unsigned>("eglQuerySurface", egl.call<void*>("eglGetCurrentDisplay"),
                       egl.call<void*>("eglGetCurrentSurface", kDraw), kAxes[i], &size[i]);
  }
  return size;
}

std::array<int, 2> glxSize(const Platform& glx) {
  constexpr int kAxes[] = {0x801D, 0x801E};
  std::array<int, 2> size{};
  for (int i : upTo(2)) {
    glx.call<void>("glXQueryDrawable", glx.call<void*>("glXGetCurrentDisplay"),
                   glx.call<unsigned long>("glXGetCurrentDrawable"), kAxes[i], &size[i]);
  }
  return size;
}

std::array<int, 2> osmesaSize(const Platform& osmesa) {
  constexpr int kAxes[] = {0x20, 0x21};
  std::array<int, 2> size{};
  for (int i : upTo(2)) osmesa.call<void>("OSMesaGetIntegerv", kAxes[i], &size[i]);
  return size;
}

thread_local const Platform* current_platform = nullptr;

GLuint compile(GLenum stage, const std::string& body) {
  const GLuint shader = gl->CreateShader(stage);
  const char* parts[] = {"#version 330 core\n", body.c_str()};
  gl->ShaderSource(shader, 2, parts, nullptr);
  gl->CompileShader(shader);
  return shader;
}

}  // namespace

void* currentGlContext() {
  // Never destroyed, since contexts may be freed while the program exits.
  static auto& platforms = *new std::array<Platform, 3>{
      {{{"libEGL.so.1"}, "eglGetCurrentContext", "eglGetProcAddress", eglSize},
       {{"libGLX.so.0", "libGL.so.1"}, "glXGetCurrentContext", "glXGetProcAddressARB", glxSize},
       {{"libOSMesa.so.8", "libOSMesa.so.6"},
        "OSMesaGetCurrentContext",
        "OSMesaGetProcAddress",
        osmesaSize}}};
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  for (Platform& platform : platforms) {
    void* context = platform.currentContext();
    if (!context) continue;
    current_platform = &platform;
    gl = &platform.functions;
    return context;
  }
  return nullptr;
}

std::array<int, 2> glWindowSize() { return current_platform->window_size(*current_platform); }

int glInteger(GLenum name) {
  GLint value = 0;
  gl->GetIntegerv(name, &value);
  return value;
}

GlFeatures glFeatures() {
  const auto text = [](const GLubyte* given) {
    return std::string_view(given ? reinterpret_cast<const char*>(given) : "");
  };
  GlFeatures features{.version = 10 * glInteger(GL_MAJOR_VERSION) + glInteger(GL_MINOR_VERSION)};
  const std::string_view renderer = text(gl->GetString(GL_RENDERER));
  features.software = renderer.starts_with("llvmpipe") || renderer.starts_with("softpipe");
  for (int i : upTo(glInteger(GL_NUM_EXTENSIONS))) {
    const std::string_view extension = text(gl->GetStringi(GL_EXTENSIONS, i));
    features.clip_control |= extension == "GL_ARB_clip_control";
    features.anisotropy |= extension == "GL_EXT_texture_filter_anisotropic";
  }
  return features;
}

GlObjects::~GlObjects() {
  if (currentGlContext() != context_) return;
  gl->DeleteBuffers(buffers_.size(), buffers_.data());
  gl->DeleteVertexArrays(vertex_arrays_.size(), vertex_arrays_.data());
  gl->DeleteTextures(textures_.size(), textures_.data());
  gl->DeleteFramebuffers(framebuffers_.size(), framebuffers_.data());
  gl->DeleteRenderbuffers(renderbuffers_.size(), renderbuffers_.data());
  for (GLuint name : programs_) gl->DeleteProgram(name);
}

GLuint GlObjects::program(const std::string& vertex, const std::string& fragment) {
  const GLuint name = programs_.emplace_back(gl->CreateProgram());
  std::string complaints;
  char log[1024] = "";
  for (GLuint shader : {compile(GL_VERTEX_SHADER, vertex), compile(GL_FRAGMENT_SHADER, fragment)}) {
    gl->GetShaderInfoLog(shader, sizeof log, nullptr, log);
    complaints += log;
    gl->AttachShader(name, shader);
    gl->DeleteShader(shader);
  }
  gl->LinkProgram(name);
  GLint linked = 0;
  gl->GetProgramiv(name, GL_LINK_STATUS, &linked);
  if (!linked) {
    gl->GetProgramInfoLog(name, sizeof log, nullptr, log);
    throw std::runtime_error("the OpenGL driver rejected a shader: " + complaints + log);
  }
  gl->UseProgram(name);
  gl->Uniform1i(gl->GetUniformLocation(name, "second"), 1);
  return name;
}

void glAttribute(int index, int size, size_t stride, size_t offset, GLenum type) {
  gl->EnableVertexAttribArray(index);
  gl->VertexAttribPointer(index, size, type, type != GL_FLOAT, stride, glOffset(offset));
}

void glSampling(GLenum target, GLenum shrinking, GLenum wrap) {
  gl->TexParameteri(target, GL_TEXTURE_MIN_FILTER, shrinking);
  gl->TexParameteri(target, GL_TEXTURE_MAG_FILTER,
                    shrinking == GL_NEAREST ? GL_NEAREST : GL_LINEAR);
  for (GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R})
    gl->TexParameteri(target, axis, wrap);
}

void glTidyUp() {
  gl->UseProgram(0);
  gl->BindVertexArray(0);
  gl->BindBuffer(GL_ARRAY_BUFFER, 0);
  gl->ActiveTexture(GL_TEXTURE0);
  gl->BindTexture(GL_TEXTURE_2D, 0);
  for (GLenum capability :
       {GL_SCISSOR_TEST, GL_STENCIL_TEST, GL_DEPTH_TEST, GL_CULL_FACE, GL_BLEND})
    gl->Disable(capability);
  gl->PolygonMode(GL_FRONT_AND_BACK, GL_FILL);
  gl->ColorMask(1, 1, 1, 1);
  gl->DepthMask(1);
}

}  // namespace supple::viewer
