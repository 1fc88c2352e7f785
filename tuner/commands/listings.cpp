#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "family/family_reader.hpp"
#include "tuner/commands/commands.hpp"
#include "tuner/pool/workers.hpp"

namespace hone {

int run_devices(bool json) {
  Json list = Json::list();
  std::vector<std::vector<std::string>> rows = {
      {"index", "platform", "type", "vendor", "architecture", "name", "driver"}};
  for (const DeviceInfo& device : list_devices(DeviceOptions().compile_timeout_s)) {
    const Device& identity = device.identity;
    list.add(Json::object({{"index", device.index},
                           {"platform", device.platform},
                           {"vendor", identity.vendor},
                           {"type", identity.type},
                           {"architecture", identity.architecture},
                           {"name", identity.name},
                           {"driver", device.details.driver_version},
                           {"fp16", device.computes_in(Precision::kHalf)},
                           {"fp64", device.computes_in(Precision::kDouble)}}));
    rows.push_back({std::to_string(device.index), std::to_string(device.platform), identity.type,
                    printable(identity.vendor),
                    identity.architecture.empty() ? "-" : printable(identity.architecture),
                    printable(identity.name), printable(device.details.driver_version)});
  }
  fmt::print("{}", json ? list.pretty() : format_table(rows));
  return 0;
}

int run_families(bool json) {
  Json list = Json::list();
  std::vector<std::vector<std::string>> rows = {{"family", "precisions", "what it does"}};
  for (const Family& family : builtin_families()) {
    std::vector<int> precisions;
    precisions.reserve(family.precisions.size());
    for (const Precision precision : family.precisions) precisions.push_back(number_of(precision));
    Json parameters = Json::object();
    for (const Parameter& parameter : family.parameters)
      parameters.set(parameter.name, parameter.values);
    std::vector<std::string> lenders;
    lenders.reserve(family.borrows.size());
    for (const auto& lender : family.borrows) lenders.push_back(lender.first);
    list.add(Json::object({{"name", family.name},
                           {"summary", family.summary},
                           {"precisions", precisions},
                           {"parameters", parameters},
                           {"sizes", family.sizes},
                           {"borrows", lenders}}));
    rows.push_back({family.name, fmt::format("{}", fmt::join(precisions, ",")), family.summary});
  }
  fmt::print("{}", json ? list.pretty() : format_table(rows));
  return 0;
}

}  // namespace hone
