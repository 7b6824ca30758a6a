noinst_LIBRARIES += libadvice.a
libadvice_a_SOURCES = src/predict/advice.c src/predict/advice.h src/predict/description.c src/predict/description.h \
	src/predict/training.c src/predict/training.h
libadvice_a_SOURCES += src/predict/covering.c src/predict/covering.h src/predict/catalogue.c src/predict/catalogue.h
libadvice_a_SOURCES += src/predict/header.c src/predict/header.h src/predict/translation.c src/predict/translation.h
libadvice_a_SOURCES += src/predict/goal.c src/predict/goal.h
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
