#include "tests/compiler/random_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tests/compiler/random_expression.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kSlots = 12;  // Output words of each invocation: its variables, then what it stores on the way.
constexpr uint32_t kCounters = 8;

enum class Flow : uint8_t { Next, Break, Continue, Return };

/// Code with no barrier, which each invocation runs alone.
struct Statement {
  std::string text;
  std::function<Flow(Invocation&)> run;
};

/// The invocations of a workgroup that have not returned.
struct Group {
  std::vector<Invocation> running;
  std::vector<uint32_t> shared;
};

/// Code that a workgroup reaches together.
struct Step {
  std::string text;
  std::function<void(Group&)> run;
};

class ProgramMaker {
 public:
  explicit ProgramMaker(uint32_t seed) : make_(seed) {
    constexpr std::pair<uint32_t, uint32_t> kSizes[] = {{64, 1},  {1, 1},   {3, 1},  {8, 8},  {16, 8}, {4, 6},
                                                        {100, 1}, {128, 1}, {24, 2}, {96, 2}, {8, 1}};
    std::tie(sizeX_, sizeY_) = kSizes[make_.below(std::size(kSizes))];
    size_ = sizeX_ * sizeY_;
    groups_ = size_ < 16 ? 37 : 3;
    total_ = size_ * groups_;
    hasBarriers_ = make_.below(3) != 0;
  }

  RandomProgram make() {
    const Step body = steps(2);
    std::string text = fmt::format(
        "#version 450\nlayout(local_size_x = {}, local_size_y = {}) in;\n"
        "layout(binding = 0) {}buffer In {{ uint words[]; }};\nlayout(binding = 1) buffer Out {{ uint results[]; }};\n"
        "uint zero = 0u;\n"
        "shared uint tile[{}];\nuint global, v0, v1, v2, v3, v4, v5, array[{}];\n{}void main() {{\n"
        "global = gl_WorkGroupID.x * {}u + gl_LocalInvocationIndex;\nv0 = words[global], v1 = global;\n{}",
        sizeX_, sizeY_, make_.below(2) == 0 ? "readonly " : "", size_, kArrayWords, functions_, size_, body.text);
    for (uint32_t i = 0; i < kVariables; ++i) text += fmt::format("results[global * {}u + {}u] = v{};\n", kSlots, i, i);
    return {text + "}\n", groups_, size_t{total_} * (kSlots + 1) + kCounters,
            [run = body.run, groups = groups_, size = size_, sizeX = sizeX_](auto input, auto output) {
              for (uint32_t id = 0; id < groups; ++id)
                evaluateGroup(run, {.group = id, .input = input, .output = output}, size, sizeX);
            }};
  }

 private:
  struct Context {
    bool canBreak = false, canContinue = false;
  };

  static void evaluateGroup(const std::function<void(Group&)>& body, Invocation self, uint32_t size, uint32_t sizeX) {
    Group group{.shared = std::vector<uint32_t>(size)};
    for (self.index = 0; self.index < size; ++self.index) {
      self.x = self.index % sizeX;
      self.y = self.index / sizeX;
      self.global = self.group * size + self.index;
      self.variables = {self.global < self.input.size() ? self.input[self.global] : 0, self.global};
      group.running.push_back(self);
    }
    body(group);
    for (const Invocation& done : group.running) std::ranges::copy(done.variables, &done.output[done.global * kSlots]);
  }

  static Statement write(std::string text, const Expression& value,
                         const std::function<uint32_t&(Invocation&)>& place) {
    return {std::move(text), [=](Invocation& self) {
              const uint32_t result = value.value(self);
              place(self) = result;
              return Flow::Next;
            }};
  }

  Statement assignment() {
    const Expression value = make_.below(5) == 0 ? make_.index() : make_.any();
    const Expression where = make_.any(0);
    const uint32_t which = make_.below(kVariables);
    const uint32_t column = total_ * kSlots;
    const uint32_t counters = column + total_;
    switch (make_.below(10)) {
      case 0:
        return write(fmt::format("array[{} % {}u] = {};\n", where.text, kArrayWords, value.text), value,
                     [=](Invocation& self) -> auto& { return self.array[where.value(self) % kArrayWords]; });
      case 1:
        return write(
            fmt::format("results[global * {}u + 6u + {} % 6u] = {};\n", kSlots, where.text, value.text), value,
            [=](Invocation& self) -> auto& { return self.output[self.global * kSlots + 6 + where.value(self) % 6]; });
      case 2:
        return write(fmt::format("results[{}u + global] = {};\n", column, value.text), value,
                     [=](Invocation& self) -> auto& { return self.output[column + self.global]; });
      case 3:
        return {fmt::format("atomicAdd(results[{}u + ({} & 15u)], {});\n", counters, where.text, value.text),
                [=](Invocation& self) {
                  if ((where.value(self) & 15) < kCounters)
                    self.output[counters + (where.value(self) & 15)] += value.value(self);
                  return Flow::Next;
                }};
      default:
        return write(fmt::format("v{} = {};\n", which, value.text), value,
                     [=](Invocation& self) -> auto& { return self.variables[which]; });
    }
  }

  Statement branch(int depth, Context context) {
    const Expression test = make_.condition(make_.below(4) == 0);
    const Statement taken = block(depth - 1, context, true);
    const Statement other =
        make_.below(2) == 0 ? block(depth - 1, context, true) : Statement{"", [](Invocation&) { return Flow::Next; }};
    return {fmt::format("if {} {{\n{}}} else {{\n{}}}\n", test.text, taken.text, other.text),
            [=](Invocation& self) { return test.value(self) != 0 ? taken.run(self) : other.run(self); }};
  }

  Statement loop(int depth) {
    const Expression trips = make_.below(3) == 0   ? make_.constant(6)
                             : make_.below(2) == 0 ? make_.uniform()
                                                   : make_.any(1);
    const Expression first = make_.below(2) == 0 ? make_.constant(2) : make_.index();
    const uint32_t level = make_.counters.size();
    make_.counters.push_back(level);
    const Statement body = block(depth - 1, {true, true}, make_.below(8) == 0);
    make_.counters.pop_back();
    return {fmt::format("for (uint i{0} = {1}, n = i{0} + {2} % 6u; i{0} < n; ++i{0}) {{\n{3}}}\n", level, first.text,
                        trips.text, body.text),
            [=](Invocation& self) {
              Flow flow = Flow::Next;
              const uint32_t end = first.value(self) + trips.value(self) % 6;
              for (uint32_t i = first.value(self); i < end && flow != Flow::Break && flow != Flow::Return; ++i) {
                self.counters[level] = i;
                flow = body.run(self);
              }
              return flow == Flow::Return ? flow : Flow::Next;
            }};
  }

  /// A case without a jump at its end falls through. The last one is the default.
  Statement choice(int depth, Context context) {
    const Expression selector = make_.below(4) == 0 ? make_.uniform() : make_.any(1);
    std::vector<Statement> cases(3);
    std::string text = fmt::format("switch ({} & 3u) {{\n", selector.text);
    for (size_t i = 0; i < cases.size(); ++i) {
      cases[i] = block(depth - 1, {true, context.canContinue}, true);
      text += (i == 2 ? "default:\n" : fmt::format("case {}u:\n", i)) + cases[i].text;
    }
    return {text + "}\n", [=](Invocation& self) {
              Flow flow = Flow::Next;
              for (size_t i = std::min(selector.value(self) & 3, 2U); i < cases.size() && flow == Flow::Next; ++i)
                flow = cases[i].run(self);
              return flow == Flow::Break ? Flow::Next : flow;
            }};
  }

  Statement call(int depth) {
    const auto counters = std::exchange(make_.counters, {});
    const auto uniformCounters = std::exchange(make_.uniformCounters, {});
    const bool wasInFunction = std::exchange(inFunction_, true);
    const Statement body = block(depth - 1, {}, false);
    std::tie(make_.counters, make_.uniformCounters, inFunction_) = std::tie(counters, uniformCounters, wasInFunction);
    const std::string name = fmt::format("f{}", functions_.size());
    functions_ += fmt::format("void {}() {{\n{}}}\n", name, body.text);
    return {name + "();\n", [=](Invocation& self) {
              const auto saved = self.counters;
              body.run(self);
              self.counters = saved;
              return Flow::Next;
            }};
  }

  Statement jump(Context context) {
    const uint32_t kind = make_.below(8);
    if (kind < 3 && context.canBreak) return {"break;\n", [](Invocation&) { return Flow::Break; }};
    if (kind < 5 && context.canContinue) return {"continue;\n", [](Invocation&) { return Flow::Continue; }};
    if (kind == 7 || (kind > 3 && inFunction_)) return {"return;\n", [](Invocation&) { return Flow::Return; }};
    return assignment();
  }

  Statement block(int depth, Context context, bool mayJump) {
    std::vector<Statement> parts;
    for (uint32_t count = 1 + make_.below(3); count > 0; --count) {
      const uint32_t kind = depth > 0 ? make_.below(12) : 11;
      parts.push_back(kind < 3    ? branch(depth, context)
                      : kind < 5  ? loop(depth)
                      : kind == 5 ? choice(depth, context)
                      : kind == 6 ? call(depth)
                                  : assignment());
    }
    if (mayJump) parts.push_back(jump(context));
    std::string text;
    for (const Statement& part : parts) text += part.text;
    return {text, [parts](Invocation& self) {
              Flow flow = Flow::Next;
              for (size_t i = 0; i < parts.size() && flow == Flow::Next; ++i) flow = parts[i].run(self);
              return flow;
            }};
  }

  /// Some invocations write shared memory, and then all read it.
  Step exchange() {
    const Expression test = make_.condition();
    const Expression value = make_.any(1);
    const Expression where = make_.index();
    const uint32_t which = make_.below(kVariables);
    const bool adds = make_.below(3) == 0;
    const std::string put = adds ? fmt::format("atomicAdd(tile[{} % {}u], {})", where.text, size_, value.text)
                                 : fmt::format("tile[gl_LocalInvocationIndex] = {}", value.text);
    return {fmt::format("if {} {};\nbarrier();\nv{} += tile[{} % {}u];\nbarrier();\n", test.text, put, which,
                        where.text, size_),
            [=, size = size_](Group& group) {
              for (const Invocation& self : group.running) {
                if (test.value(self) == 0) continue;
                uint32_t& word = group.shared[adds ? where.value(self) % size : self.index];
                word = value.value(self) + (adds ? word : 0);
              }
              for (Invocation& self : group.running) self.variables[which] += group.shared[where.value(self) % size];
            }};
  }

  /// A loop or a branch around barriers. If shared memory decides it, it is uniform only at run time.
  Step repeated(int depth) {
    const Expression trips = make_.uniform();
    const bool fromShared = make_.below(3) == 0;
    const bool isLoop = make_.below(3) != 0;
    const uint32_t level = make_.counters.size();
    make_.counters.push_back(level);
    make_.uniformCounters.push_back(level);
    const Step body = steps(depth - 1);
    make_.counters.pop_back();
    make_.uniformCounters.pop_back();
    return {fmt::format("{{\nuint i{0} = 0u, n = {1} % 4u;\nbarrier();\n{2} {{\n{3}}}\n}}\n", level,
                        fromShared ? "tile[0]" : trips.text,
                        isLoop ? fmt::format("for (; i{0} < n; ++i{0})", level) : "if (n != 0u)", body.text),
            [=](Group& group) {
              if (group.running.empty()) return;
              const uint32_t count = (fromShared ? group.shared[0] : trips.value(group.running[0])) % 4;
              for (uint32_t i = 0; i < std::min(count, isLoop ? count : 1); ++i) {
                for (Invocation& self : group.running) self.counters[level] = i;
                body.run(group);
              }
            }};
  }

  Step alone(int depth) {
    const Statement code = block(depth + 1, {}, false);
    return {code.text, [code](Group& group) {
              std::vector<Invocation> left;
              for (Invocation& self : group.running) {
                if (code.run(self) != Flow::Return) left.push_back(self);
              }
              group.running = left;
            }};
  }

  Step steps(int depth) {
    std::vector<Step> parts;
    for (uint32_t count = 2 + make_.below(2); count > 0; --count) {
      const uint32_t kind = hasBarriers_ ? make_.below(depth > 0 ? 5 : 4) : 0;
      parts.push_back(kind < 2 ? alone(depth) : kind < 4 ? exchange() : repeated(depth));
    }
    std::string text;
    for (const Step& part : parts) text += part.text;
    return {text, [parts](Group& group) {
              for (const Step& part : parts) part.run(group);
            }};
  }

  ExpressionMaker make_;
  uint32_t sizeX_ = 1, sizeY_ = 1, size_ = 1, groups_ = 1, total_ = 1;
  bool hasBarriers_ = false;
  bool inFunction_ = false;
  std::string functions_;
};

}  // namespace

RandomProgram makeRandomProgram(uint32_t seed) { return ProgramMaker(seed).make(); }

}  // namespace lanewise::test
