#include "tests/faulty_driver/faulty_driver.hpp"

#include <CL/cl_ext.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/text.hpp"
#include "tests/support/test_driver.hpp"

namespace hone::test {

void FaultyDriver::add(const Rule& rule) {
  rules_.push_back(rule);
}

void FaultyDriver::add_by_seed(std::uint64_t seed, double share, const std::vector<Rule>& rules,
                               const std::string& containing) {
  const double width = share / static_cast<double>(rules.size());
  double from = 0;
  for (Rule rule : rules) {
    if (rule.containing.empty()) rule.containing = containing;
    rule.seed = seed;
    rule.from = from;
    from += width;
    rule.to = from;
    add(rule);
  }
}

void FaultyDriver::clear_rules() {
  rules_.clear();
}

void FaultyDriver::pose(const Pose& pose) {
  const auto text = [&](cl_device_info query, const std::string& value) {
    if (!value.empty()) answer(query, value);
  };
  const auto number = [&](cl_device_info query, std::size_t bytes, std::uint64_t value) {
    if (value != 0) answer(query, bytes, {value});
  };
  text(CL_DEVICE_VENDOR, pose.vendor);
  text(CL_DEVICE_NAME, pose.name);
  text(CL_DRIVER_VERSION, pose.driver_version);
  text(CL_DEVICE_OPENCL_C_VERSION, pose.opencl_c_version);
  text(CL_DEVICE_EXTENSIONS, pose.extensions);
  text(CL_DEVICE_BOARD_NAME_AMD, pose.amd_board_name);
  number(CL_DEVICE_TYPE, sizeof(cl_device_type), pose.type);
  number(CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(std::size_t), pose.max_group_size);
  number(CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), pose.local_memory_bytes);
  if (!pose.max_item_sizes.empty()) {
    answer(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(std::size_t), pose.max_item_sizes);
  }
  if (!pose.nvidia_capability.empty()) {
    answer(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof(cl_uint), {pose.nvidia_capability.at(0)});
    answer(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof(cl_uint), {pose.nvidia_capability.at(1)});
  }
}

void FaultyDriver::answer(cl_device_info query, const std::string& text) {
  settings_[fmt::format("FAULTY_INFO_{}", query)] = "0:" + text;
}

void FaultyDriver::answer(cl_device_info query, std::size_t bytes,
                          const std::vector<std::uint64_t>& numbers) {
  settings_[fmt::format("FAULTY_INFO_{}", query)] =
      fmt::format("{}:{}", bytes, fmt::join(numbers, " "));
}

void FaultyDriver::refuse(cl_device_info query) {
  settings_[fmt::format("FAULTY_REFUSE_{}", query)] = "1";
}

void FaultyDriver::make_cheap() {
  settings_["FAULTY_CHEAP"] = "1";
}

std::map<std::string, std::string> FaultyDriver::environment() const {
  auto variables = settings_;
  variables.merge(only_driver(HONE_FAULTY_LAYER, folder_ / "vendors"));
  variables["FAULTY_REAL_DRIVER"] = use_test_driver();
  variables["FAULTY_FOLDER"] = folder_.path().string();
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const Rule& rule = rules_[i];
    variables[fmt::format("FAULTY_RULE_{}", i)] = fmt::format(
        "{} {} {} {} {} {} {} {}:{}", kFaultNames.at(static_cast<std::size_t>(rule.fault)),
        kMomentNames.at(static_cast<std::size_t>(rule.moment)), rule.value, rule.times, rule.after,
        rule.seed, rule.from, rule.to, rule.containing);
  }
  return variables;
}

std::vector<DriverCall> FaultyDriver::calls(const std::string& kind) const {
  if (!std::filesystem::exists(folder_ / "log")) return {};
  // A call is logged when it starts, and again with its end.
  std::map<std::pair<std::int64_t, int>, DriverCall> by_start;
  for (const std::string& line : split(content_of(folder_ / "log"), '\n')) {
    const std::vector<std::string> fields = split(line, '\t');
    if (fields.size() != 6 || (!kind.empty() && fields[1] != kind)) continue;
    const DriverCall call = {std::stoi(fields[0]),  fields[1], std::stoll(fields[2]),
                             std::stoll(fields[3]), fields[4], content_of(folder_ / fields[5])};
    if (call.source.find("void check_timer(") != std::string::npos) continue;
    by_start[{call.start, call.process}] = call;
  }
  std::vector<DriverCall> calls;
  calls.reserve(by_start.size());
  for (auto& entry : by_start) calls.push_back(std::move(entry.second));
  return calls;
}

}  // namespace hone::test
