// What makes programs take Lanewise, where they would pass over an uncertified driver or a CPU. docs/clients.md lists
// it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lanewise::programs {

// Sets variables for this process and its children, and adds switches to `program`. What the user has chosen stays.
void prepareClient(std::vector<std::string>& program);

// The folder of the libraries that are installed for this command alone.
std::filesystem::path privateLibraries();

}  // namespace lanewise::programs
