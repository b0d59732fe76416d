#include <doctest/doctest.h>

#include <bit>

#include "jit/stages/compute.h"
#include "tests/frontend/shaders.h"

namespace lanewise::test {
namespace {

/// Each float is its own position, so a result says which word was read.
Words countingFloats() {
  return tabulate([](uint32_t i) { return std::bit_cast<uint32_t>(static_cast<float>(i)); }, 256);
}

TEST_CASE("a matrix in an array of structs is found by its layout, whole or in part") {
  struct Layout {
    const char* qualifiers;
    uint32_t first, item, column, row;  ///< In words.
  };
  for (const Layout& layout : {Layout{"std140", 4, 12, 4, 1}, Layout{"std140, row_major", 4, 16, 1, 4},
                               Layout{"std430, row_major", 2, 8, 1, 2}, Layout{"scalar", 1, 7, 3, 1}}) {
    CAPTURE(layout.qualifiers);
    const shader::Spirv words = glsl("struct Item { float head; mat2x3 m; }; layout(binding = 1, " +
                                     std::string(layout.qualifiers) + R"() readonly buffer In { Item items[]; };
      void main() {
        uint i = id / 6, column = id / 3 % 2, row = id % 3;
        Item whole = items[i];
        vec3 part = items[i].m[column];
        results[id] = uint(items[i].m[column][row] + 256 * whole.m[column][row] + 65536 * part[row]);
      })");
    CHECK(run(words, countingFloats()) == tabulate([&](uint32_t id) {
            return 0x010101 * (layout.first + id / 6 * layout.item + id / 3 % 2 * layout.column + id % 3 * layout.row);
          }));
  }
}

TEST_CASE("members of 8, 16 and 64 bits are read at their offsets") {
  CHECK(run(glsl(R"(
    layout(binding = 1, scalar) buffer In { int8_t bytes[6]; float16_t one; uint64_t big; uint rest[]; };
    void main() { results[id] = uint(bytes[id % 6] + int(one) * 1000) + uint(big >> 32) + rest.length(); })"),
            {0x03020100, 0x3C00FF04, 1, 20000, 0, 0, 0}) ==
        tabulate([](uint32_t id) { return (id % 6 == 5 ? -1 : id % 6) + 21003; }));
}

TEST_CASE("atomics add and compare 16-bit floats, in a buffer and in shared memory") {
  const Words results = run(glsl(R"(
    layout(binding = 0) buffer Halves { float16_t halves[]; };
    shared float16_t least;
    void main() {
      atomicAdd(halves[0], 0.25hf);
      atomicMin(least, -float16_t(id));
      barrier();
      if (id == 0) halves[1] = least;
    })"),
                            {}, 1);
  CHECK(results == Words{0xCFC04800});  // -31 and 8
}

TEST_CASE("a pointer into shared memory steps by the array's stride, whatever its own type says") {
  CHECK(run(assembly({.decorations = "OpDecorate %sharedWord ArrayStride 8",
                      .globals = R"(%c33 = OpConstant %uint 33  %array = OpTypeArray %uint %c33
                        %sharedArray = OpTypePointer Workgroup %array  %sharedWord = OpTypePointer Workgroup %uint
                        %words33 = OpVariable %sharedArray Workgroup)",
                      .body = R"(%own = OpAccessChain %sharedWord %words33 %id  OpStore %own %id
                        OpControlBarrier %c2 %c2 %c0
                        %next = OpPtrAccessChain %sharedWord %own %c1  %result = OpLoad %uint %next)"})) ==
        tabulate([](uint32_t id) { return (id + 1) % kInvocations; }));
}

TEST_CASE("workgroups that may wait for each other through an image never share a batch") {
  const auto shares = [](const std::string& qualifier, const std::string& access) {
    const shader::Spirv words = glsl("layout(binding = 1, r32ui) uniform " + qualifier +
                                     " uimage2D flags; void main() { results[id] = " + access + "; }");
    return stages::canShareBatch(frontend::translate({.words = words}));
  };
  CHECK(shares("", "imageLoad(flags, ivec2(0)).x"));
  CHECK_FALSE(shares("coherent", "imageLoad(flags, ivec2(0)).x"));
  CHECK_FALSE(shares("", "imageAtomicAdd(flags, ivec2(0), 0u)"));
}

TEST_CASE("a private variable may start as a pointer to shared memory that nothing else names") {
  CHECK(
      run(assembly({.globals = R"(%sharedWord = OpTypePointer Workgroup %uint  %word = OpVariable %sharedWord Workgroup
                        %holder = OpTypePointer Private %sharedWord  %held = OpVariable %holder Private %word)",
                    .body = R"(%pointer = OpLoad %sharedWord %held  OpStore %pointer %c7
                        OpControlBarrier %c2 %c2 %c0  %result = OpLoad %uint %pointer)"})) == Words(kInvocations, 7));
}

TEST_CASE("accesses past a buffer read zero and write nothing, and an index past a variable stays inside it") {
  CHECK(run(glsl(R"(
    layout(binding = 1) buffer In { uint given[]; };
    void main() {
      uint before = 1, local[2] = {id, id}, after = 1;
      local[id * 1000] = 7;
      given[id + 2] = 9;
      results[id] = given[id - 1] + 100 * local[id * 1000] * before * after;
    })"),
            {5, 6}) == tabulate([](uint32_t id) { return id == 1 || id == 2 ? 704 + id : 700; }));
}

TEST_CASE("a constant array is looked up in a table, unless something may change it") {
  const std::string types =
      "struct Entry { bool on; uvec2 v; }; const Entry table[3] = {{true, {1, 2}}, {false, {3, 4}}, {true, {5, 6}}};";
  const shader::Spirv constant =
      glsl(types + "void main() { results[id] = table[id % 3].on ? table[id % 3].v[id % 2] : 0; }");
  CHECK(run(constant) == tabulate([](uint32_t id) { return id % 3 == 1 ? 0 : id % 3 * 2 + id % 2 + 1; }));
  CHECK_FALSE(frontend::translate({.words = constant}).function.data.empty());

  CHECK(run(glsl(types + R"(void main() {
    Entry changed[3] = table, sometimes[3];
    changed[1].v.x = 8;
    if (id < 9) sometimes = table;
    results[id] = changed[id % 3].v.x * 10 + sometimes[id % 3].v.y;
  })")) == tabulate([](uint32_t id) { return Words{10, 80, 50}[id % 3] + (id < 9 ? id % 3 * 2 + 2 : 0); }));
}

TEST_CASE("shared variables start as zeros, keep apart, and cross a barrier") {
  CHECK(run(glsl(R"(
    shared bool flags[32];
    shared struct { uint8_t small; dvec3 wide; } items[32];
    shared uint untouched;
    void main() {
      flags[id] = id % 2 == 0;
      items[id].small = uint8_t(id);
      items[id].wide = dvec3(0, 0, 100 * id);
      barrier();
      results[31 - id] = uint(flags[31 - id]) * 50 + items[31 - id].small + uint(items[31 - id].wide.z) + untouched;
    })")) == tabulate([](uint32_t id) { return (id % 2 == 0 ? 50 : 0) + 101 * id; }));
}

TEST_CASE("shared blocks with an explicit layout alias") {
  CHECK(run(glsl(R"(
    shared Bytes { uint8_t bytes[32]; };
    shared Wide { uint words[8]; };
    void main() { bytes[id] = uint8_t(id); barrier(); results[id] = words[id % 8]; })")) ==
        tabulate([](uint32_t id) { return 0x03020100 + id % 8 * 0x04040404; }));
}

TEST_CASE("atomics of every kind see all invocations") {
  CHECK(run(glsl(R"(
    #pragma use_vulkan_memory_model
    layout(binding = 1) coherent buffer In { uint64_t wide; float real; int least; };
    shared uint bits, winner, wins;
    void main() {
      atomicAdd(wide, uint64_t(id) << 32);
      atomicAdd(real, 0.5);
      atomicMin(least, 5 - int(id));
      atomicXor(bits, 1u << id, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
      if (atomicCompSwap(winner, 0, id + 1) == 0) atomicAdd(wins, 1);
      controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared | gl_StorageSemanticsBuffer,
                     gl_SemanticsAcquireRelease);
      uint seen[] = {uint(wide >> 32), uint(real), -least, bits, atomicLoad(wins, gl_ScopeWorkgroup, 0, 0)};
      if (id < 5) atomicStore(results[id], seen[id], gl_ScopeWorkgroup, 0, 0);
    })"),
            Words(4), 5) == Words{496, 16, 26, 0xFFFFFFFF, 1});
}

TEST_CASE("addresses that are the host's pointers are followed, stored and moved backwards") {
  struct Link {
    const Link* next;
    uint32_t value;
  };
  alignas(16) std::array<Link, 3> links{};
  links = {{{&links[2], 10}, {nullptr, 300}, {&links[1], 2000}}};
  const auto last = std::bit_cast<std::array<uint32_t, 2>>(&links[2]);
  const shader::Spirv words = glsl(R"(
    layout(buffer_reference) buffer Link;
    layout(buffer_reference, buffer_reference_align = 16) buffer Link { Link next; uint value; };
    layout(binding = 1) buffer In { Link last; };
    void main() {
      for (Link link = last - int(id % 3); uint64_t(link) != 0; link = link.next) results[id] += link.value;
    })");
  CHECK(run({.words = words, .addressesArePointers = true}, {last[0], last[1]}) ==
        tabulate([](uint32_t id) { return Words{2300, 300, 2310}[id % 3]; }));
}

TEST_CASE("variable pointers are selected, returned, advanced and compared") {
  const Assembly parts{.decorations = "OpDecorate %input DescriptorSet 0  OpDecorate %input Binding 1",
                       .globals = R"(
    %input = OpVariable %blockPointer StorageBuffer
    %null = OpConstantNull %wordPointer
    %stepper = OpTypeFunction %wordPointer %wordPointer)",
                       .body = R"(
    %base = OpAccessChain %wordPointer %input %c0 %c1
    %moved = OpPtrAccessChain %wordPointer %base %id
    %small = OpULessThan %bool %id %c3
    %chosen = OpSelect %wordPointer %small %moved %base
    %next = OpFunctionCall %wordPointer %step %chosen
    %value = OpLoad %uint %next
    %distance = OpPtrDiff %uint %next %base
    %isNull = OpPtrEqual %bool %next %null
    %sum = OpIAdd %uint %value %distance
    %result = OpSelect %uint %isNull %c0 %sum)",
                       .functions = R"(
    %step = OpFunction %wordPointer None %stepper
    %from = OpFunctionParameter %wordPointer
    %start = OpLabel
    %to = OpPtrAccessChain %wordPointer %from %c1
    OpReturnValue %to
    OpFunctionEnd)"};
  CHECK(run(assembly(parts), {0, 100, 200, 300, 400}) ==
        tabulate([](uint32_t id) { return id < 3 ? 201 + 101 * id : 201; }));
}

}  // namespace
}  // namespace lanewise::test
