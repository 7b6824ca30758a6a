FUZZ_READERS = tests/fuzz/readers.c tests/fuzz/readers.h
FUZZ_ARCHIVES = libapplication.a $(EXCHANGE_ARCHIVES) $(REPORT_ARCHIVES) $(DB_ARCHIVES) $(KERNEL_ARCHIVES) $(TABLE_ARCHIVES) \
	$(PROBLEM_ARCHIVES) $(SPACE_ARCHIVES) libio.a libpredict.a libmodel.a $(EXPR_ARCHIVES)
EXTRA_DIST += tests/fuzz/run tests/fuzz/fuzzer.c tests/fuzz/inputs

check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(FUZZ_READERS)
tests_fuzz_replay_LDADD = libtestsupport.a $(FUZZ_ARCHIVES)

# Needs clang; tests/fuzz/run makes it.
.PHONY: fuzzer
fuzzer: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzzer
tests/fuzz/fuzzer: tests/fuzz/fuzzer.c tests/fuzz/readers.$(OBJEXT) $(FUZZ_ARCHIVES)
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o $@ $^ $(LIBS)
