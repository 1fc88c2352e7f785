#pragma once

#include <optional>

#include "family/run_plan.hpp"
#include "tuner/measure/worker/device/opencl.hpp"

// A system resets a GPU whose launch lasts a few seconds, and a plain reference kernel on a slow
// GPU takes that long. So its work-items are launched a slice at a time, with a global offset.
namespace hone {

// The kernel's program, in a form that cannot tell a slice from the whole launch. None if the
// launch is too small to need it, or has no such form.
std::optional<cl::Program> program_for_slices(const OpenDevice& device, const cl::Kernel& kernel,
                                              const PlannedLaunch& launch);

// Runs the launch to its end, in slices that grow to about a quarter of a second each.
void launch_in_slices(const OpenDevice& device, const cl::Kernel& kernel,
                      const PlannedLaunch& launch);

}  // namespace hone
