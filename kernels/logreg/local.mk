# The logreg workload.
libengine_a_SOURCES += kernels/logreg/logreg.c kernels/logreg/logreg.h kernels/logreg/model.c \
	kernels/logreg/model.h kernels/logreg/reference.c kernels/logreg/space.c kernels/logreg/space.h \
	kernels/logreg/table.c kernels/logreg/table.h kernels/logreg/training.c kernels/logreg/training.h
libengine_a_SOURCES += kernels/logreg/curvature.c kernels/logreg/curvature.h kernels/logreg/minimise.c \
	kernels/logreg/minimise.h kernels/logreg/report.c kernels/logreg/report.h kernels/logreg/scoring.c \
	kernels/logreg/scoring.h
libengine_a_SOURCES += kernels/logreg/auc.c kernels/logreg/auc.h kernels/logreg/labels.c kernels/logreg/labels.h \
	kernels/logreg/objective.c kernels/logreg/objective.h kernels/logreg/softmax.c kernels/logreg/softmax.h

LOGREG_KERNELS = kernels/lanes.cl kernels/logreg/common.cl kernels/logreg/by_rows.cl kernels/logreg/by_features.cl \
	kernels/logreg/descend.cl kernels/logreg/logistic.cl kernels/logreg/softmax.cl
BUILT_SOURCES += $(LOGREG_KERNELS:.cl=.cl.inc)
kernels/logreg/space.$(OBJEXT): $(LOGREG_KERNELS:.cl=.cl.inc)
EXTRA_DIST += $(LOGREG_KERNELS)
EXTRA_DIST += bench/logreg.py bench/logreg_serial.c
