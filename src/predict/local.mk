noinst_LIBRARIES += libpredict.a
libpredict_a_SOURCES = src/predict/blend.c src/predict/blend.h src/predict/evidence.c \
	src/predict/evidence.h src/predict/forest.c src/predict/model.c src/predict/model.h src/predict/network.c \
	src/predict/numbers.c src/predict/numbers.h src/predict/predictor.h src/predict/rank.c src/predict/scaling.c \
	src/predict/process.c src/predict/process.h src/predict/process_fit.c src/predict/train.c
# Square roots are vectorised only when they need not set errno.
libpredict_a_CFLAGS = $(AM_CFLAGS) -fno-math-errno
EXTRA_DIST += bench/predict.py bench/predict_cases.py bench/predict_inputs.py tests/predict/first-format.model

check_PROGRAMS += tests/predict/learning tests/predict/tables
tests_predict_learning_LDADD = libtestsupport.a libio.a libpredict.a libmodel.a $(EXPR_ARCHIVES)
tests_predict_tables_LDADD = libtestsupport.a libio.a
