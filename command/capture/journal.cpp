#include "command/capture/journal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "command/capture/data.h"
#include "command/capture/encoding.h"

namespace lanewise::capture {

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  // U+0080 to U+009F are controls too.
  for (size_t at = 0; (at = text.find('\xc2', at)) != std::string::npos; ++at) {
    if ((text[at + 1] & 0xe0) == 0x80) text.replace(at, 2, "?");
  }
  return text;
}

std::string Step::id() const { return device == 1 ? std::to_string(number) : fmt::format("{}.{}", device, number); }

std::string Step::describe() const {
  constexpr size_t kMostShown = 4;
  std::string text = kind;
  if (!label.empty()) text += fmt::format(" \"{}\"", label);
  if (const size_t shown = std::min(shaders.size(), kMostShown); shown > 0) {
    text += fmt::format(" ({}{})", fmt::join(std::span(shaders).first(shown), ", "),
                        shown < shaders.size() ? fmt::format(" and {} more", shaders.size() - shown) : "");
  }
  return printable(text);
}

std::string Step::title() const { return fmt::format("frame {}, step {}: {}", frame, id(), describe()); }

void Journal::append(Journal entry) {
  std::ranges::move(entry.steps, std::back_inserter(steps));
  if (entry.running) running = std::move(entry.running);
  std::ranges::copy(entry.frameSeconds, std::back_inserter(frameSeconds));
  compileSeconds += entry.compileSeconds;
  for (std::string& note : entry.notes) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
  }
  ending = std::max(ending, entry.ending);
  if (entry.excerpt) excerpt = std::move(entry.excerpt);
  std::ranges::copy(entry.excerptShaders, std::back_inserter(excerptShaders));
}

bool JournalReader::update() {
  const uint64_t start = offset_;
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset_));
  for (uint32_t size = 0; file.read(reinterpret_cast<char*>(&size), sizeof(size));) {
    Encoded entry(size);
    if (!file.read(reinterpret_cast<char*>(entry.data()), size)) break;
    journal_.append(decodeJournal(entry));
    offset_ += sizeof(size) + size;
  }
  return offset_ != start;
}

Journal JournalReader::finish() {
  update();
  std::ranges::sort(journal_.steps, {}, [](const Step& step) { return std::pair(step.device, step.number); });
  return std::move(journal_);
}

void appendEntry(const std::string& path, const Journal& entry) {
  Encoded bytes = encode(entry);
  const auto size = static_cast<uint32_t>(bytes.size());
  bytes.insert(bytes.begin(), sizeof(size), 0);
  std::memcpy(bytes.data(), &size, sizeof(size));
  AppendedFile(path).append(bytes);
}

}  // namespace lanewise::capture
