// One device's part in a capture: which steps the plan asks for, and the files that results go to.
#pragma once

#include <chrono>
#include <set>

#include "command/capture/alignment.h"
#include "command/capture/data.h"

namespace lanewise::layer {

struct FoundStep;

class Session {
 public:
  // Reads the plan that the environment names. Throws if there is none.
  Session();

  capture::Mode mode() const { return plan_.mode; }
  bool wantsSteps() const { return !hasEnded_ && endingWhenIdle_ == capture::Ending::None; }

  // Numbers the steps of a batch, and finds their partners. Throws if the device is not one of the plan's driver.
  void number(std::span<FoundStep> batch, const std::string& deviceName);
  // Gives whether the step is to be captured.
  bool admit(const capture::Step& step);
  // Sets room aside in the file of data. If there is none, the capture ends after the steps that have it.
  bool reserve(uint64_t bytes);
  void release(uint64_t bytes) { reserved_ -= bytes; }

  capture::Blob store(std::span<const uint8_t> bytes) { return data_.store(bytes); }
  std::span<const uint8_t> referenceBytes(const capture::Blob& blob) const;
  void write(capture::Journal entry);
  void addCompileTime(double seconds) { compileSeconds_ += seconds; }
  void note(const std::string& text);

  void endFrame();
  // To be called whenever no captured step is running.
  void becomeIdle();
  void end(capture::Ending ending, const std::string& reason = {}) noexcept;

 private:
  using Clock = std::chrono::steady_clock;

  capture::Plan plan_;
  capture::DataWriter data_;
  capture::Journal reference_;
  std::optional<capture::MappedData> referenceData_;
  std::optional<capture::Alignment> alignment_;

  uint32_t device_ = 0;  // Chosen at the first step.
  uint32_t steps_ = 0, frames_ = 0;
  Clock::time_point frameStart_ = Clock::now();
  double compileSeconds_ = 0;
  uint64_t reserved_ = 0;
  std::set<std::string> notes_;
  capture::Ending endingWhenIdle_ = capture::Ending::None;
  bool hasEnded_ = false;
};

}  // namespace lanewise::layer
