#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
uint hash64(uint key) {
  uint64_t mixed = key * 0x9e3779b97f4a7c15ul;
  return uint((mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15ul >> 32);
}
