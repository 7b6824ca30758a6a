noinst_LIBRARIES += libworkload.a
libworkload_a_SOURCES = src/backend/workload/buffer_pool.c src/backend/workload/buffer_pool.h src/backend/workload/equal_jobs.c \
	src/backend/workload/equal_jobs.h src/backend/workload/job.c src/backend/workload/job.h src/backend/workload/plan.c \
	src/backend/workload/plan.h src/backend/workload/runner.c src/backend/workload/runner.h
pkginclude_HEADERS = src/api/swarmtune/workload.h
WORKLOAD_ARCHIVES = libworkload.a libdevice.a $(SPACE_ARCHIVES) libio.a libmodel.a $(EXPR_ARCHIVES) $(OPENCL_LIBS)
