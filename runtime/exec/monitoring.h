// Where the reports of checking mode go, and the log of devices.
#pragma once

#include "jit/compiler/monitor.h"
#include "runtime/exec/settings.h"

namespace lanewise::exec {

/// The monitor that the settings ask for, or null. Its reports go to standard error, to the log if there is one, and
/// to `listener`.
std::shared_ptr<compiler::Monitor> makeMonitor(const Settings& settings,
                                               std::function<void(const std::string&)> listener = {},
                                               std::shared_ptr<compiler::AddressSpace> addresses = {});

/// Adds a line to the log of devices, if the settings name one.
void logDevice(const Settings& settings);

}  // namespace lanewise::exec
