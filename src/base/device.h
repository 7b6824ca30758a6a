/* What is known of a device, as a plain record that can be copied and sent. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    /* Identity: results are reused only where all of these are equal. */
    char name[256];
    char vendor[128];
    char platform[256];
    char driver[256];
    char environment[1024]; /* sorted NAME=VALUE words of the variables that change the driver's behaviour */
    uint32_t compute_units;

    char language[16]; /* of its back end, as problem files name it */
    uint32_t platform_index;
    uint32_t device_index; /* within its platform */
    uint8_t serial[16];    /* its UUID or PCI address, which tells it from its like; zeros where unknown */
    bool is_processor;     /* runs on the host's cores, so builds disturb its times */
    bool has_double;
    bool has_images;
    bool has_nvidia_options;
    bool builds_without_driver; /* so a worker that only builds starts and ends at once */
    uint32_t nvidia_major;      /* of the compute capability; 0 for other vendors */
    uint32_t nvidia_minor;      /* known to CUDA only */
    char pci_address[32];       /* of an NVIDIA GPU, as NVML takes it */
    uint64_t max_group_size;
    uint64_t max_group_extent[3];
    uint64_t local_memory_bytes;
    uint64_t global_memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t cache_bytes;
    char failed_drivers[512]; /* why other drivers of its host gave no device, or empty */
} SwtDeviceInfo;
