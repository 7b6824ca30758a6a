/* NVRTC has none of the host's headers, and kernels written for nvcc often include them. */
#pragma once

/* Source that declares what device code can use of the header `name`, such as "stdint.h", and that may be
 * read many times; or NULL for any other header. */
const char *swt_host_header(const char *name);
