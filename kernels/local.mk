libengine_a_SOURCES += kernels/builtin.c kernels/builtin.h kernels/queue.h kernels/reals.h kernels/setting.c \
	kernels/setting.h
libengine_a_SOURCES += kernels/lbfgs.c kernels/lbfgs.h
EXTRA_DIST += bench/runs.py

include kernels/spgemm/local.mk
include kernels/apriori/local.mk
include kernels/logreg/local.mk
include kernels/swarm/local.mk
include kernels/training/local.mk
