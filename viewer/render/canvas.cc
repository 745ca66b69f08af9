#include "viewer/render/canvas.h"

#include <cstddef>

namespace supple::viewer {
namespace {

constexpr const char* kVertexShader = R"(
uniform vec4 corners;
layout(location = 0) in vec4 place;  // position, then texture coordinates
layout(location = 1) in vec4 tint;
out vec2 uv;
out vec4 color;
void main() {
  uv = place.zw;
  color = tint;
  gl_Position = vec4(2.0 * (place.xy - corners.xy) / (corners.zw - corners.xy) - 1.0, 0.0, 1.0);
})";

constexpr const char* kFragmentShader = R"(
uniform sampler2D mask;
in vec2 uv;
in vec4 color;
out vec4 result;
void main() { result = vec4(color.rgb, color.a * texture(mask, uv).r); })";

}  // namespace

Canvas::Canvas(GlObjects& objects)
    : program_(objects.program(kVertexShader, kFragmentShader)),
      layout_(objects.vertexArray()),
      vertices_(objects.buffer()) {}

void Canvas::load(const void* vertices, size_t count, float left, float bottom, float right,
                  float top) const {
  glTidyUp();
  gl->Enable(GL_BLEND);
  gl->BlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  gl->UseProgram(program_);
  gl->Uniform4f(gl->GetUniformLocation(program_, "corners"), left, bottom, right, top);
  gl->BindVertexArray(layout_);
  gl->BindBuffer(GL_ARRAY_BUFFER, vertices_);
  gl->BufferData(GL_ARRAY_BUFFER, count * sizeof(Vertex), vertices, GL_STREAM_DRAW);
  glAttribute(0, 4, sizeof(Vertex), 0);
  glAttribute(1, 4, sizeof(Vertex), offsetof(Vertex, color), GL_UNSIGNED_BYTE);
}

void Canvas::setMask(GLuint texture, int width, int height, const uint8_t* opacities) {
  gl->BindTexture(GL_TEXTURE_2D, texture);
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R8, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, opacities);
  glSampling(GL_TEXTURE_2D, GL_LINEAR, GL_CLAMP_TO_EDGE);
}

}  // namespace supple::viewer
