// GCC 12 gives a path's string() as UTF-8, but makes a path from a string with mbrtowc, and
// msvcrt.dll has no UTF-8 locale. For that compiler, the linker sends those calls here.
#ifdef HONE_WRAPS_MBRTOWC
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <cwchar>

// A character of two UTF-16 units takes two calls: one for three of its bytes, one for the last.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t size,
                                      std::mbstate_t* state) {
  if (bytes == nullptr) return 0;
  std::array<wchar_t, 2> units{};
  if (state != nullptr) std::memcpy(units.data(), state, sizeof(wchar_t));
  std::size_t length = 1;
  if (units[0] == 0) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    length = std::min<std::size_t>(size, lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4);
    const int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes,
                                          static_cast<int>(length), units.data(), 2);
    if (count == 0) return static_cast<std::size_t>(-1);
    if (count == 2) length = 3;
  }
  if (state != nullptr) std::memcpy(state, &units[1], sizeof(wchar_t));
  if (unit != nullptr) *unit = units[0];
  return units[0] == 0 ? 0 : length;
}
#endif
