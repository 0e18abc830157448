// The device behind both APIs: its memory, streams and launches. Work is put off until somebody waits for it, as a real
// device may put it off, so a caller that does not wait gets wrong data.
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fibres.hpp"

enum Status {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  INVALID_IMAGE = 218,
  NOT_FOUND = 500,
  ILLEGAL_ADDRESS = 700,
};

// Lock is held through each call, since all launches share one set of fibres.
struct Lock {
  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  Lock() { pthread_mutex_lock(&mutex); }
  ~Lock() { pthread_mutex_unlock(&mutex); }
};

// Faults are what TMORPH_SHIM_FAULT asks for. See shimtest.FaultVariable.
struct Faults {
  char kind[16];
  long from, calls;

  void read() {
    *this = {};
    if (const char* wanted = getenv("TMORPH_SHIM_FAULT")) sscanf(wanted, "%15[a-z]@%ld", kind, &from);
  }

  // due counts a call at which a kind of fault could happen.
  bool due(const char* possible) { return strcmp(kind, possible) == 0 && ++calls >= from; }
};

inline Faults faults;

// Memory.

constexpr size_t DEVICE_BYTES = size_t{4} << 30, GUARD_BYTES = 1 << 20;

// Allocation ends within 16 bytes of pages that cannot be touched, and has poison and more such pages before it.
struct Allocation {
  Allocation* next;
  char *start, *pages;
  size_t bytes, page_bytes;
  bool pinned;
};

inline Allocation* allocations;
inline size_t allocated;

inline Status allocate(void** memory, size_t bytes, bool pinned) {
  if (bytes == 0) return INVALID_VALUE;
  if (bytes > DEVICE_BYTES - allocated || (!pinned && faults.due("full"))) return OUT_OF_MEMORY;
  size_t page = getpagesize(), page_bytes = (bytes + page - 1) / page * page;
  void* mapping = mmap(nullptr, page_bytes + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return OUT_OF_MEMORY;
  char* pages = static_cast<char*>(mapping) + GUARD_BYTES;
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  if (!pinned) memset(pages, POISON, page_bytes);
  allocations = new Allocation{allocations, pages + page_bytes - (bytes + 15) / 16 * 16, pages, bytes, page_bytes, pinned};
  allocated += bytes;
  *memory = allocations->start;
  return SUCCESS;
}

inline Status release(void* memory, bool pinned) {
  for (Allocation** link = &allocations; *link; link = &(*link)->next) {
    Allocation* found = *link;
    if (found->start != memory || found->pinned != pinned) continue;
    munmap(found->pages - GUARD_BYTES, found->page_bytes + 2 * GUARD_BYTES);
    allocated -= found->bytes;
    *link = found->next;
    delete found;
    return SUCCESS;
  }
  return INVALID_VALUE;
}

// holding returns the allocation that a range lies in, or null.
inline const Allocation* holding(const void* memory, size_t bytes, bool pinned) {
  for (const Allocation* a = allocations; a; a = a->next) {
    size_t offset = reinterpret_cast<size_t>(memory) - reinterpret_cast<size_t>(a->start);
    if (a->pinned == pinned && offset < a->bytes && bytes <= a->bytes - offset) return a;
  }
  return nullptr;
}

inline bool poisoned(const char* from, const char* to) {
  while (from < to && *from == POISON) from++;
  return from == to;
}

inline bool margins_intact(const Allocation& a) {
  return poisoned(a.pages, a.start) && poisoned(a.start + a.bytes, a.pages + a.page_bytes);
}

// Streams.

struct Transfer {
  void* to;
  const void* from;
  size_t bytes;
  bool to_host, from_host;

  // The host's side must be pinned, or a real driver would copy it once more.
  bool valid() const { return holding(to, bytes, to_host) && holding(from, bytes, from_host); }
};

// Work is a launch if it has groups, and otherwise a transfer.
struct Work {
  Launch launch;
  Transfer transfer;
  Work* next;
};

inline const char* perform(const Work& work) {
  if (work.launch.groups == 0) {
    if (!work.transfer.valid()) return "memory was freed before its transfer";
    memmove(work.transfer.to, work.transfer.from, work.transfer.bytes);
    return nullptr;
  }
  if (faults.due("crash")) raise(SIGKILL);
  if (faults.due("hang")) while (true) pause();
  if (faults.due("fail")) return "failing as told";
  for (void* buffer : work.launch.buffers) {
    if (buffer && !holding(buffer, 1, false)) return "a kernel was given a buffer that is not allocated";
  }
  if (const char* failure = run(work.launch)) return failure;
  for (void* buffer : work.launch.buffers) {
    if (buffer && !margins_intact(*holding(buffer, 1, false))) return "a kernel wrote beside a buffer";
  }
  return nullptr;
}

struct Stream {
  Work *first = nullptr, **end = &first;
  size_t queued = 0, done = 0;
  Status status = SUCCESS;  // A failure lasts, as a real one does.

  Status add(const Work& work) {
    *end = new Work(work);
    end = &(*end)->next;
    queued++;
    return status;
  }

  Status finish(size_t count) {
    for (; done < count; done++) {
      Work* work = first;
      if (const char* failure = status == SUCCESS ? perform(*work) : nullptr) {
        fprintf(stderr, "shim: %s\n", failure);
        status = ILLEGAL_ADDRESS;
      }
      if (!(first = work->next)) end = &first;
      delete work;
    }
    return status;
  }
};

struct Event {
  Stream* stream;
  size_t after;
};
