// The report as a page.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "command/compare/report.h"

namespace lanewise::compare {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --line: #8884; --dim: #777; --passed: #2e9e5b; --failed: #e0453f; --skipped: #97999f }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: .2rem } h2 { font-size: 1.2rem; margin-top: 2.2rem }
h3 { font-size: 1rem; margin: 1.4rem 0 .2rem; overflow-wrap: anywhere } p { margin: .3rem 0 }
table { border-collapse: collapse; width: 100% } .wide { overflow-x: auto }
th, td { text-align: left; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid var(--line) }
th, figcaption, .note { color: var(--dim); font-weight: 400; font-size: .87rem }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.passed { --ink: var(--passed) } .failed { --ink: var(--failed) } .skipped { --ink: var(--skipped) }
td.passed, td.failed, td.skipped { color: var(--ink); font-weight: 600 }
.d0 { --ink: #2f6fde } .d1 { --ink: #e8912d } .d2 { --ink: #8b5cc7 } .d3 { --ink: #1fa5a0 } .d4 { --ink: #c7568f }
.stack { display: flex; height: 1rem; gap: 2px; margin: .6rem 0 1.2rem } .stack div { background: var(--ink) }
.key::before { content: ""; display: inline-block; width: .7em; height: .7em; margin-right: .4em; background: var(--ink) }
.key { white-space: nowrap } .track { position: relative; height: .9rem; min-width: 12rem }
.track div { position: absolute; height: 100%; background: var(--ink) }
.track i { position: absolute; top: 45%; height: 2px; background: currentColor }
.track.ratio::after { content: ""; position: absolute; left: 50%; top: -.3rem; bottom: -.3rem; border-left: 1px solid var(--dim) }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)); gap: 0 2rem }
.images { display: grid; grid-template-columns: repeat(3, 1fr); gap: .5rem } figure { margin: 0 }
img { width: 100%; max-height: 24rem; object-fit: contain; object-position: left; image-rendering: pixelated; display: block }
pre { overflow-x: auto; padding: .6rem; background: #8881; font-size: .85rem })";

constexpr size_t kDriverColors = 5;

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped +=
        std::string_view("&<>\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return escaped;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= static_cast<uint8_t>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report) {}

  std::string write() {
    add("<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>"
        "<title>lanewise {0}</title><style>{1}</style><h1>lanewise {0}</h1>",
        report_.command, kStyle);
    addTotals();
    addDrivers();
    addFailures();
    if (report_.profile) addProfile(*report_.profile);
    addSpeedups();
    addTimes();
    addAllWorkloads();
    addGallery();
    return std::move(html_);
  }

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    html_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  size_t colorOf(const std::string& driver) const {
    return (std::ranges::find(report_.participants, driver, &Participant::driver) - report_.participants.begin()) %
           kDriverColors;
  }
  std::string key(const std::string& driver) const {
    return fmt::format("<span class='key d{}'>{}</span>", colorOf(driver), escape(driver));
  }
  std::string key(const Timing& timing) const {
    return key(timing.driver) + (timing.outputsDiffer ? " <span class=note>outputs differ</span>" : "");
  }
  std::string tested() const { return escape(report_.participants[0].driver); }

  void addTotals() {
    add("<p>{}</p><div class=stack>", report_.totals());
    for (const Verdict verdict : kVerdicts) {
      if (report_.count(verdict) > 0)
        add("<div class={0} style='flex:{1}' title='{1} {0}'></div>", nameOf(verdict), report_.count(verdict));
    }
    add("</div>");
  }

  void addDrivers() {
    add("<div class=wide><table><tr><th>Driver<th>Device<th>Kind<th>Vulkan<th>Driver version");
    for (const auto& [driver, device] : report_.participants) {
      add("<tr><td>{}<td>{}<td>{}<td>{}<td>{}", key(driver), escape(device.name), escape(device.type),
          escape(device.apiVersion), escape(device.driverVersion));
    }
    add("</table></div>");
  }

  void addImages(const Illustration& illustration) {
    const std::string captions[] = {tested(), escape(illustration.reference), "difference"};
    add("<p class=note>{}</p><div class=images>", escape(illustration.title));
    for (size_t i = 0; i < illustration.png.size(); ++i) {
      add("<figure><img alt='{0}' src='data:image/png;base64,{1}'><figcaption>{0}</figcaption></figure>", captions[i],
          base64(illustration.png[i]));
    }
    add("</div>");
  }

  void addMapLegend() {
    add("<p class=note>In a difference, red is a mismatch, amber a moved edge, violet a chaotic value, and blue an "
        "undefined one.</p>");
  }

  void addFailures() {
    if (report_.count(Verdict::Failed) == 0) return;
    add("<h2>Failures</h2>");
    addMapLegend();
    for (const Finding& finding : report_.findings) {
      if (finding.verdict != Verdict::Failed) continue;
      add("<h3>{}</h3><p>{}</p>", escape(finding.workload), escape(finding.summary));
      std::string lines;
      for (const std::string& detail : finding.details) lines += escape(detail) + "\n";
      if (!lines.empty()) add("<pre>{}</pre>", lines);
      for (const Illustration& illustration : finding.illustrations) addImages(illustration);
    }
  }

  // The bars are logarithmic and start at 1, so that twice as fast and half as fast are equally long.
  void addSpeedups() {
    const std::vector<Speedup> means = report_.speedups();
    if (means.empty()) return;
    double longest = 1;
    for (const Finding& finding : report_.findings) {
      for (const Timing& timing : finding.timings)
        longest = std::max(longest, std::abs(std::log2(timing.median / finding.timings[0].median)));
    }
    const auto addRow = [&](const std::string& label, const std::string& driver, const std::string& shown,
                            double ratio) {
      const double length = std::log2(ratio) / longest * 50;
      add("<tr><td>{}<td>{}<td class=number>{:.3g}&times;<td width=45%><div class='track ratio d{}'>"
          "<div style='left:{:.1f}%;width:{:.1f}%'></div></div>",
          label, shown, ratio, colorOf(driver), 50 + std::min(length, 0.0), std::abs(length));
    };
    add("<h2>Speed</h2><p class=note>Each driver's median execution time over that of {0}, on a logarithmic scale. "
        "Right of the line, {0} is faster.</p><div class=wide><table>",
        tested());
    for (const Speedup& mean : means)
      addRow(fmt::format("<b>Geometric mean of {}</b>", mean.workloads), mean.driver, key(mean.driver),
             mean.geometricMean);
    for (const Finding& finding : report_.findings) {
      for (size_t i = 1; i < finding.timings.size(); ++i) {
        addRow(i == 1 ? escape(finding.workload) : "", finding.timings[i].driver, key(finding.timings[i]),
               finding.timings[i].median / finding.timings[0].median);
      }
    }
    add("</table></div>");
  }

  // Bars are logarithmic, since a GPU may be a thousand times as fast.
  void addRows(std::string_view title, std::span<const Profile::Row> rows) {
    constexpr size_t kMostRows = 200;
    if (rows.empty()) return;
    double shortest = INFINITY, longest = 0;
    for (const Profile::Row& row : rows) {
      for (const Profile::Cell& cell : row.cells) {
        if (cell.typical > 0) shortest = std::min(shortest, cell.typical / 2);
        longest = std::max(longest, cell.typical);
      }
    }
    add("<h2>{}</h2><div class=wide><table><tr><th><th class=number>Count<th>Driver<th class=number>First"
        "<th class=number>Typical<th class=number>Total<th class=number>{} is<th width=25%>Typical time, on a "
        "logarithmic scale",
        title, tested());
    for (const Profile::Row& row : rows.first(std::min(rows.size(), kMostRows))) {
      for (size_t i = 0; i < row.cells.size(); ++i) {
        const auto& [first, typical, total] = row.cells[i];
        const std::string& driver = report_.participants[i].driver;
        i == 0 ? add("<tr><td rowspan={0}>{1}<td rowspan={0} class=number>{2}", row.cells.size(), escape(row.name),
                     row.count)
               : add("<tr>");
        add("<td>{}<td class=number>{}<td class=number>{}<td class=number>{}<td class=number>{}"
            "<td><div class='track d{}'><div style='width:{:.1f}%'></div></div>",
            key(driver), printSeconds(first), printSeconds(typical), printSeconds(total),
            i == 0 ? "" : printRatio(row.cells[0].typical, typical), colorOf(driver),
            typical > 0 ? 100 * std::log(typical / shortest) / std::log(longest / shortest) : 0);
      }
    }
    add("</table></div>");
    if (rows.size() > kMostRows) add("<p class=note>The JSON results have {} more.</p>", rows.size() - kMostRows);
  }

  void addProfile(const Profile& profile) {
    addRows("The program", profile.overall);
    addRows("Passes and dispatches", profile.kinds);
    addRows("Frames", profile.frames);
  }

  void addTimes() {
    if (std::ranges::all_of(report_.findings, [](const Finding& finding) { return finding.timings.empty(); })) return;
    add("<h2>Times</h2><p class=note>A bar is the median execution time, and its line runs from the fastest repetition "
        "to the slowest.</p>"
        "<div class=wide><table><tr><th>Workload<th>Driver<th class=number>Pipelines<th class=number>First run"
        "<th class=number>Upload<th class=number>Download<th class=number>On device<th class=number>Execution<th "
        "class=number>Spread<th width=22%>");
    for (const Finding& finding : report_.findings) {
      double scale = 0;
      for (const Timing& timing : finding.timings) scale = std::max(scale, timing.slowest / 100);
      for (const Timing& timing : finding.timings) {
        add("<tr><td>{}<td>{}", &timing == finding.timings.data() ? escape(finding.workload) : "", key(timing));
        for (const double seconds :
             {timing.pipeline, timing.first, timing.upload, timing.download, timing.onDevice, timing.median}) {
          add("<td class=number>{}", printSeconds(seconds));
        }
        add("<td class=number>&plusmn;{:.0f}%<td><div class='track d{}'><div style='width:{:.1f}%'></div>"
            "<i style='left:{:.1f}%;width:{:.1f}%'></i></div>",
            timing.spread * 100, colorOf(timing.driver), timing.median / scale, timing.fastest / scale,
            (timing.slowest - timing.fastest) / scale);
      }
    }
    add("</table></div>");
  }

  void addAllWorkloads() {
    add("<h2>All workloads</h2><div class=wide><table>");
    for (const Finding& finding : report_.findings) {
      add("<tr><td class={0}>{0}<td>{1}<td>{2}", nameOf(finding.verdict), escape(finding.workload),
          escape(finding.summary));
    }
    add("</table></div>");
  }

  void addGallery() {
    const auto shown = [](const Finding& finding) {
      return finding.verdict == Verdict::Passed && !finding.illustrations.empty();
    };
    if (std::ranges::none_of(report_.findings, shown)) return;
    add("<h2>Images that agree</h2>");
    addMapLegend();
    add("<div class=gallery>");
    for (const Finding& finding : report_.findings) {
      if (!shown(finding)) continue;
      add("<section><h3>{}</h3>", escape(finding.workload));
      for (const Illustration& illustration : finding.illustrations) addImages(illustration);
      add("</section>");
    }
    add("</div>");
  }

  const Report& report_;
  std::string html_;
};

}  // namespace

std::string toHtml(const Report& report) { return Page(report).write(); }

}  // namespace lanewise::compare
