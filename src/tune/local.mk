libengine_a_SOURCES += \
	src/tune/baselines.c src/tune/baselines.h \
	src/tune/campaign.c src/tune/campaign.h \
	src/tune/device_choice.c src/tune/device_choice.h \
	src/tune/disagreement.c src/tune/disagreement.h \
	src/tune/finals.c src/tune/finals.h \
	src/tune/measure.c src/tune/measure.h \
	src/tune/other_sizes.c src/tune/other_sizes.h \
	src/tune/priors.c src/tune/priors.h \
	src/tune/races.c src/tune/races.h \
	src/tune/recorder.c src/tune/recorder.h \
	src/tune/result.c src/tune/result.h \
	src/tune/rounds.c src/tune/rounds.h \
	src/tune/run.c src/tune/run.h \
	src/tune/session.c src/tune/session.h \
	src/tune/session_ranking.c \
	src/tune/session_recall.c \
	src/tune/session_run.c \
	src/tune/shared_best.c src/tune/shared_best.h \
	src/tune/size_search.c src/tune/size_search.h \
	src/tune/size_trial.c src/tune/size_trial.h \
	src/tune/small_tiles.c src/tune/small_tiles.h \
	src/tune/sweep.c src/tune/sweep.h \
	src/tune/tasks.c src/tune/tasks.h \
	src/tune/training.c src/tune/training.h \
	src/tune/tune.c src/tune/tune.h \
	src/tune/workload_run.c src/tune/workload_run.h
