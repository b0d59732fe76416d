#include "command/programs/launcher.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <fstream>

#include "command/capture/encoding.h"
#include "command/programs/child.h"
#include "command/programs/clients.h"
#include "command/vk/runner.h"

namespace lanewise::programs {
namespace {

namespace fs = std::filesystem;
using capture::Ending;
using Clock = std::chrono::steady_clock;

constexpr std::string_view kLibrary = "liblanewise-capture.so";
// As an implicit layer it works with every loader, and lies above the layers that the program or its user enables.
constexpr std::string_view kManifest = R"({"file_format_version": "1.1.2", "layer": {
  "name": "VK_LAYER_LANEWISE_capture", "type": "GLOBAL", "library_path": "./liblanewise-capture.so",
  "api_version": "1.4.341", "implementation_version": "1", "description": "Captures passes and dispatches",
  "disable_environment": {"VK_LANEWISE_NO_CAPTURE": "1"}}})";
constexpr size_t kLogBytes = 1 << 16;
// The journal may take this fraction of the limit, besides the data. That ends a program whose outputs repeat.
constexpr uint64_t kJournalShare = 16;
// For a program that has been asked to end.
constexpr double kGraceSeconds = 1;

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

void prepend(const char* variable, const std::string& item, const std::string& fallback = {}) {
  const char* value = std::getenv(variable);
  const std::string rest = value != nullptr && *value != '\0' ? value : fallback;
  setenv(variable, (rest.empty() ? item : item + ":" + rest).c_str(), 1);
}

// A program in a process group of its own, so that all that it starts can be ended with it.
class Process {
 public:
  Process(Workspace& workspace, const std::function<int()>& become) : workspace_(workspace) {
    std::array<int, 2> ends{};
    std::fflush(nullptr);
    if (pipe2(ends.data(), O_CLOEXEC) != 0 || (id_ = fork()) < 0)
      throw std::system_error(errno, std::generic_category(), "fork");
    setpgid(id_, 0);
    if (id_ == 0) {
      const rlimit noCoreDump{};
      setrlimit(RLIMIT_CORE, &noCoreDump);
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], stream);
      _exit(become());
    }
    close(ends[1]);
    output_ = {ends[0], POLLIN};
    workspace.watch(id_);
  }
  Process(const Process&) = delete;
  ~Process() {
    kill(-id_, SIGKILL);
    if (!status) waitpid(id_, nullptr, 0);
    close(std::abs(output_.fd));
    workspace_.watch(0);
  }

  // Waits a moment, and gives what the program has printed.
  std::string poll() {
    if (int ended = 0; !status && waitpid(id_, &ended, WNOHANG) == id_) status = ended;
    if (::poll(&output_, 1, status ? 0 : 5) <= 0) return {};
    std::string text(kLogBytes, '\0');
    text.resize(std::max<ssize_t>(read(output_.fd, text.data(), text.size()), 0));
    if (text.empty()) output_.fd = -output_.fd;  // Which poll ignores.
    return text;
  }

  void askToEnd() {
    kill(-id_, SIGTERM);
    for (const auto start = Clock::now(); !status && secondsSince(start) < kGraceSeconds;) poll();
  }

  std::optional<int> status;

 private:
  Workspace& workspace_;
  pid_t id_;
  pollfd output_{};
};

std::string describeEnd(int status) {
  if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("ended with status {}", WEXITSTATUS(status));
}

}  // namespace

Launcher::Launcher(LaunchOptions options) : options_(std::move(options)) {
  const fs::path layers = workspace.folder() / "vulkan/implicit_layer.d", here = vk::commandFolder();
  const fs::path library = fs::exists(here / kLibrary) ? here / kLibrary : privateLibraries() / kLibrary;
  if (!fs::exists(library))
    throw std::runtime_error(fmt::format("the capture layer, {}, is missing", library.string()));
  fs::create_directories(layers);
  fs::create_symlink(library, layers / kLibrary);
  std::ofstream(layers / "lanewise_capture.json") << kManifest;
}

Run Launcher::captureOutputs(const vk::Driver& driver, const Run* reference) {
  capture::Plan plan{capture::Mode::Outputs, options_.frames};
  if (reference != nullptr) capture::appendEntry(plan.reference = workspace.newPath("reference"), reference->journal);
  return launch(driver, plan, reference);
}

Run Launcher::captureTimes(const vk::Driver& driver, const Run* reference) {
  return launch(driver, {capture::Mode::Times, options_.frames}, reference);
}

Run Launcher::captureStep(const vk::Driver& driver, const std::string& id) {
  return launch(driver, {.mode = capture::Mode::OneStep, .step = id});
}

Run Launcher::launch(const vk::Driver& driver, capture::Plan plan, const Run* reference) {
  if (driver.device != 0)
    throw std::runtime_error(fmt::format("a program chooses its own device, so {} means nothing to it", driver.name));
  for (const vk::DeviceInfo& device : vk::listDevices(driver)) plan.devices.push_back(device.name);
  const Ending earlier = reference != nullptr ? reference->journal.ending : Ending::None;
  if (earlier == Ending::Complete && (plan.frames == 0 || plan.frames > reference->journal.frameSeconds.size()))
    plan.frames = reference->journal.frameSeconds.size();
  const size_t mostSteps = earlier == Ending::Limit ? reference->journal.steps.size() : SIZE_MAX;
  const uint64_t limit = uint64_t{options_.limit} << 20;
  plan.data = workspace.dataPath();
  plan.mostDataBytes = fs::file_size(plan.data) + limit;
  plan.journal = workspace.newPath("journal");
  const std::string planPath = workspace.newPath("plan");
  capture::AppendedFile(planPath).append(capture::encode(plan));

  const Clock::time_point start = Clock::now();
  Process process(workspace, [&] {
    std::vector<std::string> program = options_.program;
    vk::selectDriver(driver);
    prepareClient(program);
    setenv(capture::kPlanVariable, planPath.c_str(), 1);
    prepend("XDG_DATA_DIRS", workspace.folder(), "/usr/local/share:/usr/share");
    if (options_.validate) prepend("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    return becomeProgram(program);
  });
  Run run;
  bool isOverLimit = false;
  capture::JournalReader reader(plan.journal);
  for (Clock::time_point progress = start; reader.journal().ending == Ending::None;) {
    const std::string text = process.poll();
    if (options_.verbose) fmt::print(stderr, "{}", text);
    run.log.append(text).erase(0, run.log.size() - std::min(run.log.size(), kLogBytes));
    if (reader.update()) progress = Clock::now();
    if (process.status && text.empty()) break;
    isOverLimit = reader.journal().steps.size() >= mostSteps || reader.bytesRead() > limit / kJournalShare;
    if (isOverLimit) break;
    if (secondsSince(progress) > options_.timeout) {
      run.accident = fmt::format("hung (no work was submitted or finished for {:g} s)", options_.timeout);
      break;
    }
    options_.showProgress(fmt::format("on {}: {} frames, {} steps", driver.name, reader.journal().frameSeconds.size(),
                                      reader.journal().steps.size()));
  }
  run.seconds = secondsSince(start);
  if (process.status && reader.journal().ending == Ending::None) run.accident = describeEnd(*process.status);
  process.askToEnd();
  run.journal = reader.finish();
  if (isOverLimit) run.journal.ending = std::max(run.journal.ending, Ending::Limit);
  if (run.journal.ending == Ending::Failure) {
    run.accident = "could not be captured: " + run.journal.notes.back();
    run.journal.notes.pop_back();
  }
  return run;
}

}  // namespace lanewise::programs
