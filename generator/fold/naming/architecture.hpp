#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hone {

// Every architecture, such as "SM8.6", that was sold under this whole NVIDIA model name: none for
// an unknown model, and several for an ambiguous one.
std::vector<std::string> nvidia_architectures(std::string_view model);

}  // namespace hone
