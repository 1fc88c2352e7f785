#pragma once

#include <span>
#include <string_view>

namespace hone {

// The word that may stand before a model's name. Models of kNone match only without any.
enum class NvidiaBrand { kNone, kGeforce, kQuadro, kDataCentre, kJetson };

struct NvidiaModels {
  int capability;  // 86 for 8.6
  NvidiaBrand brand;
  // Lower case, with blanks only between models; "a{1,2}" stands for a1 and a2.
  std::string_view names;
};

// A model sold with several chips stands under each of their capabilities.
std::span<const NvidiaModels> nvidia_models();

}  // namespace hone
