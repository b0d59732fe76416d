#include <doctest/doctest.h>

#include "tests/tools/command.h"

namespace lanewise::tests {
namespace {

TEST_CASE("A list of hashes accepts the same outputs, and no others") {
  const Scratch scratch;
  scratch.write("a.amber", kDoubling);
  REQUIRE(scratch.onLavapipe("hash a.amber -o list").status == 0);
  const std::string hash = scratch.read("list").substr(0, 16);
  CHECK(scratch.read("list") == hash + "  a.amber\n");

  scratch.write("a.amber", replaced(kDoubling, "*= 2", "<<= 1"));
  CHECK_PRINTS(scratch.onLavapipe("hash a.amber --against list"), "passed  a.amber: " + hash);

  scratch.write("a.amber", replaced(kDoubling, "*= 2", "*= 3"));
  scratch.write("b.amber", kDoubling);
  const Output output = scratch.onLavapipe("hash a.amber b.amber --against list");
  CHECK_PRINTS(output, "list has " + hash);
  CHECK_PRINTS(output, "list does not list it");
  CHECK(output.lastLine() == "0 passed, 2 failed, 0 skipped");
}

TEST_CASE("All NaNs hash alike, and unlike an infinity") {
  const auto hashOf = [](const std::string& bits) {
    const Scratch scratch;
    scratch.write("a.amber", replaced(replaced(kDoubling, "*= 2", "= " + bits), "uint32", "float"));
    REQUIRE(scratch.onLavapipe("hash a.amber -o list").status == 0);
    return scratch.read("list");
  };
  CHECK(hashOf("0x7fc00000u") == hashOf("0xffc00123u"));
  CHECK(hashOf("0x7fc00000u") != hashOf("0x7f800000u"));
}

TEST_CASE("A list of hashes is read as editors save it, and a bad line is named") {
  const Scratch scratch;
  scratch.write("a.amber", kDoubling);
  REQUIRE(scratch.onLavapipe("hash a.amber -o list").status == 0);
  const std::string hash = scratch.read("list").substr(0, 16);

  scratch.write("list", "\xEF\xBB\xBF\r\n" + hash + "\ta.amber \r\n\r\n");
  CHECK(scratch.onLavapipe("hash a.amber --against list").status == 0);

  scratch.write("list", "\n" + hash.substr(1) + "  a.amber\n");
  const Output output = scratch.onLavapipe("hash a.amber --against list");
  CHECK_PRINTS(output, "list:2: expected 16 hexadecimal digits");
  CHECK(output.status == 2);
}

}  // namespace
}  // namespace lanewise::tests
