#include "runtime/exec/settings.h"

#include <doctest/doctest.h>

#include <fstream>
#include <sstream>

#include "runtime/exec/machine.h"
#include "target/cpu.h"

namespace lanewise::exec {
namespace {

TEST_CASE("unset and blank variables keep their defaults") {
  const Settings settings = readSettings({{"LANEWISE_THREADS", ""}, {"LANEWISE_ISA", " "}});
  CHECK(settings.threads == availableCpus());
  CHECK(settings.compiler.target == &target::host());
  CHECK(settings.compiler.width == 0);
  CHECK(settings.deviceType == DeviceType::Cpu);
  CHECK(settings.conformanceVersion == std::array<uint8_t, 4>{});
}

TEST_CASE("each variable sets its field, whatever white space surrounds the value") {
  const Settings settings = readSettings({{"LANEWISE_THREADS", "7\r"},
                                          {"LANEWISE_ISA", "\tbaseline"},
                                          {"LANEWISE_WIDTH", "16"},
                                          {"LANEWISE_TRACE", "asm"},
                                          {"LANEWISE_VERIFY", "1"},
                                          {"LANEWISE_DEVICE_TYPE", "discrete"},
                                          {"LANEWISE_CONFORMANCE", "1.3.10.0"}});
  CHECK(settings.threads == 7);
  CHECK(settings.compiler.target == target::find("baseline"));
  CHECK(settings.compiler.width == 16);
  CHECK(settings.compiler.traced == "asm");
  CHECK(settings.compiler.verify);
  CHECK(settings.warnings.empty());
  CHECK(settings.deviceType == DeviceType::Discrete);
  CHECK(settings.conformanceVersion == std::array<uint8_t, 4>{1, 3, 10, 0});
}

TEST_CASE("an instruction set that the CPU lacks is never chosen") {
  const std::string newest(target::levels().back().name);
  CHECK(readSettings(Environment{{"LANEWISE_ISA", newest.c_str()}}).compiler.target == &target::host());
}

TEST_CASE("a bad value keeps the default, with a warning that names the variable and the value") {
  const std::pair<const char*, const char*> bad[] = {
      {"LANEWISE_THREADS", "0"},          {"LANEWISE_THREADS", "-1"},
      {"LANEWISE_THREADS", "4x"},         {"LANEWISE_THREADS", "99999999999"},
      {"LANEWISE_WIDTH", "24"},           {"LANEWISE_ISA", "newest"},
      {"LANEWISE_CONFORMANCE", "1.3"},    {"LANEWISE_CONFORMANCE", "1.3.256.0"},
      {"LANEWISE_CONFORMANCE", "1.3.0."}, {"LANEWISE_TIMEOUT", "-2"},
      {"LANEWISE_TRACE", "assembly"}};
  for (const auto& variable : bad) {
    const Settings settings = readSettings(Environment{variable});
    REQUIRE(settings.warnings.size() == 1);
    CHECK(settings.warnings[0].starts_with(std::string(variable.first) + "=" + variable.second +
                                           " is ignored: it takes"));
    CHECK(settings.threads == availableCpus());
    CHECK(settings.compiler.width == 0);
    CHECK(settings.timeout == 0);
    CHECK(settings.conformanceVersion == std::array<uint8_t, 4>{});
  }
}

TEST_CASE("a mistyped name gets a warning, and the other variables still count") {
  const Settings settings = readSettings({{"LANEWISE_THREDS", "3"},
                                          {"lanewise_isa", "baseline"},
                                          {"LANEWISE_WIDTH", "16"},
                                          {"LANEWISER", "1"},
                                          {"PATH", "/"}});
  REQUIRE(settings.warnings.size() == 2);
  CHECK(settings.warnings[0].starts_with("LANEWISE_THREDS is ignored: there is no such setting"));
  CHECK(settings.warnings[1].starts_with("lanewise_isa is ignored"));
  CHECK(settings.compiler.width == 16);
}

TEST_CASE("the manual holds the help text") {
  std::stringstream page;
  page << std::ifstream(LANEWISE_DOCS "/settings.md").rdbuf();
  // One page serves all families, and lists the levels of each apart.
  const std::string levels = target::kLevelNames;
  std::string help = settingsHelp();
  help.replace(help.find(levels), levels.size(), "a level of the CPU's family");
  CHECK_MESSAGE(page.str().find(help) != std::string::npos, help);
  CHECK(page.str().find(levels) != std::string::npos);
}

TEST_CASE("the device type auto is a CPU only where Mesa is asked for software rendering") {
  const auto typeWith = [](const char* value) {
    return readSettings({{"LANEWISE_DEVICE_TYPE", "auto"}, {"LIBGL_ALWAYS_SOFTWARE", value}}).deviceType;
  };
  for (const char* value : {"1", "True"}) CHECK(typeWith(value) == DeviceType::Cpu);
  for (const char* value : {"0", "false", ""}) CHECK(typeWith(value) == DeviceType::Integrated);
}

}  // namespace
}  // namespace lanewise::exec
