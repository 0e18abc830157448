// The part of the prelude that turns a function into the entries that a driver launches. The function takes its own
// struct of parameters by value, and then a pointer for each buffer. The file's name is given first.
//
//   KERNEL(merge, run)               merge
//   KERNEL_OF_TYPE(round, run)       round_bf16, round_f16, round_f32, from template <Type A>
//   KERNEL_OF_TYPES(compare, run)    compare_bf16_bf16 … compare_f32_f32, from template <Type A, Type B>

struct ParamWords {
  u32 word[32];
};

template <class T, T... I> struct Indexes {};

template <class Params, class... Buffer, u32... I>
DEVICE void call(void (*function)(Params, Buffer*...), Params params, void* const* buffers, Indexes<u32, I...>) {
  function(params, static_cast<Buffer*>(buffers[I])...);
}

template <class Params, class... Buffer>
DEVICE void enter(void (*function)(Params, Buffer*...), const ParamWords& words, void* const* buffers) {
  static_assert(sizeof(Params) <= sizeof(words) && sizeof...(Buffer) <= 6, "a kernel takes 32 words and 6 buffers at most");
#ifdef SHIM
  shim_expect_buffers(sizeof...(Buffer));
#endif
  Params params;
  __builtin_memcpy(&params, &words, sizeof(params));
  call(function, params, buffers, __make_integer_seq<Indexes, u32, sizeof...(Buffer)>{});
}

// Every entry has the same arguments. The buffers that it does not use are null. On NVIDIA, an entry gets so few registers
// that this many groups fit on a multiprocessor, where 0 leaves that to the compiler.
#define CROWDED_KERNEL(groups, name, ...)                                                              \
  EXPORTED(groups) void name(ParamWords words, void* a, void* b, void* c, void* d, void* e, void* f) { \
    void* const buffers[] = {a, b, c, d, e, f};                                                        \
    enter(__VA_ARGS__, words, buffers);                                                                \
  }

#define KERNEL(name, ...) CROWDED_KERNEL(0, name, __VA_ARGS__)

#define KERNEL_OF_TYPE(name, function) \
  KERNEL(name##_bf16, function<BF16>)  \
  KERNEL(name##_f16, function<F16>)    \
  KERNEL(name##_f32, function<F32>)

#define KERNEL_OF_SECOND_TYPE(name, function, A) \
  KERNEL(name##_bf16, function<A, BF16>)         \
  KERNEL(name##_f16, function<A, F16>)           \
  KERNEL(name##_f32, function<A, F32>)

#define KERNEL_OF_TYPES(name, function)              \
  KERNEL_OF_SECOND_TYPE(name##_bf16, function, BF16) \
  KERNEL_OF_SECOND_TYPE(name##_f16, function, F16)   \
  KERNEL_OF_SECOND_TYPE(name##_f32, function, F32)
