#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "base/error.hpp"
#include "base/mailbox.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

// Narrow strings are UTF-8 throughout, argv and getenv included: cmake/windows.manifest says so.
namespace hone::os {
namespace {

constexpr UINT kKilledStatus = 128 + 9;
constexpr DWORD kLongestPath = 32768;
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::atomic<int> stop_request = 0;

// Before main, so that output has the same bytes as on other systems.
[[maybe_unused]] const bool kStreamsAreBinary = [] {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  return true;
}();

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

HANDLE native(std::intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);
}

std::string last_error() {
  return std::string(trim(std::system_category().message(static_cast<int>(GetLastError()))));
}

std::wstring wide(const std::string& text) {
  const auto size = static_cast<int>(text.size());
  std::wstring result(text.size(), L'\0');
  const int count = MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size);
  result.resize(static_cast<std::size_t>(count));
  return result;
}

HANDLE open_file(const std::filesystem::path& path, DWORD access, DWORD disposition) {
  return CreateFileW(path.c_str(), access, kShareAll, nullptr, disposition, FILE_ATTRIBUTE_NORMAL,
                     nullptr);
}

bool write_all(HANDLE handle, std::string_view bytes, bool at_end = false) {
  while (!bytes.empty()) {
    OVERLAPPED end{};
    end.Offset = end.OffsetHigh = MAXDWORD;
    const auto size = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1 << 24));
    DWORD count = 0;
    if (!WriteFile(handle, bytes.data(), size, &count, at_end ? &end : nullptr)) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

std::string read_some(HANDLE pipe) {
  std::array<char, 16384> block;
  // A write of nothing wakes the reader too, and is not the end.
  for (DWORD count = 0; ReadFile(pipe, block.data(), DWORD{block.size()}, &count, nullptr);) {
    if (count > 0) return {block.data(), count};
  }
  return {};
}

[[noreturn]] void fail_to_write(const std::filesystem::path& path) {
  const std::string cause = last_error();
  throw Error("cannot write {}: {}", path.string(), cause);
}

[[noreturn]] void fail_to_start(const std::string& program) {
  throw Error("cannot start {}: {}", program, last_error());
}

struct Pipe {
  Handle read;
  Handle write;
};

Pipe make_pipe() {
  HANDLE read = nullptr;
  HANDLE write = nullptr;
  if (!CreatePipe(&read, &write, nullptr, 1 << 16)) {
    throw Error("cannot make a pipe: {}", last_error());
  }
  return {Handle(read), Handle(write)};
}

// Null if `handle` is not open.
Handle duplicate(HANDLE handle, bool inheritable) {
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) return nullptr;
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, inheritable,
                  DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

// For the C runtime's parser, to which backslashes are special only before a quote.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"*?'") == std::string::npos) return word;
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

// Left to itself, Windows would prefer a git.exe in the current folder to the one on PATH.
std::wstring find_program(const std::string& name) {
  std::filesystem::path program = wide(name);
  if (program.has_parent_path()) program = std::filesystem::absolute(program);
  const wchar_t* folders = _wgetenv(L"PATH");
  std::wstring found(kLongestPath, L'\0');
  found.resize(SearchPathW(folders, program.c_str(), L".exe", kLongestPath, found.data(), nullptr));
  if (found.empty()) fail_to_start(name);
  return found;
}

// The child inherits these three handles and no others, or one worker would keep another's pipes
// open.
PROCESS_INFORMATION start_suspended(const std::vector<std::string>& command,
                                    std::array<HANDLE, 3> streams) {
  const std::wstring program = find_program(command[0]);
  std::vector<std::string> words(command.size());
  std::ranges::transform(command, words.begin(), quoted_argument);
  std::wstring line = wide(join(words, " "));

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> storage(size);
  STARTUPINFOEXW startup{};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage.data());
  if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
    fail_to_start(command[0]);
  }
  const std::shared_ptr<void> cleanup(startup.lpAttributeList, DeleteProcThreadAttributeList);
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];
  PROCESS_INFORMATION child{};
  if (!UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                 streams.data(), sizeof streams, nullptr, nullptr) ||
      !CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                      CREATE_SUSPENDED | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr,
                      &startup.StartupInfo, &child)) {
    fail_to_start(command[0]);
  }
  return child;
}

// Everything in the job ends when its handle closes, however this process ends.
Handle make_job() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  if (!job || !SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                       sizeof limits)) {
    throw Error("cannot make a job object: {}", last_error());
  }
  return job;
}

int status_of(DWORD exit_code) {
  switch (exit_code) {
    case EXCEPTION_ACCESS_VIOLATION:
    case EXCEPTION_STACK_OVERFLOW:
      return 128 + SIGSEGV;
    case EXCEPTION_ILLEGAL_INSTRUCTION:
      return 128 + SIGILL;
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
      return 128 + SIGFPE;
    case CONTROL_C_EXIT:
      return 128 + SIGINT;
    default:
      return static_cast<int>(exit_code);
  }
}

BOOL WINAPI note_stop_request(DWORD event) {
  stop_request = event == CTRL_C_EVENT ? SIGINT : SIGTERM;
  // When the window closes, the process ends as soon as this returns; the run needs time to save.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

File::File(std::filesystem::path path)
    : path_(std::move(path)),
      handle_(reinterpret_cast<std::intptr_t>(open_file(path_, GENERIC_WRITE, OPEN_ALWAYS))) {
  if (native(handle_) == INVALID_HANDLE_VALUE) fail_to_write(path_);
}

File::~File() {
  CloseHandle(native(handle_));
}

void File::append(std::string_view bytes) {
  if (!write_all(native(handle_), bytes, true)) fail_to_write(path_);
}

void File::truncate(std::uint64_t size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  if (!SetFileInformationByHandle(native(handle_), FileEndOfFileInfo, &end, sizeof end)) {
    fail_to_write(path_);
  }
}

void File::sync() {
  if (!FlushFileBuffers(native(handle_))) fail_to_write(path_);
}

FileLock::FileLock(const std::filesystem::path& path)
    : handle_(reinterpret_cast<std::intptr_t>(open_file(path, GENERIC_READ, OPEN_ALWAYS))) {
  if (native(handle_) == INVALID_HANDLE_VALUE) fail_to_write(path);
}

FileLock::~FileLock() {
  CloseHandle(native(handle_));
}

bool FileLock::try_lock() {
  // Locks here keep others from the bytes that they cover, so this one lies far past the end.
  OVERLAPPED place{};
  place.OffsetHigh = 1U << 30;
  return LockFileEx(native(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                    &place) ||
         GetLastError() != ERROR_LOCK_VIOLATION;
}

struct Process::Handles {
  Handle job = make_job();
  Handle process;
  Handle input;
  Handle output;
};

Process::Process(const std::vector<std::string>& command, Errors errors)
    : handles_(std::make_unique<Handles>()) {
  Pipe input = make_pipe();
  Pipe output = make_pipe();
  Handle its_errors;
  if (errors == Errors::kToOutput) its_errors = duplicate(output.write.get(), true);
  if (errors == Errors::kInherit) its_errors = duplicate(GetStdHandle(STD_ERROR_HANDLE), true);
  if (!its_errors) {
    its_errors = duplicate(Handle(open_file("NUL", GENERIC_WRITE, OPEN_EXISTING)).get(), true);
  }
  const PROCESS_INFORMATION child =
      start_suspended(command, {duplicate(input.read.get(), true).get(),
                                duplicate(output.write.get(), true).get(), its_errors.get()});
  const Handle thread(child.hThread);
  handles_->process.reset(child.hProcess);
  if (!AssignProcessToJobObject(handles_->job.get(), child.hProcess)) {
    const std::string cause = last_error();
    TerminateProcess(child.hProcess, kKilledStatus);
    throw Error("cannot start {}: {}", command[0], cause);
  }
  ResumeThread(thread.get());
  handles_->input = std::move(input.write);
  handles_->output = std::move(output.read);
}

Process::~Process() {
  kill();
  close_input();
  wait();
}

bool Process::write(std::string_view bytes) {
  return write_all(handles_->input.get(), bytes);
}

void Process::close_input() {
  handles_->input.reset();
}

std::string Process::read() {
  return read_some(handles_->output.get());
}

void Process::kill() {
  TerminateJobObject(handles_->job.get(), kKilledStatus);
}

int Process::wait() {
  WaitForSingleObject(handles_->process.get(), INFINITE);
  DWORD exit_code = 0;
  GetExitCodeProcess(handles_->process.get(), &exit_code);
  return status_of(exit_code);
}

ParentChannel::ParentChannel() {
  Handle input = duplicate(GetStdHandle(STD_INPUT_HANDLE), false);
  Handle output = duplicate(GetStdHandle(STD_OUTPUT_HANDLE), false);
  output_ = reinterpret_cast<std::intptr_t>(output.release());
  // Ctrl-C reaches every process of the console, but the parent decides what to do.
  catch_stop_signals();
  // A crash must end the process, not wait for somebody to close a dialogue.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  // In a console program these also replace the standard handles.
  _dup2(_open("NUL", _O_RDONLY), _fileno(stdin));
  _dup2(_fileno(stderr), _fileno(stdout));
  std::thread([input = std::move(input), lines = lines_] {
    for_each_line([&] { return read_some(input.get()); },
                  [&](std::string line) { lines->put(std::move(line)); });
    // Not ExitProcess, which would wait for a hung driver to unload.
    TerminateProcess(GetCurrentProcess(), kKilledStatus);
  }).detach();
}

void ParentChannel::send(std::string_view bytes) const {
  write_all(native(output_), bytes);
}

std::filesystem::path own_program() {
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  return path;
}

std::size_t core_count() {
  return std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t memory_bytes() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  GlobalMemoryStatusEx(&memory);
  return memory.ullTotalPhys;
}

std::optional<std::size_t> error_terminal_width() {
  const HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  // A console that takes no escape sequences gets plain lines, as a file does.
  if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen) ||
      !SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

void catch_stop_signals() {
  SetConsoleCtrlHandler(note_stop_request, TRUE);
}

int stop_signal() {
  return stop_request;
}

void set_environment(const std::string& name, const std::string& value) {
  _wputenv_s(wide(name).c_str(), wide(value).c_str());
}

SharedLibrary::SharedLibrary(const std::string& name_or_path)
    : handle_(LoadLibraryW(std::filesystem::path(wide(name_or_path)).make_preferred().c_str())) {
  if (handle_ == nullptr) throw Error("{}: {}", name_or_path, last_error());
}

std::filesystem::path file_of_code(const void* function) {
  constexpr DWORD kFlags =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE library = nullptr;
  if (GetModuleHandleExW(kFlags, static_cast<LPCWSTR>(function), &library) == 0) return {};
  std::wstring path(kLongestPath, L'\0');
  path.resize(GetModuleFileNameW(library, path.data(), kLongestPath));
  return path;
}

void* SharedLibrary::symbol(const std::string& name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name.c_str()));
}

std::vector<std::string> SharedLibrary::file_names(const std::string& stem) {
  return {stem + ".dll", "lib" + stem + ".dll"};
}

}  // namespace hone::os
