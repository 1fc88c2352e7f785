#pragma once

#include <string>
#include <vector>

namespace hone {

struct EmbedArguments {
  std::vector<std::string> specs;
  std::string name_space;
  std::string out;
};

// Writes a header whose files() holds the descriptions and their sources, for Hone::runtime. A
// header that would not change keeps its time stamp.
int embed_command(const EmbedArguments& arguments);

}  // namespace hone
