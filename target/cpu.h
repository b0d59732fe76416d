// What C++ code needs of a CPU and the language does not offer. The header of each family defines:
//
//   kLevelNames                 the names of its levels, as a phrase for messages
//   kElfMachine                 its number in an ELF header
//   FloatControl                the register that holds a thread's floating-point mode, with `floatControl()`,
//                               `setFloatControl()`, and the values kIeeeFloatControl and kFlushToZero
//   roundToInt(x)               as the IR's `roundtoint`, under kIeeeFloatControl
//   spinPause()                 for each iteration of a loop that waits for another thread
//   discardFetchedCode()        before this thread runs code that another may have just written
//   streamFill(to, bytes, from) repeats 16 bytes over aligned memory, past the caches
//   finishStreaming()           orders such stores before this thread's later ones
//   LANEWISE_VECTOR_FUNCTION    builds a function for the oldest level that has Target::hasFma
#pragma once

#ifdef __x86_64__
#include "target/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "target/aarch64/cpu.h"
#endif

/// Calls `function(argument)` with the stack pointer at `top`. Unlike with swapcontext, there is no system call, and
/// debuggers unwind through it.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void lanewise_call_on_stack(void* argument, void (*function)(void*), void* top);
