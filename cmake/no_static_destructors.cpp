// A process may call exit() while other threads are in the library, and they run on until it has ended. So nothing
// static may be destroyed, LLVM's objects included. The linker sends every registration of a destructor here.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }
