#pragma once

#include <vector>

#include "family/family.hpp"
#include "generator/compat_defaults.hpp"
#include "generator/remarks.hpp"
#include "generator/run.hpp"

namespace hone {

// Runs of one device whose times can be compared, such as the four stages of CLBlast's xgemm tuner.
struct Session {
  std::vector<const Run*> runs;

  const Run& first() const { return *runs.front(); }
  // Each configuration once, where it first appears, with its least time.
  CompatSection timings() const;
};

// With `as_script`, a change of clock also starts a new session.
std::vector<Session> group_sessions(std::vector<const Run*> runs, bool as_script);

// Those that make the device's row: one, or one for each part of the family. The newest complete
// run leads, or with `as_script` the fastest at its sizes.
std::vector<Session> leading_sessions(std::vector<Session> sessions, const Family* description,
                                      bool as_script, Remarks& remarks);

// The first of the fastest.
const CompatSection::value_type& fastest(const CompatSection& timings);

}  // namespace hone
