/* For programs whose parameters VECTOR and GROUP_SIZE may be 1. */
#define JOIN_NOW(left, right) left##right
#define JOIN(left, right) JOIN_NOW(left, right)
#define INLINE static inline __attribute__((always_inline))

#if VECTOR == 1
#define VECTOR_OF(type) type
#else
#define VECTOR_OF(type) JOIN(type, VECTOR)
#endif
#define CONVERT(type, vector) JOIN(convert_, VECTOR_OF(type))(vector)

/* Without barriers, a processor's compiler keeps a lone item's variables in registers. */
#if GROUP_SIZE == 1
#define ITEM 0u
#define SYNCHRONISE(fence)
#else
#define ITEM ((uint)get_local_id(0))
#define SYNCHRONISE(fence) barrier(fence)
#endif

/* Orders this item's reads and writes for the other groups of a launch, which OpenCL 1.2 cannot. */
#if device_nvidia_major >= 7
#define FENCE_DEVICE() __asm__ __volatile__("fence.acq_rel.gpu;" ::: "memory")
#elif device_is_processor
#define FENCE_DEVICE() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#endif
