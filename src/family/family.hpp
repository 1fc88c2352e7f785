#pragma once

#include <complex>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/device.hpp"
#include "base/values.hpp"
#include "family/data/data_spec.hpp"
#include "family/expression.hpp"
#include "family/precision.hpp"

// A kernel family as its description states it. docs/families.md explains each field.
namespace hone {

inline constexpr const char* kBuiltinSet = "hone";

struct Parameter {
  std::string name;
  std::vector<std::int64_t> values;  // ascending
  std::int64_t fallback = 0;         // for a device without a row, and for rows that predate it
  std::vector<std::int64_t> with_point = {};  // whole values that reach the kernel as 1.0 does
};

struct Constraint {
  Expression holds;
  std::string why;  // may be empty
};

// Configurations that pass their own check but break a routine that shares the parameters.
struct Hazard {
  Expression when;
  std::string why;
  bool is_waivable = true;  // the user may accept it, as it spares the main routine
};

struct BufferArgument {
  std::size_t index;
};
struct ScalarArgument {
  std::string name;
};
struct LocalArgument {
  Expression bytes;
};
using Argument =
    std::variant<Expression, BufferArgument, ScalarArgument, LocalArgument, TypedScalar, Sampler>;

struct Launch {
  std::string kernel;  // an entry point, or a routine of the set's library
  std::vector<Argument> arguments;
  std::vector<Expression> global;
  std::vector<Expression> local;  // empty leaves it to the driver
  std::optional<Expression> when;
};

// The launches in order, `repeat` times over, with the variable `step` counting from 0.
struct Procedure {
  std::vector<Launch> launches;
  std::optional<Expression> repeat;
  Expression local_memory_limit;  // what the device takes, where that is more than it reports
};

struct SourceFiles {
  std::vector<std::string> prelude;  // before the parameters' defines
  std::vector<std::string> sources;  // after them
};

// A define that depends on sizes or parameters.
struct VaryingDefine {
  std::string name;
  std::variant<std::int64_t, Expression> value;
  std::optional<Expression> when;  // it is left undefined unless this holds
};

// One implementation of the family.
struct KernelSet {
  SourceFiles files;
  NamedValues defines;  // those that never vary
  std::vector<VaryingDefine> varying_defines;
  std::string build_options;
  std::vector<Constraint> constraints;
  std::vector<Hazard> hazards;
  Expression local_memory;  // bytes
  Procedure procedure;
  bool calls_library = false;
  bool is_foreign = false;  // its sources are in another project's checkout
};

// Untimed launches that make the inputs or the right answer.
struct Helper {
  SourceFiles files;  // without sources, its kernels are among the kernel set's
  Procedure procedure;
  std::string build_options;
  // It is built with the kernel set's defines and options. The parameters have their defaults, but
  // for `shared_parameters`, which have the candidate's values.
  bool shares_defines = false;
  std::vector<std::size_t> shared_parameters;
};

// Without launches, the default configuration serves as the reference.
struct Reference : Helper {
  Expression reduction_length;  // terms in one output element
  Expression longest_sum;       // of those, the most that any kernel adds one after another
};

// One of the fixed lists that another project's tuner measures, and writes a file for.
struct Stage {
  std::string name;
  std::string kernel;
  std::map<std::string, std::vector<std::int64_t>> values;  // for every parameter
  std::vector<Constraint> constraints;
  std::int64_t fraction = 1;
  std::vector<std::string> order;     // of the parameters in its list, the last changing fastest
  std::vector<std::string> reported;  // the parameters that its file lists
  std::optional<std::size_t> launch;  // the one launch that it times, if not all
};

// The tuner of a foreign kernel set.
struct ForeignTuner {
  std::string suffix;                  // of its program's name
  std::vector<std::string> arguments;  // its arg_* keys, in order
  std::vector<Stage> stages;
};

// What is fixed while configurations are compared.
struct Problem {
  Precision precision = Precision::kSingle;
  NamedValues sizes;
  NamedValues borrowed;  // all parameters of the families that this one borrows from
  DeviceFacts device = {};
};

// A size that follows from the others unless it is given, such as a leading dimension.
struct DerivedSize {
  std::string name;
  std::size_t variable = 0;  // its place in the family's scope
  Expression value;
};

// One of several problems to tune for.
struct WeightedProblem {
  NamedValues sizes;  // all of Family::sizes, and the derived ones that were given
  double calls = 1;
  std::optional<Precision> precision;  // none for every precision
};

struct Family {
  std::string name;
  std::string summary;
  std::filesystem::path file;  // of the description; empty if built in
  std::string text;            // of the description

  std::vector<Precision> precisions;
  std::vector<Parameter> parameters;  // sorted by name
  std::vector<Constraint> constraints;
  std::map<std::string, std::vector<std::string>> borrows;  // family -> names used in expressions

  std::vector<std::string> device_facts;  // the variables that stand for those that it uses

  NamedValues sizes;
  std::vector<NamedValues> race_sizes;     // beside `sizes`
  std::vector<DerivedSize> derived_sizes;  // each after those that it uses
  std::vector<WeightedProblem> problems;   // to tune for unless the user names others
  std::vector<BufferSpec> buffers;
  std::map<std::string, std::complex<double>> scalars;  // in the precision's type
  std::map<std::string, TypedScalar> typed_scalars;
  bool states_work = true;  // else `work` only tells how the problem grows with its sizes
  Expression work;
  bool work_is_flops = false;  // else bytes
  std::string cost;            // a formula for the lookup, which alone knows `compute_units`

  // The one parameter is the size from which a second method takes over from a first.
  bool is_threshold = false;
  std::size_t variants_per_program = 1;

  // Limits of the search, for a command line that gives none.
  std::optional<double> budget_s;
  std::optional<std::int64_t> budget_evaluations;
  std::vector<std::string> notes;  // what a T1 file asks for and does not get

  Helper setup;
  Reference reference;
  std::map<std::string, KernelSet> kernel_sets;
  std::optional<ForeignTuner> foreign_tuner;

  // Parameters first, in order, and `step` last.
  Scope scope;

  std::vector<std::string> parameter_names() const;
  Configuration fallback() const;
  std::span<const Stage> stages() const;
  // In this family's order, with the fallback for a parameter that `values` lacks.
  Configuration configuration_from(const NamedValues& values) const;
  // Of `sizes`, then of the derived ones.
  std::vector<std::string> size_names() const;
  // `sizes`, with those given in their place. Throws an Error for a wrong name or value.
  NamedValues sizes_with(const NamedValues& given) const;
  // The problem's sizes and all derived ones.
  NamedValues all_sizes(const Problem& problem) const;
  // Whether the expression's value may differ between configurations.
  bool varies(const Expression& expression) const;
  // A value for each variable of `scope`.
  std::vector<std::int64_t> bind(const Configuration& configuration, const Problem& problem) const;
  // The first hazard of the kernel set that applies, or null.
  const Hazard* find_hazard(const std::string& kernel_set, const Configuration& configuration,
                            Precision precision, bool waives = false) const;
};

}  // namespace hone
