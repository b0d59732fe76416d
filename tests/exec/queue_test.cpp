#include "runtime/exec/queue.h"

#include <doctest/doctest.h>
#include <sys/eventfd.h>

#include <numeric>
#include <stdexcept>
#include <vector>

namespace lanewise::exec {
namespace {

using Wait = Queue::Wait;

TEST_CASE("tasks run in order, whichever thread takes them") {
  std::vector<int> order;
  Queue queue([] {});
  for (int i = 0; i < 1000; ++i) {
    const Queue::Ticket ticket = queue.submit([&order, i] { order.push_back(i); });
    if (i % 7 == 3) queue.finish(ticket - 1);
  }
  CHECK(queue.finishAll() == Wait::Done);
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(order == expected);
}

TEST_CASE("a task runs without being waited for, and may wait for the host") {
  bool released = false;
  bool done = false;
  Queue queue([] {});
  queue.submit([&] {
    queue.waitUntil([&] { return released; });
    queue.signal([&] { done = true; });
  });
  CHECK(queue.waitUntil([&] { return done; }, 1'000'000) == Wait::TimedOut);
  queue.signal([&] { released = true; });
  CHECK(queue.waitUntil([&] { return done; }) == Wait::Done);
}

TEST_CASE("a task that throws loses the queue, and later ones never run") {
  int failures = 0;
  bool ran = false;
  Queue queue([&] { ++failures; });
  queue.submit([] { throw std::runtime_error("failed"); });
  queue.submit([&] { ran = true; });
  CHECK(queue.finishAll() == Wait::Lost);
  CHECK(queue.waitUntil([] { return false; }) == Wait::Lost);
  CHECK(failures == 1);
  CHECK_FALSE(ran);
}

TEST_CASE("destroying the queue ends a wait that nothing would") {
  bool started = false;
  Wait outcome = Wait::Done;
  {
    Queue queue([] {});
    queue.submit([&] {
      queue.signal([&] { started = true; });
      outcome = queue.waitUntil([] { return false; });
    });
    queue.waitUntil([&] { return started; });
  }
  CHECK(outcome == Wait::Lost);
}

TEST_CASE("a wait for a file counts as blocked until the file is readable, and ends with the queue") {
  const File first(eventfd(0, 0));
  const File never(eventfd(0, 0));
  std::vector<Wait> outcomes;
  {
    Queue queue([] {});
    for (const File* file : {&first, &never}) {
      queue.submit([&, file] { outcomes.push_back(queue.waitUntilReadable(file->get())); });
    }
    CHECK(queue.finishUnlessBlocked() == Wait::Done);
    CHECK(outcomes.empty());
    eventfd_write(first.get(), 1);
    CHECK(queue.finishUnlessBlocked() == Wait::Done);
    CHECK(outcomes == std::vector{Wait::Done});
  }
  CHECK(outcomes == std::vector{Wait::Done, Wait::Lost});
}

}  // namespace
}  // namespace lanewise::exec
