// Cuts a ray-tracing shader where it waits for other shaders.
//
// Model. Each `suspend` is a *site*. The *continuation* of a site is the code that runs from there until the invocation
// comes to the next site, or to its end. Site 0 is the shader's entry. A value that is defined before a site and used
// after it gets rows of the frame: it is stored where it is defined, and loaded by the continuations that use it.
// What needs no invocation's data, such as a descriptor or a uniform, is computed again instead, and so stays uniform.
//
// A continuation holds all that follows a site in a branch, so many such branches in a row would make quadratic code.
// After every few sites, the end of the next construct that holds one is therefore a site too: a *join*.
//
// Example. A loop around a site has a continuation that is the rest of its body, and then the loop again.
//
//   shader                      site 0                        site 1
//   loop (%n = 0) {             loop (%n = 0) {               %m = add (loadrow 90), 1
//     exit if %n == 4             storerow 90, %n             loop (%n = %m) {
//     suspend                     exit if %n == 4               storerow 90, %n
//     repeat (add %n, 1)          wait at site 1; return        exit if %n == 4
//   }                           }                               wait at site 1; return
//                                                             }
#pragma once

#include "jit/abi/ray_frame.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

class Continuations {
 public:
  /// The shader must outlive it. Throws ir::InputError if the frame would be too large.
  explicit Continuations(const ir::Shader& shader);

  uint32_t frameRows() const { return frameRows_; }
  /// From site 1 on. A join is given as its construct.
  const std::vector<const ir::Inst*>& sites() const { return sites_; }

  /// It has no `suspend`. In its place, it writes the number of that site into the frame and returns.
  ir::Function of(uint32_t site) const;

 private:
  class Cutter;
  class Finder;

  /// What is known of an instruction.
  struct Fact {
    bool isRecomputed = false;
    uint32_t site = 0;  ///< The number of the site that it is, or that follows it.
    uint32_t row = 0;   ///< Its first, or 0 if it is not in the frame.
  };

  const ir::Function& function_;
  std::vector<Fact> facts_;               ///< By id.
  std::vector<const ir::Inst*> parents_;  ///< By id, the construct that an instruction stands in.
  std::vector<const ir::Inst*> sites_;
  uint32_t frameRows_;
};

}  // namespace lanewise::stages
