// Runs a program in this process's place, or as a child that this process stands in for.
#pragma once

#include <string>
#include <vector>

namespace lanewise::programs {

// As a shell reports them.
constexpr int kCannotRun = 126, kNotFound = 127, kKilled = 128;

// Returns only if that fails: it then says why, and gives kCannotRun or kNotFound.
int becomeProgram(std::vector<std::string> program);

// Gives the wait status. The child gets each signal once, whether that is sent to this process or to its group, and
// job control stops both. From then on this process has its signals blocked, and no open file but standard error.
int runChild(const std::vector<std::string>& program);

// Ends this process by the signal that ended the child.
[[noreturn]] void dieBy(int signal);

}  // namespace lanewise::programs
