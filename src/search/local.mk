libengine_a_SOURCES += \
	src/search/columns.c src/search/columns.h \
	src/search/config_map.c src/search/config_map.h \
	src/search/encoding.c src/search/encoding.h \
	src/search/exhaustive.c \
	src/search/history.c src/search/history.h \
	src/search/improvement.c src/search/improvement.h \
	src/search/pareto.c src/search/pareto.h \
	src/search/particles.c src/search/particles.h \
	src/search/pso.c \
	src/search/random.c \
	src/search/regression.c src/search/regression.h \
	src/search/replay.c src/search/replay.h \
	src/search/scores.c src/search/scores.h \
	src/search/search.c src/search/search.h \
	src/search/sso.c \
	src/search/strategy.h \
	src/search/surrogate.c src/search/surrogate.h \
	src/search/swarm.c \
	src/search/table.c src/search/table.h \
	src/search/table_priors.c \
	src/search/transfer.c src/search/transfer.h

EXTRA_DIST += bench/pareto.py bench/replaying.py bench/search.py bench/search_seconds.py
