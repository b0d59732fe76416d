#include "command/layer/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "command/capture/encoding.h"
#include "command/layer/steps.h"

namespace lanewise::layer {
namespace {

using capture::Ending;
using capture::Mode;

capture::Plan readPlan() {
  const char* path = std::getenv(capture::kPlanVariable);
  if (path == nullptr) throw std::runtime_error("the capture layer works only under the lanewise command");
  return capture::decodePlan(capture::MappedData(path).bytes());
}

// The first number that no device of any process has.
uint32_t claimNumber(const std::string& journal) {
  uint32_t number = 1;
  while (!std::filesystem::create_directory(fmt::format("{}.device{}", journal, number))) ++number;
  return number;
}

}  // namespace

Session::Session() : plan_(readPlan()), data_(plan_.data) {
  if (plan_.reference.empty()) return;
  reference_ = capture::JournalReader(plan_.reference).finish();
  referenceData_.emplace(plan_.data);
  alignment_.emplace(reference_.steps);
  data_.reuse(reference_);
}

void Session::number(std::span<FoundStep> batch, const std::string& deviceName) {
  if (batch.empty() || !wantsSteps()) return;
  // What follows the name may depend on settings: "Lanewise (avx2)".
  const auto stem = [](const std::string& name) { return name.substr(0, name.find(" (")); };
  if (std::ranges::count(plan_.devices, stem(deviceName), stem) == 0)
    throw std::runtime_error(fmt::format("it chose {} by itself, which is a device of another driver", deviceName));
  if (device_ == 0) device_ = claimNumber(plan_.journal);
  std::vector<capture::Step> steps;
  for (FoundStep& found : batch) {
    found.step.device = device_;
    found.step.number = ++steps_;
    found.step.frame = frames_ + 1;
    if (alignment_) steps.push_back(found.step);
  }
  for (size_t i = 0; alignment_ && i < steps.size(); ++i)
    batch[i].partner = alignment_->pair(std::span(steps).subspan(i));
}

bool Session::admit(const capture::Step& step) {
  if (!wantsSteps()) return false;
  if (plan_.mode != Mode::OneStep) return true;
  if (step.id() == plan_.step) endingWhenIdle_ = Ending::Complete;
  return step.id() == plan_.step;
}

bool Session::reserve(uint64_t bytes) {
  const bool fits = data_.size() + reserved_ + bytes <= plan_.mostDataBytes;
  fits ? void(reserved_ += bytes) : void(endingWhenIdle_ = Ending::Limit);
  return fits;
}

std::span<const uint8_t> Session::referenceBytes(const capture::Blob& blob) const {
  return capture::bytesOf(blob, referenceData_->bytes());
}

void Session::write(capture::Journal entry) {
  if (hasEnded_) return;
  entry.compileSeconds = std::exchange(compileSeconds_, 0);
  capture::appendEntry(plan_.journal, entry);
}

void Session::note(const std::string& text) {
  if (notes_.insert(text).second) write({.notes = {text}});
}

void Session::endFrame() {
  if (!wantsSteps()) return;
  const Clock::time_point now = Clock::now();
  write({.frameSeconds = {std::chrono::duration<double>(now - std::exchange(frameStart_, now)).count()}});
  if (++frames_ == plan_.frames) endingWhenIdle_ = Ending::Complete;
}

void Session::becomeIdle() {
  if (endingWhenIdle_ != Ending::None) end(endingWhenIdle_);
}

void Session::end(Ending ending, const std::string& reason) noexcept {
  try {
    write({.notes = reason.empty() ? std::vector<std::string>() : std::vector{reason}, .ending = ending});
  } catch (const std::exception& error) {
    // The command sees that the journal has no ending, and shows this.
    std::fprintf(stderr, "lanewise: %s\n", error.what());
    std::abort();
  }
  hasEnded_ = true;
}

}  // namespace lanewise::layer
