/* The variables that direct swarmtune-preload.so. */
#pragma once

#define SWT_PRELOAD_LIBRARY "swarmtune-preload.so"

/* A compiler that starts is replaced by this program, with the words `intercept COMPILER ARGUMENT...`. */
#define SWT_INTERCEPTOR_VARIABLE "SWARMTUNE_INTERCEPTOR"
/* That program appends each command to this file, or builds with the flags of this tuned record. */
#define SWT_LOG_VARIABLE "SWARMTUNE_COMPILER_LOG"
#define SWT_RECORD_VARIABLE "SWARMTUNE_COMPILER_RECORD"

/* Processes of this executable append samples of their place to the other file: 64-bit addresses in the
 * executable's file. In a library whose name is SWT_PART_PREFIX and a number, that is added in the top bits.
 */
#define SWT_SAMPLED_VARIABLE "SWARMTUNE_SAMPLED"
#define SWT_SAMPLES_VARIABLE "SWARMTUNE_SAMPLES"
#define SWT_PART_PREFIX "swarmtune-part-"
enum { SWT_PART_SHIFT = 48, SWT_MOST_PARTS = 256 };

/* Set: where the kernel allows it, only the main thread is sampled, and far more often. */
#define SWT_DENSE_VARIABLE "SWARMTUNE_SAMPLES_DENSE"
