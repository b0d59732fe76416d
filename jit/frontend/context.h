// The state of one translation, and the meaning of each id at the place where the builder stands.
#pragma once

#include <memory>
#include <utility>

#include "jit/frontend/frontend.h"
#include "jit/frontend/memory/variable.h"
#include "jit/frontend/module/usage.h"
#include "jit/frontend/values/object.h"

namespace lanewise::frontend {

class ShadowMemory;

class Context {
 public:
  Context(const Source& input, const Module& index, ir::Shader& output);
  ~Context();

  const Object& object(Id id);
  /// The bits of a scalar that must be known at compile time.
  uint64_t constant(Id id);
  const DataType& pointeeOf(const Object& pointer);
  Object zero(const DataType& type);
  /// Notes that the code can tell which invocations share its subgroup, which binds the kernel's width.
  void observeSubgroups() { shader.subgroupSize = source.subgroupSize; }
  /// To ask for it is to observe subgroups.
  unsigned subgroupSize() {
    observeSubgroups();
    return shader.subgroupSize;
  }
  /// Refuses the current instruction in any other stage.
  void requireStage(ir::Stage stage) const;
  /// Whether invocations have neighbours to take derivatives from.
  bool hasQuads() const;

  /// Gives an id its meaning, until the end of the current call.
  void define(const Instruction& instruction, Object object);
  void defineGlobal(Id id, Object object) { globals_[id] = {std::move(object)}; }
  template <typename Kind, typename... Arguments>
  Kind& makeVariable(Arguments&&... arguments) {
    variables_.push_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...));
    return static_cast<Kind&>(*variables_.back());
  }

  /// Declares IR variables that take an id's value out of the region that defines it.
  void declareCarrier(Id id, const DataType& type);
  /// Puts a value in an id's variables. `define` does that too, for an id that has them.
  void carry(Id id, const Object& object);
  /// Gives an id the meaning of what its variables hold now.
  const Object& receive(Id id);

  /// Runs `build` as the body of an inlined call, which has ids of its own.
  template <typename Build>
  void inCall(Build&& build) {
    calls_.emplace_back();
    build();
    calls_.pop_back();
  }
  /// Runs `build` as one region of the IR, whose values are out of reach afterwards.
  template <typename Build>
  void inRegion(Build&& build) {
    const Nested nested(nesting_);
    const size_t outer = std::exchange(region_, isOpen_.size());
    isOpen_.push_back(true);
    build();
    isOpen_[std::exchange(region_, outer)] = false;
  }
  /// Counts work against the limit on a shader's size.
  void spend(uint64_t scalars);

  const Source& source;
  const Module& module;
  ir::Shader& shader;
  ir::Builder b;
  Types types;
  Usage usage;
  /// What FPFastMathDefault permits for each type. If there is any, a type without one is permitted nothing.
  std::map<ir::Type, uint32_t> fastMath;
  /// By element type, the strides of the arrays in shared memory that has no explicit layout.
  std::unordered_map<Id, uint32_t> sharedStrides;
  /// What a report of checking mode is about: the instruction being translated, or at first the entry point.
  const Instruction* current = nullptr;
  /// Where in the scratch memory ray queries put their rays, once one has.
  std::optional<uint32_t> rayRows;
  /// Inlines a call of a function, for an instruction that has one as an operand.
  std::function<Object(Id function, std::vector<Object> arguments)> call;
  /// In checking mode, if the shader has shared memory.
  std::unique_ptr<ShadowMemory> shadow;

 private:
  struct Meaning {
    Object object;
    size_t region = 0;
  };
  struct Carrier {
    const DataType* type;
    ir::Values variables;
    /// A stage knows a combined image sampler by its two scalars being one value, so that has to survive.
    bool isCombined = false;
  };
  struct Call {
    std::unordered_map<Id, Meaning> meanings;
    std::unordered_map<Id, Carrier> carriers;
  };

  const Object& global(Id id);
  void checkResult(const Instruction& instruction, const Object& object);

  std::unordered_map<Id, Meaning> globals_;
  std::deque<Call> calls_{1};
  std::vector<std::unique_ptr<Variable>> variables_;
  std::vector<bool> isOpen_{true};  ///< By region.
  size_t region_ = 0;
  unsigned nesting_ = 0;
  uint64_t spent_ = 0;
};

}  // namespace lanewise::frontend
