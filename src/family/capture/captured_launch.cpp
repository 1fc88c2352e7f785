#include "family/capture/captured_launch.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "base/json.hpp"
#include "base/text.hpp"
#include "family/data/comparison.hpp"
#include "family/data/data_file.hpp"
#include "family/data/elements.hpp"
#include "family/family_reader.hpp"
#include "family/kernel_source.hpp"

namespace hone {
namespace {

// As numbers where JSON can hold them exactly, else as bytes.
Json scalar_json(const ValueBytes& scalar) {
  const ElementType type = scalar.type.value_or(ElementType{});
  bool is_exact = scalar.type && type.bytes() == scalar.bytes.size();
  std::vector<Json> values;
  with_components(type, [&](auto format) {
    for (std::size_t i = 0; is_exact && i < type.width; ++i) {
      const auto number = format.get(scalar.bytes, i);
      const double shortest = parse_real(fmt::format("{}", number)).value_or(NAN);
      is_exact = std::abs(shortest) < 0x1p53 && static_cast<decltype(number)>(shortest) == number &&
                 (shortest != 0 || !std::signbit(shortest));
      values.push_back(type.is_integer() ? Json(static_cast<std::int64_t>(number))
                                         : Json(shortest));
    }
  });
  if (is_exact)
    return Json::object(
        {{"type", type.name()}, {"value", type.width == 1 ? values[0] : Json(values)}});
  const std::vector<unsigned char> bytes(scalar.bytes.begin(), scalar.bytes.end());
  return Json::object({{"bytes", fmt::format("{:02x}", fmt::join(bytes, " "))}});
}

Json sampler_json(const Sampler& sampler) {
  constexpr std::array kAddressingNames = {"none", "clamp_to_edge", "clamp", "repeat",
                                           "mirrored_repeat"};
  return Json::object(
      {{"normalized", sampler.has_normalized_coordinates},
       {"addressing", kAddressingNames.at(static_cast<std::size_t>(sampler.addressing))},
       {"filter", sampler.is_linear ? "linear" : "nearest"}});
}

// The usual one, but scaled by what the kernel wrote. The rest may never have been initialised.
Json tolerance_json(const CapturedBuffer& buffer) {
  const ElementType type{buffer.type.component};
  std::string written;
  for (std::size_t at = 0, each = type.bytes(); at < buffer.after.size(); at += each) {
    if (buffer.after.compare(at, each, buffer.before, at, each) != 0)
      written.append(buffer.after, at, each);
  }
  const double relative = type.component == Component::kHalf    ? 2e-3
                          : type.component == Component::kFloat ? 1e-4
                                                                : 1e-12;
  const std::string absolute = fmt::format("{:.1e}", relative * survey(written, type).typical);
  return Json::object({{"relative", relative}, {"absolute", parse_real(absolute).value_or(0)}});
}

Json write_buffer(const CapturedBuffer& buffer, const std::string& name,
                  const std::filesystem::path& folder) {
  const ElementType type = buffer.before.size() % buffer.type.bytes() == 0
                               ? buffer.type
                               : ElementType{buffer.type.component};
  const auto write = [&](const std::string& file, std::string_view bytes) {
    replace_file(folder / file, to_npy(bytes, type));
    return file;
  };
  Json json = Json::object({{"type", type.name()}});
  if (buffer.image.empty()) json.set("elements", buffer.before.size() / type.bytes());
  if (!buffer.image.empty()) json.set("image", buffer.image);
  if (buffer.is_normalized) json.set("normalized", true);
  json.set("file", write(name + ".npy", buffer.before));
  if (!buffer.is_changed()) return json;
  json.set("role", "output");
  json.set("expected", write(name + ".expected.npy", buffer.after));
  if (!type.is_integer()) json.set("tolerance", tolerance_json(buffer));
  return json;
}

// OpenCL 1.2 needs sides that divide the global size: its powers of two, then a few of the rest.
std::vector<std::size_t> group_sides(std::size_t global) {
  constexpr std::size_t kLongestSide = 1024;
  const std::size_t last_power = std::size_t{1} << std::countr_zero(global);
  std::vector<std::size_t> sides = {0};
  for (std::size_t side = 1; side <= kLongestSide; ++side) {
    if (global % side == 0 &&
        (side <= last_power ? std::has_single_bit(side) : 2 * side >= 3 * sides.back()))
      sides.push_back(side);
  }
  return sides;
}

// A description's launches start at 0.
std::string offset_macros(const std::array<std::size_t, 3>& offset) {
  if (offset == std::array<std::size_t, 3>{}) return "";
  return fmt::format(
      "#define get_global_offset(d) ((size_t)((d) == 0 ? {} : (d) == 1 ? {} : {}))\n"
      "#define get_global_id(d) (get_global_id(d) + get_global_offset(d))\n",
      offset[0], offset[1], offset[2]);
}

}  // namespace

void write_family(const CapturedLaunch& launch, const std::filesystem::path& folder) {
  CapturedProgram program = launch.program;
  Json parameters = Json::object();
  std::set<std::string> taken;
  for (const auto& [name, value] : extract_numeric_defines(program)) {
    parameters.set(*taken.insert(name).first, Configuration{value});
  }
  const auto claim = [&](std::string name) {
    while (is_reserved_name(name) || !taken.insert(name).second) name += '_';
    return name;
  };

  Json scalars = Json::object();
  Json buffers = Json::object();
  Json arguments = Json::list();
  std::vector<std::string> buffer_names;
  for (const CapturedBuffer& buffer : launch.buffers) {
    const std::string& name = buffer_names.emplace_back(claim(buffer.name));
    buffers.set(name, write_buffer(buffer, name, folder));
  }
  for (const auto& [declared, argument] : launch.arguments) {
    if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
      arguments.add(buffer_names[buffer->index]);
    } else if (const auto* local = std::get_if<LocalBytes>(&argument)) {
      arguments.add(Json::object({{"local_bytes", local->count}}));
    } else if (const auto* sampler = std::get_if<Sampler>(&argument)) {
      arguments.add(Json::object({{"sampler", sampler_json(*sampler)}}));
    } else {
      const std::string name = claim(declared);
      scalars.set(name, scalar_json(std::get<ValueBytes>(argument)));
      arguments.add(name);
    }
  }

  // The sides of the work-group become defines, which must not touch the source.
  taken.merge(names_in(program.source + ' ' + program.options));
  Json sizes = Json::object();
  Json definitions = Json::object();
  std::vector<std::string> global;
  std::vector<std::string> local;
  std::vector<std::string> constraints;
  for (std::size_t i = 0; i < launch.global.size(); ++i) {
    const std::string size = claim(fmt::format("global_{}", "xyz"[i]));
    sizes.set(size, launch.global[i]);
    // The one place for the author's formula.
    definitions.set(global.emplace_back(claim(fmt::format("items_{}", "xyz"[i]))), size);
    local.push_back(claim(fmt::format("LOCAL_{}", "XYZ"[i])));
    parameters.set(local[i], launch.local.empty() ? group_sides(launch.global[i])
                                                  : std::vector{launch.local[i]});
    if (!launch.local.empty()) continue;
    constraints.push_back(fmt::format("{0} == 0 || {1} % {0} == 0", local[i], global[i]));
    if (i > 0) constraints.push_back(fmt::format("({} == 0) == ({} == 0)", local[0], local[i]));
  }
  Json by_driver =
      Json::object({{"kernel", launch.kernel}, {"arguments", arguments}, {"global", global}});
  Json by_parameters = by_driver;
  by_parameters.set("local", local);
  std::vector<Json> launches;
  if (launch.local.empty()) {
    by_driver.set("when", local[0] + " == 0");
    by_parameters.set("when", local[0] + " > 0");
    launches.push_back(by_driver);
  }
  launches.push_back(by_parameters);

  const Json family = Json::object({{"name", lower_case(launch.kernel).substr(0, 64)},
                                    {"summary", launch.remark},
                                    {"sources", std::vector{"kernel.cl"}},
                                    {"build_options", program.options},
                                    {"parameters", parameters},
                                    {"constraints", constraints},
                                    {"sizes", sizes},
                                    {"definitions", definitions},
                                    {"scalars", scalars},
                                    {"buffers", buffers},
                                    {"launches", launches}});
  replace_file(folder / "kernel.cl", offset_macros(launch.offset) + program.source);
  replace_file(folder / "family.json", family.pretty());
  // So that what is over a limit of descriptions is refused now.
  read_family_sources(read_family(folder / "family.json"), {"kernel.cl"});
}

}  // namespace hone
