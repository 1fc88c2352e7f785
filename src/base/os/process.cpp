#include "base/os/process.hpp"

namespace hone::os {

Finished run(const std::vector<std::string>& command, Process::Errors errors) {
  Process process(command, errors);
  process.close_input();
  Finished finished;
  for (std::string bytes; !(bytes = process.read()).empty();) finished.output += bytes;
  finished.status = process.wait();
  return finished;
}

}  // namespace hone::os
