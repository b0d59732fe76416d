// Gives captured outputs their types, and the tolerances that suit a program.
#pragma once

#include "command/capture/journal.h"
#include "command/workload/blocks.h"
#include "command/workload/workload.h"

namespace lanewise::programs {

class OutputTypes {
 public:
  // The data must outlive this.
  explicit OutputTypes(std::span<const uint8_t> data) : data_(data) {}

  // One for an image, and one for each member of a block. `content` sets the scale of its floats.
  std::vector<workload::Output> partsOf(const capture::Output& output, size_t resource,
                                        std::span<const uint8_t> content);

 private:
  struct Block {
    std::vector<workload::BlockMember> members;
    bool computesInHalves = false;
  };
  const Block& blockOf(const capture::Output& output);

  std::span<const uint8_t> data_;
  std::map<std::pair<uint64_t, uint32_t>, Block> blocks_;  // By the shader's hash and the variable.
};

shader::Spirv wordsOf(const capture::Blob& shader, std::span<const uint8_t> data);

}  // namespace lanewise::programs
