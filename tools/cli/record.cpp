#include <fmt/core.h>

#include "tools/cli/batch.h"
#include "tools/compare/recording.h"

namespace lanewise::cli {
namespace {

class Record : public Command {
 public:
  std::vector<Option> options() override {
    return batch_.options({{"-o,--output", &path_, "The recording to write (by default DRIVER.lwrec)"}});
  }

  int run() override {
    const UsableDriver driver = batch_.driver();
    compare::Recording recording(driver.name, driver.info);
    bool recorded = false;
    batch_.forEach([&](const workload::Workload& workload) {
      compare::Reference reference{batch_.run(workload, driver)};
      measureSlack(reference, workload, driver, batch_.runOptions);
      recording.add(workload, reference);
      recorded = true;
      return compare::judge(reference.outcome, driver.name);
    });
    if (recorded) {
      const std::string bytes = recording.encode(), path = path_.empty() ? driver.name + ".lwrec" : path_;
      writeFile(path, bytes);
      fmt::print("wrote {} ({} bytes): {}, driver {}\n", path, bytes.size(), driver.info.name,
                 driver.info.driverVersion);
    }
    return batch_.finish();
  }

 private:
  Batch batch_;
  std::string path_;
};

const Registration<Record> kRecord("record", "Store a driver's outputs, to compare against on a machine without it",
                                   {{"tests --driver lavapipe --output reference.lwrec",
                                     "Store what a driver gives for the folder tests"}});

}  // namespace
}  // namespace lanewise::cli
