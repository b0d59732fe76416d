// lanewise_call_on_stack of target/cpu.h. The frame pointer keeps the old stack, for the return and for unwinders.
asm(R"(
  .pushsection .text.lanewise_call_on_stack, "ax", @progbits
  .globl lanewise_call_on_stack
  .hidden lanewise_call_on_stack
  .type lanewise_call_on_stack, @function
lanewise_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size lanewise_call_on_stack, . - lanewise_call_on_stack
  .popsection
)");
