#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tests/faulty_driver/rule.hpp"
#include "tests/support/support.hpp"

namespace hone::test {

// A driver that misbehaves on demand. The loader takes it for the only driver, and it passes calls
// on to the real one. Link the target `faulty_driver`, which exists on Linux only.
//
//   FaultyDriver driver;
//   driver.add({Fault::kHang, Moment::kBuild, "#define WGS 64\n"});
//   driver.add({.fault = Fault::kCrash, .times = 1});
//   run({program("hone"), "tune", "xaxpy"}, driver.environment());
//   for (const DriverCall& call : driver.calls("fault")) ...
//
// Rules hit any program, a reference kernel too, unless `containing` tells them apart. Every launch
// is finished before its call returns, so that its end can be logged.
//
// A script can set the variables itself:
//   OCL_ICD_VENDORS     a folder with one .icd file, which holds the path of libfaulty_layer.so
//   FAULTY_REAL_DRIVER  the real driver's library
//   FAULTY_FOLDER       an existing folder, for the log, the sources and the rules' counts
//   FAULTY_RULE_<i>     "<fault> <moment> <value> <times> <after> <seed> <from> <to>:<containing>",
//                       with i from 0 and the names of rule.hpp
//   FAULTY_INFO_<query> "0:<text>", or "<bytes of each>:<number> ...", with the query in decimal
//   FAULTY_REFUSE_<query> set to anything
//   FAULTY_CHEAP        set to anything

struct DriverCall {
  int process = 0;
  // "build", "launch" or "fault".
  std::string kind;
  // Nanoseconds on a clock that all processes share. The end is 0 if the call never returned.
  std::int64_t start = 0;
  std::int64_t end = 0;
  // A build's options, a launch's kernel name, or a fault and its moment, such as "hang build".
  std::string detail;
  std::string source;
};

// What is left empty stays the real device's.
struct Pose {
  cl_device_type type = 0;
  std::string vendor{};
  std::string name{};
  std::string driver_version{};
  std::string opencl_c_version{};
  // The whole list. The real compiler gains nothing by it.
  std::string extensions{};
  // These two are enforced at launch as well.
  std::size_t max_group_size = 0;
  std::vector<std::uint64_t> max_item_sizes{};
  std::uint64_t local_memory_bytes = 0;
  // Major and minor. List cl_nv_device_attribute_query among the extensions.
  std::vector<std::uint64_t> nvidia_capability{};
  // List cl_amd_device_attribute_query among the extensions.
  std::string amd_board_name{};
};

class FaultyDriver {
 public:
  void add(const Rule& rule);

  // Gives `share` of the programs that contain the text one of these rules each, chosen by seed.
  void add_by_seed(std::uint64_t seed, double share, const std::vector<Rule>& rules,
                   const std::string& containing = "");

  // For a next run on a mended driver. The log stays.
  void clear_rules();

  void pose(const Pose& pose);
  // Answers any other device query, with text or with numbers of `bytes` bytes each.
  void answer(cl_device_info query, const std::string& text);
  void answer(cl_device_info query, std::size_t bytes, const std::vector<std::uint64_t>& numbers);
  void refuse(cl_device_info query);

  // Builds without optimisation, and withholds program binaries, for which PoCL compiles every
  // kernel of a program. Cheaper still is a parameter that the kernel never uses: PoCL's cache is
  // keyed by the preprocessed source, so all its values share one compilation.
  void make_cheap();

  // For test::run.
  std::map<std::string, std::string> environment() const;

  // Everything logged so far, or only one kind, in the order of their starts. It leaves out the
  // kernel with which every run of hone checks the timer.
  std::vector<DriverCall> calls(const std::string& kind = "") const;

 private:
  TempFolder folder_;
  std::vector<Rule> rules_;
  std::map<std::string, std::string> settings_;
};

}  // namespace hone::test
