noinst_LIBRARIES += libadvice.a
libadvice_a_SOURCES = src/advice/advice.c src/advice/advice.h src/advice/description.c src/advice/description.h \
	src/advice/training.c src/advice/training.h
libadvice_a_SOURCES += src/advice/covering.c src/advice/covering.h src/advice/catalogue.c src/advice/catalogue.h
libadvice_a_SOURCES += src/advice/header.c src/advice/header.h src/advice/translation.c src/advice/translation.h
libadvice_a_SOURCES += src/advice/goal.c src/advice/goal.h
EXTRA_DIST += docs/prediction.md

STORED_ARCHIVES = libtestsupport.a libadvice.a libmodels.a libworkload.a $(DB_ARCHIVES) $(PROBLEM_ARCHIVES) \
	$(SPACE_ARCHIVES) libio.a libpredict.a libmodel.a $(EXPR_ARCHIVES)
check_PROGRAMS += tests/predict/commands
tests_predict_commands_SOURCES = tests/predict/commands.c tests/predict/stored.c tests/predict/stored.h \
	tests/tune/sample.c tests/tune/sample.h
tests_predict_commands_LDADD = $(STORED_ARCHIVES)
check_PROGRAMS += tests/predict/sizes
tests_predict_sizes_SOURCES = tests/predict/sizes.c tests/tune/sample.c tests/tune/sample.h
tests_predict_sizes_LDADD = libswarmtune.la libtune.a $(STORED_ARCHIVES)
