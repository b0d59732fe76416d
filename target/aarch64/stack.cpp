// lanewise_call_on_stack of target/cpu.h. The frame pointer keeps the old stack, for the return and for unwinders.
asm(R"(
  .pushsection .text.lanewise_call_on_stack, "ax", %progbits
  .globl lanewise_call_on_stack
  .hidden lanewise_call_on_stack
  .type lanewise_call_on_stack, %function
  .p2align 2
lanewise_call_on_stack:
  .cfi_startproc
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  .cfi_def_cfa_register sp
  ldp x29, x30, [sp], #16
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  ret
  .cfi_endproc
  .size lanewise_call_on_stack, . - lanewise_call_on_stack
  .popsection
)");
