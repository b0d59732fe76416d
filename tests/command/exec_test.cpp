#include <doctest/doctest.h>

#include <csignal>

#include "tests/command/command.h"
#include "tests/support/environment.h"

namespace lanewise::tests {
namespace {

constexpr const char* kNoDevice = "created no Lanewise device";

// Runs shell lines in a session of their own, where `lanewise` is the command.
Output shell(const std::string& lines) {
  const Scratch scratch;
  scratch.write("a.amber", kDoubling);
  scratch.write("chromium", "#!/bin/sh\necho \"[$*] $LANEWISE_DEVICE_TYPE\"\n");
  scratch.write("lines", "PATH=$(dirname '" LANEWISE_COMMAND "'):$PATH; chmod +x chromium\n" + lines);
  return scratch.lanewise("exec --driver lavapipe -- timeout -s KILL 60 setsid -w bash lines");
}

TEST_CASE("exec sets what programs need to take Lanewise, but not over the user's choice or for another driver") {
  const std::string show =
      " -- sh -c 'echo \"[$LANEWISE_CONFORMANCE $LANEWISE_DEVICE_TYPE $GGML_VK_VISIBLE_DEVICES]\"'";
  CHECK_PRINTS(shell("lanewise exec" + show), "[1.3.0.0 auto 0]");
  CHECK_PRINTS(
      shell("LANEWISE_CONFORMANCE=0.0.0.0 LANEWISE_DEVICE_TYPE=cpu GGML_VK_VISIBLE_DEVICES= lanewise exec" + show),
      "[0.0.0.0 cpu ]");
  CHECK(shell("lanewise exec --driver lavapipe" + show).text == "[  ]\n");
}

TEST_CASE("Under exec the device is a GPU, but for a process that asks for software rendering") {
  const std::string describe = " lanewise compare a.amber --against lanewise --json a.json; cat a.json";
  CHECK_PRINTS(shell("lanewise exec -- env -u LIBGL_ALWAYS_SOFTWARE" + describe), R"("type": "integrated GPU")");
  CHECK_PRINTS(shell("lanewise exec -- env LIBGL_ALWAYS_SOFTWARE=1" + describe), R"("type": "CPU")");
  CHECK_PRINTS(shell(describe), R"("type": "CPU")");
}

TEST_CASE("exec has Chromium draw with Vulkan, unless its switches say otherwise") {
  CHECK_PRINTS(shell("lanewise exec -- ./chromium page"),
               "[--enable-gpu --use-angle=vulkan --enable-features=Vulkan page] integrated");
  CHECK_PRINTS(shell("lanewise exec -- ./chromium --enable-features=A,B"), "vulkan --enable-features=A,B,Vulkan]");
  CHECK_PRINTS(shell("lanewise exec -- ./chromium --use-angle=gl"), "[--use-angle=gl]");
  CHECK_PRINTS(shell("lanewise exec -- ./chromium --disable-gpu"), "[--disable-gpu]");
}

TEST_CASE("exec says when no process under it has created a Lanewise device") {
  CHECK_PRINTS(shell("lanewise exec -- true >/dev/null"), std::string("lanewise: true ") + kNoDevice);
  CHECK_PRINTS(shell("lanewise exec -- lanewise run a.amber --driver lavapipe"), kNoDevice);
  CHECK_PRINTS(shell("echo old >log; LANEWISE_DEVICE_LOG=log lanewise exec -- true"), kNoDevice);
  CHECK_FALSE(shell("lanewise exec -- sh -c 'lanewise run a.amber; true'").has(kNoDevice));
  CHECK(shell("lanewise exec -- ./absent; echo $?").text ==
        "lanewise: cannot run ./absent: No such file or directory\n127\n");
}

TEST_CASE("exec needs no temporary folder or standard error, and leaves no file") {
  CHECK(shell("TMPDIR=absent lanewise exec -- sh -c 'exit 5'").status == 5);
  CHECK(shell("lanewise exec -- sh -c 'exit 5' 2>&-").status == 5);
  CHECK(shell("mkdir t; TMPDIR=t lanewise exec -- sh -c 'kill $$'; rmdir t").status == 0);
}

TEST_CASE("A program's streams are its own under exec, and end when it closes them") {
  CHECK_PRINTS(shell("echo in | lanewise exec -- sh -c 'cat >&3' 3>&1 >/dev/null"), "in\n");
  CHECK(shell("mkfifo f; lanewise exec -- sh -c 'exec >&-; read x <f' | { cat; echo >f; }").status == 0);
}

TEST_CASE("exec ends by the signal that ends its program") {
  CHECK_PRINTS(shell(R"(perl -e 'system(qw(lanewise exec -- sh -c), q(kill -USR1 $$)); print "[$?]"')"),
               "[" + std::to_string(SIGUSR1) + "]");
}

// qemu renumbers the real-time signals.
TEST_CASE("A program under exec gets a signal once, whether it is sent to exec or to the group" *
          doctest::skip(test::isEmulated())) {
  // Real-time signals are queued, so a second copy would be counted. They arrive in the order of their numbers.
  const std::string count = R"(setsid -w lanewise exec -- perl -e '
    $SIG{RTMIN} = sub { ++$count }; $SIG{RTMAX} = sub { ++$marks };
    sub mark { my $before = $marks; kill "RTMAX", getppid; select(undef, undef, undef, 0.01) while $marks == $before }
    mark; kill "RTMIN", TARGET; mark; print "[$count]"')";
  CHECK_PRINTS(shell(replaced(count, "TARGET", "getppid")), "[1]");
  CHECK_PRINTS(shell(replaced(count, "TARGET", "0")), "[1]");
}

TEST_CASE("Job control stops and continues a program under exec") {
  CHECK_PRINTS(
      shell("set -m; lanewise exec -- sh -c 'kill -TSTP $$; echo resumed' & wait $!; echo [$?]; fg >/dev/null"),
      "[" + std::to_string(128 + SIGTSTP) + "]\nresumed");
}

// qemu handles every signal itself, so the next program starts with the defaults.
TEST_CASE("A program under exec inherits ignored signals" * doctest::skip(test::isEmulated())) {
  CHECK_PRINTS(shell("trap '' HUP; lanewise exec -- sh -c 'kill -HUP $$; echo alive'"), "alive");
}

}  // namespace
}  // namespace lanewise::tests
