#include "command/calls/functions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>

namespace lanewise::calls {

using Table = std::array<PFN_vkVoidFunction, sizeof(Functions) / sizeof(PFN_vkVoidFunction)>;

std::string_view resolveAlias(std::string_view alias) {
  static const auto names = [] {
    std::unordered_map<std::string_view, std::string_view> all;
    for (const FunctionName& row : functionNames()) all[row.alias] = row.name;
    return all;
  }();
  const auto found = names.find(alias);
  return found == names.end() ? std::string_view() : found->second;
}

Functions loadFunctions(const std::function<PFN_vkVoidFunction(const char*)>& find) {
  Table table{};
  for (const FunctionName& row : functionNames()) {
    PFN_vkVoidFunction& function = table[row.offset / sizeof(function)];
    if (function == nullptr) function = find(row.alias);
  }
  return std::bit_cast<Functions>(table);
}

bool has(const Functions& functions, std::string_view name) {
  const auto row = std::ranges::find(functionNames(), name, &FunctionName::name);
  return row != functionNames().end() && std::bit_cast<Table>(functions)[row->offset / sizeof(PFN_vkVoidFunction)];
}

}  // namespace lanewise::calls
