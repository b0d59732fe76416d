// Reads AmberScript, the workload format of the Vulkan conformance suite.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::amber {

// Throws shader::InputError for a mistake in the script, and workload::Unsupported for OpenCL.
// Files that the script names are found beside `path`. With `lineNumbers`, shaders keep those of their file.
workload::Workload parse(std::string_view content, const std::string& path, bool lineNumbers = false);

}  // namespace lanewise::amber
