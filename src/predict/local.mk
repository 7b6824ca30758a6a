noinst_LIBRARIES += libpredict.a
libpredict_a_SOURCES = src/predict/learning/blend.c src/predict/learning/blend.h src/predict/learning/evidence.c \
	src/predict/learning/evidence.h src/predict/learning/forest.c src/predict/learning/model.c src/predict/learning/model.h src/predict/learning/network.c \
	src/predict/learning/numbers.c src/predict/learning/numbers.h src/predict/learning/predictor.h src/predict/learning/rank.c src/predict/learning/scaling.c \
	src/predict/learning/process.c src/predict/learning/process.h src/predict/learning/process_fit.c src/predict/learning/train.c \
	src/predict/learning/factor.c src/predict/learning/factor.h src/predict/learning/posterior.c src/predict/learning/posterior.h
# Square roots are vectorised only when they need not set errno, and comparisons when they need not trap.
libpredict_a_CFLAGS = $(AM_CFLAGS) -fno-math-errno -fno-trapping-math
EXTRA_DIST += bench/predict.py bench/predict_cases.py bench/predict_inputs.py tests/predict/first-format.model \
	tests/predict/second-format.model

check_PROGRAMS += tests/predict/learning tests/predict/tables
tests_predict_learning_LDADD = libtestsupport.a libio.a libpredict.a libmodel.a $(EXPR_ARCHIVES)
tests_predict_tables_LDADD = libtestsupport.a libio.a
