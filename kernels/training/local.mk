# The kernels that `train --kernels` measures.
libengine_a_SOURCES += kernels/training/launches.c kernels/training/launches.h

TRAINING_KERNELS = kernels/training/lines.cl kernels/training/planes.cl kernels/training/volumes.cl \
	kernels/training/images.cl
BUILT_SOURCES += kernels/training/common.cl.inc kernels/training/kernels.inc
kernels/training/kernels.inc: $(TRAINING_KERNELS)
	$(EMBED)
EXTRA_DIST += kernels/training/common.cl $(TRAINING_KERNELS)
