// Where a program's time goes, on each of several drivers.
#pragma once

#include <span>

#include "command/capture/journal.h"

namespace lanewise::compare {

// Each list with an item for each driver has the driver under test first. All times are in seconds, and 0 where a
// driver did not run that part.
struct Profile {
  struct Cell {
    double first = 0;    // With whatever the driver compiles on first use.
    double typical = 0;  // The median of the others, if there are any.
    double total = 0;
  };
  struct Row {
    std::string name;
    size_t count = 1;
    std::vector<Cell> cells;  // By driver.
  };
  struct TimedStep {
    capture::Step step;
    std::vector<double> seconds;  // By driver.
  };

  std::vector<Row> overall;  // The whole run, creating pipelines, and the frames.
  std::vector<Row> kinds;    // Steps of one label, shaders and size are one row. The slowest row is first.
  std::vector<Row> frames;
  std::vector<TimedStep> steps;
};

struct TimedRun {
  const capture::Journal& journal;
  double seconds;
};

Profile makeProfile(std::span<const TimedRun> runs);

// How the driver under test compares with another: "400x slower" or "2.5x faster". Empty if either time is 0.
std::string printRatio(double tested, double other);

}  // namespace lanewise::compare
