#include "command/capture/data.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#include <filesystem>
#include <system_error>

namespace lanewise::capture {
namespace {

[[noreturn]] void fail(const char* action, const std::string& path) {
  throw std::system_error(errno, std::generic_category(), std::string("cannot ") + action + " " + path);
}

}  // namespace

AppendedFile::AppendedFile(std::string path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  if (file_ < 0) fail("write", path_);
}

AppendedFile::~AppendedFile() { close(file_); }

uint64_t AppendedFile::size() const { return lseek(file_, 0, SEEK_END); }

uint64_t AppendedFile::append(std::span<const uint8_t> bytes) const {
  flock(file_, LOCK_EX);
  const uint64_t start = size();
  for (ssize_t written = 0; !bytes.empty() && (written = write(file_, bytes.data(), bytes.size())) > 0;)
    bytes = bytes.subspan(written);
  flock(file_, LOCK_UN);
  if (!bytes.empty()) fail("write", path_);
  return start;
}

void DataWriter::reuse(const Journal& journal) {
  for (const Step& step : journal.steps) {
    for (const Output& output : step.outputs) {
      for (const Blob& blob : {output.shader, output.before, output.after}) known_.emplace(blob.hash, blob);
    }
  }
}

Blob DataWriter::store(std::span<const uint8_t> bytes) {
  const uint64_t hash = hashOf(bytes);
  Blob& blob = known_[hash];
  if (blob.size != bytes.size()) blob = {file_.append(bytes), bytes.size(), hash};
  return blob;
}

MappedData::MappedData(const std::string& path) {
  const size_t size = std::filesystem::file_size(path);
  if (size == 0) return;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  if (start == MAP_FAILED) fail("read", path);
  bytes_ = {static_cast<const uint8_t*>(start), size};
}

MappedData::~MappedData() { munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size()); }

std::span<const uint8_t> bytesOf(const Blob& blob, std::span<const uint8_t> data) {
  if (blob.offset > data.size() || blob.size > data.size() - blob.offset)
    throw std::runtime_error("the capture is damaged: an output lies outside its data");
  return data.subspan(blob.offset, blob.size);
}

uint64_t hashOf(std::span<const uint8_t> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace lanewise::capture
