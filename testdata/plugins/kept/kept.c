// The source of kept.wasm, a plugin as it was built for the first release of tm-plugin/1. It stands for those that
// users have, so never rebuild it: if it stops working, the program is at fault. A new method gets a new fixture.
//
//   clang-19 --target=wasm32 -Os -nostdlib -ffreestanding -mbulk-memory -Wl,--no-entry,--strip-all -o kept.wasm kept.c
#include <stdbool.h>
#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name)))
#define PUT_TEXT(text) put(text, sizeof(text) - 1)
#define PUT_EVENT(kind, text) put_event(kind, text, sizeof(text) - 1)

enum method { DESCRIBE = 1, MAP, MERGE, FINISH, SHADE, ADAPT, FEED, END };
enum status { DONE, FAILED, NO_SUCH_METHOD };
enum event { HEAD = 1, CAPTURE, VALUES, TOKENS, STEP, NOTE, FAILURE, OF_A_LATER_RELEASE = 255 };
enum metric { TRACE, MEAN };

struct tile {
  uint32_t number, rows, cols, zero;
  int64_t first_row, first_col, matrix_rows, matrix_cols;
  float values[];
};

struct states {
  uint32_t number, zero;
  double numbers[];
};

struct reply {
  uint32_t status, length;
  char bytes[];
};

static const char manifest[] =
    "{\"abi\":\"tm-plugin/1\",\"name\":\"kept\",\"version\":\"1.0.0\",\"about\":\"Uses every method.\","
    "\"metrics\":["
    "{\"id\":\"kept_trace\",\"label\":\"Trace\",\"explanation\":\"The sum of the diagonal.\",\"state\":1},"
    "{\"id\":\"kept_mean\",\"label\":\"Kept mean\",\"unit\":\"value\",\"explanation\":\"The mean.\","
    "\"companion\":\"rms\",\"state\":2}],"
    "\"shadings\":[{\"id\":\"kept_ramp\",\"label\":\"Ramp\",\"explanation\":\"The value, plus how far down it lies,"
    " less twice how far across.\",\"signed\":true}],"
    "\"adapter\":{},\"probe\":{},\"of_a_later_release\":[]}";

// The request lies at the start of the heap, and the reply after it.
extern _Alignas(8) char __heap_base[];
static struct reply *reply;

static void grow_to(const char *end) {
  uintptr_t wanted = (uintptr_t)end / 65536 + 1, had = __builtin_wasm_memory_size(0);
  if (wanted > had && __builtin_wasm_memory_grow(0, wanted - had) == (uintptr_t)-1) __builtin_trap();
}

static void put(const void *bytes, uint32_t length) {
  grow_to(reply->bytes + reply->length + length);
  __builtin_memcpy(reply->bytes + reply->length, bytes, length);
  reply->length += length;
}

static uint32_t state_size(uint32_t metric) { return metric == TRACE ? 1 : 2; }

static void map(const struct tile *tile) {
  double state[2] = {0, 0};
  const float *value = tile->values;
  for (uint32_t row = 0; row < tile->rows; row++) {
    for (uint32_t col = 0; col < tile->cols; col++, value++) {
      bool counts = tile->number == MEAN || tile->first_row + row == tile->first_col + col;
      if (counts && __builtin_isfinite(*value)) {
        state[0] += *value;
        state[1]++;
      }
    }
  }
  put(state, sizeof(double) * state_size(tile->number));
}

static void merge(const struct states *two) {
  uint32_t size = state_size(two->number);
  for (uint32_t i = 0; i < size; i++) {
    double sum = two->numbers[i] + two->numbers[size + i];
    put(&sum, sizeof sum);
  }
}

static void finish(const struct states *one) {
  double figure = one->number == TRACE ? one->numbers[0] : one->numbers[0] / one->numbers[1];
  put(&figure, sizeof figure);
}

static void shade(const struct tile *tile) {
  const float *value = tile->values;
  for (uint32_t row = 0; row < tile->rows; row++) {
    for (uint32_t col = 0; col < tile->cols; col++, value++) {
      double down = (double)(tile->first_row + row) / tile->matrix_rows;
      double across = (double)(tile->first_col + col) / tile->matrix_cols;
      float shaded = *value + down - 2 * across;
      put(&shaded, sizeof shaded);
    }
  }
}

static bool contains(const char *text, uint32_t length, const char *word) {
  for (uint32_t start = 0; start < length; start++) {
    uint32_t same = 0;
    while (word[same] && start + same < length && text[start + same] == word[same]) same++;
    if (!word[same]) return true;
  }
  return false;
}

// adapt claims a model only if the request has both its config and its pattern.
static void adapt(const char *request, uint32_t length) {
  if (contains(request, length, "\"kept_type\"") && contains(request, length, "\"storeys.#.blend.weight\"")) {
    PUT_TEXT("{\"family\":\"Kept\",\"heads\":4,\"names\":{\"storeys.#.blend\":\"/layer/#/attn/q transposed\"}}");
  } else {
    PUT_TEXT("{}");
  }
}

static void put_event(enum event kind, const void *bytes, uint32_t length) {
  uint32_t header[2] = {kind, length};
  put(header, sizeof header);
  put(bytes, length);
}

// feed makes a step of each line. That is one digit d, and the step holds the values d and −2d.
static void feed(const char *source, uint32_t length) {
  static bool has_begun, is_within_line;
  if (!has_begun) PUT_EVENT(HEAD, "{\"model\":\"digits\"}");
  has_begun = true;
  for (uint32_t i = 0; i < length; i++) {
    bool is_second = is_within_line;
    is_within_line = source[i] != '\n';
    if (!is_within_line) continue;
    if (is_second || source[i] < '0' || source[i] > '9') {
      PUT_EVENT(FAILURE, "a line is not one digit");
      return;
    }
    float values[2] = {source[i] - '0', -2 * (source[i] - '0')};
    PUT_EVENT(TOKENS, "{\"ids\":[[41]]}");
    PUT_EVENT(CAPTURE, "{\"module\":\"mlp\",\"shape\":[2]}");
    put_event(VALUES, values, sizeof values);
    PUT_EVENT(OF_A_LATER_RELEASE, "to be passed over");
    PUT_EVENT(STEP, "");
  }
}

// end adds step 100, so that a run shows whether it was called.
static void end(void) {
  float value = 42;
  PUT_EVENT(CAPTURE, "{\"module\":\"mlp\",\"shape\":[1]}");
  put_event(VALUES, &value, sizeof value);
  PUT_EVENT(NOTE, "the source has ended");
  PUT_EVENT(STEP, "{\"step\":100}");
}

EXPORT(tm_abi) int32_t tm_abi(void) { return 1; }

EXPORT(tm_reserve) void *tm_reserve(uint32_t length) {
  grow_to(__heap_base + length);
  return __heap_base;
}

EXPORT(tm_call) struct reply *tm_call(uint32_t method, uint32_t length) {
  const void *request = __heap_base;
  reply = (struct reply *)(__heap_base + (length + 7) / 8 * 8);
  grow_to(reply->bytes);
  *reply = (struct reply){DONE, 0};
  switch (method) {
    case DESCRIBE: PUT_TEXT(manifest); break;
    case MAP: map(request); break;
    case MERGE: merge(request); break;
    case FINISH: finish(request); break;
    case SHADE: shade(request); break;
    case ADAPT: adapt(request, length); break;
    case FEED: feed(request, length); break;
    case END: end(); break;
    default: reply->status = NO_SUCH_METHOD;
  }
  return reply;
}
