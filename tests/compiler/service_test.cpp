// A key gives a handle that can always run, and whose code gets better in the background.
#include "jit/compiler/service.h"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <future>

#include "command/shader/source.h"
#include "jit/compiler/background.h"
#include "jit/compiler/graphics.h"
#include "jit/quick/quick.h"
#include "runtime/exec/threads.h"
#include "tests/support/compute.h"

namespace lanewise::test {
namespace {

/// Its one thread is busy until `release`, which returns once all that was submitted meanwhile is done.
struct HeldBackground {
  HeldBackground() {
    threads.submit([released = held.get_future().share()] { released.wait(); });
  }
  void release() {
    std::promise<void> done;
    threads.submit([&] { done.set_value(); });
    held.set_value();
    done.get_future().wait();
  }

  compiler::Background threads{1, exec::startThread};
  std::promise<void> held;
};

struct Number {
  size_t hash() const { return value; }
  bool operator==(const Number&) const = default;
  uint32_t value;
};

struct Service : HeldBackground {
  compiler::KernelHandle& adding(uint32_t addend) {
    const auto recipe = [&] {
      return [this, addend](const compiler::Options& options) {
        ++built;
        const shader::Spirv words = shader::compileGlsl(
            shader::Stage::Compute, "#version 450\nlayout(binding = 0) buffer B { uint x; }; void main() { x += " +
                                        std::to_string(addend) + "; }");
        return compiler::compileCompute({.words = words}, bufferLayout(1), options);
      };
    };
    return *table->find({addend}, recipe).second;
  }

  int built = 0;
  std::optional<compiler::KernelTable<Number>> table{compiler::Options{.hotThreshold = 1e-9, .background = &threads}};
};

TEST_CASE_FIXTURE(Service, "a hot kernel goes on running while it waits for LLVM, and then runs LLVM's code") {
  CHECK(&adding(3) == &adding(3));
  CHECK(built == 0);
  const compiler::Kernel& kernel = adding(3).get();
  std::array<uint32_t, 1> sum{};
  dispatch(kernel, {sum}, 1);
  CHECK(!kernel.isOptimized());
  release();
  CHECK(kernel.isOptimized());
  dispatch(adding(3).get(), {sum}, 1);
  CHECK(sum[0] == 6);
  CHECK(built == 1);
}

TEST_CASE_FIXTURE(Service, "a faster form is built in the background, once enough work has been offered") {
  CHECK(adding(1).getIfHot(100) == nullptr);
  CHECK(adding(2).getIfHot(1 << 30) == nullptr);
  release();
  CHECK(adding(1).getIfHot(100) == nullptr);
  CHECK(adding(2).getIfHot(0) != nullptr);
  CHECK(built == 1);
}

TEST_CASE_FIXTURE(Service, "a kernel whose owner is gone is not compiled") {
  adding(1).getIfHot(1 << 30);
  table.reset();
  release();
  CHECK(built == 0);
}

TEST_CASE_FIXTURE(Service, "a faster form whose compilation fails is done without, and later jobs still run") {
  const auto failing = [] {
    return [](const compiler::Options&) -> compiler::Kernel { throw std::runtime_error("as this test wants"); };
  };
  compiler::KernelHandle& handle = *table->find({0}, failing).second;
  handle.getIfHot(1 << 30);
  adding(1).getIfHot(1 << 30);
  release();
  CHECK(handle.getIfHot(1 << 30) == nullptr);
  CHECK(adding(1).getIfHot(0) != nullptr);
}

// AddressSanitizer's own allocator may be locked in the child.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE_FIXTURE(Service, "the child of a fork compiles a kernel for which its parent was still waiting") {
  const compiler::Kernel& kernel = adding(3).get();
  std::array<uint32_t, 1> sum{};
  dispatch(kernel, {sum}, 1);
  const pid_t child = fork();
  if (child == 0) {
    dispatch(kernel, {sum}, 1);
    _exit(kernel.isOptimized() && sum[0] == 6 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  release();
}
#endif

TEST_CASE("where there is no quick compiler, only a shader without loops starts in the interpreter") {
  if (quick::supports(target::levels()[0])) return;
  const auto startsOptimized = [](const std::string& body) {
    const shader::Spirv words = shader::compileGlsl(
        shader::Stage::Compute, "#version 450\nlayout(binding = 0) buffer B { uint x; }; void main() {" + body + "}");
    return compiler::compileCompute({.words = words}, bufferLayout(1),
                                    {.target = &target::levels()[0], .hotThreshold = 1})
        .isOptimized();
  };
  CHECK(!startsOptimized("x *= 3;"));
  CHECK(startsOptimized("while (x % 7 != 0) x *= 3;"));
}

TEST_CASE("the quick compiler uses a slot again once its value is dead") {
  std::string body;
  for (int i = 0; i < 300; ++i) body += "x = x * x + v[x % 64]; v[x % 61] = x;";
  if (!quick::supports(target::host())) return;
  const std::string text = traceOf(
      "#version 450\nlayout(local_size_x = 64) in; layout(binding = 0) buffer B { uint v[]; };"
      "void main() { uint x = gl_LocalInvocationIndex;" +
          body + "}",
      "quick", {.width = 64, .hotThreshold = HUGE_VAL});
  CHECK(std::stoi(text.substr(text.find("code and ") + 9)) < 4096);
}

TEST_CASE("programs share the kernels of a stage that they link in the same way") {
  const auto stageOf = [](shader::Stage stage, const std::string& glsl) {
    const shader::Spirv words = shader::compileGlsl(stage, "#version 450\n" + glsl);
    return std::make_shared<compiler::CompiledStage>(compiler::readShader({.words = words}, {}), abi::Layout(),
                                                     compiler::Options());
  };
  const compiler::SharedStage vertex =
      stageOf(shader::Stage::Vertex, "layout(location = 0) out vec2 v; void main() { v = vec2(1); }");
  const auto vertexKernelWith = [&](const std::string& color) {
    const std::array stages{
        vertex, stageOf(shader::Stage::Fragment,
                        "layout(location = 0) in vec2 v; layout(location = 0) out float c; void main() { c = " + color +
                            "; }")};
    return compiler::GraphicsProgram(stages, {}).geometryKernels({}, {}).vertex;
  };
  CHECK(vertexKernelWith("v.x") == vertexKernelWith("2 * v.x"));
  CHECK(vertexKernelWith("v.x") != vertexKernelWith("v.y"));
}

}  // namespace
}  // namespace lanewise::test
