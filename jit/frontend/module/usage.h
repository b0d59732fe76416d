// What has to be known of an entry point's whole call graph before any of it is translated.
#pragma once

#include <set>

#include "jit/frontend/module/module.h"

namespace lanewise::frontend {

struct Usage {
  /// The global variables that the code names.
  std::set<Id> variables;
  /// The variables that hold one and the same constant whenever they are read, each with that constant. Compilers
  /// put a constant array in a variable in order to index it.
  std::unordered_map<Id, Id> constantVariables;
  bool hasAtomics = false;
  bool hasSubgroupBarriers = false;
  bool mayKill = false;  ///< Some block ends the invocation.
  /// A ray query is asked more about its committed hit than whether there is one.
  bool readsCommittedHits = false;
};

/// Refuses recursion, and code that would be too large once its calls are inlined.
Usage findUsage(const Module& module, Id entryFunction);

}  // namespace lanewise::frontend
