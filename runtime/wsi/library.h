// A window system's library, which is loaded on first use and never unloaded.
#pragma once

#include <dlfcn.h>

namespace lanewise::wsi {

/// Declares a member of a Library that points to the function or object of the same name.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define LANEWISE_IMPORT(name) decltype(&::name) name = find<decltype(&::name)>(#name)

class Library {
 public:
  explicit Library(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {}
  bool isLoaded() const { return handle_ != nullptr; }

 protected:
  template <typename Pointer>
  Pointer find(const char* name) const {
    return isLoaded() ? reinterpret_cast<Pointer>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_;
};

template <typename T>
const T& library() {
  static const T loaded;
  return loaded;
}

}  // namespace lanewise::wsi
