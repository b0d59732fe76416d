// A plugin for qemu 9.1 or later. Each process that ends prints how many instructions its threads have executed,
// counting those of its parent before the fork. No package has qemu's header, so the few functions are declared here.
#include <inttypes.h>
#include <stdio.h>

struct Block;
struct Scoreboard;  // It has an element for each thread.
typedef struct {
  struct Scoreboard* board;
  size_t offset;
} Counter;
enum { kAdd };

struct Scoreboard* qemu_plugin_scoreboard_new(size_t elementSize);
uint64_t qemu_plugin_u64_sum(Counter counter);
size_t qemu_plugin_tb_n_insns(const struct Block* block);
void qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(struct Block* block, int operation, Counter counter, uint64_t n);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*callback)(uint64_t, struct Block*));
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*callback)(uint64_t, void*), void* data);

const int qemu_plugin_version = 3;
static Counter executed;

static void translate(uint64_t plugin, struct Block* block) {
  qemu_plugin_register_vcpu_tb_exec_inline_per_vcpu(block, kAdd, executed, qemu_plugin_tb_n_insns(block));
}

static void report(uint64_t plugin, void* file) {
  fprintf(file, "%" PRIu64 "\n", qemu_plugin_u64_sum(executed));
  fflush(file);
}

// The one argument is to=FILE.
int qemu_plugin_install(uint64_t plugin, const void* information, int count, char** arguments) {
  FILE* file = count == 1 ? fopen(arguments[0] + sizeof "to", "a") : NULL;
  if (file == NULL) return 1;
  executed.board = qemu_plugin_scoreboard_new(sizeof(uint64_t));
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, translate);
  qemu_plugin_register_atexit_cb(plugin, report, file);
  return 0;
}
