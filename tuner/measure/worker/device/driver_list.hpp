#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace hone {

// The loader skips a driver that fails to load, without a word. If it found fewer platforms than
// its list has drivers, this loads each again and says why it fails, in a sentence. Windows keeps
// its list in the registry and macOS has none, so there nothing is found.
std::vector<std::string> explain_missing_drivers(std::size_t platforms_found);

}  // namespace hone
