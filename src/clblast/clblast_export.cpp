#include "clblast/clblast_export.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "clblast/naming.hpp"
#include "clblast/result_reader.hpp"
#include "space/family_space.hpp"

namespace hone {
namespace {

struct FileEntry {
  NamedValues parameters;
  double time = 0;
};

using Fields = std::vector<std::pair<std::string, std::string>>;

std::string usual_scalar(Precision precision) {
  if (precision == Precision::kHalf) return "2.000000";
  return is_complex(precision) ? "2.00+0.50i" : "2.00";
}

Fields argument_fields(const Result& result, const Family& family) {
  NamedValues numbers = result.sizes;
  if (family.is_threshold) {
    const std::vector<std::int64_t>& sizes = family.parameters[0].values;
    const std::int64_t step = sizes.at(1) - sizes[0];
    numbers = {{"from", sizes[0]}, {"to", sizes.back() + step}, {"step", step}};
  }
  Fields fields;
  for (const std::string& name : family.foreign_tuner->arguments) {
    fields.emplace_back("arg_" + name, family.scalars.contains(name)
                                           ? usual_scalar(result.precision)
                                           : std::to_string(numbers.at(name)));
  }
  return fields;
}

// The arg_* keys must have CLBlast's usual scalars, or its script refuses to mix the file in.
Fields origin_fields(const Result& result, const Family& family) {
  std::vector<std::string> scalars;
  scalars.reserve(family.scalars.size());
  for (const auto& [name, value] : family.scalars) {
    scalars.push_back(is_complex(result.precision)
                          ? fmt::format("{}={}{:+}i", name, value.real(), value.imag())
                          : fmt::format("{}={}", name, value.real()));
  }
  return {{"tuner", "Hone " HONE_VERSION},
          {"tuner_scalars", scalars.empty() ? "none" : join(scalars, " ")}};
}

Fields device_fields(const Result& result) {
  const Device& device = result.device;
  const DeviceDetails& details = result.details;
  const bool has_board_name = device.vendor == "AMD" && !device.architecture.empty();
  const std::string name = has_no_board_name(device) ? "" : device.name;
  return {{"clblast_device_type", device.type},
          {"clblast_device_vendor", device.vendor},
          {"clblast_device_architecture", device.architecture},
          {"clblast_device_name", name},
          {"device", details.reported_name},
          {"platform_vendor", details.platform_vendor},
          {"platform_version", details.platform_version},
          {"device_vendor", details.reported_vendor},
          {"device_type", device.type},
          {"device_core_clock", std::to_string(details.clock_mhz)},
          {"device_compute_units", std::to_string(details.compute_units)},
          {"device_extra_info", has_board_name              ? name
                                : device.vendor == "NVIDIA" ? device.architecture
                                                            : ""}};
}

// CLBlast's routine tuner reads by line, so the layout is part of the format.
std::string file_text(const std::vector<Fields>& parts, int precision, const std::string& kernel,
                      const std::vector<FileEntry>& timings) {
  std::string text = "{\n";
  for (const Fields& fields : parts) {
    for (const auto& [key, value] : fields)
      text += fmt::format("  {}: {},\n", Json(key).line(), Json(value).line());
  }
  std::vector<std::string> entries;
  for (FileEntry timing : timings) {
    timing.parameters["PRECISION"] = precision;
    std::vector<std::string> pairs;
    for (const auto& [name, value] : timing.parameters) {
      pairs.push_back(fmt::format("\"{}\": {}", name, value));
    }
    entries.push_back(
        fmt::format("    {{\n      \"kernel\": {},\n      \"time\": {},\n      \"parameters\": "
                    "{{{}}}\n    }}",
                    Json(kernel).line(), timing.time, join(pairs, ",")));
  }
  return text + fmt::format("  \"results\": [\n{}\n  ]\n}}\n", join(entries, ",\n"));
}

std::string file_text(const Result& result, const Family& family, const std::string& kernel_family,
                      const std::string& kernel, const Fields& middle,
                      const std::vector<FileEntry>& timings) {
  const int precision = number_of(result.precision);
  const Fields head = {{"kernel_family", kernel_family}, {"precision", std::to_string(precision)}};
  return file_text({head, middle, device_fields(result), origin_fields(result, family)}, precision,
                   kernel, timings);
}

Fields best_fields(const std::string& kernel, const FileEntry& best) {
  return {{"best_kernel", kernel},
          {"best_time", fmt::format("{:.2f}", best.time)},
          {"best_parameters", to_text(best.parameters)}};
}

ClblastFile stage_file(const Result& result, const Family& family, const Stage& stage,
                       const std::vector<FileEntry>& timings) {
  const std::string& suffix = family.foreign_tuner->suffix;
  const bool is_routine = suffix.starts_with("routine_");
  const std::string name =
      fmt::format("clblast_{}_{}.json", is_routine && !family.is_threshold ? suffix : stage.name,
                  number_of(result.precision));
  if (timings.empty()) return {name, ""};

  FileEntry best = std::ranges::min(timings, {}, &FileEntry::time);
  if (!is_routine) best.parameters["PRECISION"] = number_of(result.precision);
  Fields fields = best_fields(stage.kernel, best);
  const Fields arguments = argument_fields(result, family);
  fields.insert(is_routine ? fields.begin() : fields.end(), arguments.begin(), arguments.end());
  return {name, file_text(result, family, stage.name, stage.kernel, fields, timings)};
}

// CLBlast's score: it grows with the sizes at which the threshold picks the slower method.
double threshold_score(const Result& result, const Family& family, std::int64_t threshold) {
  double wrong = 0;
  for (const Race& race : result.races) {
    if (race.measurements.size() != 2 || race.sizes.empty()) continue;
    const auto [indirect, direct] =
        std::ranges::minmax(race.measurements, {}, &Measurement::values);
    const std::int64_t size = race.sizes.begin()->second;
    const bool indirect_wins = indirect.time_ms <= direct.time_ms;
    if (indirect_wins ? size < threshold : size > threshold) ++wrong;
  }
  const std::vector<std::int64_t>& sizes = family.parameters[0].values;
  const double share = wrong / static_cast<double>(sizes.size() - 1);
  const auto ahead = sizes.end() - std::ranges::lower_bound(sizes, threshold);
  const double score =
      100 * share * share + static_cast<double>(std::max<std::int64_t>(ahead, 1)) / 1000;
  return parse_real(fmt::format("{:.3f}", score)).value();
}

// The factor by which the device ran slower in the race than in the search, as the finalists show.
// 1 where that is within noise, so that times stay as they were measured.
double drift_of(std::vector<double> ratios) {
  constexpr double kNoise = 1.1;
  if (ratios.empty()) return 1;
  std::ranges::sort(ratios);
  // Of two middle ones the milder, since one finalist's time in the search may be an outlier.
  const double drift = std::clamp(1.0, ratios[(ratios.size() - 1) / 2], ratios[ratios.size() / 2]);
  return drift < kNoise && drift > 1 / kNoise ? 1 : drift;
}

// Finalists have their times from the race, and the others theirs from the search, on that scale.
Timings timed_configurations(const Result& result, const Family& family,
                             std::optional<std::size_t> launch) {
  const auto time_of = [&](const Measurement& one) {
    if (!one.ok()) return 0.0;
    if (family.is_threshold) return threshold_score(result, family, one.values[0]);
    if (!launch) return one.time_ms;
    return *launch < one.launch_ms.size() ? one.launch_ms[*launch] : 0;
  };
  std::map<Configuration, double> raced;
  for (const Race& race : result.races) {
    if (race.sizes != result.sizes || family.is_threshold || !result.problems.empty()) continue;
    for (const Measurement& finalist : race.measurements) {
      if (time_of(finalist) > 0) raced[finalist.values] = time_of(finalist);
    }
  }
  if (!raced.contains(result.winner)) raced.clear();
  Timings all;
  std::vector<double> ratios;
  for (const Measurement& searched : result.measurements) {
    const double time = time_of(searched);
    const auto finalist = raced.find(searched.values);
    if (time > 0 && finalist != raced.end()) ratios.push_back(finalist->second / time);
    // A time of zero would make CLBlast's script divide by it.
    if (time > 0 || (searched.ok() && finalist != raced.end()))
      all.emplace_back(searched.values, time);
  }
  const double drift = drift_of(ratios);
  for (auto& timed : all) {
    if (raced.contains(timed.first)) {
      timed.second = raced.at(timed.first);
    } else if (drift != 1) {
      timed.second = rounded(timed.second * drift, 5);
    }
  }
  return all;
}

// Where a stage reports only some parameters, keeps for each of their values the configuration
// that is otherwise most like the winner.
void keep_one_for_each_report(Timings& all, const Result& result, const Stage& stage) {
  const auto part = [&](const Timings::value_type& timed) {
    std::pair<Configuration, int> reported_and_distance;
    for (std::size_t i = 0; i < timed.first.size(); ++i) {
      if (std::ranges::count(stage.reported, result.parameter_names[i]) > 0) {
        reported_and_distance.first.push_back(timed.first[i]);
      } else if (timed.first[i] != result.winner[i]) {
        const auto& listed = stage.values.at(result.parameter_names[i]);
        reported_and_distance.second += std::ranges::count(listed, timed.first[i]) > 0 ? 1 : 2;
      }
    }
    return reported_and_distance;
  };
  std::ranges::stable_sort(all, {}, part);
  const auto same = [&](const auto& a, const auto& b) { return part(a).first == part(b).first; };
  all.erase(std::unique(all.begin(), all.end(), same), all.end());
}

// Without those that are as fast as the winner here, which CLBlast's script would pick instead.
std::vector<FileEntry> led_by_winner(const Timings& all, const Result& result, const Stage& stage,
                                     std::size_t& left_out) {
  const auto winner = std::ranges::find(all, result.winner, &Timings::value_type::first);
  if (winner == all.end()) throw Error("the winner has no time for the stage {}", stage.name);
  std::vector<FileEntry> timings;
  for (const auto& timed : all) {
    if (timed.first != result.winner && timed.second <= winner->second) {
      ++left_out;
      continue;
    }
    NamedValues parameters = name_values(result.parameter_names, timed.first);
    std::erase_if(parameters, [&](const auto& named) {
      return std::ranges::count(stage.reported, named.first) == 0;
    });
    timings.push_back({std::move(parameters), timed.second});
  }
  return timings;
}

// Each in the first stage that lists it, else in the first of all. The winner is always in that
// one too, since CLBlast's routine tuner reads no other.
std::vector<std::vector<FileEntry>> sort_into_stages(const std::vector<FileEntry>& timings,
                                                     const Result& result, const Family& family) {
  std::vector<Space> spaces;
  for (const Stage& stage : family.foreign_tuner->stages) {
    spaces.push_back(stage_space(family, stage, {result.precision, result.sizes, {}}, {}));
  }
  std::vector<std::vector<FileEntry>> stages(spaces.size());
  for (const FileEntry& timing : timings) {
    const Configuration values = family.configuration_from(timing.parameters);
    const auto home = std::ranges::find_if(spaces, [&](const Space& space) {
      const auto is_listed = [](const Dimension& dimension, std::int64_t value) {
        return std::ranges::binary_search(dimension.values, value);
      };
      return std::ranges::equal(space.dimensions(), values, is_listed) && space.allows(values);
    });
    const auto index = home == spaces.end() ? 0 : static_cast<std::size_t>(home - spaces.begin());
    stages[index].push_back(timing);
    if (index != 0 && values == result.winner) stages[0].push_back(timing);
  }
  return stages;
}

}  // namespace

ClblastExport export_for_clblast(const Result& result, const Family& family) {
  const std::vector<Stage>& stages = family.foreign_tuner.value().stages;
  ClblastExport exported;
  std::vector<std::vector<FileEntry>> timings;
  if (stages[0].launch) {
    for (const Stage& stage : stages) {
      Timings all = timed_configurations(result, family, stage.launch);
      keep_one_for_each_report(all, result, stage);
      timings.push_back(led_by_winner(all, result, stage, exported.left_out));
    }
  } else {
    const Timings all = timed_configurations(result, family, std::nullopt);
    timings =
        sort_into_stages(led_by_winner(all, result, stages[0], exported.left_out), result, family);
  }
  for (std::size_t i = 0; i < stages.size(); ++i) {
    exported.files.push_back(stage_file(result, family, stages[i], timings[i]));
  }
  return exported;
}

std::string without_rivals(std::string_view text, const NamedValues& winner, double time) {
  ClblastSection file;
  read_clblast_sections(text, "", false, [&](ClblastSection read) { file = std::move(read); });
  std::vector<FileEntry> timings;
  auto values = file.values.begin();
  for (const double its_time : file.times) {
    FileEntry timing{{}, its_time};
    for (const std::string& name : file.names) timing.parameters[name] = *values++;
    if (its_time > time || std::ranges::includes(timing.parameters, winner))
      timings.push_back(timing);
  }
  if (timings.empty()) return "";
  const std::string kernel = file.fields["kernel"];
  Fields head = best_fields(kernel, std::ranges::min(timings, {}, &FileEntry::time));
  const std::string precision = file.fields["precision"];
  head.insert(head.begin(),
              {{"kernel_family", file.fields["kernel_family"]}, {"precision", precision}});
  for (const auto& field : head) file.fields.erase(field.first);
  file.fields.erase("kernel");
  return file_text({head, {file.fields.begin(), file.fields.end()}},
                   number_of(parse_precision(precision)), kernel, timings);
}

ClblastFile export_single_size(const Result& result, const Family& family) {
  const Stage& stage = family.foreign_tuner.value().stages[0];
  const Race& race = result.races.at(0);
  Fields fields;
  for (const std::string name : {"m", "n", "k"}) {
    fields.emplace_back("arg_" + name, std::to_string(race.sizes.at(name)));
  }
  std::vector<FileEntry> timings;
  timings.reserve(race.measurements.size());
  for (const Measurement& method : race.measurements) {
    timings.push_back({name_values(result.parameter_names, method.values), method.time_ms});
  }
  const std::string name = stage.name + "_single_size";
  return {fmt::format("clblast_{}_{}.json", name, number_of(result.precision)),
          file_text(result, family, name, stage.kernel + "_single_size", fields, timings)};
}

}  // namespace hone
