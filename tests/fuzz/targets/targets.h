// The readers of untrusted bytes. Each must take any input, or refuse it with the error that it documents: any other
// exception is a finding, as is whatever the sanitizers see. tools/fuzz runs them under libFuzzer.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanewise::fuzz {

struct Target {
  std::string_view name;
  std::vector<std::string> (*seeds)();
  /// Returns whether the input was taken.
  bool (*read)(std::string_view input);
};

Target spirvTarget();
Target amberScriptTarget();
Target cacheTarget();
Target recordingTarget();

inline std::vector<Target> targets() { return {spirvTarget(), amberScriptTarget(), cacheTarget(), recordingTarget()}; }

/// The text of the first script in each folder of tests/gpu, or of as many as SCRIPTS_PER_FOLDER says.
std::vector<std::string> seedScripts();

}  // namespace lanewise::fuzz
