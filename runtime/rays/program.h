// The shaders of a ray-tracing pipeline, and the groups through which a shader binding table names them.
#pragma once

#include <unordered_map>

#include "jit/compiler/stage.h"
#include "jit/stages/rays/interface.h"

namespace lanewise::rays {

struct Shader {
  /// Throws ir::InputError if its frame would be too large.
  explicit Shader(std::shared_ptr<compiler::CompiledStage> given)
      : compiled(std::move(given)), interface(compiled->shader()) {}

  ir::Stage stage() const { return compiled->shader().stage; }

  std::shared_ptr<compiler::CompiledStage> compiled;
  stages::RayInterface interface;
};

inline constexpr uint32_t kNoShader = UINT32_MAX;

struct Group {
  /// A handle starts with this number, and is zeros from there on. No other group of the process has it, so a library's
  /// handles hold in the pipelines that link it, and a handle from anywhere else names nothing.
  uint64_t name = 0;
  // Indices of the program's shaders.
  uint32_t general = kNoShader;
  uint32_t closestHit = kNoShader;
  uint32_t anyHit = kNoShader;
  uint32_t intersection = kNoShader;
};

class Program {
 public:
  void addShader(std::shared_ptr<compiler::CompiledStage> compiled);
  /// Gives the group its name. Throws ir::InputError if one of its shaders is missing, or is of another stage.
  void addGroup(Group group);
  /// Gives the index that the library's first shader has here.
  uint32_t addShadersOf(const Program& library);
  void addGroupsOf(const Program& library, uint32_t firstShader);

  const std::vector<Shader>& shaders() const { return shaders_; }
  const std::vector<Group>& groups() const { return groups_; }
  /// Null if it has none of that name.
  const Group* findGroup(uint64_t name) const;
  /// The most that any of its shaders has.
  uint32_t attributeRows() const { return attributeRows_; }

  uint32_t addedRayFlags = 0;  ///< abi::RayFlags that all its rays have.

 private:
  void append(const Group& group);

  std::vector<Shader> shaders_;
  std::vector<Group> groups_;
  std::unordered_map<uint64_t, uint32_t> groupIndices_;
  uint32_t attributeRows_ = 0;
};

}  // namespace lanewise::rays
