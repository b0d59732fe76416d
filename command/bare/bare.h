// Makes workloads of a shader that comes with no script: one for each entry point, with seeded inputs.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::bare {

// The text of these is what the command line gave. docs/command.md describes it.
struct Options {
  uint32_t seed = 1;
  // From here on, 0 or nothing leaves the choice to the shader's needs.
  uint32_t elements = 0;  // Of each runtime array.
  uint32_t vertices = 0;
  std::string groups;                  // "X", "X,Y" or "X,Y,Z"
  std::string size;                    // "WxH"
  std::vector<std::string> buffers;    // "[SET.]BINDING=VALUES"
  std::vector<std::string> inputs;     // "LOCATION=VALUES"
  std::vector<std::string> constants;  // "ID=VALUE"
  std::string push;                    // "VALUES"
  bool robust = true;                  // Asks the device for robust access, under which an overrun is no bug.
};

class BareShader {
 public:
  // Throws shader::InputError if the source does not compile or is not valid for Vulkan.
  BareShader(const shader::Source& source, Options options);

  // The entry points, and what to call the workload of each.
  struct Entry {
    std::string entryPoint, workloadName;
  };
  std::vector<Entry> entries() const;

  // Throws workload::Unsupported for a stage or resource that only a script can set up.
  workload::Workload lower(size_t entry) const;

 private:
  shader::Source source_;
  Options options_;
  shader::Spirv words_;
};

}  // namespace lanewise::bare
