// A ray query is a private variable of these words. They are all of its state, since a search keeps none.
#pragma once

#include "jit/abi/rays.h"

namespace lanewise::frontend {

enum QueryWord : uint8_t {
  kQueryRay,
  kQueryCandidate = kQueryRay + uint8_t{abi::kRayRows},
  kQueryCommitted = kQueryCandidate + uint8_t{abi::kFoundRows},
  kQueryIsOpen = kQueryCommitted + uint8_t{abi::kFoundRows},  ///< It may have more candidates.
  kRayQueryWords
};

}  // namespace lanewise::frontend
