#include "runtime/call.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "family/run_plan.hpp"

namespace hone::runtime {

void refuse(const std::string& why) {
  throw Error(why, CL_INVALID_VALUE);
}

bool is_offset(const DerivedSize& size) {
  return trim(size.value.text()) == "0";
}

Call::Call(const Family& described, Precision element_precision)
    : family(described), precision(element_precision) {
  const auto add = [&](const std::string& name, Kind kind, auto& values) {
    places_.push_back({name, kind, values.size()});
    values.emplace_back();
  };
  // Scalars come first, since each launch looks them up.
  for (const auto& scalar : family.scalars) add(scalar.first, Kind::kScalar, scalars_);
  for (const auto& scalar : family.typed_scalars) add(scalar.first, Kind::kScalar, scalars_);
  for (const std::string& name : family.size_names()) add(name, Kind::kSize, sizes_);
  for (const BufferSpec& buffer : family.buffers) add(buffer.name, Kind::kBuffer, buffers);
  for (const DerivedSize& size : family.derived_sizes) {
    if (is_offset(size)) offsets_.emplace_back(place_of(size.name).index, size.variable);
  }
}

const Call::Place& Call::place_of(std::string_view name) const {
  const auto place = std::ranges::find(places_, name, &Place::name);
  if (place != places_.end()) return *place;
  std::vector<std::string> names(places_.size());
  std::ranges::transform(places_, names.begin(), &Place::name);
  refuse(unknown_name("argument", name, names));
}

void Call::read(std::span<const Argument> arguments) {
  std::ranges::fill(sizes_, kNotGiven);
  std::ranges::fill(buffers, nullptr);
  for (std::string& scalar : scalars_) scalar.clear();
  last_order_.resize(arguments.size(), places_.data());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    if (last_order_[i]->name != argument.name) last_order_[i] = &place_of(argument.name);
    const auto& [name, kind, index] = *last_order_[i];
    const auto require = [&](bool holds, const char* otherwise) {
      if (!holds) refuse(fmt::format("{} {}", argument.name, otherwise));
    };
    const auto* whole = std::get_if<std::int64_t>(&argument.value);
    const auto* buffer = std::get_if<cl_mem>(&argument.value);
    if (kind == Kind::kSize) {
      require(sizes_[index] == kNotGiven, "is given twice");
      require(whole != nullptr && *whole >= 0, "is a size, and takes an integer of 0 or more");
      sizes_[index] = *whole;
    } else if (kind == Kind::kScalar) {
      require(scalars_[index].empty(), "is given twice");
      require(buffer == nullptr, "is a scalar, and takes a number");
      scalars_[index] = scalar_from(name, argument);
    } else {
      require(buffers[index] == nullptr, "is given twice");
      require(buffer != nullptr && *buffer != nullptr, "is a buffer, and takes a cl_mem");
      buffers[index] = *buffer;
    }
  }
  constexpr std::int64_t kMostAlignment = 64;
  shape_ = sizes_;
  for (const auto& [index, variable] : offsets_) {
    std::int64_t& offset = shape_[index];
    if (offset > 0 && offset <= INT32_MAX) offset = std::min(offset & -offset, kMostAlignment);
  }
}

std::string Call::scalar_from(const std::string& name, const Argument& argument) const {
  const auto* whole = std::get_if<std::int64_t>(&argument.value);
  const auto typed = family.typed_scalars.find(name);
  if (whole != nullptr && typed != family.typed_scalars.end() && !typed->second.is_struct) {
    // A double cannot hold every such number.
    const ElementType type = typed->second.fields[0].type;
    if (type == ElementType{Component::kLong} || type == ElementType{Component::kUlong}) {
      return {reinterpret_cast<const char*>(whole), sizeof *whole};
    }
  }
  const auto value = whole != nullptr ? std::complex<double>(static_cast<double>(*whole))
                                      : std::get<std::complex<double>>(argument.value);
  if (value.imag() != 0 && !is_complex(precision)) refuse(name + " takes a real number");
  return named_scalar_bytes(family, name, value, precision);
}

NamedValues Call::named_sizes() const {
  NamedValues given;
  for (const auto& [name, kind, index] : places_) {
    if (kind == Kind::kSize && sizes_[index] != kNotGiven) given[name] = sizes_[index];
  }
  // A larger default is only the size that the family is tuned at.
  for (const auto& [name, usual] : family.sizes) {
    if (usual > 1 && !given.contains(name)) refuse("the size " + name + " is missing");
  }
  return family.sizes_with(given);
}

bool Call::put_offsets_in(std::vector<std::int64_t>& variables) const {
  bool has_changed = false;
  for (const auto& [index, variable] : offsets_) {
    if (sizes_[index] > 0)
      has_changed |= std::exchange(variables[variable], sizes_[index]) != sizes_[index];
  }
  return has_changed;
}

const std::string* Call::scalar_for(const hone::Argument& argument) const {
  const auto* named = std::get_if<ScalarArgument>(&argument);
  const std::string* given = named != nullptr ? &scalars_[place_of(named->name).index] : nullptr;
  return given != nullptr && !given->empty() ? given : nullptr;
}

void Call::require_scalars_of(const Launch& launch) const {
  for (const hone::Argument& argument : launch.arguments) {
    // The value of one without a type, such as alpha, is only what the family is tested with.
    const auto* named = std::get_if<ScalarArgument>(&argument);
    if (named != nullptr && scalar_for(argument) == nullptr &&
        family.scalars.contains(named->name)) {
      refuse("the scalar " + named->name + " is missing");
    }
  }
}

}  // namespace hone::runtime
