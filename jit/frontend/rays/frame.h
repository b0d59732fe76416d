// The variables that ray-tracing shaders share: payloads, callable data, hit attributes and the shader record.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// It lies in the invocation's frame. Its leaves follow each other, so two shaders that declare it alike agree.
class FrameVariable : public Variable {
 public:
  FrameVariable(const DataType& type, uint32_t firstRow);
  ir::Value read(uint64_t leaf, ir::UInt index) override;
  void write(uint64_t leaf, ir::UInt index, ir::Value value) override;

  uint32_t firstRow() const { return firstRow_; }
  uint32_t rows() const { return rows_; }

 private:
  struct Leaf {
    ir::Type type;
    uint32_t row;
    uint32_t count;
  };
  void addLeaves(const DataType& type, uint32_t count);
  ir::UInt rowOf(uint64_t leaf, ir::UInt index) const;

  std::vector<Leaf> leaves_;
  uint32_t firstRow_;
  uint32_t rows_ = 0;
};

/// Declares the variables of the frame that the shader uses, and fills in ir::Shader::frame.
void layOutFrame(Context& context);

Object shaderRecordPointer(Context& context, const Instruction& declaration);
/// The table that holds the shader's records. `arguments` is the address of the abi::RayArguments.
ir::Memory shaderRecords(ir::Builder& b, ir::Value arguments);

}  // namespace lanewise::frontend
