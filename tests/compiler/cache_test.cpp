#include <doctest/doctest.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "jit/compiler/disk_cache.h"
#include "tests/compiler/run_kernel.h"
#include "tests/support/temporary_folder.h"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;
using namespace compiler;

class Folder : public TemporaryFolder {
 public:
  std::string cache() const { return path("made/on/demand"); }

  std::vector<fs::path> files() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(root())) {
      if (entry.is_regular_file()) found.push_back(entry);
    }
    return found;
  }
};

/// Checks a kernel that stores `number`, and says whether it had to be compiled.
bool compiles(const std::shared_ptr<KernelCache>& cache, uint32_t number, Options options = {.width = 8}) {
  std::string origin;
  options.trace = [&](std::string_view, const std::string& text) { origin = text; };
  options.traced = "cache";
  options.caches = {cache};
  const Kernel kernel = buildKernel(options, [&](ir::Builder& b) { b.store(trusted(b, 1), b.i32(0), b.i32(number)); });
  uint32_t stored = 0;
  runKernel(kernel, &stored, nullptr, nullptr);
  CHECK(stored == number);
  return origin.starts_with("test: compiled");
}

/// Starts `work` in a child process, which passes if it returns true. It must not compile, since it has no other
/// thread.
pid_t startProcess(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  return child;
}

bool passes(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

Binary binaryOf(uint32_t number, size_t bytes) {
  Binary binary{.key = digestOf(std::to_string(number)), .object = std::string(bytes, static_cast<char>(number))};
  binary.key[0] = 0;  // All on one shelf.
  return binary;
}

TEST_CASE("a kernel is compiled once, and again for another constant, width or instruction set") {
  const Folder folder;
  const auto open = [&] { return std::make_shared<DiskCache>(folder.cache(), 1 << 24); };
  CHECK(compiles(open(), 1));
  CHECK(!compiles(open(), 1));
  CHECK(compiles(open(), 2));
  CHECK(compiles(open(), 1, {.width = 16}));
  CHECK(compiles(open(), 1, {.target = target::find("baseline"), .width = 8}) == (target::host().level != 0));
}

TEST_CASE("a file that is cut short, altered, misplaced or open to others is replaced") {
  const Folder folder;
  const auto cache = std::make_shared<DiskCache>(folder.cache(), 1 << 24);
  CHECK(compiles(cache, 1));
  const fs::path file = folder.files().at(0);
  for (const fs::path& made : {file, file.parent_path(), fs::path(folder.cache())}) {
    CHECK((fs::status(made).permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }

  SUBCASE("empty") { fs::resize_file(file, 0); }
  SUBCASE("cut short") { fs::resize_file(file, fs::file_size(file) - 1); }
  SUBCASE("altered") { std::fstream(file).seekp(200) << "damage"; }
  SUBCASE("another kernel's") { std::ofstream(file) << pack(binaryOf(7, 100)); }
  SUBCASE("writable by others") { fs::permissions(file, fs::perms::others_write, fs::perm_options::add); }
  CHECK(compiles(cache, 1));
  CHECK(!compiles(cache, 1));
}

TEST_CASE("a folder that cannot be made costs only time") {
  const auto cache = std::make_shared<DiskCache>("/dev/null/cache", 1 << 24);
  CHECK(compiles(cache, 1));
  CHECK(compiles(cache, 1));
}

TEST_CASE("a full cache drops what was used longest ago, and nothing that is not its own") {
  const Folder folder;
  DiskCache cache(folder.cache(), 256 * 3500);
  for (uint32_t number = 0; number < 3; ++number) cache.insert(binaryOf(number, 1000));
  std::ofstream(folder.cache() + "/00/notes.txt") << std::string(5000, 'x');
  for (const fs::path& file : folder.files())
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  CHECK(cache.find(binaryOf(0, 0).key));
  CHECK(cache.find(binaryOf(2, 0).key));

  cache.insert(binaryOf(3, 1000));
  for (uint32_t number = 0; number < 4; ++number)
    CHECK(cache.find(binaryOf(number, 0).key).has_value() == (number != 1));
  CHECK(fs::exists(folder.cache() + "/00/notes.txt"));
}

TEST_CASE("eight processes that share one small folder find whole kernels or none") {
  const Folder folder;
  std::array<pid_t, 8> users{};
  for (uint32_t user = 0; user < users.size(); ++user) {
    users[user] = startProcess([&] {
      DiskCache cache(folder.cache(), 256 * 20'000);
      int whole = 0;
      for (uint32_t turn = 0; turn < 60; ++turn) {
        const Binary binary = binaryOf((user + turn) % 6, 5000);
        cache.insert(binary);
        const std::optional<Binary> found = cache.find(binary.key);
        if (found && found->object != binary.object) return false;
        whole += found ? 1 : 0;
      }
      return whole > 0;
    });
  }
  for (const pid_t user : users) CHECK(passes(user));
}

TEST_CASE("a disk that fills up in the middle of a kernel is left with no part of it") {
  const Folder folder;
  CHECK(passes(startProcess([&] {
    const rlimit room{1000, 1000};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &room);
    DiskCache cache(folder.cache(), 1 << 24);
    for (const size_t bytes : {100, 5000}) cache.insert(binaryOf(bytes, bytes));
    return cache.find(binaryOf(100, 0).key) && !cache.find(binaryOf(5000, 0).key);
  })));
  CHECK(folder.files().size() == 1);
}

/// While it lives, permissions bind this thread, even if it is root's.
class WithoutPrivileges {
 public:
  WithoutPrivileges() {
    REQUIRE(syscall(SYS_capget, &header_, held_.data()) == 0);
    auto none = held_;
    for (auto& capabilities : none) capabilities.effective = 0;
    REQUIRE(syscall(SYS_capset, &header_, none.data()) == 0);
  }
  WithoutPrivileges(const WithoutPrivileges&) = delete;
  ~WithoutPrivileges() { syscall(SYS_capset, &header_, held_.data()); }

 private:
  __user_cap_header_struct header_{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> held_{};
};

TEST_CASE("a folder that is read-only still gives what it holds") {
  const Folder folder;
  const auto cache = std::make_shared<DiskCache>(folder.cache(), 1 << 24);
  CHECK(compiles(cache, 1));
  const fs::path file = folder.files().at(0);
  const std::array<fs::path, 3> paths{file, file.parent_path(), folder.cache()};
  for (const fs::path& path : paths) fs::permissions(path, fs::perms::owner_write, fs::perm_options::remove);
  const WithoutPrivileges unprivileged;
  CHECK(!compiles(cache, 1));
  CHECK(compiles(cache, 2));
  CHECK(folder.files().size() == 1);
  for (const fs::path& path : paths) fs::permissions(path, fs::perms::owner_all);
}

TEST_CASE("saved kernels are restored up to the first that is not whole") {
  MemoryCache original;
  for (uint32_t number = 0; number < 2; ++number) original.insert(binaryOf(number, 100));
  const std::string saved = original.save();
  for (size_t length = 0; length <= saved.size(); ++length) {
    MemoryCache restored;
    restored.restore(saved.substr(0, length));
    CHECK(restored.save() == saved.substr(0, length - length % (saved.size() / 2)));
  }
}

}  // namespace
}  // namespace lanewise::test
