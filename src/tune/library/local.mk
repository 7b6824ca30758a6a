lib_LTLIBRARIES += libswarmtune-tuner.la
libswarmtune_tuner_la_SOURCES = src/tune/library/ask.c src/tune/library/events.c src/tune/library/options.c \
	src/tune/library/state.h src/tune/library/tuner.c src/tune/library/work.c
libswarmtune_tuner_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 -no-undefined -export-symbols-regex '^swt_tuner_'
# The engine goes straight to the linker, since libtool takes no archive for position-independent.
# That puts it last, so the libraries that it needs are repeated after it.
libswarmtune_tuner_la_LDFLAGS += -Wl,libengine.a `printf ' -Wc,%s' $(OPENCL_LIBS) $(LIBS)`
libswarmtune_tuner_la_LIBADD = $(OPENCL_LIBS)
EXTRA_libswarmtune_tuner_la_DEPENDENCIES = libengine.a swarmtune-worker$(EXEEXT)
pkginclude_HEADERS += src/api/swarmtune/tuner.h
pkgconfig_DATA += swarmtune-tuner.pc

nobase_dist_doc_DATA += examples/tuner/kernel.c examples/tuner/own_code.c
EXTRA_DIST += bench/front_ends.c bench/front_ends.py bench/tuner.c
check_PROGRAMS += tests/library/tuner tests/library/metrics
tests_library_tuner_LDADD = libswarmtune-tuner.la $(LDADD)
EXTRA_PROGRAMS += examples/tuner/kernel examples/tuner/own_code
examples_tuner_kernel_LDADD = libswarmtune-tuner.la
examples_tuner_own_code_LDADD = libswarmtune-tuner.la
