// What the capture layer is asked to do in a program, and what it reports. A step is one render pass, dispatch,
// trace of rays or resolve.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "command/calls/excerpt.h"

namespace lanewise::capture {

// Names the file that holds the Plan, in the environment of the program.
constexpr const char* kPlanVariable = "VK_LANEWISE_CAPTURE";

enum class Mode { Outputs, Times, OneStep };

struct Plan {
  Mode mode = Mode::Outputs;
  uint32_t frames = 0;
  uint64_t mostDataBytes = 0;        // How long the file of data may become.
  std::string step;                  // The id of the one step.
  std::vector<std::string> devices;  // The names of those that the driver has.
  // Paths. The reference, if there is one, is the journal of an earlier run with the same file of data.
  std::string journal, data, reference;
};

// Bytes in the file of data.
struct Blob {
  uint64_t offset = 0, size = 0, hash = 0;

  explicit operator bool() const { return size != 0; }
};

struct Output {
  std::string name;
  std::string format;  // Without "VK_FORMAT_". Empty for a buffer block, whose type is that of a shader's variable.
  Blob shader;
  uint32_t variable = 0;
  uint32_t width = 0;     // Of an image. Layers and slices follow each other as further rows.
  uint64_t elements = 0;  // Texels, or the bytes of a block.
  bool isAttachment = false;
  Blob before, after;  // There is no `before` where the step discards the content.
};

struct Step {
  uint32_t device = 1;  // All count from 1. Devices are in the order of their first steps.
  uint32_t number = 0;  // Among the device's steps.
  uint32_t frame = 0;   // A frame ends when a picture is presented.
  std::string kind;     // "pass", "dispatch", "trace" or "resolve".
  std::string label;
  std::vector<std::string> shaders;
  bool hasHiddenAccesses = false;  // Through device addresses, descriptor buffers or heaps.
  std::vector<Output> outputs;
  double seconds = 0;

  std::string id() const;        // "17", or "2.17" on the second device.
  std::string describe() const;  // pass "Shadows" (vertex 0123abcd, fragment "depth.frag" 4567cdef)
  std::string title() const;     // frame 2, step 17: pass "Shadows" (...)
};

// Without the characters that would command a terminal.
std::string printable(std::string text);

// Why the layer has stopped capturing.
enum class Ending { None, Complete, Limit, Failure };

// The layer appends entries to a file as it goes, so a crash loses none. Each entry is itself a journal of what is new.
struct Journal {
  std::vector<Step> steps;
  std::optional<std::vector<std::string>> running;  // The titles of the steps that were submitted last, until they end.
  std::vector<double> frameSeconds;
  double compileSeconds = 0;  // Spent creating shaders and pipelines.
  std::vector<std::string> notes;
  Ending ending = Ending::None;
  // For Mode::OneStep. Its footprints are then the outputs of the one step, whether it writes them or not.
  std::optional<calls::Excerpt> excerpt;
  std::vector<Blob> excerptShaders;

  void append(Journal entry);
};

// Reads a growing file of entries.
class JournalReader {
 public:
  explicit JournalReader(std::string path) : path_(std::move(path)) {}

  // Takes in the whole entries that are new, and tells whether there were any.
  bool update();
  const Journal& journal() const { return journal_; }
  uint64_t bytesRead() const { return offset_; }
  // With each device's steps together.
  Journal finish();

 private:
  std::string path_;
  uint64_t offset_ = 0;
  Journal journal_;
};

// Several processes may append to one file.
void appendEntry(const std::string& path, const Journal& entry);

}  // namespace lanewise::capture
