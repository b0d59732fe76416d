# For rattler-build. It repacks the tarball that lies beside it, so that every package has the same binaries.
package:
  name: lanewise
  version: "@VERSION@"

source:
  path: lanewise-@VERSION@-linux-@FAMILY@.tar.gz
  sha256: "@SHA256@"

build:
  script: cp -a bin include lib share "$PREFIX"
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=@GLIBC@

tests:
  - script: lanewise run "$PREFIX/share/lanewise/examples/squares.amber"

about:
  summary: A Vulkan driver that runs on the CPU
