#include "hone.h"

#include <array>
#include <cstdio>
#include <span>

#include "runtime/runtime.hpp"

using hone::runtime::Argument, hone::runtime::Tuning;

struct hone_kernel : hone::runtime::Kernel {
  using Kernel::Kernel;
};

namespace {

// An array, so that reporting a failure cannot fail too.
thread_local std::array<char, 4096> last_error;

template <typename Action>
cl_int status_of(Action action) {
  const auto failure = [](const char* message, cl_int status) {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
  };
  try {
    action();
    return CL_SUCCESS;
  } catch (const hone::runtime::Error& error) {
    return failure(error.what(), error.status());
  } catch (const std::exception& error) {
    return failure(error.what(), CL_INVALID_VALUE);
  } catch (...) {
    return failure("an unknown exception was thrown", CL_INVALID_VALUE);
  }
}

template <typename Value>
Value* given(Value* pointer, const std::string& name) {
  if (pointer == nullptr) throw std::invalid_argument(name + " is NULL");
  return pointer;
}

std::vector<Argument> arguments_from(const hone_argument* list, std::size_t count) {
  std::vector<Argument> arguments;
  arguments.reserve(count);
  for (const hone_argument& one : std::span(count > 0 ? given(list, "the list") : list, count)) {
    const char* name = given(one.name, "a name");
    arguments.push_back(one.kind == HONE_INTEGER  ? Argument(name, one.integer)
                        : one.kind == HONE_BUFFER ? Argument(name, one.buffer)
                                                  : Argument(name, {one.real, one.imaginary}));
  }
  return arguments;
}

hone_tuning view_of(const Tuning& tuning) {
  return {tuning.seconds, tuning.tried, tuning.best_ms, tuning.file.c_str()};
}

}  // namespace

const char* hone_error() {
  return last_error.data();
}

cl_int hone_open(cl_command_queue queue, const char* family, int precision, const char* results,
                 hone_kernel** kernel) {
  return status_of([&] {
    *given(kernel, "kernel") = nullptr;
    *kernel = new hone_kernel(given(queue, "queue"), given(family, "family"),
                              static_cast<hone::database::Precision>(precision),
                              {.results = results != nullptr ? results : ""});
  });
}

void hone_close(hone_kernel* kernel) {
  delete kernel;
  // Else they would keep the application's context alive.
  status_of(hone::runtime::release_programs);
}

cl_int hone_run(hone_kernel* kernel, const hone_argument* arguments, size_t count,
                cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return status_of([&] {
    if (wait_count > 0) given(wait_list, "wait_list");
    given(kernel, "kernel")
        ->run(arguments_from(arguments, count), {{wait_list, wait_list + wait_count}, event});
  });
}

cl_int hone_get_row(hone_kernel* kernel, const hone_argument* sizes, size_t count, hone_row* row) {
  return status_of([&] {
    const hone::runtime::Row& found = given(kernel, "kernel")->row(arguments_from(sizes, count));
    *given(row, "row") = {found.text.c_str(), found.origin.c_str()};
  });
}

cl_int hone_tune(hone_kernel* kernel, const hone_argument* sizes, size_t count, double seconds,
                 hone_progress progress, void* user_data, hone_tuning* tuning) {
  const auto report = [&](const Tuning& so_far) {
    const hone_tuning view = view_of(so_far);
    return progress == nullptr || progress(&view, user_data) != 0;
  };
  return status_of([&] {
    thread_local Tuning last;
    last = given(kernel, "kernel")->tune(arguments_from(sizes, count), seconds, report);
    if (tuning != nullptr) *tuning = view_of(last);
  });
}
