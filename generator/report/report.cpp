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

// Times of different kernels on one device are as far apart as those of different devices.
using Subject = std::pair<Device, std::string>;

std::string precision_title(Precision precision) {
  const std::size_t bytes = component_bytes(precision);
  return fmt::format("{} ({}{})", number_of(precision), is_complex(precision) ? "complex " : "",
                     bytes == 2 ? "half" : (bytes == 4 ? "single" : "double"));
}

std::string subject_title(const Subject& subject) {
  return html_text(fmt::format("{}, {} kernels", subject.first.name, subject.second));
}

// "950 GFLOPS" or "310 GB/s", or empty where the family's work is not known.
std::string rate_text(const Run& entry) {
  const Family* family = entry.description;
  if (family == nullptr || family->is_threshold || entry.is_part ||
      !have_same_names(entry.sizes, family->sizes)) {
    return "";
  }
  const std::int64_t work = family->work.evaluate(family->bind(
      family->fallback(),
      {entry.precision, entry.sizes, entry.borrowed, {entry.device, entry.details.extensions}}));
  const double giga = static_cast<double>(work) / entry.winner_measurement().time_ms / 1e6;
  return fmt::format("{:.{}f} {}", giga, giga < 10 ? 2 : 0,
                     family->work_is_flops ? "GFLOPS" : "GB/s");
}

std::string precision_details(Precision precision, bool has_single, std::string_view title,
                              const std::string& body) {
  return fmt::format("<details{}><summary>{} {}</summary>\n{}</details>\n",
                     precision == Precision::kSingle || !has_single ? " open" : "", title,
                     precision_title(precision), body);
}

std::string comparison_row(const std::string& title, const std::vector<const Run*>& cells) {
  double best_ms = 1e300;
  for (const Run* entry : cells) {
    if (entry != nullptr) best_ms = std::min(best_ms, entry->winner_measurement().time_ms);
  }
  std::string row = fmt::format("<tr><td>{}", html_text(title));
  for (const Run* entry : cells) {
    const double time_ms = entry != nullptr ? entry->winner_measurement().time_ms : 0;
    row += "<td>" + (entry != nullptr
                         ? "<span>" + format_time(time_ms) + "</span>" + cell_bar(best_ms / time_ms)
                         : "–");
  }
  return row + '\n';
}

std::string comparison_section(const std::map<Subject, RunList>& subjects) {
  if (subjects.size() < 2) return "";
  std::map<Precision, std::map<std::string, std::map<NamedValues, RunList>>> tables;
  std::string head = "<tr><th>Family";
  std::size_t column = 0;
  for (const auto& [subject, entries] : subjects) {
    head += fmt::format(R"(<th><a href="#device{}">{}</a>)", column, subject_title(subject));
    for (const Run* entry : entries) {
      // A threshold's time is a mean over as many sizes as that run raced.
      if (entry->has_scores || entry->is_threshold()) continue;
      RunList& cells = tables[entry->precision][label_of(*entry)][entry->sizes];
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
    html += precision_details(
        precision, tables.contains(Precision::kSingle), "Precision",
        fmt::format("<div class=\"card wide\"><table>{}\n{}</table></div>", head, rows));
  }
  return html;
}

Bar speedup_bar(const Run& entry) {
  if (entry.baseline && entry.baseline->speedup) {
    return {label_of(entry), *entry.baseline->speedup,
            fmt::format("{:.2f}×", *entry.baseline->speedup)};
  }
  std::vector<double> times = working_times(entry);
  std::ranges::sort(times);
  const double speedup = times[times.size() / 2] / entry.winner_measurement().time_ms;
  return {label_of(entry), speedup, fmt::format("{:.2f}×*", speedup)};
}

std::string speedup_section(const RunList& entries) {
  // One huge gain must not flatten the others.
  constexpr double kLongestBar = 8;
  std::map<Precision, std::vector<Bar>> charts;
  double full = 1.25;
  for (const Run* entry : entries) {
    if (entry->has_scores) continue;
    const Bar& bar = charts[entry->precision].emplace_back(speedup_bar(*entry));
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

std::string failure_section(const RunList& entries) {
  constexpr std::size_t kLongestExample = 300;
  struct Cause {
    double count = 0;
    std::set<std::string> families;
    std::string example;
  };
  std::map<std::string, Cause> causes;
  for (const Run* entry : entries) {
    for (const Measurement& measurement : entry->measurements) {
      if (measurement.ok()) continue;
      std::string name(name_of(measurement.status));
      std::ranges::replace(name, '_', ' ');
      Cause& cause = causes[name];
      ++cause.count;
      cause.families.insert(label_of(*entry));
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

std::string problems_table(const Run& entry) {
  const ProblemRows table = problem_rows(entry, entry.description);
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

std::string entry_card(const Run& entry) {
  std::vector<std::string> facts;
  if (entry.problems.empty()) {
    if (!entry.has_scores) facts.push_back(format_time(entry.winner_measurement().time_ms));
    if (const std::string rate = rate_text(entry); !rate.empty()) facts.push_back(rate);
    if (!entry.is_threshold()) facts.push_back(problem_name(entry.sizes, entry.description));
  } else {
    facts.emplace_back("the overall row; the charts show means over the problems");
  }
  if (!entry.complete) facts.emplace_back("stopped early");
  if (!entry.thoroughness.why.empty()) facts.push_back("slight: " + entry.thoroughness.why);
  std::string html = fmt::format("<div class=\"card\"><h3>{} <span>{}</span></h3>\n<p>{}</p>\n",
                                 html_text(label_of(entry)), html_text(join(facts, " · ")),
                                 row_code(name_values(entry.parameter_names, entry.winner)));
  if (!entry.problems.empty()) html += problems_table(entry);
  if (!entry.has_scores) html += entry_charts(entry);
  if (!entry.verified.empty())
    html += fmt::format("<p>Verified in {}.</p>\n", html_text(join(entry.verified, ", ")));
  for (const std::string& note : entry.notes)
    html += fmt::format("<p>Note: {}.</p>\n", html_text(note));
  return html + "</div>\n";
}

std::string subject_section(const Subject& subject, const RunList& entries, std::size_t index) {
  const Device& device = subject.first;
  std::set<std::string> drivers;
  std::size_t candidates = 0;
  for (const Run* entry : entries) {
    drivers.insert(entry->details.driver_version);
    candidates += entry->measurements.size();
  }
  std::string html =
      fmt::format("<h2 id=\"device{}\">{}</h2>\n<p>{}</p>\n<div class=\"card charts\">{}{}</div>\n",
                  index, subject_title(subject),
                  html_text(fmt::format("{} {} {} · driver {} · {} candidates", device.vendor,
                                        device.type, device.architecture,
                                        join({drivers.begin(), drivers.end()}, ", "), candidates)),
                  speedup_section(entries), failure_section(entries));
  std::map<Precision, std::string> cards;
  for (const Run* entry : entries) cards[entry->precision] += entry_card(*entry);
  for (const auto& [precision, body] : cards)
    html += precision_details(precision, cards.contains(Precision::kSingle),
                              "Each search in precision", body);
  return html;
}

}  // namespace

std::string report_page(const std::vector<Run>& entries) {
  std::map<Subject, RunList> subjects;
  for (const Run& entry : entries) subjects[{entry.device, entry.kernel_set}].push_back(&entry);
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
