# What the look-up library shares with the engine needs only libc.
MODEL_SOURCES = \
	src/predict/learning/forest.c \
	src/predict/learning/model.c src/predict/learning/model.h \
	src/predict/learning/numbers.c src/predict/learning/numbers.h \
	src/predict/learning/predictor.h \
	src/predict/learning/process.c src/predict/learning/process.h \
	src/predict/learning/rank.c \
	src/predict/learning/scaling.c \
	src/predict/learning/softmax.c \
	src/predict/learning/speed_table.c src/predict/learning/speed_table.h \
	src/predict/learning/train.c \
	src/predict/learning/validation.c src/predict/learning/validation.h \
	src/predict/lookup/coverage.c src/predict/lookup/coverage.h \
	src/predict/lookup/model.c src/predict/lookup/model.h \
	src/predict/lookup/recipe.c src/predict/lookup/recipe.h

libengine_a_SOURCES += $(MODEL_SOURCES) \
	src/predict/advice.c src/predict/advice.h \
	src/predict/catalogue.c src/predict/catalogue.h \
	src/predict/covering.c src/predict/covering.h \
	src/predict/description.c src/predict/description.h \
	src/predict/header.c src/predict/header.h \
	src/predict/table_examples.c src/predict/table_examples.h \
	src/predict/training.c src/predict/training.h \
	src/predict/translation.c src/predict/translation.h \
	src/predict/winners.c src/predict/winners.h

EXTRA_DIST += bench/predict.py bench/predict_cases.py bench/predict_inputs.py

lib_LTLIBRARIES = libswarmtune.la
libswarmtune_la_SOURCES = src/predict/lookup/answer.c src/predict/lookup/cache.c src/predict/lookup/cache.h \
	src/predict/lookup/open.c src/predict/lookup/tuning.h db/model_rows.c src/base/gaussian.c src/base/samples.c \
	$(MODEL_SOURCES) $(EXPRESSION_SOURCES)
libswarmtune_la_CFLAGS = $(AM_CFLAGS) -fno-semantic-interposition -pthread
libswarmtune_la_LDFLAGS = $(AM_LDFLAGS) -version-info 1:0:1 -no-undefined -export-symbols-regex \
	'^swt_(tuning|settings)_'
# Of all that the programs link, the library gets only these. Automake must not see the target's name here.
LOOKUP_LIBRARY = libswarmtune.la
$(LOOKUP_LIBRARY): LIBS = $(SQLITE_LIBS) -lm
pkginclude_HEADERS += src/api/swarmtune/swarmtune.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = swarmtune.pc
nobase_dist_doc_DATA += examples/lookup/transpose.c
EXTRA_DIST += bench/lookup.c

