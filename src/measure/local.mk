libengine_a_SOURCES += \
	src/measure/blame.c \
	src/measure/command_pool.c src/measure/command_pool.h \
	src/measure/build_order.c src/measure/build_order.h \
	src/measure/evaluator.h \
	src/measure/jobs.c src/measure/jobs.h \
	src/measure/pool.c src/measure/pool.h \
	src/measure/pool_state.h \
	src/measure/process.c src/measure/process.h \
	src/measure/schedule.c \
	src/measure/scratch.c src/measure/scratch.h \
	src/measure/spare_workers.c src/measure/spare_workers.h \
	src/measure/target.c src/measure/target.h \
	src/measure/turns.c src/measure/turns.h \
	src/measure/workers.c src/measure/workers.h \
	src/measure/cluster/acceptance.c \
	src/measure/cluster/agent.c src/measure/cluster/agent.h \
	src/measure/cluster/arbiter.c src/measure/cluster/arbiter.h \
	src/measure/cluster/assign.c src/measure/cluster/assign.h \
	src/measure/cluster/cluster.c src/measure/cluster/cluster.h \
	src/measure/cluster/dispatch.c \
	src/measure/cluster/file_transfer.c src/measure/cluster/file_transfer.h \
	src/measure/cluster/protocol.h \
	src/measure/cluster/ranked_device.c src/measure/cluster/ranked_device.h \
	src/measure/cluster/team.c src/measure/cluster/team.h \
	src/measure/cluster/team_state.h \
	src/measure/worker/attempt.c src/measure/worker/attempt.h \
	src/measure/worker/baseline.c src/measure/worker/baseline.h \
	src/measure/worker/buffers.c src/measure/worker/buffers.h \
	src/measure/worker/candidate.c src/measure/worker/candidate.h \
	src/measure/worker/control.c src/measure/worker/control.h \
	src/measure/worker/cores.c src/measure/worker/cores.h \
	src/measure/worker/data_set.c src/measure/worker/data_set.h \
	src/measure/worker/form.c src/measure/worker/form.h \
	src/measure/worker/gate.c src/measure/worker/gate.h \
	src/measure/worker/message.c src/measure/worker/message.h \
	src/measure/worker/outputs.c src/measure/worker/outputs.h \
	src/measure/worker/stopwatch.c src/measure/worker/stopwatch.h \
	src/measure/worker/supervisor.c src/measure/worker/supervisor.h \
	src/measure/worker/timing.c src/measure/worker/timing.h \
	src/measure/worker/tolerance.h \
	src/measure/worker/variation.c src/measure/worker/variation.h \
	src/measure/worker/variety.c src/measure/worker/variety.h \
	src/measure/worker/verify.c src/measure/worker/verify.h \
	src/measure/worker/worker.c src/measure/worker/worker.h \
	src/measure/worker/workload_attempt.c src/measure/worker/workload_attempt.h

workerexecdir = $(pkglibdir)
workerexec_PROGRAMS = swarmtune-worker
swarmtune_worker_SOURCES = src/measure/worker/main.c
swarmtune_worker_LDADD = libengine.a $(OPENCL_LIBS)
EXTRA_swarmtune_DEPENDENCIES = swarmtune-worker$(EXEEXT)
check_PROGRAMS += tests/tune/embedding
