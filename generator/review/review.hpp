#pragma once

#include <string>

namespace hone {

// Prints as Markdown how the working tree's results and headers differ from those where it left
// `base`, or the main branch if that is empty. What it finds does not change the exit status.
int review_command(const std::string& base);

}  // namespace hone
