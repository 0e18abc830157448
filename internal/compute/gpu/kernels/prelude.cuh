// What every kernel may use, on NVIDIA, on AMD and on the tests' CPU shim. It needs no header of any toolkit.

using u32 = unsigned int;
using i32 = int;
using u64 = unsigned long long;

constexpr u32 THREADS = 256;
// A team is LANES neighbouring threads, which can shuffle: a wave of 32, or half a wave of 64. Keeping to teams gives
// sums the same order on every device.
constexpr u32 LANES = 32;
constexpr u32 TEAMS = THREADS / LANES;

// Parts of a float32's bits. A magnitude above INFINITY is a NaN.
#undef INFINITY
constexpr u32 SIGN = 0x80000000u, MAGNITUDE = 0x7fffffffu, INFINITY = 0x7f800000u;

// DEVICE goes before every function, and SHARED before a function's variable that lies in the group's memory.
#include "platform.cuh"

// Arithmetic. Every + - * / is rounded correctly and by itself, as on the CPU. Only fused() rounds once for two.

#pragma clang fp contract(off)

DEVICE u32 bits_of(float value) { return __builtin_bit_cast(u32, value); }
DEVICE float float_of(u32 bits) { return __builtin_bit_cast(float, bits); }

DEVICE float divide(float a, float b) { return a / b; }
DEVICE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
DEVICE float abs(float value) { return __builtin_fabsf(value); }
DEVICE float floor(float value) { return __builtin_floorf(value); }
DEVICE float trunc(float value) { return __builtin_truncf(value); }
DEVICE float round_even(float value) { return __builtin_rintf(value); }
DEVICE u32 leading_zeros(u32 bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
DEVICE u32 count_ones(u32 bits) { return __builtin_popcount(bits); }

template <class T> DEVICE T min(T a, T b) { return b < a ? b : a; }
template <class T> DEVICE T max(T a, T b) { return a < b ? b : a; }
template <class T> DEVICE T clamp(T value, T low, T high) { return min(max(value, low), high); }

// Blocks.

enum Type { BF16, F16, F32 };

// Load is 16 bytes that move in one instruction. Its words are load[0] to load[3].
using Load = u32 __attribute__((ext_vector_type(4)));

template <Type T> constexpr u32 PER_LOAD = T == F32 ? 4 : 8;

// Window is a box of a block, whose start and pitch count loads. Anything may follow a row's last column, but the row
// can be read up to the next multiple of 8 columns.
struct Window {
  u32 start, pitch, rows, cols;
};

// widen is exact. It takes a value's bits, and ignores the high half for a type of 16. A NaN may lose sign and payload.
template <Type T> DEVICE float widen(u32 bits) {
  if (T == F16) return __builtin_bit_cast(_Float16, static_cast<unsigned short>(bits));
  return float_of(T == BF16 ? bits << 16 : bits);
}

// narrow_f16 rounds to the nearest F16, and returns its bits.
DEVICE u32 narrow_f16(float value) { return __builtin_bit_cast(unsigned short, static_cast<_Float16>(value)); }

// load_at returns a row's load of that number.
DEVICE Load load_at(const Load* block, Window window, u32 row, u32 number) {
  return block[window.start + row * window.pitch + number];
}

// value_of widens one of a load's PER_LOAD values. Call it in an unrolled loop, so that the load stays in registers.
template <Type T> DEVICE float value_of(Load load, u32 i) {
  if (T == F32) return float_of(load[i]);
  u32 pair = load[i / 2];
  if (T == BF16 && i % 2 == 1) return float_of(pair & 0xffff0000u);
  return widen<T>(pair >> (i % 2 * 16));
}

// widen_four gives float32 bits: of a load's first four values if part is 0, and of the last four of eight if it is 1.
template <Type T> DEVICE Load widen_four(Load load, u32 part) {
  if (T == F32) return load;
  Load bits;
#pragma unroll
  for (u32 i = 0; i < 4; i++) bits[i] = bits_of(value_of<T>(load, part * 4 + i));
  return bits;
}

// load_eight widens the eight values from a column that is a multiple of 8.
template <Type T> DEVICE void load_eight(const Load* block, Window window, u32 row, u32 col, float (&values)[8]) {
#pragma unroll
  for (u32 first = 0; first < 8; first += PER_LOAD<T>) {
    Load load = load_at(block, window, row, (col + first) / PER_LOAD<T>);
#pragma unroll
    for (u32 i = 0; i < PER_LOAD<T>; i++) values[first + i] = value_of<T>(load, i);
  }
}

// value_at widens a single value.
template <Type T> DEVICE float value_at(const Load* block, Window window, u32 row, u32 col) {
  const Load* first = block + (window.start + row * window.pitch);
  if (T == F32) return float_of(reinterpret_cast<const u32*>(first)[col]);
  return widen<T>(reinterpret_cast<const unsigned short*>(first)[col]);
}

// Atomics on SHARED integers. Each returns the former value.

template <class T> struct Exactly { using Is = T; };

template <class T> DEVICE T atomic_add(T* at, typename Exactly<T>::Is value) { return __atomic_fetch_add(at, value, __ATOMIC_RELAXED); }
template <class T> DEVICE T atomic_min(T* at, typename Exactly<T>::Is value) { return __atomic_fetch_min(at, value, __ATOMIC_RELAXED); }
template <class T> DEVICE T atomic_max(T* at, typename Exactly<T>::Is value) { return __atomic_fetch_max(at, value, __ATOMIC_RELAXED); }
template <class T> DEVICE T atomic_or(T* at, typename Exactly<T>::Is value) { return __atomic_fetch_or(at, value, __ATOMIC_RELAXED); }

// Reductions. A value is a number or a struct of 32-bit fields, and combine(a, b) equals combine(b, a).

template <class T> struct Words {
  static_assert(sizeof(T) % 4 == 0, "threads exchange whole words");
  u32 word[sizeof(T) / 4];
};

// shuffle_xor returns the value of the thread whose index is this one's ^ mask, which is below LANES. The whole team
// must call it together.
template <class T> DEVICE T shuffle_xor(T value, u32 mask) {
  auto words = __builtin_bit_cast(Words<T>, value);
  shuffle_words(words.word, mask);
  return __builtin_bit_cast(T, words);
}

// reduce_lanes gives each thread the combination over its run of WIDTH threads. The whole team must call it together.
template <u32 WIDTH = LANES, class T, class Combine> DEVICE T reduce_lanes(T value, Combine combine) {
  static_assert(WIDTH <= LANES && (WIDTH & (WIDTH - 1)) == 0, "a run is a power of two within a team");
#pragma unroll
  for (u32 mask = 1; mask < WIDTH; mask *= 2) value = combine(value, shuffle_xor(value, mask));
  return value;
}

// reduce_group gives every thread the combination over the group. All must call it together, and it is a barrier.
// One call on a struct costs less than a call for each field.
template <class T, class Combine> DEVICE T reduce_group(T value, Combine combine) {
  SHARED Words<T> of_team[TEAMS];
  value = reduce_lanes(value, combine);
  if (thread_index() % LANES == 0) of_team[thread_index() / LANES] = __builtin_bit_cast(Words<T>, value);
  barrier();
  value = __builtin_bit_cast(T, of_team[thread_index() % TEAMS]);
  barrier();  // The next call writes of_team again.
  return reduce_lanes<TEAMS>(value, combine);
}

struct Sum { template <class T> DEVICE T operator()(T a, T b) const { return a + b; } };
struct Least { template <class T> DEVICE T operator()(T a, T b) const { return min(a, b); } };
struct Greatest { template <class T> DEVICE T operator()(T a, T b) const { return max(a, b); } };
struct Either { template <class T> DEVICE T operator()(T a, T b) const { return a | b; } };

#include "entry.cuh"
