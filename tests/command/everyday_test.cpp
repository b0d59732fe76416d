// PNG files, the languages of other compilers, inspect and completion.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "command/workload/picture.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

struct Pictures : Scratch {
  Pictures() {
    write("in.png", workload::encodePng({2, 2, {0, 0, 0, 255, 100, 0, 0, 255, 0, 200, 0, 255, 0, 0, 40, 255}}));
    write("inverse.png",
          workload::encodePng({2, 2, {255, 255, 255, 255, 155, 255, 255, 255, 255, 55, 255, 255, 255, 255, 215, 255}}));
  }
};

TEST_CASE_FIXTURE(Pictures, "A bare shader takes a PNG texture, and is held to a PNG reference") {
  write("invert.frag", R"(#version 450
    layout(binding = 0) uniform sampler2D picture;
    layout(location = 0) out vec4 color;
    void main() { color = 1 - texelFetch(picture, ivec2(gl_FragCoord.xy), 0); })");
  const std::string run = "run invert.frag --buffer 0=@in.png --size 2x2 ";
  CHECK(lanewise(run + "--expect inverse.png").status == 0);
  const Output wrong = lanewise(run + "--expect in.png");
  CHECK(wrong.status == 1);
  CHECK_PRINTS(wrong, "(0, 0): expected 0 0 0 as in in.png, got 255 255 255 (4 of 4 pixels differ)");
  CHECK_PRINTS(lanewise("run invert.frag --expect in.png"), "of the size of in.png, which is 2x2");
  REQUIRE(lanewise(run + "--images good").status == 0);
  CHECK(lanewise(run + "--expect good").status == 0);
  CHECK(lanewise("run invert.frag --size 2x2 --expect good").status == 1);
  write("words.comp", "#version 450\nlayout(binding = 0) buffer B { uint x; }; void main() { ++x; }");
  CHECK_PRINTS(lanewise("run words.comp --buffer 0=@in.png"), "a PNG file can fill only a 2D image");
  CHECK_PRINTS(lanewise("run words.comp --expect in.png"), "it has no image to compare with in.png");
}

TEST_CASE_FIXTURE(Pictures, "A script fills an image and its levels from a PNG file, and expects one") {
  const std::string script = R"(#!amber
SHADER compute mean GLSL
#version 450
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer B { uvec4 mean; };
void main() { mean = uvec4(texelFetch(picture, ivec2(0), 1) * 255 + 0.5); }
END
IMAGE picture FORMAT R16G16B16A16_UNORM MIP_LEVELS 2 FILE PNG in.png
SAMPLER nearest
BUFFER result DATA_TYPE uint32 SIZE 4 FILL 0
PIPELINE compute main
  ATTACH mean
  BIND BUFFER picture AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER result AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN main 1 1 1
EXPECT result IDX 0 EQ 25 50 10 255
EXPECT picture EQ_PNG )";
  write("same.amber", script + "in.png TOLERANCE 0\n");
  CHECK_PRINTS(lanewise("run same.amber"), "1 passed");
  write("other.amber", script + "inverse.png TOLERANCE 254\n");
  CHECK_PRINTS(lanewise("run other.amber"), "other.amber:18: picture(0, 0): expected 255 255 255");
  write("absent.amber", script + "absent.png\n");
  CHECK_PRINTS(lanewise("run absent.amber"), "absent.png: No such file");
}

// Neither compiler is in Debian or conda-forge. The stand-ins take each one's arguments, and compile GLSL.
TEST_CASE("WGSL and Slang go through their own compilers, whose messages name the user's file") {
  for (const auto& [compiler, input, output, extension] :
       {std::array{"naga", "$2", "$3", "wgsl"}, {"tint", "$5", "$4", "wgsl"}, {"slangc", "$1", "$8", "slang"}}) {
    const Scratch scratch;
    const std::string name = std::string("a.") + extension, path = std::getenv("PATH");
    scratch.write(name,
                  "\xEF\xBB\xBF#version 450\r\nlayout(binding = 0) buffer B { uint x; }; void main() { x = 42; }\r\n");
    setenv("PATH", scratch.path("bin").c_str(), 1);
    CHECK_PRINTS(scratch.lanewise("run " + name), "on the PATH");
    scratch.write(fmt::format("bin/{}", compiler),
                  fmt::format("#!/bin/sh\nexec '{}' -V -S comp -o \"{}\" \"{}\"\n", LANEWISE_GLSLANG, output, input));
    std::filesystem::permissions(scratch.path(fmt::format("bin/{}", compiler)), std::filesystem::perms::owner_all);
    CHECK_PRINTS(scratch.lanewise("run " + name), "(set 0 binding 0): 42\n");
    scratch.write(name, "#version 450\nvoid main() { mistake; }\n");
    CHECK_PRINTS(scratch.lanewise("run " + name), fmt::format("ERROR: {}:2: 'mistake'", name));
    setenv("PATH", path.c_str(), 1);
  }
}

TEST_CASE("inspect prints the machine code of every stage") {
  const Scratch scratch;
  const std::string arrays = "layout(location = 0) in vec4 given[]; ", plain = "layout(location = 0) in vec4 given; ",
                    one = "layout(location = 0) out vec4 made; ";
  for (const auto& [name, code] : std::map<std::string, std::string>{
           {"a.vert", plain + one + "void main() { made = sqrt(given); }"},
           {"a.tesc", arrays + "layout(vertices = 3) out; layout(location = 0) out vec4 made[]; "
                               "void main() { made[gl_InvocationID] = sqrt(given[gl_InvocationID]); }"},
           {"a.tese", arrays + one + "layout(quads) in; void main() { made = sqrt(given[1] * gl_TessCoord.x); }"},
           {"a.geom", arrays + one +
                          "layout(points) in; layout(points, max_vertices = 1) out; "
                          "void main() { made = sqrt(given[0]); EmitVertex(); }"},
           {"a.frag", plain + one +
                          "layout(binding = 0) uniform sampler2D t; "
                          "void main() { made = sqrt(given) + texture(t, given.xy); }"}}) {
    scratch.write(name, "#version 450\n" + code);
    CHECK_PRINTS(scratch.lanewise("inspect --asm --isa baseline " + name), "sqrt");
    CHECK_PRINTS(scratch.lanewise("inspect --after llvm --isa baseline " + name), "sqrt.v4f32");
  }
}

TEST_CASE("bash completes subcommands, their options and drivers") {
  const Scratch scratch;
  scratch.write("completion", scratch.lanewise("completion bash").text);
  scratch.write("complete", R"sh(source completion
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _lanewise
    echo "[${COMPREPLY[*]}]")sh");
  const auto complete = [&](const std::string& words) {
    return scratch.lanewise(fmt::format("exec --driver lavapipe -- bash complete '{}' {}", LANEWISE_COMMAND, words));
  };
  CHECK_PRINTS(complete("compa"), "[compare]");
  CHECK_PRINTS(complete("record --ste"), "[--step]");
  CHECK_PRINTS(complete("compare --against lanew"), "[lanewise]");
  CHECK_PRINTS(complete("run scene"), "[]");
  CHECK(scratch.lanewise("completion csh").status == 2);
}

}  // namespace
}  // namespace lanewise::tests
