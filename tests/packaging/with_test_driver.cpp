// usage: with_test_driver PROGRAM ARGUMENT...
// Runs a script with the one OpenCL driver that the other tests see.
#include <cstdio>

#include "base/os/process.hpp"

int main(int argc, char** argv) {
  const hone::os::Finished finished = hone::os::run({argv + 1, argv + argc});
  std::fputs(finished.output.c_str(), stdout);
  return finished.status;
}
