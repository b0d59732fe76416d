// Emits the code that tells the host of a shader's fault.
#pragma once

#include "jit/frontend/checks/checks.h"

namespace lanewise::frontend {

/// Reports a fault of the current instruction, if `isFault` holds in an active lane that is no helper. `format` is for
/// printf, and takes the `numbers`, which are at most six i32. The first such lane gives them, and is named.
void reportIf(Context& context, ir::Bool isFault, const std::string& format, ir::Values numbers = {});

/// "a load", "an atomic store" and so on.
std::string_view nameOf(Use use, const Place& place);

/// " in binding 1 of set 0", if that is known of a pointer or an image. Otherwise nothing.
std::string inBinding(const Object& resource);

}  // namespace lanewise::frontend
