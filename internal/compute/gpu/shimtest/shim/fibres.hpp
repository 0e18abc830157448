// Runs a kernel's threads as fibres of the calling thread.
#pragma once

constexpr unsigned THREADS = 256, MOST_BUFFERS = 6;

struct ParamWords {
  unsigned word[32];
};

using Entry = void (*)(ParamWords, void*, void*, void*, void*, void*, void*);

struct Kernel {
  Entry entry;
  // The SHARED variables of its module.
  char *shared_start, *shared_end;
};

struct Launch {
  Kernel kernel;
  unsigned groups, wave;
  ParamWords params;
  void* buffers[MOST_BUFFERS];
};

// POISON fills whatever a kernel has no right to read. It makes a huge float and a huge count, not a NaN that a kernel
// might pass over.
constexpr unsigned char POISON = 0x7b;

// run returns what went wrong, or null. One thread calls it at a time.
const char* run(const Launch& launch);
