#pragma once

#include <CL/opencl.hpp>

#include <string>

#include "blur_tuning.hpp"

namespace blur {

// The device as `hone devices` names it, which is how its row is filed. The lookup itself evens
// out vendors' long and short names.
inline hone::database::Device identify(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  hone::database::Device identity{device.getInfo<CL_DEVICE_VENDOR>(), "default", "",
                                  device.getInfo<CL_DEVICE_NAME>()};
  if (type == CL_DEVICE_TYPE_CPU) identity.type = "CPU";
  if (type == CL_DEVICE_TYPE_GPU) identity.type = "GPU";
  if (type == CL_DEVICE_TYPE_ACCELERATOR) identity.type = "accelerator";

  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
    identity.architecture =
        "SM" + std::to_string(device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>()) + "." +
        std::to_string(device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
  } else if (extensions.find("cl_amd_device_attribute_query") != std::string::npos) {
    // AMD's drivers give the chip as the name, and the card as the board's name.
    const std::string chip = identity.name;
    identity.architecture = chip == "gfx803" ? "Fiji" : chip == "gfx900" ? "Vega" : chip;
    device.getInfo(CL_DEVICE_BOARD_NAME_AMD, &identity.name);
    if (identity.name.empty()) identity.name = chip;
  } else if (identity.vendor == "QUALCOMM" && identity.type == "GPU") {
    identity.architecture = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  }

  const std::string pocl_prefix = "pthread-";
  if (identity.name.rfind(pocl_prefix, 0) == 0) identity.name.erase(0, pocl_prefix.size());
  return identity;
}

}  // namespace blur
