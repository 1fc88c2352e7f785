// A plug-in that is linked to one copy of CLBlast, and prints which one its call reaches.
#include <clblast_c.h>
#include <dlfcn.h>

#include <cstdio>

extern "C" int make_calls(int /*argc*/, char** /*argv*/) {
  std::printf("%d ", -CLBlastSswap(0, nullptr, 0, 0, nullptr, 0, 0, nullptr, nullptr));
  // The loader looks among a plug-in's own symbols only if it sees that the plug-in is asking.
  return dlsym(RTLD_DEFAULT, "make_calls") != nullptr ? 0 : 1;
}
