FUZZ_READERS = tests/fuzz/readers.c src/capture/layer/files.c src/capture/layer/macros.c src/capture/layer/source.c
EXTRA_DIST += tests/fuzz/run tests/fuzz/fuzzer.c tests/fuzz/inputs

check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = tests/fuzz/replay.c tests/fuzz/readers.h $(FUZZ_READERS)

# Needs clang; tests/fuzz/run makes it.
.PHONY: fuzzer
fuzzer: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/fuzzer
tests/fuzz/fuzzer: tests/fuzz/fuzzer.c $(FUZZ_READERS:.c=.$(OBJEXT)) $(swarmtune_DEPENDENCIES)
	$(AM_V_CCLD)$(COMPILE) -fsanitize=fuzzer -o $@ $< $(FUZZ_READERS:.c=.$(OBJEXT)) $(swarmtune_LDADD) $(LIBS)
