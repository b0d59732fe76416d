// Finds a script's outputs, and reads the comments that say how to compare them:
//   # compare: BUFFER|* [ulps N] [absolute X] [steps N] [edges SHARE] [outliers SHARE] [ignore]
//   # peer-fault: DRIVER REASON...
#include <fmt/core.h>

#include <sstream>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

struct Written {
  std::string place;
  bool asImage = false, rasterized = false;
};

void noteWrites(const Pipeline& pipeline, bool runsShaders, std::map<size_t, Written>& written) {
  for (const auto& [slot, binding] : pipeline.bindings) {
    if (!runsShaders || !binding.mayBeWritten()) continue;
    for (const Descriptor& descriptor : binding.descriptors) {
      if (!descriptor.resource) continue;
      written.try_emplace(*descriptor.resource, fmt::format(" (set {} binding {})", slot.first, slot.second),
                          binding.isImage());
    }
  }
  for (const auto& [binding, buffer] : pipeline.feedback) {
    if (runsShaders) written.try_emplace(buffer);
  }
  const auto noteAttachment = [&](Attachment attachment) { written[attachment.resource] = {"", true, true}; };
  for (const auto& [location, color] : pipeline.targets.colors) noteAttachment(color);
  for (const auto& [location, resolve] : pipeline.targets.resolves) noteAttachment(resolve);
  if (pipeline.targets.depthStencil) noteAttachment(*pipeline.targets.depthStencil);
}

std::map<size_t, Written> findWrites(const Workload& workload) {
  std::map<size_t, Written> written;
  for (const Command& command : workload.commands) {
    if (command.query) written.try_emplace(command.query->resource);
    if (const auto pipeline = command.pipelineThatRuns()) noteWrites(workload.pipelines[*pipeline], true, written);
    if (const auto* clear = std::get_if<Clear>(&command.action))
      noteWrites(workload.pipelines[clear->pipeline], false, written);
    if (const auto* copy = std::get_if<Copy>(&command.action)) {
      const bool rasterized = written.contains(copy->from) && written[copy->from].rasterized;
      written[copy->to] = {"", workload.resources[copy->to].shape.width > 0, rasterized};
    }
  }
  // An address differs from run to run, so a buffer that holds one is no result.
  for (const Resource& holder : workload.resources) {
    for (const Pointer& pointer : holder.pointers) written.try_emplace(pointer.target);
  }
  std::erase_if(written, [&](const auto& entry) { return !workload.resources[entry.first].pointers.empty(); });
  return written;
}

void applyTolerance(Parser& parser, Tokens& in) {
  constexpr Choice<std::optional<double> Tolerance::*> kLimits[] = {
      {"ulps", &Tolerance::ulps},   {"absolute", &Tolerance::absolute}, {"steps", &Tolerance::steps},
      {"edges", &Tolerance::edges}, {"outliers", &Tolerance::outliers}, {"ignore", nullptr}};
  const bool all = in.accept("*");
  const size_t resource = all ? 0 : parser.resources.use(in);
  do {
    const auto limit = in.oneOf(kLimits);
    const double value = limit ? in.number().real : 0;
    for (Output& output : parser.workload.outputs) {
      if (!all && output.resource != resource) continue;
      if (limit) {
        output.tolerance.*limit = value;
      } else {
        output.undefinedChannels = UINT32_MAX;
      }
    }
  } while (!in.atLineEnd());
}

void notePeerFault(Workload& workload, Tokens& in) {
  std::string& reason = workload.peerFaults[in.word("a driver's name")];
  do {
    reason += (reason.empty() ? "" : " ") + in.word("what the driver does wrong");
  } while (!in.atLineEnd());
}

void readComments(Parser& parser, std::string_view text) {
  std::istringstream lines{std::string(text)};
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const size_t start = line.find_first_not_of(" \t");
    if (start == std::string::npos || line[start] != '#') continue;
    Tokens comment(std::string_view(line).substr(start + 1), parser.workload.path, number);
    if (comment.accept("compare:")) {
      applyTolerance(parser, comment);
    } else if (comment.accept("peer-fault:")) {
      notePeerFault(parser.workload, comment);
    }
  }
}

}  // namespace

void declareOutputs(Parser& parser, std::string_view text) {
  Workload& workload = parser.workload;
  for (const auto& [index, write] : findWrites(workload)) {
    const Resource& resource = workload.resources[index];
    const std::string name = resource.name + write.place;
    if (!write.asImage || resource.shape.width == 0) {
      workload.outputs.push_back({name, index, resource.type, 0, resource.elementCount()});
      continue;
    }
    for (Output& output : imageOutputs(workload, index, name)) {
      output.rasterized = write.rasterized;
      workload.outputs.push_back(std::move(output));
    }
  }
  readComments(parser, text);
}

}  // namespace lanewise::amber
