#include "jit/passes/spans.h"

#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

/// At 16 lanes, %a starts at %u.
ir::Function withOffsets(const std::string& code) {
  return addMasks(ir::parse("%u:i32 = truncate arg1\n%a:i32 = add %u, lane*4\n%b:i32 = add %a, 128\n" + code, 16));
}

/// The range of each load's span, or "own" for one that tests its own bounds.
std::string spansOf(const std::string& code) {
  const ir::Function function = withOffsets(code);
  const Shapes shapes(function);
  const Accesses accesses(function, shapes);
  const Spans spans(function, shapes, accesses);
  std::string text;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (inst->op != ir::Op::Load) return;
    const auto places = spans.placesOf(accesses.groupOf(inst));
    text += places.empty() ? "own "
                           : std::to_string(places[0].span->start) + ".." + std::to_string(places[0].span->end) + " ";
  });
  return text;
}

std::string twoLoads(const std::string& space, const std::string& between) {
  return "%x:f32 = load arg2, 9999, %a, true [" + space + "]\n" + between + "%y:f32 = load arg2, 9999, %b, true [" +
         space + "]\n";
}

TEST_CASE("loads near one address share a span, whether they are vectors or scalars") {
  CHECK(spansOf(twoLoads("global", "%c:i32 = add %u, -8\n%z:f32 = load arg2, 9999, %c, true\n")) ==
        "-8..192 -8..192 -8..192 ");
}

TEST_CASE("a store ends the spans of memory that it could write to") {
  constexpr const char* kStore = "store arg3, 4, 0, 1, true\n";
  CHECK(spansOf(twoLoads("global", kStore)) == "0..64 128..192 ");
  CHECK(spansOf(twoLoads("constant", kStore)) == "0..64 128..192 ");
  constexpr const char* kSharedStore = "store arg0, 4, 0, 1, true [local]\n";
  CHECK(spansOf(twoLoads("local", kSharedStore)) == "0..64 128..192 ");
  CHECK(spansOf(twoLoads("constant", kSharedStore)) == "0..192 0..192 ");
}

TEST_CASE("a load far away, one of another size and a lone scalar share nothing") {
  CHECK(spansOf(twoLoads("global", "") + "%c:i32 = add %a, 4096\n%z:f32 = load arg2, 9999, %c, true") ==
        "0..192 0..192 4096..4160 ");
  CHECK(spansOf(twoLoads("global", "") + "%z:i16 = load arg2, 9999, %u, true") == "0..192 0..192 own ");
}

TEST_CASE("only a span that loads use takes room for a copy") {
  const ir::Function function = withOffsets(twoLoads("global", "") + "%z:i16 = load arg2, 9999, %u, true");
  const Shapes shapes(function);
  const Accesses accesses(function, shapes);
  CHECK(Spans(function, shapes, accesses).copyBytes() == 192);
}

}  // namespace
}  // namespace lanewise::passes
