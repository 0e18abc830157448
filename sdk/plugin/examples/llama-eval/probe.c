// A Tensormorph probe for the log of llama.cpp's llama-eval-callback. It needs no libc:
//
//   clang --target=wasm32 -O2 -mbulk-memory -nostdlib -Wl,--no-entry,--strip-all -o llama-eval.wasm probe.c
//
// The log has three things of each node in ggml's graph: a header, the first and last 3 values along each axis, and
// the sum of all its values. Those are no statistics of the tensor, so they become two small captures, the parts
// "edges" and "sum". A NaN or an Inf anywhere in the tensor shows in its sum.
#include "abi.h"
#include "text.h"

enum { AXES = 4, EDGES = 6, MOST_VALUES = 1 << 16, MOST_TOKENS = 1 << 14, LONGEST_NAME = 128 };

static const char *manifest(void) {
  return "{\"abi\":\"tm-plugin/1\",\"name\":\"llama-eval\",\"version\":\"1.0.0\",\"probe\":{},"
         "\"about\":\"Reads the log of llama.cpp's llama-eval-callback: each node's edges, and its sum.\"}";
}

// A Tensor's sides are in ggml's order, the fastest first.
typedef struct {
  Text name;
  uint32_t sides[AXES];
} Tensor;

// The node that is being read.
static struct {
  bool is_open, is_kept, ends_pass;
  char module[2 * LONGEST_NAME];
  uint32_t module_length, sides[AXES], count;
  float values[MOST_VALUES];
} node;

static uint32_t tokens[MOST_TOKENS], token_count, tokens_announced;
static uint64_t line_number;
static bool has_failed, has_ended_step, is_in_pass;

static void tell(uint32_t kind, const char *text) {
  begin_event(kind);
  put(text);
  end_event();
}

static void fail(const char *why) {
  begin_event(FAILURE);
  put("line ");
  put_number(line_number);
  put(": ");
  put(why);
  end_event();
  has_failed = true;
}

// put_name leaves out whatever JSON would have to escape.
static void put_name(Text name) {
  for (const char *c = name.start; c < name.end; c++) {
    put_bytes(*c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "_" : c, 1);
  }
}

static void put_shape(const uint32_t sides[AXES], int least_axes) {
  int axis = AXES - 1;
  while (axis >= least_axes && sides[axis] == 1) {
    axis--;
  }
  put("\"shape\":[");
  for (; axis >= 0; axis--) {
    put_number(sides[axis]);
    put(axis > 0 ? "," : "]");
  }
}

// read_tensor moves past "name{a, b, c, d}". It takes no tensor of over 2^48 values.
static bool read_tensor(Text *text, Tensor *tensor) {
  double count = 1;
  if (!cut(text, "{", &tensor->name) || tensor->name.end - tensor->name.start > LONGEST_NAME) {
    return false;
  }
  for (int axis = 0; axis < AXES; axis++) {
    Text side;
    if (!cut(text, axis < AXES - 1 ? "," : "}", &side) || !read_count(side, &tensor->sides[axis])) {
      return false;
    }
    count *= tensor->sides[axis] + 1.0;
  }
  return count < 0x1p48;
}

static void end_step(void) {
  if (is_in_pass) {
    tell(STEP, "");
    has_ended_step = true;
  }
  is_in_pass = false;
}

static void begin_step(uint32_t positions) {
  end_step();
  is_in_pass = true;
  if (!has_ended_step) {
    tell(HEAD, "{\"runtime\":\"llama.cpp\"}");
  }
  tell(NOTE, "The log has only each tensor's edges, to 4 decimals, and its sum. Every figure is of those.");
  // A long prompt is run in several passes, and the log does not say which tokens each has.
  if (token_count > 0 && token_count == positions) {
    begin_event(TOKENS);
    for (uint32_t i = 0; i < token_count; i++) {
      put(i == 0 ? "{\"ids\":[[" : ",");
      put_number(tokens[i]);
    }
    put("]]}");
    end_event();
  }
  token_count = tokens_announced = 0;
}

static bool is_weight(const Tensor *operand) { return contains(operand->name, ".weight") || contains(operand->name, ".bias"); }

static void declare(const Tensor *weight) {
  begin_event(HEAD);
  put("{\"parameters\":[{\"name\":\"");
  put_name(weight->name);
  put("\",");
  put_shape(weight->sides, 1);
  put("}]}");
  end_event();
}

static void name_module(Text text) {
  __builtin_memcpy(node.module + node.module_length, text.start, text.end - text.start);
  node.module_length += text.end - text.start;
}

#define WORD(literal) ((Text){literal, &literal[sizeof literal - 1]})

// name_node names a node after its weight, so that it lies beside that. Any other, such as "kq-3", goes in its layer.
static void name_node(Text name, const Tensor *weight) {
  Text layer = name = before(name, " ("), stem;
  uint32_t number;
  node.module_length = 0;
  if (equals(name, "result_output")) {
    name_module(WORD("output")); // its weight may be the embedding's
  } else if (weight) {
    name_module(before(before(weight->name, ".weight"), ".bias"));
  } else if ((cut(&layer, "-", &stem) || cut(&layer, "_l", &stem)) && read_count(layer, &number)) {
    name_module(WORD("blk."));
    name_module(layer);
    if (!equals(stem, "l_out")) {
      name_module(WORD("."));
      name_module(stem);
    }
  } else {
    name_module(name);
  }
}

static bool only_moves(Text operation) {
  return equals(operation, "VIEW") || equals(operation, "RESHAPE") || equals(operation, "PERMUTE") ||
         equals(operation, "TRANSPOSE") || equals(operation, "CONT");
}

// read_header takes "NAME = (TYPE) OPERATION(A{…}, B{…}}) = {…}". B is absent from some.
static void read_header(Text line) {
  Text name, type, operation, operands;
  Tensor result, a, b = {0};
  if (!cut(&line, " = (", &name) || !cut(&line, ")", &type) || !cut(&line, "(", &operation) || !cut(&line, ") = ", &operands) ||
      !read_tensor(&line, &result) || !read_tensor(&operands, &a) || name.end - name.start > LONGEST_NAME) {
    fail("this is not the header of a node");
    return;
  }
  if (node.is_open && node.count > 0) {
    fail("the node before this one has no sum");
    return;
  }
  bool has_b = skip(&operands, ",") && read_tensor(&operands, &b);
  const Tensor *weight = is_weight(&a) ? &a : has_b && is_weight(&b) ? &b : 0;
  if (!is_in_pass || (equals(operation, "GET_ROWS") && equals(a.name, "token_embd.weight"))) {
    begin_step(result.sides[1]);
  }
  if (weight && !has_ended_step) {
    declare(weight);
  }
  name_node(name, weight);
  node.is_open = true;
  node.count = 0;
  // A mask is full of -Inf by design, and the rows that are picked for the output were seen before.
  node.is_kept = !only_moves(operation) && !contains(name, "mask") && (weight || !equals(operation, "GET_ROWS"));
  node.ends_pass = equals(name, "result_output") || equals(name, "result_embd_pooled");
  for (int axis = 0; axis < AXES; axis++) {
    bool is_elided = axis < AXES - 1 && result.sides[axis] > EDGES;
    node.sides[axis] = is_elided ? EDGES : result.sides[axis];
  }
}

// read_row takes "1.0, 2.0, ..., 3.0 ],", which follows a bracket.
static void read_row(Text row) {
  row = before(row, "]");
  for (bool has_more = !is_empty(trimmed(row)); has_more;) {
    Text item = trimmed(row);
    has_more = cut(&row, ",", &item);
    if (equals(item, "...")) {
      continue;
    }
    if (node.count == MOST_VALUES || !read_float(item, &node.values[node.count++])) {
      fail("this is not a row of values");
      return;
    }
  }
}

static void capture(const char *part, const uint32_t sides[AXES], int least_axes, const float *values, uint32_t count) {
  begin_event(CAPTURE);
  put("{\"module\":\"");
  put_name((Text){node.module, node.module + node.module_length});
  put("\",\"part\":\"");
  put(part);
  put("\",");
  put_shape(sides, least_axes);
  put("}");
  end_event();
  begin_event(VALUES);
  put_bytes(values, count * sizeof *values);
  end_event();
}

static void read_sum(Text text) {
  float sum;
  if (!read_float(text, &sum) || node.count != (uint64_t)node.sides[0] * node.sides[1] * node.sides[2] * node.sides[3]) {
    fail("the values and the sum of this node do not fit its header");
    return;
  }
  if (node.is_kept) {
    capture("edges", node.sides, 2, node.values, node.count);
    capture("sum", (uint32_t[AXES]){1, 1, 1, 1}, 1, &sum, 1);
  }
  node.is_open = false;
  if (node.ends_pass) {
    end_step();
  }
}

static Text last_word(Text line) {
  for (Text word; cut(&line, " ", &word);) {
  }
  return line;
}

// read_line passes over the rest of what llama.cpp logs.
static void read_line(Text line) {
  Text prefix;
  line_number++;
  if (node.is_open && skip(&line, "[")) {
    read_row(line);
  } else if (node.is_open && skip(&line, "sum = ")) {
    read_sum(line);
  } else if (cut(&line, "cb_eval: ", &prefix)) {
    read_header(line);
  } else if (contains(line, "encountered NaN")) {
    fail("llama.cpp gave up at a NaN");
  } else if (cut(&line, "number of input tokens = ", &prefix)) {
    token_count = 0;
    if (!read_count(line, &tokens_announced) || tokens_announced > MOST_TOKENS) {
      tokens_announced = 0;
    }
  } else if (token_count < tokens_announced && read_count(last_word(line), &tokens[token_count])) {
    token_count++;
  }
}

// No line of a node is this long, and the rest of a longer one is dropped.
static char line[1024];
static uint32_t line_length;

static void feed(const char *chunk, uint32_t length) {
  for (uint32_t i = 0; i < length && !has_failed; i++) {
    if (chunk[i] == '\n') {
      read_line(trimmed((Text){line, line + line_length}));
      line_length = 0;
    } else if (line_length < sizeof line) {
      line[line_length++] = chunk[i];
    }
  }
}

// end drops a last line that has no ending, since its number may be cut.
static void end(void) {
  if (is_in_pass && !has_failed) {
    fail("the log ends before the pass has its result");
  }
}
