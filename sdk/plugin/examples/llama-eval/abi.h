// The tm-plugin/1 ABI for a probe in C, with no libc. The plugin defines manifest, feed and end.
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(name)))

enum { DESCRIBE = 1, FEED = 7, END = 8 };
enum { DONE, FAILED, NO_SUCH_METHOD };
enum { HEAD = 1, CAPTURE, VALUES, TOKENS, STEP, NOTE, FAILURE };

static const char *manifest(void);
static void feed(const char *chunk, uint32_t length);
static void end(void);

static struct {
  uint32_t status, length;
  char bytes[4 << 20];
} reply;

static void put_bytes(const void *bytes, uint32_t count) {
  if (count > sizeof reply.bytes - reply.length) {
    __builtin_trap();
  }
  __builtin_memcpy(reply.bytes + reply.length, bytes, count);
  reply.length += count;
}

static void put(const char *text) {
  for (; *text; text++) {
    put_bytes(text, 1);
  }
}

static void put_number(uint64_t number) {
  if (number >= 10) {
    put_number(number / 10);
  }
  put_bytes(&"0123456789"[number % 10], 1);
}

// An event is what is put between begin_event and end_event.
static uint32_t event_start;

static void begin_event(uint32_t kind) {
  uint32_t header[] = {kind, 0};
  put_bytes(header, sizeof header);
  event_start = reply.length;
}

static void end_event(void) {
  uint32_t length = reply.length - event_start;
  __builtin_memcpy(reply.bytes + event_start - sizeof length, &length, sizeof length);
}

// The request lies after the static data, in memory that grows to hold it.
extern char __heap_base;

EXPORT("tm_abi") int32_t tm_abi(void) { return 1; }

EXPORT("tm_reserve") void *tm_reserve(uint32_t length) {
  uint32_t wanted = ((uint64_t)(uintptr_t)&__heap_base + length) / 65536 + 1;
  uint32_t pages = __builtin_wasm_memory_size(0);
  if (wanted > pages) {
    __builtin_wasm_memory_grow(0, wanted - pages);
  }
  return &__heap_base;
}

EXPORT("tm_call") void *tm_call(uint32_t method, uint32_t length) {
  reply.status = DONE;
  reply.length = 0;
  switch (method) {
  case DESCRIBE:
    put(manifest());
    break;
  case FEED:
    feed(&__heap_base, length);
    break;
  case END:
    end();
    break;
  default:
    reply.status = NO_SUCH_METHOD;
  }
  return &reply;
}
