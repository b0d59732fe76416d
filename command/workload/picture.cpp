#include "command/workload/picture.h"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <cmath>

namespace lanewise::workload {
namespace {

uint8_t brightness(const Field& field, uint64_t raw) {
  const double value =
      field.isInteger() || field.numeric == Numeric::Srgb ? field.decode(raw) : field.shaderValue(raw) * 255;
  return value > 0 ? static_cast<uint8_t>(std::lround(std::min(value, 255.0))) : 0;
}

uint64_t rawOf(const Field& field, uint8_t value) {
  return field.encodeShaderValue(field.isInteger() ? value : value / 255.0);
}

Picture halved(const Picture& full) {
  Picture half{std::max(full.width / 2, 1U), std::max(full.height / 2, 1U)};
  for (size_t i = 0; i < size_t{half.width} * half.height * 4; ++i) {
    const size_t left = i / 4 % half.width * 2, top = i / 4 / half.width * 2;
    uint32_t sum = 2;
    for (const size_t y : {top, std::min<size_t>(top + 1, full.height - 1)}) {
      for (const size_t x : {left, std::min<size_t>(left + 1, full.width - 1)})
        sum += full.rgba[(y * full.width + x) * 4 + i % 4];
    }
    half.rgba.push_back(sum / 4);
  }
  return half;
}

}  // namespace

void fillWithPicture(Resource& image, const Picture& picture) {
  const ElementType& type = image.type;
  ImageShape& shape = image.shape;
  if (type.format == VK_FORMAT_UNDEFINED || type.isCompressed() || type.hasStencil || shape.samples > 1 ||
      type.format == VK_FORMAT_E5B9G9R9_UFLOAT_PACK32)
    throw shader::InputError(
        fmt::format("a PNG file cannot fill {}: it needs single texels of a plain format", image.name));
  shape.width = picture.width;
  shape.height = picture.height;
  if (image.imageBytes() > kMaxResourceBytes)
    throw shader::InputError(fmt::format("{} is larger than 2 GiB", image.name));
  image.data.assign(image.imageBytes(), 0);
  Picture reduced;
  for (uint32_t level = 0; level < shape.levels; ++level) {
    if (level > 0) reduced = halved(level == 1 ? picture : reduced);
    const Bytes& rgba = level == 0 ? picture.rgba : reduced.rgba;
    const uint64_t first = image.elementsBeforeLevel(level), end = image.elementsBeforeLevel(level + 1);
    for (uint64_t i = first; i < end; ++i) {
      for (const Field& field : type.fields)
        field.store(&image.data[i * type.stride], rawOf(field, rgba[(i - first) * 4 % rgba.size() + field.channel]));
    }
  }
}

Picture toPicture(const Output& output, std::span<const uint8_t> bytes) {
  Picture picture{output.width, static_cast<uint32_t>(output.count / output.width), Bytes(output.count * 4)};
  for (uint64_t i = 0; i < output.count; ++i) {
    uint8_t* pixel = &picture.rgba[i * 4];
    for (const Field& field : output.type.fields) {
      pixel[field.channel] = brightness(field, field.load(&bytes[i * output.type.stride]));
    }
    if (output.type.fields.size() == 1) pixel[1] = pixel[2] = pixel[0];
    pixel[3] = UINT8_MAX;
  }
  return picture;
}

std::string encodePng(const Picture& picture) {
  png_image image{
      .version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height, .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string png(size, '\0');
  if (!png_image_write_to_memory(&image, png.data(), &size, 0, picture.rgba.data(), 0, nullptr)) {
    throw std::runtime_error(fmt::format("cannot encode a PNG image: {}", image.message));
  }
  png.resize(size);
  return png;
}

Picture readPng(const std::string& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const auto fail = [&] { return shader::InputError(fmt::format("{}: {}", path, image.message)); };
  if (!png_image_begin_read_from_file(&image, path.c_str())) throw fail();
  const uint64_t size = uint64_t{image.width} * image.height * 4;
  if (size > kMaxResourceBytes) {
    png_image_free(&image);
    throw shader::InputError(fmt::format("{}: the image is larger than 2 GiB", path));
  }
  image.format = PNG_FORMAT_RGBA;
  Picture picture{image.width, image.height, Bytes(size)};
  if (!png_image_finish_read(&image, nullptr, picture.rgba.data(), 0, nullptr)) throw fail();
  return picture;
}

}  // namespace lanewise::workload
