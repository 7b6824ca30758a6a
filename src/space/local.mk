noinst_LIBRARIES += libspace.a
libspace_a_SOURCES = src/space/blame.c src/space/blame.h \
	src/space/config.c src/space/config.h src/space/diagram.c src/space/diagram.h \
	src/space/diagram_build.c src/space/group.c src/space/group.h src/space/hunt.c src/space/hunt.h \
	src/space/rules.c src/space/rules.h src/space/sieve.c src/space/sieve.h \
	src/space/space.c src/space/space.h src/space/walk.c src/space/walk.h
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
