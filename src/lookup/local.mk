# Stored models, for the commands.
noinst_LIBRARIES += libmodels.a
libmodels_a_SOURCES = src/predict/lookup/coverage.c src/predict/lookup/coverage.h \
	src/predict/lookup/model.c src/predict/lookup/model.h src/predict/lookup/recipe.c src/predict/lookup/recipe.h

lib_LTLIBRARIES = libswarmtune.la
libswarmtune_la_SOURCES = src/predict/lookup/answer.c src/predict/lookup/cache.c src/predict/lookup/cache.h src/predict/lookup/open.c \
	src/predict/lookup/tuning.h db/model_rows.c src/base/samples.c $(libmodels_a_SOURCES) $(libpredict_a_SOURCES) \
	$(libexpr_a_SOURCES)
libswarmtune_la_CFLAGS = $(libpredict_a_CFLAGS) -fno-semantic-interposition -pthread
libswarmtune_la_LDFLAGS = $(AM_LDFLAGS) -version-info 0:0:0 -no-undefined -export-symbols-regex '^swt_(tuning|settings)_'
# Of all that the programs link, the library gets only these. Automake must not see the target's name here.
LOOKUP_LIBRARY = libswarmtune.la
$(LOOKUP_LIBRARY): LIBS = $(SQLITE_LIBS) -lm
pkginclude_HEADERS += src/api/swarmtune/swarmtune.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = swarmtune.pc
nobase_dist_doc_DATA += examples/lookup/transpose.c
EXTRA_DIST += bench/lookup.c docs/library.md

check_PROGRAMS += tests/lookup/library
tests_lookup_library_SOURCES = tests/lookup/library.c tests/predict/stored.c tests/predict/stored.h
tests_lookup_library_LDADD = libswarmtune.la $(STORED_ARCHIVES)
