/* Images, samplers and views on the device. A buffer mirrors each image, so that images are restored and
 * verified as buffers are. */
#pragma once

#include "measure/worker/buffers.h"

/* Fails with SWT_ERROR_INPUT for an image that the device cannot hold. */
cl_mem swt_image_create(const SwtBuffers *buffers, const SwtArgument *argument, GError **error);

/* Makes the samplers and the views, once the buffers and images exist. */
bool swt_objects_create(SwtBuffers *buffers, GError **error);

/* Queue copying every image from its mirror, before a launch; and to it, afterwards. */
bool swt_images_load(const SwtBuffers *buffers, GError **error);
bool swt_images_save(const SwtBuffers *buffers, GError **error);
