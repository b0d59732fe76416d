#include "tests/raster/scene.h"

#include <utility>

namespace lanewise::test {

const char* const kPlainVertex = R"(
  layout(location = 0) in vec4 position;
  layout(location = 1) in vec4 tint;
  layout(location = 0) out vec4 color;
  void main() { gl_Position = position; color = tint; })";

const char* const kPlainFragment = R"(
  layout(location = 0) in vec4 color;
  layout(location = 0) out vec4 result;
  void main() { result = color; })";

shader::Spirv glsl(shader::Stage stage, std::string_view text) {
  return shader::compileGlsl(stage, "#version 460\n" + std::string(text));
}

Picture::Picture(const abi::ImageShape& shape, abi::Aspect aspect)
    : shape_(shape), aspect_(aspect), layout_(abi::layoutOf(shape, aspect, 0)), memory_(abi::sizeOf(shape)) {}

Scene::Scene(const SceneOptions& options)
    : options_(options),
      workers_(options.threads),
      routines_(options.compiler),
      renderer_(workers_, routines_, *options.compiler.target) {
  pass.area = state.scissors[0] = {0, 0, options.width, options.height};
  pass.layers = options.layers;
  state.viewports[0] = {0, 0, static_cast<float>(options.width), static_cast<float>(options.height)};
  state.input.attributes[0] = {VK_FORMAT_R32G32B32A32_SFLOAT, 0, offsetof(Vertex, position)};
  state.input.attributes[1] = {VK_FORMAT_R32G32B32A32_SFLOAT, 0, offsetof(Vertex, color)};
  bindings.sets[0] = {.records = reinterpret_cast<const std::byte*>(&records_), .recordBytes = sizeof(records_)};
  bindings.imageCalls = &routines_;
}

Picture& Scene::attach(uint32_t attachment, VkFormat format, const raster::ClearValue& clear) {
  const abi::Aspect aspect = attachment == raster::kDepthAttachment     ? abi::Aspect::Depth
                             : attachment == raster::kStencilAttachment ? abi::Aspect::Stencil
                                                                        : abi::Aspect::Color;
  const abi::ImageShape shape{
      uint32_t(format), {options_.width, options_.height}, 1, options_.layers, options_.samples};
  Picture& picture = pictures_.emplace_back(shape, aspect);
  pass.attachments[attachment] = {picture.subresource(), raster::LoadOp::Clear, raster::StoreOp::Store, clear};
  return picture;
}

Picture& Scene::attachResolve(uint32_t attachment) {
  exec::Subresource source = pass.attachments[attachment].target;
  source.image.shape.samples = 1;
  Picture& picture = pictures_.emplace_back(source.image.shape, source.aspect);
  pass.attachments[attachment].resolveTarget = picture.subresource();
  return picture;
}

void Scene::useShaders(std::string_view vertex, std::string_view fragment) {
  const shader::Spirv vertexWords = glsl(shader::Stage::Vertex, vertex);
  const shader::Spirv fragmentWords = fragment.empty() ? shader::Spirv() : glsl(shader::Stage::Fragment, fragment);
  const std::array<frontend::Source, 2> sources{
      {{vertexWords, "", ir::Stage::Vertex}, {fragmentWords, "", ir::Stage::Fragment}}};
  useShaders(std::span(sources).first(fragment.empty() ? 1 : 2));
}

void Scene::useShaders(std::span<const frontend::Source> sources) {
  const abi::Layout layout{
      {.binding = 0, .offset = offsetof(Records, buffer)},
      {.binding = 1, .offset = offsetof(Records, image), .samplerOffset = sizeof(abi::ImageDescriptor)}};
  std::vector<compiler::SharedStage> shaders;
  for (const frontend::Source& source : sources)
    shaders.push_back(std::make_shared<compiler::CompiledStage>(compiler::readShader(source, options_.compiler), layout,
                                                                options_.compiler));
  state.program = &programs_.emplace_back(shaders, options_.compiler);
}

void Scene::bindBuffer(std::span<uint32_t> words) {
  records_.buffer = {reinterpret_cast<std::byte*>(words.data()), static_cast<uint32_t>(words.size_bytes())};
}

void Scene::bindImage(const Picture& picture) {
  const exec::Subresource whole = picture.subresource();
  records_.image = abi::describeView(
      whole.image, {.format = whole.image.shape.format, .aspect = whole.aspect, .layers = options_.layers});
}

Vertex Scene::at(float x, float y, const Vec4& color, float depth, float w) const {
  return {{float((2.0 * x / options_.width - 1) * w), float((2.0 * y / options_.height - 1) * w), depth * w, w}, color};
}

void Scene::draw(std::vector<Vertex> vertices, uint32_t instances) {
  const raster::Draw all{.count = static_cast<uint32_t>(vertices.size()), .instanceCount = instances};
  draw(std::move(vertices), all);
}

void Scene::draw(std::vector<Vertex> vertices, const raster::Draw& draw) {
  if (!state.program) useShaders(kPlainVertex, kPlainFragment);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(vertices_.emplace_back(std::move(vertices))));
  state.input.bindings[0] = {bytes.data(), static_cast<uint32_t>(bytes.size()), sizeof(Vertex)};
  renderer().setState(state);
  renderer().draw(draw, bindings);
}

void Scene::drawAll(const Vec4& color, float depth) {
  draw({at(0, 0, color, depth), at(2.0F * options_.width, 0, color, depth),
        at(0, 2.0F * options_.height, color, depth)});
}

raster::Renderer& Scene::renderer() {
  if (!std::exchange(isInPass_, true)) renderer_.beginPass(pass);
  return renderer_;
}

void Scene::finish() {
  renderer().endPass();
  workers_.finish();
  isInPass_ = false;
}

}  // namespace lanewise::test
