// The functions of libcuda, libamdhip64 and libhiprtc that the drivers call, under their real names.
#include "modules.hpp"

#define API extern "C" __attribute__((visibility("default")))

namespace {

struct Vendor {
  unsigned wave;
  const char* device;
  bool started;
};

Vendor nvidia = {32, "CPU shim for CUDA"}, amd = {64, "CPU shim for HIP"};
thread_local Vendor* current;

Status start(Vendor& vendor, unsigned flags) {
  Lock lock;
  faults.read();
  if (flags != 0) return INVALID_VALUE;
  if (faults.due("absent")) return NO_DEVICE;
  vendor.started = true;
  return SUCCESS;
}

Status check_device(const Vendor& vendor, int device) {
  if (!vendor.started) return NOT_INITIALIZED;
  return device == 0 ? SUCCESS : INVALID_DEVICE;
}

Status name_device(const Vendor& vendor, char* name, int size, int device) {
  snprintf(name, size, "%s", vendor.device);
  return check_device(vendor, device);
}

Status transfer(Stream* stream, Transfer transfer) { return transfer.valid() ? stream->add({{}, transfer}) : INVALID_VALUE; }

struct ErrorNames {
  Status status;
  const char *cuda, *hip;
};

constexpr ErrorNames error_names[] = {
    {INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "hipErrorInvalidValue"},
    {OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "hipErrorOutOfMemory"},
    {NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED", "hipErrorNotInitialized"},
    {NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "hipErrorNoDevice"},
    {INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE", "hipErrorInvalidDevice"},
    {INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT", "hipErrorInvalidContext"},
    {INVALID_IMAGE, "CUDA_ERROR_INVALID_PTX", "hipErrorInvalidKernelFile"},
    {NOT_FOUND, "CUDA_ERROR_NOT_FOUND", "hipErrorNotFound"},
    {ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS", "hipErrorIllegalAddress"},
};

ErrorNames names_of(Status status) {
  for (ErrorNames names : error_names) {
    if (names.status == status) return names;
  }
  return {status, nullptr, "hipErrorUnknown"};
}

}  // namespace

// What both have. Each needs the vendor's device to be current on the calling thread.

#define ON_DEVICE(vendor, name, parameters, ...)    \
  API Status name parameters {                      \
    Lock lock;                                      \
    if (current != &vendor) return INVALID_CONTEXT; \
    __VA_ARGS__                                     \
  }

#define BOTH(cuda, hip, parameters, ...) ON_DEVICE(nvidia, cuda, parameters, __VA_ARGS__) ON_DEVICE(amd, hip, parameters, __VA_ARGS__)

BOTH(cuMemGetInfo_v2, hipMemGetInfo, (size_t* free, size_t* total), {
  *free = DEVICE_BYTES - allocated;
  *total = DEVICE_BYTES;
  return SUCCESS;
})
BOTH(cuMemAlloc_v2, hipMalloc, (void** memory, size_t bytes), { return allocate(memory, bytes, false); })
BOTH(cuMemFree_v2, hipFree, (void* memory), { return release(memory, false); })
BOTH(cuMemHostAlloc, hipHostMalloc, (void** memory, size_t bytes, unsigned flags), {
  return flags == 0 ? allocate(memory, bytes, true) : INVALID_VALUE;
})
BOTH(cuMemFreeHost, hipHostFree, (void* memory), { return release(memory, true); })

BOTH(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (void* to, const void* from, size_t bytes, Stream* stream), {
  return transfer(stream, {to, from, bytes, false, true});
})
BOTH(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void* to, const void* from, size_t bytes, Stream* stream), {
  return transfer(stream, {to, from, bytes, true, false});
})
BOTH(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (void* to, const void* from, size_t bytes, Stream* stream), {
  return transfer(stream, {to, from, bytes, false, false});
})

BOTH(cuStreamCreate, hipStreamCreateWithFlags, (Stream** stream, unsigned flags), {
  if (flags > 1) return INVALID_VALUE;
  *stream = new Stream;
  return SUCCESS;
})
BOTH(cuStreamSynchronize, hipStreamSynchronize, (Stream* stream), { return stream->finish(stream->queued); })
BOTH(cuStreamDestroy_v2, hipStreamDestroy, (Stream* stream), {
  stream->finish(stream->queued);
  delete stream;
  return SUCCESS;
})

BOTH(cuEventCreate, hipEventCreateWithFlags, (Event** event, unsigned flags), {
  if (flags > 3) return INVALID_VALUE;
  *event = new Event{};
  return SUCCESS;
})
BOTH(cuEventRecord, hipEventRecord, (Event* event, Stream* stream), {
  *event = {stream, stream->queued};
  return stream->status;
})
BOTH(cuEventSynchronize, hipEventSynchronize, (Event* event), { return event->stream ? event->stream->finish(event->after) : SUCCESS; })
BOTH(cuEventDestroy_v2, hipEventDestroy, (Event* event), {
  delete event;
  return SUCCESS;
})

BOTH(cuModuleGetFunction, hipModuleGetFunction, (Kernel** kernel, Module* module, const char* name), {
  return find_kernel(kernel, module, name);
})
BOTH(cuModuleUnload, hipModuleUnload, (Module* module), {
  free(module->ptx);
  delete module;
  return SUCCESS;
})
BOTH(cuLaunchKernel, hipModuleLaunchKernel,
     (Kernel* kernel, unsigned groups, unsigned groups_y, unsigned groups_z, unsigned threads, unsigned threads_y,
      unsigned threads_z, unsigned shared_bytes, Stream* stream, void** arguments, void** extra), {
  bool in_a_line = groups_y == 1 && groups_z == 1 && threads_y == 1 && threads_z == 1;
  if (!in_a_line || groups == 0 || threads != THREADS || shared_bytes != 0 || !arguments || extra) return INVALID_VALUE;
  Launch launch = {*kernel, groups, current->wave, *static_cast<ParamWords*>(arguments[0])};
  for (unsigned i = 0; i < MOST_BUFFERS; i++) launch.buffers[i] = *static_cast<void**>(arguments[1 + i]);
  return stream->add({launch});
})

// CUDA's own.

API Status cuInit(unsigned flags) { return start(nvidia, flags); }
API Status cuDeviceGetName(char* name, int size, int device) { return name_device(nvidia, name, size, device); }
API Status cuDevicePrimaryCtxRelease_v2(int device) { return check_device(nvidia, device); }

API Status cuGetErrorName(Status status, const char** name) {
  *name = names_of(status).cuda;
  return *name ? SUCCESS : INVALID_VALUE;
}

API Status cuDriverGetVersion(int* version) {
  *version = 12040;
  return SUCCESS;
}

API Status cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return check_device(nvidia, ordinal);
}

API Status cuDeviceGetAttribute(int* value, int attribute, int device) {
  constexpr int MAJOR = 75, MINOR = 76;
  if (attribute != MAJOR && attribute != MINOR) return INVALID_VALUE;
  Lock lock;
  *value = attribute == MINOR ? 0 : faults.due("old") ? 6 : 7;
  return check_device(nvidia, device);
}

API Status cuDevicePrimaryCtxRetain(Vendor** context, int device) {
  *context = &nvidia;
  return check_device(nvidia, device);
}

API Status cuCtxSetCurrent(Vendor* context) {
  if (context && context != &nvidia) return INVALID_CONTEXT;
  current = context;
  return SUCCESS;
}

ON_DEVICE(nvidia, cuModuleLoadDataEx, (Module** module, const char* ptx, unsigned count, int* options, void** values), {
  constexpr int ERROR_LOG = 5, ERROR_LOG_BYTES = 6;
  if (count != 2 || options[0] != ERROR_LOG || options[1] != ERROR_LOG_BYTES) return INVALID_VALUE;
  char log[LOG_BYTES] = "";
  Status status = load_ptx(module, ptx, log);
  snprintf(static_cast<char*>(values[0]), reinterpret_cast<size_t>(values[1]), "%s", log);
  return status;
})

// HIP's own.

#define ARCHITECTURE "gfx90a:sramecc+:xnack-"

API Status hipInit(unsigned flags) { return start(amd, flags); }
API Status hipDeviceGetName(char* name, int size, int device) { return name_device(amd, name, size, device); }
API const char* hipGetErrorName(Status status) { return names_of(status).hip; }

API Status hipRuntimeGetVersion(int* version) {
  *version = 60342134;
  return SUCCESS;
}

API Status hipGetDeviceCount(int* count) {
  Lock lock;
  *count = faults.due("absent") ? 0 : 1;
  return *count ? SUCCESS : NO_DEVICE;
}

API Status hipGetDevicePropertiesR0600(char* properties, int device) {
  constexpr size_t BYTES = 1472, ARCHITECTURE_AT = 1160;
  memset(properties, POISON, BYTES);
  strcpy(properties + ARCHITECTURE_AT, ARCHITECTURE);
  return check_device(amd, device);
}

API Status hipSetDevice(int device) {
  current = &amd;
  return device == 0 ? SUCCESS : INVALID_DEVICE;
}

ON_DEVICE(amd, hipModuleLoadData, (Module** module, const char* image), { return load_module(module, image, nullptr); })

// hiprtc. A program's code is the path of its library.

struct Program {
  char* source;
  char code[PATH_BYTES], log[LOG_BYTES];
};

enum Result { DONE = 0, INVALID_OPTION = 5, COMPILATION = 6 };

API const char* hiprtcGetErrorString(Result result) {
  return result == COMPILATION ? "HIPRTC_ERROR_COMPILATION" : "HIPRTC_ERROR_INVALID_OPTION";
}

API Result hiprtcCreateProgram(Program** program, const char* source, const char*, int, const char**, const char**) {
  *program = new Program{strdup(source)};
  return DONE;
}

API Result hiprtcCompileProgram(Program* program, int count, const char** options) {
  bool for_this_device = false;
  for (int i = 0; i < count; i++) for_this_device |= strcmp(options[i], "--offload-arch=" ARCHITECTURE) == 0;
  if (!for_this_device) return INVALID_OPTION;
  return compile(program->source, program->code, program->log) ? DONE : COMPILATION;
}

API Result hiprtcGetProgramLogSize(Program* program, size_t* bytes) { return *bytes = strlen(program->log) + 1, DONE; }
API Result hiprtcGetProgramLog(Program* program, char* log) { return strcpy(log, program->log), DONE; }
API Result hiprtcGetCodeSize(Program* program, size_t* bytes) { return *bytes = strlen(program->code) + 1, DONE; }
API Result hiprtcGetCode(Program* program, char* code) { return strcpy(code, program->code), DONE; }

API Result hiprtcDestroyProgram(Program** program) {
  free((*program)->source);
  delete *program;
  return DONE;
}
