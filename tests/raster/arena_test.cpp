#include "runtime/raster/arena.h"

#include <doctest/doctest.h>

namespace lanewise::raster {
namespace {

TEST_CASE("a full arena has room for the chunks that have begun, however many workers there are") {
  for (const unsigned workers : {1, 2, 32, 64, 128}) {
    CAPTURE(workers);
    Arena arena(workers);
    CHECK_FALSE(arena.isFull());
    arena.lengthenSegment(size_t{1} << 30);
    size_t mebibytes = 0;
    for (; !arena.isFull(); ++mebibytes) arena.take(1 << 20);
    CHECK(mebibytes == (workers <= 2 ? 64 : 256));
    arena.take(size_t{workers} << 20);
    CHECK_FALSE(arena.isExhausted());
  }
}

TEST_CASE("an arena is exhausted while it still has 20 MiB for each worker's last meshlet") {
  for (const unsigned workers : {1, 2, 32, 64}) {
    CAPTURE(workers);
    Arena arena(workers);
    while (!arena.isExhausted()) arena.take(1 << 20);
    CHECK_NOTHROW(arena.take(size_t{20} * workers << 20));
  }
}

TEST_CASE("an arena that gets tight is full, and has room for each worker's meshlet, the spare and another meshlet") {
  for (const unsigned workers : {1, 2, 32, 64}) {
    CAPTURE(workers);
    Arena arena(workers);
    arena.lengthenSegment(size_t{1} << 30);
    while (!arena.isTight()) arena.take(1 << 20);
    CHECK(arena.isFull());
    CHECK_NOTHROW(arena.take((size_t{20} * (workers + 1) << 20) + Arena::kSpareBytes));
  }
}

}  // namespace
}  // namespace lanewise::raster
