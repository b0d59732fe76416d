#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "command/cli/suite.h"
#include "command/workload/expect.h"
#include "command/workload/picture.h"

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
    return suite_.options(
        {{"--check", &check_, "Fail on bugs in shaders, such as accesses out of bounds and data races"},
         {"--images", &imageFolder_, "Write each output image into this folder as PNG"},
         {"--buffers", &bufferFolder_, "Write the bytes of each other output into this folder"},
         {"--expect", &expected_,
          "A PNG file that the first output image must match, or a folder that --images filled"},
         {"--show", &shown_, "Elements of each output to print (4 for a bare shader, 0 for a script)"}});
  }

  int run() override {
    const UsableDriver driver = suite_.driver();
    suite_.superviseShaders(driver, check_);
    suite_.forEach([&](const Workload& workload) { return runOne(workload, driver); });
    return suite_.finish();
  }

 private:
  Finding runOne(const Workload& workload, const vk::Driver& driver) {
    const uint32_t shown = shown_.value_or(shader::isShaderFile(workload.path) ? kShownOfShaders : 0);
    suite_.runOptions.keepOutputs = shown > 0 || !imageFolder_.empty() || !bufferFolder_.empty() || !expected_.empty();
    const vk::Outcome outcome = suite_.run(workload, driver);
    Finding finding = compare::judge(outcome, driver.name);
    if (shown > 0 && finding.verdict == Verdict::Passed && workload.outputs.empty())
      finding.summary = "it has no output";
    size_t images = 0;
    for (size_t i = 0; i < outcome.outputs.size(); ++i) {
      const Output& output = workload.outputs[i];
      if (shown > 0) finding.details.push_back(printOutput(output, outcome.outputs[i], shown));
      if (output.width == 0) {
        if (!bufferFolder_.empty())
          finding.details.push_back("wrote " + writeBuffer(workload, output, outcome.outputs[i]));
        continue;
      }
      const std::filesystem::path name = fileName(workload, output, "png");
      if (!expected_.empty() && (images++ == 0 || std::filesystem::is_directory(expected_)))
        expect(finding, output, outcome.outputs[i],
               std::filesystem::is_directory(expected_) ? expected_ / name : std::filesystem::path(expected_));
      if (imageFolder_.empty()) continue;
      writeFile(imageFolder_ / name, encodePng(toPicture(output, outcome.outputs[i])));
      finding.details.push_back("wrote " + (imageFolder_ / name).string());
    }
    if (finding.verdict == Verdict::Passed && !expected_.empty() && images == 0)
      return {Verdict::Failed, "it has no image to compare with " + expected_};
    return finding;
  }

  std::string writeBuffer(const Workload& workload, const Output& output, const workload::Bytes& bytes) {
    const std::filesystem::path path = std::filesystem::path(bufferFolder_) / fileName(workload, output, "bin");
    writeFile(path, std::string(bytes.begin(), bytes.end()));
    return path;
  }

  static void expect(Finding& finding, const Output& output, std::span<const uint8_t> bytes, const std::string& path) {
    using namespace workload;
    const auto height = static_cast<uint32_t>(output.count / output.width);
    const Resource image{output.name, output.type, {.width = output.width, .height = height}},
        file = referenceImage(path);
    const ExpectSimilar alike{.measure = ExpectSimilar::Measure::Picture, .limit = kPictureSteps};
    if (const auto failure = check(alike, {image, bytes}, {file, file.data})) {
      finding.verdict = Verdict::Failed;
      finding.details.push_back(*failure);
    }
  }

  // "scene.amber" and its "framebuffer" give "scene.framebuffer.png", with a number if this run has used that name.
  std::string fileName(const Workload& workload, const Output& output, const std::string& extension) {
    std::string name = fmt::format("{}.{}", std::filesystem::path(workload.path).stem().string(), output.name);
    std::erase_if(name, [](char c) { return c == '(' || c == ')'; });
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '/'; }, '_');
    if (const int uses = ++fileNames_[name + extension]; uses > 1) name += fmt::format(".{}", uses);
    return name + "." + extension;
  }

  Suite suite_;
  bool check_ = false;
  std::string imageFolder_, bufferFolder_, expected_;
  std::optional<uint32_t> shown_;
  std::map<std::string, int> fileNames_;
};

const Registration<Run> kRun("run",
                             "Run scripts and check their expectations, or run bare shaders and show their outputs",
                             {{"scene.amber --images pictures", "Run a script, and save its images as PNG"},
                              {"scale.comp --buffer 0=1,2,3,4 --push 2.5 --groups 1",
                               "Run a bare shader on given inputs"},
                              {"blur.frag --buffer 0=@photo.png --size 640x480 --expect blurred.png",
                               "Run a shader on a texture, and compare what it draws with a picture"},
                              {"--check tests", "Look for bugs in the shaders of a folder"}});

}  // namespace
}  // namespace lanewise::cli
