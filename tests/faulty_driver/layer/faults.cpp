#include "tests/faulty_driver/layer/faults.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "src/base/random.hpp"

namespace hone::test {
namespace {

[[noreturn]] void give_up(const std::string& reason) {
  std::fprintf(stderr, "faulty driver: %s\n", reason.c_str());
  std::abort();
}

std::string in_folder(const std::string& name) {
  const char* folder = std::getenv("FAULTY_FOLDER");
  if (folder == nullptr) give_up("FAULTY_FOLDER is not set");
  return std::string(folder) + "/" + name;
}

// Returns the file's length after these bytes, whatever other processes append.
std::int64_t append(const std::string& name, const std::string& bytes) {
  const int file = open(in_folder(name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (write(file, bytes.data(), bytes.size()) < 0) give_up("cannot write " + in_folder(name));
  const std::int64_t length = lseek(file, 0, SEEK_CUR);
  close(file);
  return length;
}

// FNV-1a, so that a seed hits the same programs everywhere.
std::uint64_t hash_of(const std::string& text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

std::string save_source(const std::string& source) {
  std::string name = std::to_string(hash_of(source)) + ".cl";
  if (!std::filesystem::exists(in_folder(name))) {
    const std::string staged = in_folder(name + "." + std::to_string(gettid()));
    std::ofstream(staged) << source;
    std::filesystem::rename(staged, in_folder(name));
  }
  return name;
}

std::int64_t nanoseconds_now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <typename Enum, typename Names>
Enum named(const Names& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) give_up("unknown fault or moment '" + name + "'");
  return static_cast<Enum>(found - names.begin());
}

struct CountedRule {
  Rule rule;
  std::string count_file;
};

std::vector<CountedRule> read_rules() {
  std::vector<CountedRule> rules;
  while (const char* text = std::getenv(("FAULTY_RULE_" + std::to_string(rules.size())).c_str())) {
    std::istringstream words(text);
    std::string fault;
    std::string moment;
    Rule rule;
    words >> fault >> moment >> rule.value >> rule.times >> rule.after >> rule.seed >> rule.from >>
        rule.to;
    if (words.get() != ':') give_up(std::string("cannot read the rule '") + text + "'");
    std::getline(words, rule.containing, '\0');
    rule.fault = named<Fault>(kFaultNames, fault);
    rule.moment = named<Moment>(kMomentNames, moment);
    rules.push_back({rule, std::to_string(hash_of(text)) + ".count"});
  }
  return rules;
}

// Never destroyed, since the driver is still called while the process exits.
const std::vector<CountedRule>& all_rules() {
  static const auto* const kRules = new std::vector(read_rules());
  return *kRules;
}

bool matches(const Rule& rule, const std::string& source) {
  if (source.find(rule.containing) == std::string::npos) return false;
  const double place = Random(Random(rule.seed).next() ^ hash_of(source)).uniform();
  return rule.from <= place && place < rule.to;
}

void log_fault(const Rule& rule, const std::string& source) {
  const std::string fault(kFaultNames.at(static_cast<std::size_t>(rule.fault)));
  const std::string moment(kMomentNames.at(static_cast<std::size_t>(rule.moment)));
  const LoggedCall call("fault", fault + " " + moment, source);
}

void crash() {
  // No core file, and no handler of a compiler or sanitizer.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

// A worker's parent is the same program. Any other parent is the test or its shell, and is spared.
void kill_run() {
  const pid_t parent = getppid();
  std::error_code ignored;
  const std::string program = "/proc/" + std::to_string(parent) + "/exe";
  if (std::filesystem::equivalent(program, "/proc/self/exe", ignored)) kill(parent, SIGKILL);
  std::raise(SIGKILL);
}

void print_noise() {
  for (std::FILE* stream : {stdout, stderr}) {
    std::fputs("{\"faulty driver\": noise\nand half a line", stream);
    std::fflush(stream);
  }
}

}  // namespace

LoggedCall::LoggedCall(const char* kind, std::string detail, const std::string& source)
    : kind_(kind),
      detail_(std::move(detail)),
      source_file_(save_source(source)),
      start_(nanoseconds_now()) {
  std::ranges::replace_if(
      detail_, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  write(0);
}

LoggedCall::~LoggedCall() {
  write(nanoseconds_now());
}

void LoggedCall::write(std::int64_t end) const {
  std::ostringstream line;
  line << getpid() << '\t' << kind_ << '\t' << start_ << '\t' << end << '\t' << detail_ << '\t'
       << source_file_ << '\n';
  append("log", line.str());
}

std::vector<Rule> striking(Moment moment, const std::string& source) {
  std::vector<Rule> rules;
  for (const auto& [rule, count_file] : all_rules()) {
    if (rule.fault == Fault::kGroupLimit || rule.fault == Fault::kUnderstatedLimit) continue;
    if (rule.moment != moment || !matches(rule, source)) continue;
    const std::int64_t strike = append(count_file, ".") - rule.after;
    if (strike < 1 || (rule.times > 0 && strike > rule.times)) continue;
    log_fault(rule, source);
    rules.push_back(rule);
  }
  return rules;
}

cl_int misbehave(const std::vector<Rule>& rules, cl_int usual_error) {
  cl_int error = CL_SUCCESS;
  for (const Rule& rule : rules) {
    const auto value = static_cast<int>(rule.value);
    while (rule.fault == Fault::kHang) pause();
    if (rule.fault == Fault::kCrash) crash();
    if (rule.fault == Fault::kExit && rule.moment == Moment::kTeardown) std::_Exit(value);
    if (rule.fault == Fault::kExit) std::exit(value);
    if (rule.fault == Fault::kError) error = value != 0 ? value : usual_error;
    if (rule.fault == Fault::kPrint) print_noise();
    if (rule.fault == Fault::kSlow) std::this_thread::sleep_for(std::chrono::milliseconds(value));
    if (rule.fault == Fault::kKillRun) kill_run();
  }
  return error;
}

std::size_t group_limit(Fault fault, const std::string& source, std::size_t limit) {
  for (const CountedRule& counted : all_rules()) {
    if (counted.rule.fault != fault || !matches(counted.rule, source)) continue;
    log_fault(counted.rule, source);
    limit = std::min(limit, static_cast<std::size_t>(counted.rule.value));
  }
  return limit;
}

bool take_place(std::int64_t count) {
  for (std::int64_t place = 0; place < count; ++place) {
    const std::string name = in_folder("place " + std::to_string(place));
    const int file = open(name.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (flock(file, LOCK_EX | LOCK_NB) == 0) return true;
    close(file);
  }
  return false;
}

}  // namespace hone::test
