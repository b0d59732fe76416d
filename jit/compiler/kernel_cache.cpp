#include "jit/compiler/kernel_cache.h"

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <cstring>

namespace lanewise::compiler {
namespace {

struct Header {
  Digest checksum;  ///< Of the rest of the header, and the object after it.
  Digest key;
  uint32_t scratchBytes;
  uint32_t cost;
  uint64_t frameBytes;
  uint64_t objectBytes;
};

Digest checksumOf(std::string_view packed) { return digestOf(packed.substr(sizeof(Digest))); }

void traceOrigin(std::string_view name, bool cached, const Options& options) {
  if (!options.trace || options.traced != "cache") return;
  static std::atomic<unsigned> compiled = 0;
  static std::atomic<unsigned> found = 0;
  ++(cached ? found : compiled);
  options.trace("cache", fmt::format("{}: {}; so far {} compiled, {} from a cache", name,
                                     cached ? "from a cache" : "compiled", compiled.load(), found.load()));
}

}  // namespace

std::string pack(const Binary& binary) {
  const Header header{{}, binary.key, binary.scratchBytes, binary.cost, binary.frameBytes, binary.object.size()};
  std::string packed = std::string(reinterpret_cast<const char*>(&header), sizeof header) + binary.object;
  std::memcpy(packed.data(), checksumOf(packed).data(), sizeof(Digest));
  return packed;
}

std::optional<Binary> unpack(std::string_view& bytes) {
  Header header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.objectBytes > bytes.size() - sizeof header) return std::nullopt;
  const std::string_view packed = bytes.substr(0, sizeof header + header.objectBytes);
  if (checksumOf(packed) != header.checksum) return std::nullopt;
  bytes.remove_prefix(packed.size());
  return Binary{header.key, header.scratchBytes, header.cost, std::string(packed.substr(sizeof header)),
                header.frameBytes};
}

Digest keyOf(const ir::Function& function, const Options& options) {
  return options.caches.empty() ? Digest{} : digestOf(function, *options.target);
}

std::optional<Hit> findAndShare(const Digest& key, const Options& options) {
  for (auto cache = options.caches.begin(); cache != options.caches.end(); ++cache) {
    std::optional<Binary> binary = (*cache)->find(key);
    if (!binary) continue;
    std::for_each(options.caches.begin(), cache, [&](const auto& lacking) { lacking->insert(*binary); });
    return Hit{std::move(*binary), cache->get()};
  }
  return std::nullopt;
}

bool watchesPasses(const Options& options) { return options.verify || (options.trace && options.traced != "cache"); }

std::optional<Binary> findInCaches(const Digest& key, std::string_view name, const Options& options) {
  if (watchesPasses(options) || std::isinf(options.hotThreshold)) return std::nullopt;
  std::optional<Hit> hit = findAndShare(key, options);
  if (!hit) return std::nullopt;
  traceOrigin(name, true, options);
  return std::move(hit->binary);
}

void addToCaches(const Binary& compiled, std::string_view name, const Options& options) {
  traceOrigin(name, false, options);
  for (const auto& cache : options.caches) cache->insert(compiled);
}

std::optional<Binary> MemoryCache::find(const Digest& key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = offsets_.find(key);
  if (found == offsets_.end()) return std::nullopt;
  std::string_view bytes = std::string_view(packed_).substr(found->second);
  return unpack(bytes);
}

void MemoryCache::insert(const Binary& binary) {
  const std::scoped_lock lock(mutex_);
  if (offsets_.contains(binary.key)) return;
  const size_t offset = packed_.size();
  packed_ += pack(binary);
  offsets_.emplace(binary.key, offset);
}

std::string MemoryCache::save() const {
  const std::scoped_lock lock(mutex_);
  return packed_;
}

void MemoryCache::restore(std::string_view saved) {
  while (const std::optional<Binary> binary = unpack(saved)) insert(*binary);
}

}  // namespace lanewise::compiler
