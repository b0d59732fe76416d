#include <doctest/doctest.h>
#include <sys/resource.h>

#include "tests/command/command.h"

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

#ifndef __SANITIZE_ADDRESS__  // It keeps freed memory.
TEST_CASE("Hashing a large target takes less than three times its size") {
  const Scratch scratch;
  scratch.write("a.amber",
                replaced(replaced(kHalfRed, "SIZE 8 8", "SIZE 4096 4096"), "B8G8R8A8_UNORM", "R32G32B32A32_SFLOAT"));
  REQUIRE(scratch.lanewise("hash a.amber").status == 0);
  rusage largest{};
  getrusage(RUSAGE_CHILDREN, &largest);
  CHECK(largest.ru_maxrss / 1024 < 3 * 256);
}
#endif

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
