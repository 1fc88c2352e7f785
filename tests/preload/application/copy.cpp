// Stands for a copy of CLBlast whose functions call nothing through the loader.
#include <clblast_c.h>

CLBlastStatusCode CLBlastSswap(size_t, cl_mem, size_t, size_t, cl_mem, size_t, size_t,
                               cl_command_queue*, cl_event*) {
  return static_cast<CLBlastStatusCode>(-COPY);
}
