#include "command/programs/differences.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "command/capture/alignment.h"
#include "command/capture/data.h"
#include "command/programs/outputs.h"

namespace lanewise::programs {
namespace {

using capture::Step;
using compare::Finding;
using compare::Verdict;

constexpr size_t kMostIllustrated = 3;

class Comparer {
 public:
  Comparer(const ComparedRun& tested, const ComparedRun& reference, std::span<const uint8_t> data,
           const StepOptions& options)
      : tested_(tested), reference_(reference), data_(data), options_(options), types_(data) {}

  Differences run() {
    const std::span<const Step> references = reference_.journal.steps;
    capture::Alignment alignment(references);
    size_t next = 0;
    const auto passOver = [&](size_t end) {
      for (; next < end; ++next) {
        if (tested_.reaches(references[next])) addAlone(nullptr, &references[next]);
      }
    };
    StepDifference last{};
    for (std::span<const Step> left = tested_.journal.steps; !left.empty(); left = left.subspan(1)) {
      const Step& step = left[0];
      if (!reference_.reaches(step) || (reference_.isCut && alignment.isExhausted(step))) continue;
      const Step* partner = alignment.pair(left);
      if (partner == nullptr) {
        addAlone(&step, nullptr);
        continue;
      }
      passOver(partner - references.data());
      ++next;
      if (isIgnored(step.describe())) continue;
      if (step.hasHiddenAccesses)
        note("what shaders write through device addresses, descriptor buffers or heaps is not compared");
      if (compare(step, *partner) && std::ranges::any_of(step.outputs, &capture::Output::width))
        last = {&step, partner};
    }
    if (!tested_.isCut) passOver(references.size());
    if (last.step != nullptr && options_.comparison.illustrate)
      result_.lastPicture = compareOutputs(*last.step, *last.partner, true).illustrations;
    return std::move(result_);
  }

 private:
  bool isIgnored(const std::string& name) const {
    return std::ranges::any_of(options_.ignored, [&](const std::string& part) { return name.find(part) != name.npos; });
  }

  void note(const std::string& text) {
    if (std::ranges::count(result_.notes, text) == 0) result_.notes.push_back(text);
  }

  void addAlone(const Step* step, const Step* partner) {
    if (isIgnored((step != nullptr ? step : partner)->describe())) return;
    const std::string& driver = (step != nullptr ? tested_ : reference_).driver;
    result_.steps.push_back({step, partner, {Verdict::Failed, "", {"only the run on " + driver + " has this step"}}});
  }

  // Gives whether they agree. A program often repeats itself, so contents that have agreed once are not read again.
  bool compare(const Step& step, const Step& partner) {
    std::string key;
    for (const Step* side : {&step, &partner}) {
      for (const capture::Output& output : side->outputs) {
        key += fmt::format("{} {} {} {} {} {} {}\n", output.name, output.format, output.width, output.shader.hash,
                           output.variable, output.before.hash, output.after.hash);
      }
    }
    if (!agreed_.contains(key)) {
      Finding finding = compareOutputs(step, partner, false);
      if (finding.verdict == Verdict::Failed) {
        if (options_.comparison.illustrate && illustrated_++ < kMostIllustrated)
          finding = compareOutputs(step, partner, true);
        result_.steps.push_back({&step, &partner, std::move(finding)});
        return false;
      }
      agreed_[key] = {finding.compared, finding.excused};
    }
    const auto [values, excused] = agreed_[key];
    result_.values += values;
    result_.excused += excused;
    result_.agreeing += values > 0;
    return true;
  }

  // What neither step has changed may be left over from anything, and counts as equal.
  void hideUntouched(workload::Bytes& got, const workload::Output& part, const capture::Output& own,
                     const capture::Output& other) const {
    if (own.before.size != own.after.size || other.before.size != own.after.size) return;
    const auto at = [&](const capture::Blob& blob) { return &capture::bytesOf(blob, data_)[part.byteOffset]; };
    const uint8_t *ownBefore = at(own.before), *otherBefore = at(other.before), *expected = at(other.after);
    const size_t unit = part.width > 0 ? part.type.stride : std::max(part.type.fields[0].bits / 8, 1U);
    for (size_t i = 0; own.before.hash != other.before.hash && i + unit <= got.size(); i += unit) {
      if (std::memcmp(&got[i], ownBefore + i, unit) == 0 && std::memcmp(expected + i, otherBefore + i, unit) == 0)
        std::memcpy(&got[i], expected + i, unit);
    }
  }

  Finding compareOutputs(const Step& step, const Step& partner, bool illustrate) {
    workload::Workload shapes;
    vk::Outcome got;
    compare::Reference expected;
    for (size_t i = 0; i < step.outputs.size(); ++i) {
      const capture::Output &own = step.outputs[i], &other = partner.outputs[i];
      if (isIgnored(own.name)) continue;
      std::span ownBytes = capture::bytesOf(own.after, data_);
      const std::span otherBytes = capture::bytesOf(other.after, data_);
      // A program chooses among the formats that a driver offers.
      const auto ownType = workload::formatType(own.format), otherType = workload::formatType(other.format);
      std::optional<workload::Bytes> converted;
      if (own.format != other.format && ownType && otherType) converted = convert(ownBytes, *ownType, *otherType);
      if (converted) ownBytes = *converted;
      if ((own.format != other.format && !converted) || ownBytes.size() != otherBytes.size()) {
        note(fmt::format("{} is not compared: it is {} on {}, and {} on {}", own.name, own.format, tested_.driver,
                         other.format, reference_.driver));
        continue;
      }
      for (const workload::Output& part : types_.partsOf(other, i, otherBytes)) {
        const auto copy = [&](std::span<const uint8_t> all) {
          return workload::Bytes(&all[part.byteOffset], &all[part.byteOffset] + part.byteSize());
        };
        got.outputs.push_back(copy(ownBytes));
        if (!converted) hideUntouched(got.outputs.back(), part, own, other);
        expected.outcome.outputs.push_back(copy(otherBytes));
        shapes.outputs.push_back(part);
      }
    }
    return compareOutcomes(shapes, {tested_.driver, got}, reference_.driver, expected,
                           {options_.comparison.tolerance, illustrate});
  }

  const ComparedRun &tested_, &reference_;
  std::span<const uint8_t> data_;
  const StepOptions& options_;
  OutputTypes types_;
  std::map<std::string, std::pair<uint64_t, uint64_t>> agreed_;  // The numbers of values and of excused pixels.
  size_t illustrated_ = 0;
  Differences result_;
};

}  // namespace

Differences compareRuns(const ComparedRun& tested, const ComparedRun& reference, std::span<const uint8_t> data,
                        const StepOptions& options) {
  return Comparer(tested, reference, data, options).run();
}

}  // namespace lanewise::programs
