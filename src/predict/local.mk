noinst_LIBRARIES += libpredict.a
libpredict_a_SOURCES = src/predict/blend.c src/predict/blend.h src/predict/evidence.c \
	src/predict/evidence.h src/predict/forest.c src/predict/model.c src/predict/model.h src/predict/network.c \
	src/predict/numbers.c src/predict/numbers.h src/predict/predictor.h src/predict/rank.c src/predict/scaling.c \
	src/predict/process.c src/predict/process.h src/predict/process_fit.c src/predict/train.c \
	src/predict/factor.c src/predict/factor.h src/predict/posterior.c src/predict/posterior.h
# Square roots are vectorised only when they need not set errno, and comparisons when they need not trap.
libpredict_a_CFLAGS = $(AM_CFLAGS) -fno-math-errno -fno-trapping-math
EXTRA_DIST += bench/predict.py bench/predict_cases.py bench/predict_inputs.py tests/predict/first-format.model \
	tests/predict/second-format.model

check_PROGRAMS += tests/predict/learning tests/predict/tables
tests_predict_learning_LDADD = libtestsupport.a libio.a libpredict.a libmodel.a $(EXPR_ARCHIVES)
tests_predict_tables_LDADD = libtestsupport.a libio.a
