#include "command/amber/amber.h"

#include <doctest/doctest.h>

#include <cstring>

#include "command/workload/expect.h"
#include "tests/command/command.h"

namespace lanewise::tests {
namespace {

using namespace workload;

template <class T>
std::vector<T> valuesOf(const std::string& declaration) {
  const Bytes bytes = amber::parse("#!amber\n" + declaration, "a.amber").resources.at(0).data;
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

std::string errorOf(const std::string& script) {
  try {
    amber::parse(script, "a.amber");
  } catch (const shader::InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("Buffer data is padded by the std430 and std140 rules") {
  CHECK(valuesOf<float>("BUFFER b DATA_TYPE vec3<float> DATA 1 2 3 4 5 6 END") ==
        std::vector<float>{1, 2, 3, 0, 4, 5, 6, 0});
  CHECK(valuesOf<float>("BUFFER b DATA_TYPE mat2x2<float> DATA 1 2 3 4 END") == std::vector<float>{1, 2, 3, 4});
  CHECK(valuesOf<float>("BUFFER b DATA_TYPE mat2x2<float> STD140 DATA 1 2 3 4 END") ==
        std::vector<float>{1, 2, 0, 0, 3, 4, 0, 0});
  CHECK(valuesOf<int32_t>("BUFFER b DATA_TYPE int32[] STD140 DATA -1 0x10 END") ==
        std::vector{-1, 0, 0, 0, 16, 0, 0, 0});
}

TEST_CASE("A structure's members lie where std430 or std140 put them, or where the script does") {
  const auto wordsOf = [](const std::string& structure, const std::string& buffer) {
    return valuesOf<int32_t>("STRUCT inner\nint32 a\nEND\nSTRUCT s" + structure + "\nEND\nBUFFER b DATA_TYPE s " +
                             buffer);
  };
  CHECK(wordsOf("\nint32 a\nvec3<int32> b\nint32 c", "DATA 1 2 3 4 5 END") == std::vector{1, 0, 0, 0, 2, 3, 4, 5});
  CHECK(wordsOf("\nvec2<int32> a\nint32 b", "SIZE 2 FILL 7") == std::vector{7, 7, 7, 0, 7, 7, 7, 0});
  const std::string nested = "\nint32 a\ninner b\nint32 c";
  CHECK(wordsOf(nested, "DATA 1 2 3 END") == std::vector{1, 2, 3});
  CHECK(wordsOf(nested, "STD140 DATA 1 2 3 END") == std::vector{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0});
  CHECK(wordsOf("\nmat2x2<int32> m", "STD140 DATA 1 2 3 4 END") == std::vector{1, 2, 0, 0, 3, 4, 0, 0});
  CHECK(wordsOf("\nmat2x2<int32> m MATRIX_STRIDE 12", "DATA 1 2 3 4 END") == std::vector{1, 2, 0, 3, 4, 0});
  CHECK(wordsOf("\nint32[] a ARRAY_STRIDE 8", "DATA 1 2 END") == std::vector{1, 0, 2, 0});
  CHECK(wordsOf(" STRIDE 12\nint32 a OFFSET 4", "DATA 1 2 END") == std::vector{0, 1, 0, 0, 2, 0});
}

TEST_CASE("A structure that cannot be laid out is refused with the cause") {
  const auto errorIn = [](const std::string& lines) { return errorOf("#!amber\nSTRUCT s" + lines + "\nEND"); };
  CHECK(errorIn("\nvec2<float> a\nfloat b OFFSET 4") ==
        "a.amber:4: in s, b has OFFSET 4, but the member before it ends at 8");
  CHECK(errorIn(" STRIDE 4\ndouble a") == "a.amber:4: in s, STRIDE is 4, but the members take 8");
  CHECK(errorIn("\nfloat a\nfloat a") == "a.amber:4: there is already a member named 'a'");
  CHECK(errorIn("\ns a").starts_with("a.amber:3: expected END or a member's type"));
  CHECK(errorIn("") == "a.amber:3: s has no member");
  CHECK(errorIn("\nfloat a OFFSET 1048576") == "a.amber:3: in s, it is larger than 1 MiB");
  CHECK(errorIn(" STRIDE 16\nmat2x2<float> m\nEND\nBUFFER b DATA_TYPE s STD140 DATA") ==
        "a.amber:5: in s by the std140 rules, STRIDE is 16, but the members take 32");
}

TEST_CASE("Pipelines that bind no color attachment share the one named framebuffer") {
  const std::string script = replaced(replaced(kHalfRed, "  BIND BUFFER frame AS color LOCATION 0\n", ""), "RUN", R"(
PIPELINE graphics second
  ATTACH corners
  ATTACH red
  FRAMEBUFFER_SIZE 8 8
END
RUN second DRAW_RECT POS 6 0 SIZE 2 8
RUN)") + R"(EXPECT framebuffer IDX 0 0 SIZE 4 8 EQ_RGB 255 0 0
EXPECT framebuffer IDX 4 0 SIZE 2 8 EQ_RGB 0 0 255
EXPECT framebuffer IDX 6 0 SIZE 2 8 EQ_RGB 255 0 0
)";
  const Scratch scratch;
  scratch.write("implicit.amber", script);
  scratch.write("declared.amber", replaced(script, "frame FORMAT B8G8R8A8", "framebuffer FORMAT R8G8B8A8"));
  CHECK_PRINTS(scratch.onLavapipe("run ."), "2 passed");
}

TEST_CASE("Both of Amber's spellings of the mirrored clamp are read") {
  for (const std::string mode : {"mirror_clamp_to_edge", "mirrored_clamp_to_edge"}) {
    CHECK(amber::parse("#!amber\nSAMPLER s ADDRESS_MODE_V " + mode, "a").samplers.at(0).addressModeV ==
          VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE);
  }
}

TEST_CASE("Integers keep all 64 bits, and halves round towards zero") {
  CHECK(valuesOf<uint64_t>("BUFFER b DATA_TYPE uint64 DATA 18446744073709551615 END") == std::vector{UINT64_MAX});
  CHECK(valuesOf<uint16_t>("BUFFER b DATA_TYPE float16 DATA 1.0009 -2 END") == std::vector<uint16_t>{0x3c00, 0xc000});
}

TEST_CASE("Series and random data stay within what was asked") {
  CHECK(valuesOf<int16_t>("BUFFER b DATA_TYPE int16 SIZE 3 SERIES_FROM 2 INC_BY -3") ==
        std::vector<int16_t>{2, -1, -4});
  const std::vector<int8_t> random = valuesOf<int8_t>("BUFFER b DATA_TYPE int8 SIZE 200 RANDOM -1 1");
  CHECK(std::set(random.begin(), random.end()) == std::set<int8_t>{-1, 0, 1});
}

TEST_CASE("The first component of a packed format is the most significant") {
  const ElementType type = *formatType("A2R10G10B10_SNORM_PACK32");
  const uint32_t texel = 1u << 30 | 511u << 20 | 512u << 10 | 0;
  std::array<double, 4> color{};
  for (const Field& field : type.fields)
    color[field.channel] = field.shaderValue(field.load(reinterpret_cast<const uint8_t*>(&texel)));
  CHECK(color == std::array<double, 4>{1, -1, 0, 1});
}

TEST_CASE("A typo gets the file, the line and the cause") {
  const auto typo = [](std::string_view from, std::string_view to) { return errorOf(replaced(kDoubling, from, to)); };
  CHECK(typo("ATTACH twice", "ATTACH twise") == "a.amber:10: no shader named 'twise' has been declared");
  CHECK(typo("RUN main 1 1 1", "RUN main 1 1") ==
        "a.amber:13: expected an integer from 0 to 4294967295, but the line ends");
  CHECK(typo("BINDING 0", "BINDING 1") ==
        "a.amber:13: the compute shader uses set 0 binding 0, which pipeline main does not bind");
  CHECK(typo("END\nRUN main 1 1 1\n", "") == "a.amber:9: the block that starts here has no END");
  CHECK(typo("uint32", "uint23").starts_with("a.amber:8: expected a data type"));
  CHECK(typo("*= 2", "*= two").starts_with("a.amber:6: 'two' : undeclared identifier"));
  CHECK(typo("#!amber", "#!amber\nDEVICE_FEATURE shaderFloat46") ==
        "a.amber:2: Vulkan has no feature or property named 'shaderFloat46'");
}

TEST_CASE("A condition, a query, a pointer or an indirect command must lie inside its buffer") {
  const auto after = [](const char* line) {
    return errorOf(std::string(kDoubling) + "BUFFER two DATA_TYPE uint32 DATA 0 0 END\n" + line);
  };
  CHECK(after("RUN main IF two IDX 4 QUERY invocations INTO two IDX 0 1 1 1") == "no error");
  CHECK(after("RUN main IF two IDX 2 1 1 1") == "a.amber:15: the byte offset must be a multiple of 4");
  CHECK(after("RUN main QUERY invocations INTO two IDX 8 1 1 1") ==
        "a.amber:15: expected an integer from 0 to 4, but found '8'");
  CHECK(after("POINTER two IDX 8 TO data") == "a.amber:15: expected an integer from 0 to 0, but found '8'");
  CHECK(after("RUN main INDIRECT two") == "a.amber:15: two must be a plain buffer of at least 12 bytes");
}

TEST_CASE("What a pointer reaches is an output, and the buffer that holds the address is not") {
  const Workload workload =
      amber::parse(std::string(kDoubling) + "BUFFER far DATA_TYPE uint32 DATA 0 END\nPOINTER data IDX 0 TO far", "a");
  REQUIRE(workload.outputs.size() == 1);
  CHECK(workload.outputs[0].name == "far");
}

TEST_CASE("The target of a COPY takes the source's shape only if the bytes fill it") {
  const auto copyTo = [](const std::string& format) {
    return amber::parse(kHalfRed + ("BUFFER copy FORMAT " + format) + "\nCOPY frame TO copy", "a").outputs.at(1);
  };
  CHECK(copyTo("R32_UINT").width == 8);
  CHECK(copyTo("R32_UINT").count == 64);
  CHECK(copyTo("R32G32B32A32_UINT").width == 0);
  CHECK(copyTo("R32G32B32A32_UINT").count == 16);
}

TEST_CASE("A compressed image is rows of blocks, and has no pixels to expect") {
  const Workload workload = amber::parse(R"(#!amber
IMAGE blocks FORMAT BC1_RGB_UNORM_BLOCK DIM_2D WIDTH 8 HEIGHT 8
BUFFER words DATA_TYPE uint32 SIZE 8 FILL 0
COPY words TO blocks
EXPECT blocks IDX 0 0 SIZE 8 8 EQ_RGB 0 0 0)",
                                         "a");
  CHECK(workload.outputs.at(0).width == 2);
  CHECK(workload.outputs.at(0).count == 4);
  const Resource& image = workload.resources.at(0);
  CHECK(check(std::get<ExpectPixels>(workload.commands.at(1).action), {image, image.data}).value_or("") ==
        "blocks is compressed: sample it into another image first");
}

TEST_CASE("Lines may end in a carriage return alone") {
  CHECK(amber::parse(replaced(kDoubling, "\n", "\r"), "a").commands.size() == 1);
}

TEST_CASE("A storage buffer that is declared readonly is no output") {
  const std::string reader = replaced(replaced(kDoubling, ") buffer", ") readonly buffer"), "*= 2", "+ 2");
  CHECK(amber::parse(reader, "a").outputs.empty());
  CHECK(amber::parse(kDoubling, "a").outputs.size() == 1);
}

TEST_CASE("An image's options may come in any order") {
  const Workload workload = amber::parse("#!amber\nIMAGE a LAYERS 3 DIM_2D FORMAT R8_UINT WIDTH 4 HEIGHT 2", "a");
  CHECK(workload.resources.at(0).shape.layers == 3);
  CHECK(workload.resources.at(0).data.size() == 24);
}

TEST_CASE("A buffer with a width needs no initial data") {
  CHECK(valuesOf<float>("BUFFER b DATA_TYPE float WIDTH 2 HEIGHT 3") == std::vector<float>(6));
}

TEST_CASE("A shader is still attached once it has been optimized") {
  const std::string script =
      replaced(kDoubling, "ATTACH twice\n",
               "ATTACH twice\nSHADER_OPTIMIZATION twice\n--ssa-rewrite\nEND\nSUBGROUP twice\nREQUIRED_SIZE 8\nEND\n");
  CHECK(amber::parse(script, "a").pipelines.at(0).stages.at(0).subgroupSize == 8);
}

TEST_CASE("A resource past the size limit is refused") {
  CHECK(errorOf("#!amber\nIMAGE big FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 65536 HEIGHT 65536") ==
        "a.amber:2: big is larger than 2 GiB");
  CHECK(errorOf("#!amber\nBUFFER big DATA_TYPE double SIZE 4000000000 FILL 0")
            .starts_with("a.amber:2: expected an integer from 1 to 268435456"));
}

TEST_CASE("OpenCL is unsupported, not a mistake") {
  CHECK_THROWS_AS(amber::parse("#!amber\nSHADER compute k OPENCL-C\nEND", "a"), Unsupported);
}

TEST_CASE("Where a run is marked as timed, the other runs are set-up") {
  const Workload workload = amber::parse(std::string(kDoubling) + "RUN TIMED_EXECUTION main 1 1 1\n", "a");
  CHECK_FALSE(workload.commands.at(0).timed);
  CHECK(workload.commands.at(1).timed);
  CHECK(amber::parse(kDoubling, "a").commands.at(0).timed);
}

TEST_CASE("A comment sets the tolerance of the buffer that it names") {
  const Workload workload = amber::parse(std::string(kDoubling) + "# compare: data ulps 3 outliers 0.5\n", "a");
  CHECK(workload.outputs.at(0).tolerance.ulps == 3);
  CHECK(workload.outputs.at(0).tolerance.outliers == 0.5);
  CHECK(errorOf(std::string(kDoubling) + "# compare: date ignore\n") ==
        "a.amber:14: no buffer named 'date' has been declared");
}

}  // namespace
}  // namespace lanewise::tests
