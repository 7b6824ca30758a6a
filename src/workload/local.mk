noinst_LIBRARIES += libworkload.a
libworkload_a_SOURCES = src/workload/buffer_pool.c src/workload/buffer_pool.h src/workload/equal_jobs.c \
	src/workload/equal_jobs.h src/workload/job.c src/workload/job.h src/workload/plan.c \
	src/workload/plan.h src/workload/runner.c src/workload/runner.h
pkginclude_HEADERS = src/swarmtune/workload.h
WORKLOAD_ARCHIVES = libworkload.a libdevice.a $(SPACE_ARCHIVES) libio.a libmodel.a $(EXPR_ARCHIVES) $(OPENCL_LIBS)
