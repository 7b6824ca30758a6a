FUZZ_READERS = tests/fuzz/readers.c tests/fuzz/readers.h
EXTRA_DIST += tests/fuzz/run tests/fuzz/fuzzer.c tests/fuzz/inputs

check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c $(FUZZ_READERS)

# Needs clang; tests/fuzz/run makes it.
.PHONY: fuzzer
fuzzer: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzzer
tests/fuzz/fuzzer: tests/fuzz/fuzzer.c tests/fuzz/readers.$(OBJEXT) $(swarmtune_DEPENDENCIES)
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o $@ $< tests/fuzz/readers.$(OBJEXT) $(swarmtune_LDADD) $(LIBS)
