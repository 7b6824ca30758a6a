noinst_LIBRARIES += libapplication.a
libapplication_a_SOURCES = src/capture/evidence.c src/capture/evidence.h src/capture/plan.c \
	src/capture/plan.h src/capture/index.c src/capture/index.h src/capture/narrow.c \
	src/capture/narrow.h src/capture/budget.c src/capture/budget.h \
	src/capture/verdict.c src/capture/verdict.h

check_PROGRAMS += tests/application/folder tests/application/objects tests/application/plan
tests_application_folder_SOURCES = tests/application/folder.c tests/tune/sample.c tests/tune/sample.h
tests_application_folder_LDADD = libtestsupport.a
tests_application_plan_SOURCES = tests/application/plan.c $(DB_FIXTURE)
tests_application_plan_LDADD = libapplication.a $(DB_TEST_ARCHIVES)
tests_application_objects_SOURCES = tests/application/objects.c tests/tune/sample.c tests/tune/sample.h
tests_application_objects_LDADD = libtestsupport.a
check_PROGRAMS += tests/application/proofs
tests_application_proofs_SOURCES = tests/application/proofs.c tests/layer/support.c tests/layer/support.h
tests_application_proofs_LDADD = libtestsupport.a

EXTRA_DIST += bench/applications.py bench/application_programs.py bench/application_report.py bench/kernel_time.c
