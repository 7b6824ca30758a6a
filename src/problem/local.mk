noinst_LIBRARIES += libproblem.a
libproblem_a_SOURCES = src/problem/arguments.c src/problem/checks.c src/problem/source/combine.c \
	src/problem/source/combine.h src/problem/data_file.c src/problem/data_file.h src/problem/definition.h \
	src/problem/fill.c src/problem/fill.h src/problem/fill_read.c src/problem/formula.c \
	src/problem/formula.h src/problem/geometry.c src/problem/geometry.h src/problem/source/include.c \
	src/problem/source/include.h src/problem/keys.c src/problem/number_writer.c src/problem/number_writer.h \
	src/problem/launch.c src/problem/launch.h src/problem/source/options.c \
	src/problem/source/options.h src/problem/parameters.c src/problem/problem.c src/problem/problem.h \
	src/problem/program.c src/problem/program.h src/problem/random.c src/problem/random.h \
	src/problem/reader.c src/problem/reader.h src/problem/schema.c src/problem/settings.c \
	src/problem/snapshot.c src/problem/snapshot.h src/problem/source.c src/problem/source/lexeme.c \
	src/problem/source/lexeme.h src/problem/objects.c src/problem/type.c src/problem/type.h
PROBLEM_ARCHIVES = libproblem.a
EXTRA_DIST += docs/problems.md

PROBLEM_TEST_SUPPORT = tests/problem/sample.c tests/problem/sample.h
PROBLEM_TEST_ARCHIVES = libtestsupport.a $(PROBLEM_ARCHIVES) $(SPACE_ARCHIVES) libio.a libmodel.a \
	$(EXPR_ARCHIVES)

check_PROGRAMS += tests/problem/files_test
tests_problem_files_test_SOURCES = tests/problem/files_test.c
tests_problem_files_test_LDADD = $(PROBLEM_TEST_ARCHIVES)

check_PROGRAMS += tests/problem/load_test
tests_problem_load_test_SOURCES = tests/problem/load_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_load_test_LDADD = $(PROBLEM_TEST_ARCHIVES)

check_PROGRAMS += tests/problem/data_test
tests_problem_data_test_SOURCES = tests/problem/data_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_data_test_LDADD = $(PROBLEM_TEST_ARCHIVES)

check_PROGRAMS += tests/problem/source_test
tests_problem_source_test_SOURCES = tests/problem/source_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_source_test_LDADD = $(PROBLEM_TEST_ARCHIVES)

check_PROGRAMS += tests/problem/program_test
tests_problem_program_test_SOURCES = tests/problem/program_test.c $(PROBLEM_TEST_SUPPORT)
tests_problem_program_test_LDADD = $(PROBLEM_TEST_ARCHIVES) $(OPENCL_LIBS)

EXTRA_DIST += bench/fill.c bench/fill.py
CLEANFILES += bench/fill
bench/fill: bench/fill.c swarmtune$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< \
		$(PROBLEM_ARCHIVES) $(SPACE_ARCHIVES) libio.a libmodel.a $(EXPR_ARCHIVES) $(LIBS)
