// usage: preload_host PLUGIN WORD...
#include <dlfcn.h>

// Twice, so that the second time finds whatever the first has left behind.
int main(int argc, char** argv) {
  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) return 1;
    const auto make_calls = reinterpret_cast<int (*)(int, char**)>(dlsym(plugin, "make_calls"));
    if (make_calls(argc - 1, argv + 1) != 0) return 1;
    dlclose(plugin);
  }
}
