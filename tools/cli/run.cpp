#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "tools/cli/batch.h"
#include "tools/workload/picture.h"

namespace lanewise::cli {
namespace {

using workload::Workload;

class Run : public Command {
 public:
  std::vector<Option> options() override {
    return batch_.options({{"--images", &imageFolder_, "Write each output image into this folder as PNG"}});
  }

  int run() override {
    const vk::Driver driver = batch_.driver();
    batch_.forEach([&](const Workload& workload) {
      batch_.runOptions.keepOutputs = !imageFolder_.empty();
      const vk::Outcome outcome = batch_.run(workload, driver);
      Finding finding = judge(outcome, driver.name);
      for (size_t i = 0; i < outcome.outputs.size(); ++i) {
        const workload::Output& output = workload.outputs[i];
        if (output.width == 0) continue;
        const std::string path = imagePath(workload, output);
        writeFile(path, encodePng(toPicture(output, outcome.outputs[i])));
        finding.details.push_back("wrote " + path);
      }
      return finding;
    });
    return batch_.tally.finish();
  }

 private:
  // "scene.amber" and its "framebuffer" give "scene.framebuffer.png", with a number if this run has used that name.
  std::string imagePath(const Workload& workload, const workload::Output& output) {
    std::string name = fmt::format("{}.{}", std::filesystem::path(workload.path).stem().string(), output.name);
    std::erase_if(name, [](char c) { return c == '(' || c == ')'; });
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '/'; }, '_');
    if (const int uses = ++imageNames_[name]; uses > 1) name += fmt::format(".{}", uses);
    return std::filesystem::path(imageFolder_) / (name + ".png");
  }

  Batch batch_;
  std::string imageFolder_;
  std::map<std::string, int> imageNames_;
};

const Registration<Run> kRun("run", "Run AmberScript files and check their expectations");

}  // namespace
}  // namespace lanewise::cli
