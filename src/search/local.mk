noinst_LIBRARIES += libsearch.a
libsearch_a_SOURCES = src/search/config_map.c src/search/config_map.h src/search/encoding.c src/search/encoding.h \
	src/search/exhaustive.c src/search/particles.c src/search/particles.h src/search/gaussian.c \
	src/search/gaussian.h src/search/history.c src/search/history.h src/search/improvement.c \
	src/search/improvement.h src/search/pareto.c src/search/pareto.h \
	src/search/pso.c src/search/random.c src/search/scores.c src/search/scores.h \
	src/search/search.c src/search/search.h src/search/sso.c src/search/strategy.h \
	src/search/surrogate.c src/search/surrogate.h src/search/swarm.c src/search/transfer.c \
	src/search/transfer.h
SEARCH_ARCHIVES = libsearch.a
EXTRA_DIST += bench/pareto.py bench/replaying.py bench/search.py docs/search.md

SEARCH_TEST_SUPPORT = tests/search/support.c tests/search/support.h
SEARCH_TEST_ARCHIVES = $(SEARCH_ARCHIVES) $(SPACE_ARCHIVES) libio.a $(EXPR_ARCHIVES)
check_PROGRAMS += tests/search/contract tests/search/numerics tests/search/quality
tests_search_contract_SOURCES = tests/search/contract.c $(SEARCH_TEST_SUPPORT)
tests_search_contract_LDADD = $(SEARCH_TEST_ARCHIVES)
tests_search_numerics_LDADD = $(SEARCH_TEST_ARCHIVES)
tests_search_quality_SOURCES = tests/search/quality.c $(SEARCH_TEST_SUPPORT)
tests_search_quality_LDADD = $(SEARCH_TEST_ARCHIVES)
