noinst_LIBRARIES += libtune.a
libtune_a_SOURCES = src/tune/shared_best.c src/tune/shared_best.h \
	src/tune/baselines.c src/tune/baselines.h src/tune/races.c src/tune/races.h \
	src/tune/disagreement.c src/tune/disagreement.h src/tune/finals.c src/tune/finals.h  \
	 src/tune/guidance.c src/tune/guidance.h \
	src/tune/measure.c src/tune/measure.h src/tune/priors.c src/tune/priors.h src/tune/recorder.c \
	src/tune/recorder.h src/tune/rounds.c src/tune/rounds.h src/tune/session.c src/tune/session.h \
	src/tune/session_ranking.c src/tune/session_recall.c src/tune/session_run.c src/measure/target.c \
	src/measure/target.h src/tune/tune.c src/tune/tune.h
libtune_a_SOURCES += src/tune/other_sizes.c src/tune/other_sizes.h src/tune/size_search.c src/tune/size_search.h \
	src/tune/size_trial.c src/tune/size_trial.h

check_PROGRAMS += tests/tune/answers tests/tune/faults tests/tune/records tests/tune/reuse tests/tune/verification
tests_tune_answers_SOURCES = tests/tune/answers.c tests/tune/sample.c tests/tune/sample.h
tests_tune_answers_LDADD = libtestsupport.a
tests_tune_faults_SOURCES = tests/tune/faults.c tests/tune/sample.c tests/tune/sample.h
tests_tune_faults_LDADD = libtestsupport.a
tests_tune_reuse_SOURCES = tests/tune/reuse.c tests/tune/sample.c tests/tune/sample.h
tests_tune_reuse_LDADD = libtestsupport.a
check_PROGRAMS += tests/tune/data
tests_tune_data_SOURCES = tests/tune/data.c tests/tune/sample.c tests/tune/sample.h
tests_tune_data_LDADD = libtestsupport.a
tests_tune_verification_SOURCES = tests/tune/verification.c tests/tune/sample.c tests/tune/sample.h
tests_tune_verification_LDADD = libtestsupport.a
check_PROGRAMS += tests/tune/winners
tests_tune_winners_SOURCES = tests/tune/winners.c tests/tune/sample.c tests/tune/sample.h
tests_tune_winners_LDADD = libtestsupport.a
tests_tune_records_SOURCES = tests/tune/records.c
tests_tune_records_LDADD = libdevice.a libmodel.a

# Shared objects that the tests load.
EXTRA_PROGRAMS = tests/tune/faulty.so tests/tune/mock_driver.so tests/tune/normalise.so
check_DATA = $(EXTRA_PROGRAMS)
CLEANFILES += $(EXTRA_PROGRAMS)
tests_tune_faulty_so_SOURCES = tests/tune/faulty_workload.c
tests_tune_faulty_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_tune_faulty_so_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
tests_tune_mock_driver_so_SOURCES = tests/tune/mock_driver.c
tests_tune_mock_driver_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_tune_mock_driver_so_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
tests_tune_normalise_so_SOURCES = examples/workload/normalise.c
tests_tune_normalise_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_tune_normalise_so_LDFLAGS = $(AM_LDFLAGS) -XCClinker -shared
