// Multisampled rendering to attachments that have one sample. The pass draws to hidden images instead, and resolves
// them to the attachments. Memory is committed to those only if a pass loads them, or if the tiles cannot hold them to
// its end and resolve them there.
#pragma once

#include "runtime/exec/workers.h"
#include "runtime/raster/pass.h"

namespace lanewise::vulkan {

class ImplicitSamples {
 public:
  struct Request {
    uint32_t samples = 1;
    bool resumes = false;   ///< The hidden images still hold what the last pass drew.
    bool suspends = false;  ///< They must keep it for the next.
  };

  explicit ImplicitSamples(exec::Workers& workers) : workers_(workers) {}

  /// Gives the pass to draw instead, which lasts until the next call. It may start copies, which need a barrier.
  const raster::Pass& substitute(const raster::Pass& pass, const Request& request);

 private:
  exec::Subresource hiddenFor(uint32_t attachment, uint32_t samples);
  void load(const exec::Subresource& source, const exec::Subresource& hidden);

  exec::Workers& workers_;
  raster::Pass pass_;
  std::array<exec::HostMemory, raster::kAttachmentCount> memory_;
};

}  // namespace lanewise::vulkan
