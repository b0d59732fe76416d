// Runs the built command as a user would, in a scratch folder. The driver is lavapipe where any will do, so that
// these tests judge the command and nothing else.
#pragma once

#include <string>
#include <string_view>

#include "tests/support/temporary_folder.h"

namespace lanewise::tests {

struct Output {
  int status;
  std::string text;  // Standard output and error together.

  bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
  std::string lastLine() const;
};

class Scratch : public test::TemporaryFolder {
 public:
  std::string read(const std::string& name) const;

  // The arguments are shell words.
  Output lanewise(const std::string& arguments) const;
  Output onLavapipe(const std::string& arguments) const {
    return lanewise(arguments + " --driver lavapipe --validate");
  }
};

std::string replaced(std::string text, std::string_view from, std::string_view to);

// Doubles the four values 1, 2, 3, 4 of the buffer "data". It has 13 lines.
constexpr const char* kDoubling = R"(#!amber
SHADER compute twice GLSL
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2; }
END
BUFFER data DATA_TYPE uint32 SIZE 4 SERIES_FROM 1 INC_BY 1
PIPELINE compute main
  ATTACH twice
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN main 1 1 1
)";

// Clears an 8 by 8 image "frame" to blue, and draws its left half in red.
constexpr const char* kHalfRed = R"(#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment red GLSL
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(1, 0, 0, 1); }
END
BUFFER frame FORMAT B8G8R8A8_UNORM
PIPELINE graphics main
  ATTACH corners
  ATTACH red
  FRAMEBUFFER_SIZE 8 8
  BIND BUFFER frame AS color LOCATION 0
END
CLEAR_COLOR main 0 0 255 255
CLEAR main
RUN main DRAW_RECT POS 0 0 SIZE 4 8
)";

}  // namespace lanewise::tests

// `output` may run the command, so it is evaluated once.
#define CHECK_PRINTS(output, part)                       \
  do {                                                   \
    const ::lanewise::tests::Output& printed = (output); \
    CHECK_MESSAGE(printed.has(part), printed.text);      \
  } while (false)
