noinst_LIBRARIES += libspace.a
libspace_a_SOURCES = src/problem/space/blame.c src/problem/space/blame.h \
	src/problem/space/config.c src/problem/space/config.h src/problem/space/diagram.c src/problem/space/diagram.h \
	src/problem/space/diagram_build.c src/problem/space/group.c src/problem/space/group.h src/problem/space/backtracking.c src/problem/space/backtracking.h \
	src/problem/space/rules.c src/problem/space/rules.h src/problem/space/sieve.c src/problem/space/sieve.h \
	src/problem/space/space.c src/problem/space/space.h src/problem/space/walk.c src/problem/space/walk.h
SPACE_ARCHIVES = libspace.a

check_PROGRAMS += tests/space/command tests/space/config tests/space/huge tests/space/properties
SPACE_TEST_SUPPORT = tests/space/make.c tests/space/make.h
SPACE_TEST_ARCHIVES = libtestsupport.a $(SPACE_ARCHIVES) libio.a $(EXPR_ARCHIVES)
tests_space_config_SOURCES = tests/space/config.c $(SPACE_TEST_SUPPORT)
tests_space_config_LDADD = $(SPACE_TEST_ARCHIVES)
tests_space_huge_SOURCES = tests/space/huge.c $(SPACE_TEST_SUPPORT)
tests_space_huge_LDADD = $(SPACE_TEST_ARCHIVES)
tests_space_properties_SOURCES = tests/space/properties.c $(SPACE_TEST_SUPPORT) \
	tests/expr/random_expression.c tests/expr/random_expression.h
tests_space_properties_LDADD = $(SPACE_TEST_ARCHIVES)
tests_space_command_SOURCES = tests/space/command.c
tests_space_command_LDADD = libtestsupport.a
EXTRA_DIST += bench/space.c bench/space.py
CLEANFILES += bench/space
bench/space: bench/space.c swarmtune$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< \
		$(PROBLEM_ARCHIVES) $(SPACE_ARCHIVES) libio.a libmodel.a $(EXPR_ARCHIVES) $(LIBS)
