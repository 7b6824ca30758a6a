libengine_a_SOURCES += \
	src/backend/backend.c src/backend/backend.h \
	src/backend/caches.c src/backend/caches.h \
	src/backend/checker.c src/backend/checker.h \
	src/backend/energy.c src/backend/energy.h \
	src/backend/log.c src/backend/log.h \
	src/backend/programs.c src/backend/programs.h \
	src/backend/cuda/compiler.c \
	src/backend/cuda/cuda.c src/backend/cuda/cuda.h \
	src/backend/cuda/device.c \
	src/backend/cuda/kernels.c \
	src/backend/cuda/libraries.c src/backend/cuda/libraries.h \
	src/backend/cuda/signature.c \
	src/backend/opencl/admission.c \
	src/backend/opencl/device.c \
	src/backend/opencl/drivers.c \
	src/backend/opencl/objects.c \
	src/backend/opencl/resources.c \
	src/backend/opencl/status.c \
	src/backend/opencl/opencl.c src/backend/opencl/opencl.h \
	src/backend/command/host.c src/backend/command/host.h \
	src/backend/command/outputs.c src/backend/command/outputs.h \
	src/backend/command/shell.c src/backend/command/shell.h \
	src/backend/command/trials.c src/backend/command/trials.h \
	src/backend/command/workspace.c src/backend/command/workspace.h \
	src/backend/workload/buffer_pool.c src/backend/workload/buffer_pool.h \
	src/backend/workload/equal_jobs.c src/backend/workload/equal_jobs.h \
	src/backend/workload/job.c src/backend/workload/job.h \
	src/backend/workload/plan.c src/backend/workload/plan.h \
	src/backend/workload/runner.c src/backend/workload/runner.h

pkginclude_HEADERS = src/api/swarmtune/workload.h src/api/swarmtune/workload_declaration.h

BUILT_SOURCES += src/backend/checker.cl.inc src/backend/cuda/checker_prelude.cuh.inc
EXTRA_DIST += src/backend/checker.cl src/backend/cuda/checker_prelude.cuh
src/backend/cuda/checker_prelude.cuh.inc: src/backend/cuda/checker_prelude.cuh
	$(EMBED)
