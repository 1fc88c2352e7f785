#include "runtime/call.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/run_plan.hpp"

namespace hone::runtime {

void refuse(const std::string& why) {
  throw Error(why, CL_INVALID_VALUE);
}

Call::Call(const Family& family, Precision precision) : family_(family), precision_(precision) {
  const auto add = [&](const std::string& name, Kind kind, auto& values) {
    places_[name] = {kind, values.size()};
    values.emplace_back();
  };
  for (const std::string& name : family.size_names()) add(name, Kind::kSize, sizes);
  for (const auto& scalar : family.scalars) add(scalar.first, Kind::kScalar, scalars);
  for (const auto& scalar : family.typed_scalars) add(scalar.first, Kind::kScalar, scalars);
  for (const BufferSpec& buffer : family.buffers) add(buffer.name, Kind::kBuffer, buffers);
}

void Call::read(std::span<const Argument> arguments) {
  std::ranges::fill(sizes, kNotGiven);
  std::ranges::fill(buffers, nullptr);
  for (std::string& scalar : scalars) scalar.clear();
  for (const Argument& argument : arguments) {
    const auto place = places_.find(argument.name);
    if (place == places_.end()) {
      std::vector<std::string> names;
      names.reserve(places_.size());
      for (const auto& known : places_) names.push_back(known.first);
      refuse(unknown_name("argument", argument.name, names));
    }
    const std::string& name = place->first;
    const auto [kind, index] = place->second;
    const auto require = [&](bool holds, const char* otherwise) {
      if (!holds) refuse(fmt::format("{} {}", name, otherwise));
    };
    const auto* whole = std::get_if<std::int64_t>(&argument.value);
    const auto* buffer = std::get_if<cl_mem>(&argument.value);
    if (kind == Kind::kSize) {
      require(sizes[index] == kNotGiven, "is given twice");
      require(whole != nullptr && *whole >= 0, "is a size, and takes an integer of 0 or more");
      sizes[index] = *whole;
    } else if (kind == Kind::kScalar) {
      require(scalars[index].empty(), "is given twice");
      require(buffer == nullptr, "is a scalar, and takes a number");
      scalars[index] = scalar_from(name, argument);
    } else {
      require(buffers[index] == nullptr, "is given twice");
      require(buffer != nullptr && *buffer != nullptr, "is a buffer, and takes a cl_mem");
      buffers[index] = *buffer;
    }
  }
}

std::string Call::scalar_from(const std::string& name, const Argument& argument) const {
  const auto* whole = std::get_if<std::int64_t>(&argument.value);
  const auto typed = family_.typed_scalars.find(name);
  if (whole != nullptr && typed != family_.typed_scalars.end() && !typed->second.is_struct) {
    // A double cannot hold every such number.
    const ElementType type = typed->second.fields[0].type;
    if (type == ElementType{Component::kLong} || type == ElementType{Component::kUlong}) {
      return {reinterpret_cast<const char*>(whole), sizeof *whole};
    }
  }
  const auto value = whole != nullptr ? std::complex<double>(static_cast<double>(*whole))
                                      : std::get<std::complex<double>>(argument.value);
  if (value.imag() != 0 && !is_complex(precision_)) refuse(name + " takes a real number");
  return named_scalar_bytes(family_, name, value, precision_);
}

NamedValues Call::named_sizes() const {
  NamedValues given;
  for (const auto& [name, place] : places_) {
    if (place.kind == Kind::kSize && sizes[place.index] != kNotGiven)
      given[name] = sizes[place.index];
  }
  // A larger default is only the size that the family is tuned at.
  for (const auto& [name, usual] : family_.sizes) {
    if (usual > 1 && !given.contains(name)) refuse("the size " + name + " is missing");
  }
  return family_.sizes_with(given);
}

}  // namespace hone::runtime
