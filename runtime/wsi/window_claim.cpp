#include "runtime/wsi/window_claim.h"

#include <mutex>
#include <set>

#include "jit/abi/fork.h"

namespace lanewise::wsi {
namespace {

std::mutex claimsMutex;
std::set<WindowId> claims;

}  // namespace

WindowClaim::WindowClaim(WindowId window) : window_(window) {
  const abi::ForkGuard guard;
  const std::lock_guard lock(claimsMutex);
  if (!claims.insert(window).second) {
    throw WindowInUse("the window already has a swapchain; destroy that one first, or pass it as oldSwapchain");
  }
}

WindowClaim::~WindowClaim() {
  const abi::ForkGuard guard;
  const std::lock_guard lock(claimsMutex);
  claims.erase(window_);
}

}  // namespace lanewise::wsi
