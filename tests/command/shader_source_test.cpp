#include <doctest/doctest.h>

#include "command/shader/source.h"

namespace lanewise::shader {
namespace {

constexpr const char* kEmptyCompute = "#version 450\nvoid main() {}\n";

std::string errorOf(const Source& source) {
  try {
    compile(source);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("GLSL compiles to valid SPIR-V of the version that the target implies") {
  const Spirv words = compileGlsl(Stage::Compute, kEmptyCompute, "vulkan1.2");
  CHECK(words[1] == 0x00010500);
  CHECK_FALSE(findViolation(words));
}

TEST_CASE("HLSL compiles to valid SPIR-V") {
  CHECK_FALSE(findViolation(compile({.text = "float4 shade(float4 c : COLOR) : SV_Target { return c * 2; }",
                                     .language = Language::Hlsl,
                                     .stage = Stage::Fragment,
                                     .entryPoint = "shade"})));
}

TEST_CASE("A byte order mark and CRLF do not change a module") {
  CHECK(compileGlsl(Stage::Compute, "\xEF\xBB\xBF#version 450\r\nvoid main() {}\r\n") ==
        compileGlsl(Stage::Compute, kEmptyCompute));
  CHECK(assemble("\xEF\xBB\xBFOpCapability\tShader\r\n") == assemble("OpCapability Shader\n"));
}

TEST_CASE("Assembly takes its version from its comment unless a target is given") {
  CHECK(assemble("; Version: 1.4\nOpCapability Shader\n")[1] == 0x00010400);
  CHECK(assemble("; Version: 1.4\nOpCapability Shader\n", "spv1.0")[1] == 0x00010000);
}

TEST_CASE("An error in embedded source names the line of the enclosing file") {
  CHECK(
      errorOf({.text = "#version 450\nvoid main() { x = 1; }\n", .stage = Stage::Compute, .path = "a", .firstLine = 10})
          .starts_with("a:11: 'x' : undeclared identifier"));
  CHECK(errorOf({.text = "\n\nOpTypo\n", .language = Language::Assembly, .path = "a", .firstLine = 10})
            .starts_with("a:12: Invalid Opcode name 'OpTypo'"));
}

}  // namespace
}  // namespace lanewise::shader
