noinst_LIBRARIES += libworker.a
libworker_a_SOURCES = src/worker/attempt.c src/worker/attempt.h src/worker/baseline.c src/worker/baseline.h \
	src/worker/buffers.c src/worker/buffers.h src/worker/candidate.c src/worker/candidate.h \
	src/worker/data_set.c src/worker/data_set.h src/worker/form.c src/worker/form.h \
	src/worker/variation.c src/worker/variation.h src/worker/variety.c src/worker/variety.h \
	src/worker/checker.c src/worker/checker.h src/worker/cores.c src/worker/cores.h \
	src/worker/objects.c src/worker/objects.h src/worker/resources.c src/worker/resources.h \
	src/worker/control.c src/worker/control.h src/worker/gate.c src/worker/gate.h \
	src/worker/message.c src/worker/message.h \
	src/worker/stopwatch.c src/worker/stopwatch.h src/worker/tolerance.h src/worker/verify.c src/worker/verify.h \
	src/worker/timing.c src/worker/timing.h src/worker/worker.c src/worker/worker.h \
	src/worker/workload_attempt.c src/worker/workload_attempt.h

BUILT_SOURCES += src/worker/checker.cl.inc
EXTRA_DIST += src/worker/checker.cl
src/worker/checker.cl.inc: src/worker/checker.cl
	$(EMBED)
