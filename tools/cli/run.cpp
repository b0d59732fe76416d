#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "tools/cli/batch.h"
#include "tools/workload/picture.h"

namespace lanewise::cli {
namespace {

using workload::Output;
using workload::Workload;

constexpr uint32_t kShownOfShaders = 4, kMostFieldsShown = 16;

// "3", or "(1, 2.5, -)" with a dash for a channel that the shader does not write.
std::string printElement(const Output& output, const uint8_t* element) {
  const std::vector<workload::Field>& fields = output.type.fields;
  std::string text;
  for (size_t i = 0; i < fields.size() && i <= kMostFieldsShown; ++i) {
    text += (i > 0 ? ", " : "") + (i == kMostFieldsShown           ? "..."
                                   : output.isUndefined(fields[i]) ? "-"
                                                                   : fields[i].print(fields[i].load(element)));
  }
  return fields.size() == 1 ? text : "(" + text + ")";
}

std::string printOutput(const Output& output, std::span<const uint8_t> bytes, uint32_t shown) {
  std::string text = output.name;
  if (output.count > 1)
    text += output.width > 0 ? fmt::format(", {}x{}", output.width, output.count / output.width)
                             : fmt::format(", {} elements", output.count);
  text += ":";
  for (uint64_t i = 0; i < std::min<uint64_t>(output.count, shown); ++i)
    text += " " + printElement(output, &bytes[i * output.type.stride]);
  return output.count > shown ? text + " ..." : text;
}

class Run : public Command {
 public:
  std::vector<Option> options() override {
    return batch_.options(
        {{"--check", &check_, "Fail on bugs in shaders, such as accesses out of bounds and data races"},
         {"--images", &imageFolder_, "Write each output image into this folder as PNG"},
         {"--show", &shown_, "Elements of each output to print (4 for a bare shader, 0 for a script)"}});
  }

  int run() override {
    const UsableDriver driver = batch_.driver();
    batch_.superviseShaders(driver, check_);
    batch_.forEach([&](const Workload& workload) { return runOne(workload, driver); });
    return batch_.finish();
  }

 private:
  Finding runOne(const Workload& workload, const vk::Driver& driver) {
    const uint32_t shown = shown_.value_or(shader::isShaderFile(workload.path) ? kShownOfShaders : 0);
    batch_.runOptions.keepOutputs = shown > 0 || !imageFolder_.empty();
    const vk::Outcome outcome = batch_.run(workload, driver);
    Finding finding = compare::judge(outcome, driver.name);
    if (shown > 0 && finding.verdict == Verdict::Passed && workload.outputs.empty())
      finding.summary = "it has no output";
    for (size_t i = 0; i < outcome.outputs.size(); ++i) {
      const Output& output = workload.outputs[i];
      if (shown > 0) finding.details.push_back(printOutput(output, outcome.outputs[i], shown));
      if (imageFolder_.empty() || output.width == 0) continue;
      const std::string path = imagePath(workload, output);
      writeFile(path, encodePng(toPicture(output, outcome.outputs[i])));
      finding.details.push_back("wrote " + path);
    }
    return finding;
  }

  // "scene.amber" and its "framebuffer" give "scene.framebuffer.png", with a number if this run has used that name.
  std::string imagePath(const Workload& workload, const Output& output) {
    std::string name = fmt::format("{}.{}", std::filesystem::path(workload.path).stem().string(), output.name);
    std::erase_if(name, [](char c) { return c == '(' || c == ')'; });
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '/'; }, '_');
    if (const int uses = ++imageNames_[name]; uses > 1) name += fmt::format(".{}", uses);
    return std::filesystem::path(imageFolder_) / (name + ".png");
  }

  Batch batch_;
  bool check_ = false;
  std::string imageFolder_;
  std::optional<uint32_t> shown_;
  std::map<std::string, int> imageNames_;
};

const Registration<Run> kRun("run",
                             "Run scripts and check their expectations, or run bare shaders and show their outputs",
                             {{"scene.amber --images pictures", "Run a script, and save its images as PNG"},
                              {"scale.comp --buffer 0=1,2,3,4 --push 2.5 --groups 1",
                               "Run a bare shader on given inputs"},
                              {"--check tests", "Look for bugs in the shaders of a folder"}});

}  // namespace
}  // namespace lanewise::cli
