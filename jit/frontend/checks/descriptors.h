// Descriptors that were never written, and views of another format than the shader declares.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// Whether a pointer is into a buffer whose descriptor was never written.
ir::Bool isIntoUnwrittenBuffer(Context& context, const Object& pointer);
/// For any use of a pointer that may be into a buffer.
void checkBufferDescriptor(Context& context, const Object& pointer);

/// For any image instruction. Returns the lanes whose view was never written.
ir::Bool checkImageDescriptors(Context& context, const ir::ImageOp& op, std::span<const ir::Value> operands);

}  // namespace lanewise::frontend
