/* The variables that direct swarmtune-preload.so. */
#pragma once

/* A compiler that starts is replaced by this program, with the words `intercept COMPILER ARGUMENT...`. */
#define SWT_INTERCEPTOR_VARIABLE "SWARMTUNE_INTERCEPTOR"
/* That program appends each command to this file, or builds with the flags of this tuned record. */
#define SWT_LOG_VARIABLE "SWARMTUNE_COMPILER_LOG"
#define SWT_RECORD_VARIABLE "SWARMTUNE_COMPILER_RECORD"

/* Processes of this executable append samples of their place, as 64-bit addresses of its file, to the other.
 */
#define SWT_SAMPLED_VARIABLE "SWARMTUNE_SAMPLED"
#define SWT_SAMPLES_VARIABLE "SWARMTUNE_SAMPLES"
