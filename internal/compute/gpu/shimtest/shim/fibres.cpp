// Each wave runs alone until all of it waits at a barrier, as far ahead of the others as it could ever get, so that a
// missing barrier changes the result. The order of the threads turns round with the group and with the wave's width.
#include "fibres.hpp"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

// switch_stack saves the registers that a call must keep, leaves the stack's pointer in *from, and resumes another.
// Unlike swapcontext it makes no system call.
extern "C" void switch_stack(void** from, void* to);

#if defined(__x86_64__)
// A new stack is six registers, the address to return to, and a word that aligns it as a call would.
constexpr int FRAME_WORDS = 8, RETURN_WORD = 6;
asm(R"(.text
switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");
#elif defined(__aarch64__)
constexpr int FRAME_WORDS = 20, RETURN_WORD = 11;
asm(R"(.text
switch_stack:
  sub sp, sp, #160
  stp x19, x20, [sp]; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]; stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]
  stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp]; ldp x21, x22, [sp, #16]; ldp x23, x24, [sp, #32]; ldp x25, x26, [sp, #48]
  ldp x27, x28, [sp, #64]; ldp x29, x30, [sp, #80]
  ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
  add sp, sp, #160
  ret
)");
#endif

#define FOR_KERNELS extern "C" __attribute__((visibility("default")))

extern "C" {
__attribute__((visibility("default"))) unsigned shim_thread, shim_group;
}

namespace {

constexpr unsigned TEAM = 32, MOST_WORDS = 64;
// The odd size spreads the tops of the stacks over the cache's sets.
constexpr size_t STACK_BYTES = (64 << 10) + 320;

enum State : unsigned char { READY, AT_SHUFFLE, AT_BARRIER, RETURNED };

char* stacks;
void* host;  // the stack that called run
void* suspended[THREADS];
State states[THREADS];
// Shuffles use the two rows in turn, so a thread can offer its next words before its neighbours have taken the last.
unsigned offered[2][MOST_WORDS][THREADS];
unsigned char row_of[THREADS];

const Launch* volatile running;
pthread_t runner;
unsigned place;    // of the running thread, in this group's order
unsigned reverse;  // place ^ reverse is the thread's index
char failure[512];

[[noreturn]] void fail(const char* what) {
  snprintf(failure, sizeof failure, "thread %u of group %u: %s", shim_thread, shim_group, what);
  void* abandoned;
  switch_stack(&abandoned, host);
  __builtin_unreachable();
}

// release readies the threads of a range that are in a state, and reports whether there were any. It must be all or none.
bool release(unsigned first, unsigned count, State state, const char* otherwise) {
  unsigned waiting = 0;
  for (unsigned i = first; i < first + count; i++) waiting += states[i] == state;
  if (waiting == 0) return false;
  if (waiting != count) fail(otherwise);
  memset(states + first, READY, count);
  return true;
}

// after_wave returns the place to go on from when no thread of a wave can run, or THREADS at the group's end.
unsigned after_wave(unsigned end) {
  unsigned first = end - running->wave;
  bool shuffled = false;
  for (unsigned team = first; team < end; team += TEAM) {
    shuffled |= release(team, TEAM, AT_SHUFFLE, "only part of a team reached a shuffle");
  }
  if (shuffled) return first;
  if (end < THREADS) return end;
  return release(0, THREADS, AT_BARRIER, "only part of the group reached a barrier") ? 0 : THREADS;
}

// wait goes straight to the next thread that can run.
inline void wait(State state) {
  unsigned from = place, next = place;
  states[from] = state;
  do {
    if ((++next & (running->wave - 1)) == 0) next = after_wave(next);
    if (next == THREADS) switch_stack(&suspended[from], host);
  } while (states[next] != READY);
  place = next;
  shim_thread = next ^ reverse;
  if (next != from) switch_stack(&suspended[from], suspended[next]);
}

void thread_main() {
  void* const* b = running->buffers;
  running->kernel.entry(running->params, b[0], b[1], b[2], b[3], b[4], b[5]);
  wait(RETURNED);
}

void run_group(unsigned group) {
  const Kernel& kernel = running->kernel;
  if (kernel.shared_start) memset(kernel.shared_start, POISON, kernel.shared_end - kernel.shared_start);
  for (unsigned i = 0; i < THREADS; i++) {
    void** frame = reinterpret_cast<void**>(stacks + (i + 1) * STACK_BYTES) - FRAME_WORDS;
    frame[RETURN_WORD] = reinterpret_cast<void*>(thread_main);
    suspended[i] = frame;
  }
  memset(states, READY, sizeof states);
  memset(row_of, 0, sizeof row_of);
  reverse = (group + running->wave / 64) % 2 * (THREADS - 1);
  place = 0, shim_thread = reverse, shim_group = group;
  switch_stack(&host, suspended[0]);
}

struct sigaction go_handler;

// on_fault turns a kernel's stray access into a failed launch, and leaves every other fault to Go.
void on_fault(int signal, siginfo_t* info, void* context) {
  if (running && pthread_equal(pthread_self(), runner)) fail("touched memory outside its buffers");
  pthread_sigmask(SIG_BLOCK, &go_handler.sa_mask, nullptr);
  go_handler.sa_sigaction(signal, info, context);
}

void prepare() {
  stacks = static_cast<char*>(mmap(nullptr, THREADS * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  // No signal is blocked in the handler, so it can be left without returning.
  struct sigaction handler = {};
  handler.sa_sigaction = on_fault;
  handler.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &handler, &go_handler);
}

// Site begins what the compiler hands to each of its sanitiser's handlers.
struct Site {
  const char* file;
  unsigned line;
};

[[noreturn]] void fail_at(const Site* site, const char* what) {
  char message[256];
  snprintf(message, sizeof message, "%s:%u: %s", site->file, site->line, what);
  fail(message);
}

}  // namespace

const char* run(const Launch& launch) {
  if (!stacks) prepare();
  failure[0] = 0;
  runner = pthread_self();
  running = &launch;
  for (unsigned group = 0; group < launch.groups && !failure[0]; group++) run_group(group);
  running = nullptr;
  return failure[0] ? failure : nullptr;
}

FOR_KERNELS void shim_barrier() { wait(AT_BARRIER); }

FOR_KERNELS void shim_shuffle(unsigned* words, unsigned count, unsigned mask) {
  if (count > MOST_WORDS) fail("shuffled more words than the shim holds");
  if (mask >= TEAM) fail("shuffled beyond its team");
  unsigned thread = shim_thread;
  auto& row = offered[row_of[thread] ^= 1];
  for (unsigned i = 0; i < count; i++) row[i][thread] = words[i];
  wait(AT_SHUFFLE);
  for (unsigned i = 0; i < count; i++) words[i] = row[i][thread ^ mask];
}

FOR_KERNELS void shim_expect_buffers(unsigned count) {
  if (shim_thread != 0) return;
  for (unsigned i = 0; i < MOST_BUFFERS; i++) {
    if ((running->buffers[i] != nullptr) != (i < count)) fail("was given too many or too few buffers");
  }
}

FOR_KERNELS void __ubsan_handle_out_of_bounds_abort(const Site* site) { fail_at(site, "index out of bounds"); }
FOR_KERNELS void __ubsan_handle_shift_out_of_bounds_abort(const Site* site) { fail_at(site, "shift by the width or more"); }
FOR_KERNELS void __ubsan_handle_divrem_overflow_abort(const Site* site) { fail_at(site, "integer division by zero"); }
