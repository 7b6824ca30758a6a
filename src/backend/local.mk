libengine_a_SOURCES += \
	src/backend/opencl/binaries.c src/backend/opencl/binaries.h \
	src/backend/opencl/caches.c src/backend/opencl/caches.h \
	src/backend/opencl/device.c src/backend/opencl/device.h \
	src/backend/opencl/drivers.c src/backend/opencl/drivers.h \
	src/backend/opencl/energy.c src/backend/opencl/energy.h \
	src/backend/opencl/log.c src/backend/opencl/log.h \
	src/backend/opencl/programs.c src/backend/opencl/programs.h \
	src/backend/opencl/status.c src/backend/opencl/status.h \
	src/backend/workload/buffer_pool.c src/backend/workload/buffer_pool.h \
	src/backend/workload/equal_jobs.c src/backend/workload/equal_jobs.h \
	src/backend/workload/job.c src/backend/workload/job.h \
	src/backend/workload/plan.c src/backend/workload/plan.h \
	src/backend/workload/runner.c src/backend/workload/runner.h

pkginclude_HEADERS = src/api/swarmtune/workload.h
