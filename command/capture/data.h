// The file that holds the bytes of outputs and shaders, each content once.
#pragma once

#include <span>
#include <unordered_map>

#include "command/capture/journal.h"

namespace lanewise::capture {

// Several processes may append to it at once. Every function throws std::system_error.
class AppendedFile {
 public:
  explicit AppendedFile(std::string path);
  AppendedFile(const AppendedFile&) = delete;
  ~AppendedFile();

  // Gives the offset at which the bytes start.
  uint64_t append(std::span<const uint8_t> bytes) const;
  uint64_t size() const;

 private:
  std::string path_;
  int file_;
};

class DataWriter {
 public:
  explicit DataWriter(std::string path) : file_(std::move(path)) {}

  // From now on, these contents are not written again.
  void reuse(const Journal& journal);
  Blob store(std::span<const uint8_t> bytes);
  uint64_t size() const { return file_.size(); }

 private:
  AppendedFile file_;
  std::unordered_map<uint64_t, Blob> known_;  // By hash.
};

// The file as it was when this was made.
class MappedData {
 public:
  explicit MappedData(const std::string& path);
  MappedData(const MappedData&) = delete;
  ~MappedData();

  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  std::span<const uint8_t> bytes_;
};

// Throws if the blob lies outside the data.
std::span<const uint8_t> bytesOf(const Blob& blob, std::span<const uint8_t> data);

uint64_t hashOf(std::span<const uint8_t> bytes);

}  // namespace lanewise::capture
