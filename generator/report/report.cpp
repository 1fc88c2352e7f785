#include "generator/report/report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "generator/report/charts.hpp"
#include "generator/report/style.hpp"
#include "inputs/inputs.hpp"
#include "results/problem_rows.hpp"

namespace hone {
namespace {

using Entries = std::vector<const Entry*>;
// Times of different kernels on one device are as far apart as those of different devices.
using Subject = std::pair<DeviceIdentity, std::string>;

std::string precision_title(Precision precision) {
  const std::size_t bytes = component_bytes(precision);
  return fmt::format("{} ({}{})", number_of(precision), is_complex(precision) ? "complex " : "",
                     bytes == 2 ? "half" : (bytes == 4 ? "single" : "double"));
}

std::string subject_title(const Subject& subject) {
  return html_text(fmt::format("{}, {} kernels", subject.first.name, subject.second));
}

std::map<Precision, Entries> by_precision(const Entries& entries) {
  std::map<Precision, Entries> groups;
  for (const Entry* entry : entries) groups[entry->result.precision].push_back(entry);
  return groups;
}

std::string comparison_row(const std::string& title, const std::vector<const Entry*>& cells) {
  double best_ms = 1e300;
  for (const Entry* entry : cells) {
    if (entry != nullptr) best_ms = std::min(best_ms, entry->result.winner_measurement().time_ms);
  }
  std::string row = fmt::format("<tr><td>{}", html_text(title));
  for (const Entry* entry : cells) {
    const double time_ms = entry != nullptr ? entry->result.winner_measurement().time_ms : 0;
    row += "<td>" + (entry != nullptr
                         ? "<span>" + format_time(time_ms) + "</span>" + cell_bar(best_ms / time_ms)
                         : "–");
  }
  return row + '\n';
}

std::string comparison_section(const std::map<Subject, Entries>& subjects) {
  if (subjects.size() < 2) return "";
  std::map<Precision, std::map<std::string, std::map<NamedValues, Entries>>> tables;
  std::string head = "<tr><th>Family";
  std::size_t column = 0;
  for (const auto& [subject, entries] : subjects) {
    head += fmt::format(R"(<th><a href="#device{}">{}</a>)", column, subject_title(subject));
    for (const Entry* entry : entries) {
      // A threshold's time is a mean over as many sizes as that run raced.
      if (entry->has_scores || entry->is_threshold()) continue;
      Entries& cells = tables[entry->result.precision][entry->label][entry->result.sizes];
      cells.resize(subjects.size());
      cells[column] = entry;
    }
    ++column;
  }
  std::string html =
      "<h2>Devices side by side</h2>\n<p>The winner's time. A longer bar is faster.</p>\n";
  for (const auto& [precision, families] : tables) {
    std::string rows;
    for (const auto& [label, sizes] : families) {
      for (const auto& [size, cells] : sizes) {
        rows += comparison_row(
            sizes.size() == 1 ? label
                              : label + " at " + problem_name(size, find_builtin_family(label)),
            cells);
      }
    }
    const bool is_open = precision == Precision::kSingle || !tables.contains(Precision::kSingle);
    html += fmt::format(
        "<details{}><summary>Precision {}</summary><div class=\"card "
        "wide\"><table>{}\n{}</table></div></details>\n",
        is_open ? " open" : "", precision_title(precision), head, rows);
  }
  return html;
}

Bar speedup_bar(const Entry& entry) {
  const Result& result = entry.result;
  if (result.baseline && result.baseline->speedup) {
    return {entry.label, *result.baseline->speedup,
            fmt::format("{:.2f}×", *result.baseline->speedup)};
  }
  std::vector<double> times = working_times(result);
  std::ranges::sort(times);
  const double speedup = times[times.size() / 2] / result.winner_measurement().time_ms;
  return {entry.label, speedup, fmt::format("{:.2f}×*", speedup)};
}

std::string speedup_section(const Entries& entries) {
  // One huge gain must not flatten the others.
  constexpr double kLongestBar = 8;
  std::map<Precision, std::vector<Bar>> charts;
  double full = 1.25;
  for (const Entry* entry : entries) {
    if (entry->has_scores) continue;
    const Bar& bar = charts[entry->result.precision].emplace_back(speedup_bar(*entry));
    full = std::max(full, std::min(bar.value, kLongestBar));
  }
  std::string html;
  for (const auto& [precision, bars] : charts) {
    const bool lacks_baseline =
        std::ranges::any_of(bars, [](const Bar& bar) { return bar.text.ends_with('*'); });
    html += fmt::format(
        "<div>{}<p>Over the parameters that the device had.{}</p></div>\n",
        bar_chart("Speed-up per family, precision " + std::to_string(number_of(precision)), bars,
                  full, 1),
        lacks_baseline ? " *&nbsp;Over the median candidate, as those have no time." : "");
  }
  return html;
}

std::string failure_section(const Entries& entries) {
  constexpr std::size_t kLongestExample = 300;
  struct Cause {
    double count = 0;
    std::set<std::string> families;
    std::string example;
  };
  std::map<std::string, Cause> causes;
  for (const Entry* entry : entries) {
    for (const Measurement& measurement : entry->result.measurements) {
      if (measurement.ok()) continue;
      std::string name(name_of(measurement.status));
      std::ranges::replace(name, '_', ' ');
      Cause& cause = causes[name];
      ++cause.count;
      cause.families.insert(entry->label);
      if (cause.example.empty())
        cause.example = split(measurement.detail, '\n')[0].substr(0, kLongestExample);
    }
  }
  if (causes.empty())
    return "<figure><figcaption>Failures by cause</figcaption><p>None is recorded.</p></figure>\n";
  std::vector<Bar> bars;
  std::string list;
  for (const auto& [name, cause] : causes) {
    bars.push_back({name, cause.count, fmt::format("{:.0f}", cause.count)});
    list += fmt::format("<p><b>{}</b> in {}<br><code>{}</code></p>\n", name,
                        html_text(join({cause.families.begin(), cause.families.end()}, ", ")),
                        html_text(cause.example));
  }
  return fmt::format(
      "<div>{}{}</div>\n",
      bar_chart("Failures by cause", bars, std::ranges::max(bars, {}, &Bar::value).value), list);
}

std::string entry_charts(const Result& result) {
  constexpr std::size_t kMostParameters = 8;
  const bool has_clock = std::ranges::any_of(
      result.measurements, [](const Measurement& one) { return one.ok() && one.at_s > 0; });
  std::vector<TimedAt> trials;
  for (const Measurement& one : result.measurements) {
    if (one.ok())
      trials.push_back(
          {has_clock ? one.at_s : static_cast<double>(trials.size() + 1), one.time_ms});
  }
  std::vector<Bar> effects;
  for (const auto& [name, share] : parameter_effects(result)) {
    if (effects.size() < kMostParameters)
      effects.push_back({name, share, fmt::format("{:.0f}%", 100 * share)});
  }
  const char* no_effects = result.parameter_names.size() == 1
                               ? ""
                               : "<p>Too few candidates to tell which parameters matter.</p>";
  return fmt::format("<div class=\"charts\">\n{}{}{}</div>", progress_chart(trials, has_clock),
                     spread_chart(working_times(result)),
                     effects.empty()
                         ? no_effects
                         : bar_chart("Which parameters matter (variance explained)", effects, 1));
}

std::string row_code(const NamedValues& row) {
  std::string html = "<code>";
  for (const auto& value : row)
    html += fmt::format("<span>{}</span> ", html_text(to_text({value})));
  return html + "</code>";
}

std::string problems_table(const Entry& entry) {
  const ProblemRows table = problem_rows(entry.result, entry.description);
  std::string html = "<h4>Rows by problem</h4><div class=\"wide\"><table>";
  for (const std::vector<std::string>& line : table.cells) {
    html += "<tr>";
    for (const std::string& cell : line) {
      html += (&line == table.cells.data() ? "<th>" : "<td>") + html_text(cell);
    }
    html += '\n';
  }
  html += "</table></div>\n";
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    html += fmt::format("<p>Row {}: {}</p>\n", i + 1, row_code(table.rows[i]));
  }
  return html;
}

std::string entry_card(const Entry& entry) {
  const Result& result = entry.result;
  std::vector<std::string> facts;
  if (result.problems.empty()) {
    if (!entry.has_scores) facts.push_back(format_time(result.winner_measurement().time_ms));
    if (const std::string rate = rate_text(entry); !rate.empty()) facts.push_back(rate);
    if (!entry.is_threshold()) facts.push_back(problem_name(result.sizes, entry.description));
  } else {
    facts.emplace_back("the overall row; the charts show means over the problems");
  }
  if (!result.complete) facts.emplace_back("stopped early");
  if (!entry.why_slight.empty()) facts.push_back("slight: " + entry.why_slight);
  std::string html = fmt::format("<div class=\"card\"><h3>{} <span>{}</span></h3>\n<p>{}</p>\n",
                                 html_text(entry.label), html_text(join(facts, " · ")),
                                 row_code(name_values(result.parameter_names, result.winner)));
  if (!result.problems.empty()) html += problems_table(entry);
  if (!entry.has_scores) html += entry_charts(result);
  if (!result.verified.empty())
    html += fmt::format("<p>Verified in {}.</p>\n", html_text(join(result.verified, ", ")));
  for (const std::string& note : result.notes)
    html += fmt::format("<p>Note: {}.</p>\n", html_text(note));
  return html + "</div>\n";
}

std::string subject_section(const Subject& subject, const Entries& entries, std::size_t index) {
  const DeviceIdentity& device = subject.first;
  std::set<std::string> drivers;
  std::size_t candidates = 0;
  for (const Entry* entry : entries) {
    const DeviceDetails& details = entry->result.details;
    drivers.insert(details.driver_version.empty() ? details.platform_version
                                                  : "driver " + details.driver_version);
    candidates += entry->result.measurements.size();
  }
  std::string html =
      fmt::format("<h2 id=\"device{}\">{}</h2>\n<p>{}</p>\n<div class=\"card charts\">{}{}</div>\n",
                  index, subject_title(subject),
                  html_text(fmt::format("{} {} {} · {} · {} candidates", device.vendor, device.type,
                                        device.architecture,
                                        join({drivers.begin(), drivers.end()}, ", "), candidates)),
                  speedup_section(entries), failure_section(entries));
  const std::map<Precision, Entries> groups = by_precision(entries);
  for (const auto& [precision, group] : groups) {
    const bool is_open = precision == Precision::kSingle || !groups.contains(Precision::kSingle);
    html += fmt::format("<details{}><summary>Each search in precision {}</summary>\n",
                        is_open ? " open" : "", precision_title(precision));
    for (const Entry* entry : group) html += entry_card(*entry);
    html += "</details>\n";
  }
  return html;
}

}  // namespace

std::string report_page(const std::vector<Entry>& entries) {
  std::map<Subject, Entries> subjects;
  for (const Entry& entry : entries)
    subjects[{entry.result.device, entry.result.kernel_set}].push_back(&entry);
  std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Hone tuning report</title>
<style>{}</style>
</head>
<body>
<h1>Hone tuning report</h1>
{})",
                                 kReportStyle, comparison_section(subjects));
  std::size_t index = 0;
  for (const auto& [subject, its_entries] : subjects)
    html += subject_section(subject, its_entries, index++);
  return html + "</body>\n</html>\n";
}

int report_command(const std::vector<std::string>& results, const std::string& out) {
  if (out.empty()) throw UsageError("--out: the path is empty");
  if (lower_case(out).ends_with(".json"))
    throw UsageError("--out: the report is an HTML page, not {}", out);
  Remarks remarks;
  std::vector<Run> runs = load_runs(results, remarks);
  keep_best_runs(runs, remarks);
  print_remarks(remarks);
  const std::string page = report_page(entries_of(runs));
  if (out == "-") {
    fmt::print("{}", page);
    return 0;
  }
  replace_file(out, page);
  fmt::print("Wrote {}, on {}.\n", out, counted(runs.size(), "result"));
  return 0;
}

}  // namespace hone
