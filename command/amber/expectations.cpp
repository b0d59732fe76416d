// The EXPECT statement.
#include <fmt/core.h>

#include "command/amber/parser.h"
#include "command/workload/expect.h"

namespace lanewise::amber {
namespace {

using namespace workload;

std::vector<Margin> parseMargins(Tokens& in) {
  std::vector<Margin> margins;
  if (!in.accept("TOLERANCE")) return margins;
  do {
    const std::string text = in.word("a tolerance");
    const bool percent = text.ends_with('%');
    const std::optional<Number> amount = Number::parse(std::string_view(text).substr(0, text.size() - percent));
    if (!amount || margins.size() == 4)
      in.fail(fmt::format("TOLERANCE takes one to four numbers, but found '{}'", text));
    margins.push_back({amount->real, percent || in.accept("%")});
  } while (!in.atLineEnd() && in.peek() != "EQ");
  return margins;
}

ExpectPixels parseExpectPixels(Tokens& in, size_t resource, uint32_t x) {
  constexpr Choice<int> kChannels[] = {{"EQ_RGB", 3}, {"EQ_RGBA", 4}};
  const uint32_t y = in.integer();
  in.expect("SIZE");
  ExpectPixels expect{resource, x, y, in.integer(1), in.integer(1)};
  for (int channels = in.oneOf(kChannels); channels > 0; --channels) expect.color.push_back(in.integer(0, 255));
  expect.margins = parseMargins(in);
  return expect;
}

ExpectValues parseExpectValues(Tokens& in, size_t resource, uint32_t offset) {
  constexpr std::string_view kComparators[] = {"EQ", "NE", "LT", "LE", "GT", "GE"};
  ExpectValues expect{.resource = resource, .byteOffset = offset, .margins = parseMargins(in)};
  expect.comparator = in.ordinal<Comparator>(kComparators);
  do {
    expect.values.push_back(in.number());
  } while (!in.atLineEnd());
  return expect;
}

size_t readableResource(Parser& parser) {
  const size_t index = parser.resources.use(parser.in);
  const Resource& resource = parser.workload.resources[index];
  if (resource.shape.samples > 1) parser.in.fail(fmt::format("{} is multisampled: resolve it first", resource.name));
  return index;
}

}  // namespace

void parseExpect(Parser& parser) {
  // In the order of ExpectSimilar::Measure. IDX is here only to be listed in the message of a mistake.
  constexpr std::string_view kForms[] = {"EQ_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER", "EQ_PNG", "IDX"};
  Tokens& in = parser.in;
  const size_t resource = readableResource(parser);
  if (in.accept("IDX")) {
    const uint32_t first = in.integer();
    if (in.atNumber()) return parser.add(parseExpectPixels(in, resource, first));
    return parser.add(parseExpectValues(in, resource, first));
  }
  const auto measure = in.ordinal<ExpectSimilar::Measure>(kForms);
  if (measure == ExpectSimilar::Measure::Picture) {
    const size_t reference = parser.workload.addResource(referenceImage(parser.filePath()));
    return parser.add(
        ExpectSimilar{resource, reference, measure, in.accept("TOLERANCE") ? in.number().real : kPictureSteps});
  }
  ExpectSimilar expect{resource, readableResource(parser), measure};
  if (measure != ExpectSimilar::Measure::Bytes) {
    in.expect("TOLERANCE");
    expect.limit = in.number().real;
  }
  parser.add(expect);
}

}  // namespace lanewise::amber
