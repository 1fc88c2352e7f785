#pragma once

#include <string>
#include <string_view>
#include <vector>

// Charts as inline SVG, each as wide as a phone and coloured by the page's style sheet.
namespace hone {

// For an element's content or a quoted attribute.
std::string html_text(std::string_view text);

struct Bar {
  std::string label;
  double value = 0;
  std::string text;  // the value as it is shown
};

// Horizontal bars. `full` is the value that fills the width; a line is drawn at `mark` unless it is
// 0.
std::string bar_chart(std::string_view title, const std::vector<Bar>& bars, double full,
                      double mark = 0);

// One bar for a table's cell, filled to `share` of its width.
std::string cell_bar(double share);

struct TimedAt {
  double at = 0;
  double time_ms = 0;
};

// Each trial, and the best so far as a line. `at` is in seconds, or else counts the trials.
std::string progress_chart(std::vector<TimedAt> trials, bool in_seconds);

// A histogram of the times, as multiples of the least.
std::string spread_chart(const std::vector<double>& times_ms);

}  // namespace hone
