// Which shader each thread is running, so that another thread can tell when one does not come back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::compiler {

/// Lives for one call of a kernel. The description must outlive it. One that is made within another counts as a part of
/// that.
class RunningShader {
 public:
  explicit RunningShader(const std::string& description);
  ~RunningShader();
  RunningShader(const RunningShader&) = delete;
  RunningShader& operator=(const RunningShader&) = delete;

  struct Call {
    const void* thread;
    uint64_t number;  ///< Counts the calls on that thread.
    std::string description;
    auto operator<=>(const Call&) const = default;
  };
  /// The calls that are under way in the whole process.
  static std::vector<Call> all();

 private:
  struct Slot;
  static Slot& ownSlot();

  Slot& slot_;
  const std::string& description_;
};

}  // namespace lanewise::compiler
