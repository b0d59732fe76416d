// A sandbox or a security policy may forbid a process to run code that it has written.
#pragma once

namespace lanewise::compiler {

/// Asks the kernel each time, since a program may enter its sandbox at any moment. The first "no" is said on standard
/// error, and stands from then on.
bool mayRunMachineCode();

}  // namespace lanewise::compiler
