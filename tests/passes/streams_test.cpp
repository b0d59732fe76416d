#include "jit/passes/streams.h"

#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

/// How a load at %offset streams, in a loop over workgroups %g, one over steps %k and one over %j. %u is uniform.
std::string streamAt(const std::string& offset) {
  const auto loop = [](const std::string& counter, const std::string& body) {
    return "loop ^" + counter + " (%" + counter + " = 0) {\n%end" + counter + ":bool = eq %" + counter +
           ", %u\nif ^if" + counter + " %end" + counter + " {\nexit ^" + counter + "\n}\n" + body + "%next" + counter +
           ":i32 = add %" + counter + ", 1\nrepeat %next" + counter + "\n}\n";
  };
  const std::string load = offset + "\n%x:f32 = load arg2, %u, %offset, true [constant]\n";
  const ir::Function function =
      simplify(addMasks(ir::parse("%u:i32 = truncate arg1\n" + loop("g", loop("k", loop("j", load))), 16)));
  const Shapes shapes(function);
  const Accesses accesses(function, shapes);
  const std::optional<Stream> stream = streamOf(accesses.groups().at(0), function, shapes);
  if (!stream) return "none";
  return (stream->kind == Stream::Rows ? "rows " : "tiles ") + std::to_string(static_cast<int>(stream->pitch.factor)) +
         (stream->pitch.times ? " times a value" : "");
}

TEST_CASE("a walk along a workgroup's own row is prefetched by the pitch of the rows") {
  CHECK(streamAt("%row:i32 = mul %g, %u\n%step:i32 = mul %k, 16\n%first:i32 = add %row, %step\n%i:i32 = add %first, "
                 "lane\n%offset:i32 = mul %i, 4") == "rows 4 times a value");
}

TEST_CASE("pieces of many rows are prefetched by the step between tiles") {
  CHECK(streamAt("%step:i32 = mul %k, 32\n%offset:i32 = add %step, <0 4 8 12 16 20 24 28 8192 8196 8200 8204 8208 8212 "
                 "8216 8220>") == "tiles 32");
}

TEST_CASE("what every workgroup reads, and what each reads once, is left to the CPU") {
  CHECK(streamAt("%step:i32 = mul %k, 64\n%offset:i32 = add %step, lane*4") == "none");
  CHECK(streamAt("%step:i32 = mul %g, 64\n%offset:i32 = add %step, lane*4") == "none");
}

}  // namespace
}  // namespace lanewise::passes
