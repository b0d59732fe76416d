// Every operation of the IR, in the one table that the builder, printer, parser, verifier and passes read.
// Each operation is defined for all operands, and for no CPU in particular: `evaluate` in evaluate.h is the definition
// of the arithmetic ones, and a target may use an instruction only where it gives those bits.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

namespace lanewise::ir {

// A signature is the result, a colon, and a letter for each operand:
//   I, F, L, T  an integer, a float, an integer or bool, any type: the same one wherever the letter stands
//   i, f, t     an integer, a float, any type: unrelated to the others
//   b, w, p, s  bool, i32, i64, f32
//   m           a matrix, which otherwise only `select`, variables and control flow take
//   -  no result       *  any further operands
// The cost is roughly in vector instructions.
// clang-format off
#define LANEWISE_OPS(X)                                                                                                \
  /* Values that stand outside every region. */                                                                        \
  X(Const,        "const",        "t:",      kLeaf,       0)  /* imm is the bits */                                    \
  X(Lanes,        "lanes",        "t:",      kLeaf,       0)  /* a constant for each lane; imm names the table */      \
  X(Data,         "data",         "p:",      kLeaf,       0)  /* the address of a constant table; imm names it */      \
  X(Argument,     "argument",     "p:",      kLeaf,       0)  /* of the kernel; number 0 is the scratch memory */      \
  /* Integers. Shift counts are taken modulo the width. x / 0 and x % 0 are x / 1 and x % 1. */                        \
  X(Add,          "add",          "I:II",    kCommutes,   1)                                                           \
  X(Sub,          "sub",          "I:II",    kArithmetic, 1)                                                           \
  X(Mul,          "mul",          "I:II",    kCommutes,   2)                                                           \
  X(UMulHigh,     "umulhigh",     "I:II",    kCommutes,   5)                                                           \
  X(SMulHigh,     "smulhigh",     "I:II",    kCommutes,   5)                                                           \
  X(UDiv,         "udiv",         "I:II",    kArithmetic, 16)                                                          \
  X(SDiv,         "sdiv",         "I:II",    kArithmetic, 16)                                                          \
  X(URem,         "urem",         "I:II",    kArithmetic, 18)                                                          \
  X(SRem,         "srem",         "I:II",    kArithmetic, 18)                                                          \
  X(And,          "and",          "L:LL",    kCommutes,   1)                                                           \
  X(Or,           "or",           "L:LL",    kCommutes,   1)                                                           \
  X(Xor,          "xor",          "L:LL",    kCommutes,   1)                                                           \
  X(Shl,          "shl",          "I:II",    kArithmetic, 1)                                                           \
  X(LShr,         "lshr",         "I:II",    kArithmetic, 1)                                                           \
  X(AShr,         "ashr",         "I:II",    kArithmetic, 1)                                                           \
  X(UMin,         "umin",         "I:II",    kCommutes,   1)                                                           \
  X(UMax,         "umax",         "I:II",    kCommutes,   1)                                                           \
  X(SMin,         "smin",         "I:II",    kCommutes,   1)                                                           \
  X(SMax,         "smax",         "I:II",    kCommutes,   1)                                                           \
  X(Abs,          "abs",          "I:I",     kArithmetic, 1)                                                           \
  X(PopCount,     "popcount",     "I:I",     kArithmetic, 10)                                                          \
  X(Clz,          "clz",          "I:I",     kArithmetic, 10) /* the width, for 0 */                                   \
  X(Ctz,          "ctz",          "I:I",     kArithmetic, 10) /* the width, for 0 */                                   \
  X(BitReverse,   "bitreverse",   "I:I",     kArithmetic, 8)                                                           \
  /* An i32 as two 16-bit halves or four bytes, which filters and blends several channels at once. */                  \
  X(AddHalves,    "addhalves",    "w:ww",    kCommutes,   1)                                                           \
  X(SubHalves,    "subhalves",    "w:ww",    kArithmetic, 1)                                                           \
  X(MulHalves,    "mulhalves",    "w:ww",    kCommutes,   1)  /* the low 16 bits of each product */                    \
  X(MulHighHalves,"mulhighhalves","w:ww",    kCommutes,   1)  /* the high 16 bits of each unsigned product */          \
  X(DotBytes,     "dotbytes",     "w:www",   kArithmetic, 2)  /* the four products, plus c; imm is a ByteSigns */      \
  X(PickBytes,    "pickbytes",    "w:w",     kArithmetic, 1)  /* byte k is byte (imm >> 4k) & 15, or 0 if that > 3 */  \
  /* Floats, rounded to nearest even, with denormals. */                                                               \
  X(FAdd,         "fadd",         "F:FF",    kCommutes,   1)                                                           \
  X(FSub,         "fsub",         "F:FF",    kArithmetic, 1)                                                           \
  X(FMul,         "fmul",         "F:FF",    kCommutes,   1)                                                           \
  X(FDiv,         "fdiv",         "F:FF",    kArithmetic, 6)                                                           \
  X(Fma,          "fma",          "F:FFF",   kArithmetic, 1)                                                           \
  X(FMin,         "fmin",         "F:FF",    kArithmetic, 1)  /* select(a < b, a, b): b for a NaN or two zeros */      \
  X(FMax,         "fmax",         "F:FF",    kArithmetic, 1)  /* select(b < a, a, b) */                                \
  X(FNeg,         "fneg",         "F:F",     kArithmetic, 1)                                                           \
  X(FAbs,         "fabs",         "F:F",     kArithmetic, 1)                                                           \
  X(Sqrt,         "sqrt",         "F:F",     kArithmetic, 8)                                                           \
  X(Floor,        "floor",        "F:F",     kArithmetic, 1)                                                           \
  X(Ceil,         "ceil",         "F:F",     kArithmetic, 1)                                                           \
  X(RoundZero,    "roundzero",    "F:F",     kArithmetic, 1)                                                           \
  X(RoundEven,    "roundeven",    "F:F",     kArithmetic, 1)                                                           \
  /* Comparisons and choice. Of the float comparisons only fne holds for NaN. */                                       \
  X(Eq,           "eq",           "b:II",    kCommutes,   1)                                                           \
  X(Ne,           "ne",           "b:II",    kCommutes,   1)                                                           \
  X(ULt,          "ult",          "b:II",    kArithmetic, 2)                                                           \
  X(ULe,          "ule",          "b:II",    kArithmetic, 2)                                                           \
  X(SLt,          "slt",          "b:II",    kArithmetic, 1)                                                           \
  X(SLe,          "sle",          "b:II",    kArithmetic, 1)                                                           \
  X(FEq,          "feq",          "b:FF",    kCommutes,   1)                                                           \
  X(FNe,          "fne",          "b:FF",    kCommutes,   1)                                                           \
  X(FLt,          "flt",          "b:FF",    kArithmetic, 1)                                                           \
  X(FLe,          "fle",          "b:FF",    kArithmetic, 1)                                                           \
  X(Select,       "select",       "T:bTT",   kArithmetic, 1)                                                           \
  /* Conversions. */                                                                                                   \
  X(ZExt,         "zext",         "i:i",     kArithmetic, 1)                                                           \
  X(SExt,         "sext",         "i:i",     kArithmetic, 1)                                                           \
  X(Truncate,     "truncate",     "i:i",     kArithmetic, 1)                                                           \
  X(Bitcast,      "bitcast",      "t:t",     kArithmetic, 0)                                                           \
  X(FConvert,     "fconvert",     "f:f",     kArithmetic, 1)                                                           \
  X(SToF,         "stof",         "f:i",     kArithmetic, 1)                                                           \
  X(UToF,         "utof",         "f:i",     kArithmetic, 4)                                                           \
  X(FToS,         "ftos",         "i:f",     kArithmetic, 4)  /* toward zero; saturates, and NaN gives 0 */            \
  X(FToU,         "ftou",         "i:f",     kArithmetic, 7)                                                           \
  X(TruncToInt,   "trunctoint",   "w:s",     kArithmetic, 1)  /* ftos(fmax(a, -2^31)), but -2^31 from 2^31 up */       \
  X(RoundToInt,   "roundtoint",   "w:s",     kArithmetic, 1)  /* trunctoint(roundeven(a)) */                           \
  /* Across the lanes of a batch. They see every lane, so `and` a condition with `active` first. */                    \
  X(Shuffle,      "shuffle",      "T:Tw",    kPure,       3)  /* the value in that lane, modulo the width */           \
  X(Ballot,       "ballot",       "p:b",     kPure,       2)  /* a bit for each lane */                                \
  X(Any,          "any",          "b:b",     kPure,       2)                                                           \
  X(Active,       "active",       "b:",      kReads,      0)  /* true in the lanes that control flow brought here */   \
  /* Memory: base, size, offset, then values, then a predicate. imm is an Access. Past the size, loads give 0. */      \
  X(Load,         "load",         "t:pwwb",  kReads,      2)  /* unspecified where the predicate is false */           \
  X(Store,        "store",        "-:pwwtb", kEffect,     3)                                                           \
  X(Atomic,       "atomic",       "T:pwwTTb",kEffect,     30) /* the value, then the one to compare with */            \
  X(Clear,        "clear",        "-:p",     kEffect,     8)  /* zeroes imm bytes, whichever lanes are active */       \
  X(Fence,        "fence",        "-:",      kEffect,     0)  /* no access moves across it; imm is an Access */        \
  X(Barrier,      "barrier",      "-:",      kEffect,     0)  /* a fence that the whole workgroup reaches together */  \
  X(AnyInGroup,   "anyingroup",   "b:b",     kEffect,     2)  /* `any` over all of the workgroup's batches */          \
  X(Call,         "call",         "p:p*",    kEffect,     50) /* a C function of uniform i64s, once for the batch */   \
  /* Variables: arrays of imm elements, zeroed where they are declared. Indices are clamped. */                        \
  X(Variable,     "variable",     "t:",      kReads,      0)                                                           \
  X(Get,          "get",          "T:Tw",    kReads,      1)                                                           \
  X(Set,          "set",          "-:TwT",   kEffect,     1)                                                           \
  /* Cooperative matrices: see matrix.h. They are gone before a function is masked. */                                 \
  X(MatrixLoad,   "matrixload",   "m:pwwwwwwb", kReads,   40) /* imm is an Access */                                   \
  X(MatrixStore,  "matrixstore",  "-:pwwwwwwbm", kEffect, 40)                                                          \
  X(MatrixProduct,"matrixproduct","m:mmmwww",kPure,       100)/* a * b + c, then M, N and K; imm is a ProductMode */   \
  X(MatrixGet,    "matrixget",    "t:mw",    kPure,       2)  /* any of its imm elements, counted along the rows */    \
  X(MatrixSet,    "matrixset",    "m:mwt",   kPure,       12) /* replaces element index * width + lane, of imm */      \
  /* Control flow: see Inst. */                                                                                        \
  X(Scope,        "scope",        "-:",      kConstruct,  0)                                                           \
  X(If,           "if",           "-:b",     kConstruct,  2)                                                           \
  X(Loop,         "loop",         "-:*",     kConstruct,  2)                                                           \
  X(Workgroup,    "workgroup",    "-:",      kConstruct,  0)  /* runs for imm batches; its parameter is the batch */   \
  X(Exit,         "exit",         "-:*",     kTerminator, 0)                                                           \
  X(Repeat,       "repeat",       "-:*",     kTerminator, 0)                                                           \
  X(Parameter,    "parameter",    "t:",      kProjection, 0)                                                           \
  X(Result,       "result",       "t:",      kProjection, 0)                                                           \
  /* What a shader asks of its surroundings: see shader.h. jit/stages lowers all of these. */                          \
  X(BufferBase,   "bufferbase",   "p:w",     kPure,       2)  /* imm is a Binding; the operand indexes its array */    \
  X(BufferSize,   "buffersize",   "w:w",     kPure,       2)                                                           \
  X(Descriptor,   "descriptor",   "p:w",     kPure,       2)  /* the address of an image's or a sampler's record */    \
  X(DescriptorCount,"descriptorcount","w:",  kPure,       0)  /* the length of that binding's array */                 \
  X(PushBase,     "pushbase",     "p:",      kPure,       0)                                                           \
  X(AddressPages, "addresspages", "p:",      kPure,       2)  /* the address of the device's abi::AddressPages */      \
  X(SharedBase,   "sharedbase",   "p:",      kPure,       0)                                                           \
  X(PayloadBase,  "payloadbase",  "p:",      kPure,       0)  /* the address of the task's payload */                  \
  X(Image,        "image",        "-:*",     kEffect,     60) /* imm indexes Function::imageOps; it has results */     \
  X(BuiltIn,      "builtin",      "t:",      kPure,       1)  /* imm is a BuiltInSlot */                               \
  X(Input,        "input",        "t:*",     kPure,       3)  /* imm is an InputSlot */                                \
  X(Output,       "output",       "-:t",     kEffect,     1)  /* imm is location * 4 + component */                    \
  X(SetBuiltIn,   "setbuiltin",   "-:t",     kEffect,     1)  /* imm is a BuiltInSlot */                               \
  X(LoadOutput,   "loadoutput",   "t:w",     kReads,      3)  /* of that vertex or primitive; imm is the slot */       \
  X(StoreOutput,  "storeoutput",  "-:wtb",   kEffect,     3)  /* likewise, with a predicate */                         \
  X(EmitVertex,   "emitvertex",   "-:",      kEffect,     10) /* imm is the stream */                                  \
  X(EndPrimitive, "endprimitive", "-:",      kEffect,     1)                                                           \
  X(FindHits,     "findhits",     "p:",      kPure,       0)  /* the device's abi::FindHits */                         \
  X(RayArguments, "rayarguments", "p:",      kPure,       0)  /* the address of the abi::RayArguments */               \
  X(LoadRow,      "loadrow",      "w:w",     kReads,      1)  /* the invocation's word in that row of its frame */     \
  X(StoreRow,     "storerow",     "-:ww",    kEffect,     1)                                                           \
  X(Suspend,      "suspend",      "-:",      kEffect,     50) /* waits for other shaders; imm is a Suspension */       \
  X(Demote,       "demote",       "-:",      kEffect,     1)                                                           \
  X(IsHelper,     "ishelper",     "b:",      kReads,      1)
// clang-format on

enum class Op : uint8_t {
#define LANEWISE_OP(id, name, signature, kind, cost) id,
  LANEWISE_OPS(LANEWISE_OP)
#undef LANEWISE_OP
};

/// Which operands of `dotbytes` hold signed bytes.
enum ByteSigns : uint8_t { kUnsignedBytes = 0, kFirstSigned = 1, kSecondSigned = 2, kBothSigned = 3 };

/// Code compares these: every kind up to kPure is pure.
enum OpKind : uint8_t {
  kLeaf,        ///< Belongs to the function, and is visible everywhere.
  kCommutes,    ///< Arithmetic whose two operands may be swapped.
  kArithmetic,  ///< A function of its own lane's operands, which `evaluate` computes.
  kPure,        ///< A function of its operands: it may be merged, moved and run in any lane.
  kReads,       ///< Depends on where it stands, but may be dropped if unused.
  kEffect,
  kConstruct,
  kTerminator,
  kProjection,  ///< A value that belongs to a construct or to an operation with several results.
};

struct OpInfo {
  std::string_view name;
  std::string_view signature;
  OpKind kind;
  uint8_t cost;
};

inline constexpr OpInfo kOps[] = {
#define LANEWISE_OP(id, name, signature, kind, cost) {name, signature, kind, cost},
    LANEWISE_OPS(LANEWISE_OP)
#undef LANEWISE_OP
};
inline constexpr size_t kOpCount = std::size(kOps);

constexpr const OpInfo& infoOf(Op op) { return kOps[static_cast<size_t>(op)]; }
constexpr bool isArithmetic(Op op) { return infoOf(op).kind == kCommutes || infoOf(op).kind == kArithmetic; }
constexpr bool isAccess(Op op) { return op == Op::Load || op == Op::Store || op == Op::Atomic; }
constexpr bool isMatrixAccess(Op op) { return op == Op::MatrixLoad || op == Op::MatrixStore; }
constexpr bool isMatrixOp(Op op) { return op >= Op::MatrixLoad && op <= Op::MatrixSet; }

}  // namespace lanewise::ir
