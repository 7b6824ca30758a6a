noinst_LIBRARIES += libsearch.a
libsearch_a_SOURCES = src/search/config_map.c src/search/config_map.h src/search/encoding.c src/search/encoding.h \
	src/search/exhaustive.c src/search/flock.c src/search/flock.h src/search/gaussian.c \
	src/search/gaussian.h src/search/history.c src/search/history.h src/search/improvement.c \
	src/search/improvement.h src/search/pareto.c src/search/pareto.h \
	src/search/pso.c src/search/random.c src/search/scores.c src/search/scores.h \
	src/search/search.c src/search/search.h src/search/sso.c src/search/strategy.h \
	src/search/surrogate.c src/search/surrogate.h src/search/swarm.c src/search/transfer.c \
	src/search/transfer.h
SEARCH_ARCHIVES = libsearch.a
