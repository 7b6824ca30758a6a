# The swarm workload.
libengine_a_SOURCES += kernels/swarm/device.c kernels/swarm/device.h kernels/swarm/functions.c \
	kernels/swarm/functions.h kernels/swarm/reference.c kernels/swarm/reference.h kernels/swarm/space.c \
	kernels/swarm/space.h kernels/swarm/swarm.c kernels/swarm/swarm.h kernels/swarm/task.c kernels/swarm/task.h
libengine_a_SOURCES += kernels/swarm/refine.c kernels/swarm/refine.h kernels/swarm/report.c kernels/swarm/report.h

SWARM_KERNELS = kernels/swarm/common.cl kernels/swarm/functions.cl kernels/swarm/folds.cl kernels/swarm/coupled.cl \
	kernels/swarm/own_function.cl kernels/swarm/psso.cl kernels/swarm/gsoa.cl kernels/swarm/generations.cl
BUILT_SOURCES += $(SWARM_KERNELS:.cl=.cl.inc)
EXTRA_DIST += $(SWARM_KERNELS)
EXTRA_DIST += bench/swarm.py bench/swarm_quality.py
