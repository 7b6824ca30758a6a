bin_PROGRAMS = swarmtune
dist_swarmtune_SOURCES = src/cli/start.c
swarmtune_SOURCES = src/cli/main.c src/cli/main.h src/cli/command.c src/cli/command.h
swarmtune_LDADD = libengine.a $(OPENCL_LIBS)
include src/cli/help.mk
swarmtune_SOURCES += src/cli/apply.c src/cli/builds.c src/cli/builds.h src/cli/capture.c
swarmtune_SOURCES += src/cli/results.c src/cli/results.h src/cli/best.c src/cli/list.c src/cli/show.c
swarmtune_SOURCES += src/cli/compare.c src/cli/sql.c src/cli/remove.c
swarmtune_SOURCES += src/cli/report.c src/cli/import.c src/cli/export.c
swarmtune_SOURCES += src/cli/replay.c
swarmtune_SOURCES += src/cli/predict.c src/cli/prediction.c src/cli/prediction.h src/cli/sweep.c src/cli/train.c
swarmtune_SOURCES += src/cli/space.c
swarmtune_SOURCES += src/cli/devices.c src/cli/measure.c src/cli/progress.c src/cli/progress.h src/cli/sessions.c \
	src/cli/sessions.h src/cli/trials.c src/cli/trials.h src/cli/tune.c
swarmtune_SOURCES += src/cli/campaign.c src/cli/tune.h
swarmtune_SOURCES += src/cli/execution.c src/cli/execution.h \
	src/cli/run.c
swarmtune_SOURCES += src/cli/run_apriori.c
swarmtune_SOURCES += src/cli/run_logreg.c src/cli/text_options.c src/cli/text_options.h
swarmtune_SOURCES += src/cli/run_swarm.c
swarmtune_SOURCES += src/cli/run_spgemm.c
swarmtune_SOURCES += src/cli/features.c src/cli/init.c
