noinst_LIBRARIES += libapplication.a
libapplication_a_SOURCES = src/application/evidence.c src/application/evidence.h src/application/plan.c \
	src/application/plan.h src/application/index.c src/application/index.h src/application/narrow.c \
	src/application/narrow.h src/application/budget.c src/application/budget.h \
	src/application/verdict.c src/application/verdict.h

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
