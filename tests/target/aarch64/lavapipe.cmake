# The workloads of tests/gpu that Debian 12's lavapipe runs on x86-64, but not here, as seen under qemu.
set(withheld_from_lavapipe
  # It has no arithmetic on halves.
  conversions/float_widths conversions/small_integers_and_floats layouts/mixed_widths
  widths/half_arithmetic widths/half_functions widths/half_vectors
  # It crashes.
  conversions/pack_halves conversions/quantize_to_half
  multisampling/at_sample multisampling/centroid multisampling/depth_per_sample multisampling/sample_interpolation
  multisampling/sample_shading
  # It misses the script's own expectations.
  sampling/bilinear)
