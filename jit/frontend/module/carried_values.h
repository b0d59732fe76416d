// SPIR-V lets a value be used wherever its definition dominates: after the loop that computed it, say. A value of the
// IR ends with its region, so such a one is carried out in variables.
#pragma once

#include <set>

#include "jit/frontend/module/structure.h"

namespace lanewise::frontend {

/// The phis of a function, and the values that are used after the end of the sequence that defines them.
std::set<Id> findCarriedValues(const Sequence& body);

}  // namespace lanewise::frontend
