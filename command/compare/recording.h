// A driver's results, kept so that a machine without that driver can compare against them. docs/comparing.md
// describes the file.
#pragma once

#include "command/compare/reference.h"

namespace lanewise::compare {

class Recording {
 public:
  Recording(std::string driver, vk::DeviceInfo device) : driver_(std::move(driver)), device_(std::move(device)) {}

  // Throws shader::InputError if the bytes are no recording, of another version, or damaged.
  static Recording decode(std::string_view bytes, const std::string& path);
  // Takes the outputs out of the recording, since they may be large.
  std::string encode();

  const std::string& driver() const { return driver_; }
  const vk::DeviceInfo& device() const { return device_; }

  void add(const workload::Workload& workload, Reference reference);
  // Nothing if no workload of its name was recorded. Throws shader::InputError if one was, but it has changed since.
  std::optional<Reference> find(const workload::Workload& workload) const;

 private:
  struct StoredOutput {
    std::string name;
    std::optional<workload::Bytes> bytes;  // Left out if the workload did not change them.
    Slack slack;
  };
  struct Entry {
    std::string name, hash;
    vk::Outcome outcome;  // Without its outputs.
    std::vector<StoredOutput> outputs;
  };

  std::string driver_;
  vk::DeviceInfo device_;
  std::vector<Entry> entries_;
};

}  // namespace lanewise::compare
