// Pieces of a line, and the little of string.h and stdlib.h that reading one needs.
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char *start, *end;
} Text;

static bool is_empty(Text text) { return text.start == text.end; }

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// skip moves past a word, if the text begins with it.
static bool skip(Text *text, const char *word) {
  const char *at = text->start;
  for (; *word; word++, at++) {
    if (at == text->end || *at != *word) {
      return false;
    }
  }
  text->start = at;
  return true;
}

static bool equals(Text text, const char *word) { return skip(&text, word) && is_empty(text); }

static Text trimmed(Text text) {
  while (!is_empty(text) && text.start[0] == ' ') {
    text.start++;
  }
  while (!is_empty(text) && (text.end[-1] == ' ' || text.end[-1] == '\r')) {
    text.end--;
  }
  return text;
}

// cut moves past the first mark and gives what lay before it. Without the mark it changes nothing.
static bool cut(Text *text, const char *mark, Text *before) {
  for (const char *at = text->start; at < text->end; at++) {
    Text rest = {at, text->end};
    if (skip(&rest, mark)) {
      Text found = trimmed((Text){text->start, at});
      *text = rest;
      *before = found;
      return true;
    }
  }
  return false;
}

static Text before(Text text, const char *mark) {
  cut(&text, mark, &text);
  return text;
}

static bool contains(Text text, const char *word) { return cut(&text, word, &text); }

// read_count takes a whole text of up to 9 digits.
static bool read_count(Text text, uint32_t *count) {
  if (is_empty(text) || text.end - text.start > 9) {
    return false;
  }
  for (*count = 0; !is_empty(text) && is_digit(*text.start); text.start++) {
    *count = *count * 10 + (*text.start - '0');
  }
  return is_empty(text);
}

// read_float takes a whole text that printf's %f wrote.
static bool read_float(Text text, float *value) {
  double sign = skip(&text, "-") ? -1 : 1, digits = 0, scale = 1;
  if (equals(text, "nan") || equals(text, "nan(ind)") || equals(text, "inf")) {
    *value = *text.start == 'n' ? __builtin_nanf("") : sign * __builtin_inf();
    return true;
  }
  bool is_fraction = false;
  for (; !is_empty(text); text.start++) {
    if (*text.start == '.' && !is_fraction) {
      is_fraction = true;
    } else if (is_digit(*text.start)) {
      digits = digits * 10 + (*text.start - '0');
      scale *= is_fraction ? 10 : 1;
    } else {
      return false;
    }
  }
  *value = sign * digits / scale;
  return scale > 1;
}
