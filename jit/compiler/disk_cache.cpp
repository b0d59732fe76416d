#include "jit/compiler/disk_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "jit/abi/folder.h"

namespace lanewise::compiler {
namespace {

namespace fs = std::filesystem;

/// A key's first byte picks its shelf, a subfolder. Each keeps to its share of the capacity, so that making room looks
/// at few files and needs no index that processes would have to agree on.
constexpr uint64_t kShelves = 256;
constexpr std::string_view kSuffix = ".kernel";

fs::path pathOf(const fs::path& folder, const Digest& key) {
  return folder / fmt::format("{:02x}/{:02x}{}", key[0], fmt::join(key, ""), kSuffix);
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }
  operator int() const { return descriptor_; }

 private:
  int descriptor_;
};

void makePrivateFolders(const fs::path& folder) {
  if (mkdir(folder.c_str(), 0700) == 0 || errno != ENOENT || !folder.has_parent_path()) return;
  makePrivateFolders(folder.parent_path());
  mkdir(folder.c_str(), 0700);
}

/// Removes the kernels that were used longest ago, among them any that a process died while writing.
void shrink(const fs::path& shelf, uint64_t allowedBytes) {
  struct Entry {
    time_t used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  for (const std::string& name : abi::namesIn(shelf.c_str())) {
    struct stat status{};
    const fs::path path = shelf / name;
    if (name.find(kSuffix) == std::string::npos) continue;
    if (lstat(path.c_str(), &status) == 0) entries.push_back({status.st_mtime, uint64_t(status.st_size), path});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > allowedBytes) unlink(entry.path.c_str());
  }
}

}  // namespace

std::optional<Binary> DiskCache::find(const Digest& key) const {
  const File file(open(pathOf(folder_, key).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) return std::nullopt;
  const bool isPrivate = status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  if (!isPrivate || uint64_t(status.st_size) > capacityBytes_ / kShelves) return std::nullopt;

  std::string contents(status.st_size, '\0');
  std::string_view bytes(contents.data(), std::max<ssize_t>(read(file, contents.data(), contents.size()), 0));
  std::optional<Binary> binary = unpack(bytes);
  if (!binary || binary->key != key) return std::nullopt;
  futimens(file, nullptr);
  return binary;
}

void DiskCache::insert(const Binary& binary) {
  const std::string packed = pack(binary);
  if (packed.size() > capacityBytes_ / kShelves) return;
  const fs::path path = pathOf(folder_, binary.key);
  makePrivateFolders(path.parent_path());
  shrink(path.parent_path(), capacityBytes_ / kShelves - packed.size());

  // A reader sees a whole file or none.
  std::string temporary = path.native() + ".XXXXXX";
  const File file(mkostemp(temporary.data(), O_CLOEXEC));
  if (file < 0) return;
  const bool written = write(file, packed.data(), packed.size()) == std::ssize(packed);
  if (!written || rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
}

}  // namespace lanewise::compiler
