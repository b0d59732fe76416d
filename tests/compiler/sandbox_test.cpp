// In a process that may not make memory executable, kernels stay in the interpreter.
#include <doctest/doctest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include "command/shader/source.h"
#include "jit/compiler/kernel_cache.h"
#include "tests/support/compute.h"
#include "tests/support/environment.h"
#include "tests/support/temporary_folder.h"

namespace lanewise::test {
namespace {

/// As systemd's MemoryDenyWriteExecute does, and for the rest of this process's life.
bool forbidExecutableMemory() {
  sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                         BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                         BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(steps), steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

// qemu refuses seccomp filters.
TEST_CASE_FIXTURE(TemporaryFolder, "without executable memory every kernel is interpreted, and that is said once" *
                                       doctest::skip(isEmulated())) {
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    layout(binding = 0) buffer B { uint count, sum; };
    void main() { uint total = 0; for (uint i = 0; i < count; ++i) total += i; sum = total; })");
  const auto compile = [&](const compiler::Options& options) {
    return compiler::compileCompute({.words = words}, bufferLayout(1), options);
  };
  const auto sums = [](const compiler::Kernel& kernel) {
    std::array<uint32_t, 2> data{5000, 0};
    dispatch(kernel, {data}, 1);
    return data[1] == 5000 * 4999 / 2;
  };
  const compiler::Options cached{.caches = {std::make_shared<compiler::MemoryCache>()}};
  compile(cached);
  // This one is due to be compiled after its first run.
  const compiler::Kernel early = compile({.hotThreshold = 1e-9});

  const pid_t child = fork();
  if (child == 0) {
    const bool isReady = std::freopen(path("said").c_str(), "w", stderr) != nullptr && forbidExecutableMemory();
    const bool isRight = isReady && sums(early) && sums(early) && sums(compile({})) && sums(compile(cached)) &&
                         sums(compile({.hotThreshold = 1e-9}));
    std::fflush(stderr);
    _exit(isRight ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  const std::string said(std::istreambuf_iterator<char>(std::ifstream(path("said")).rdbuf()), {});
  CHECK(said.starts_with("lanewise: this process may not make memory executable"));
  CHECK(std::ranges::count(said, '\n') == 1);
}

}  // namespace
}  // namespace lanewise::test
