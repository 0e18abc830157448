// The part of the prelude that differs between platforms: thread_index, group_index, barrier and shuffle_words.
// Every thread of a group must reach each barrier, so none may return before the last.

#if defined(__NVPTX__)

#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))
#define EXPORTED(groups) extern "C" __attribute__((global, launch_bounds(THREADS, groups)))

DEVICE u32 thread_index() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE u32 group_index() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE void barrier() { __syncthreads(); }

template <u32 N> DEVICE void shuffle_words(u32 (&words)[N], u32 mask) {
#pragma unroll
  for (u32 i = 0; i < N; i++) words[i] = __nvvm_shfl_sync_bfly_i32(~0u, words[i], mask, LANES - 1);
}

#elif defined(__HIP__)

#define DEVICE __attribute__((device, always_inline)) inline
#define SHARED __attribute__((shared))
#define EXPORTED(groups) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, THREADS)))

DEVICE u32 thread_index() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE u32 group_index() { return __builtin_amdgcn_workgroup_id_x(); }

DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <u32 N> DEVICE void shuffle_words(u32 (&words)[N], u32 mask) {
  u32 lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
#pragma unroll
  for (u32 i = 0; i < N; i++) words[i] = __builtin_amdgcn_ds_bpermute((lane ^ mask) * 4, words[i]);  // It addresses lanes in bytes.
}

#elif defined(SHIM)

#define DEVICE inline
#define SHARED static __attribute__((used, section("group_memory")))
#define EXPORTED(groups) extern "C" __attribute__((visibility("default")))

extern "C" u32 shim_thread, shim_group;
extern "C" void shim_barrier();
extern "C" void shim_shuffle(u32* words, u32 count, u32 mask);
extern "C" void shim_expect_buffers(u32 count);

DEVICE u32 thread_index() { return shim_thread; }
DEVICE u32 group_index() { return shim_group; }
DEVICE void barrier() { shim_barrier(); }
template <u32 N> DEVICE void shuffle_words(u32 (&words)[N], u32 mask) { shim_shuffle(words, N, mask); }

#else
#error "kernels are compiled as CUDA, as HIP, or for the shim"
#endif
