noinst_LIBRARIES += libtune.a
libtune_a_SOURCES = src/tune/dissent.c src/tune/dissent.h src/tune/finals.c src/tune/finals.h src/tune/goal.c \
	src/tune/goal.h src/tune/measure.c src/tune/measure.h src/tune/priors.c src/tune/priors.h src/tune/recorder.c \
	src/tune/recorder.h src/tune/rounds.c src/tune/rounds.h src/tune/session.c src/tune/session.h src/tune/target.c \
	src/tune/target.h src/tune/tune.c src/tune/tune.h
