TESTS = $(check_PROGRAMS)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export G_TEST_SRCDIR='$(abs_srcdir)' G_TEST_BUILDDIR='$(abs_builddir)' CC='$(CC)' CFLAGS='$(CFLAGS)';

# Helpers for tests that run the swarmtune program.
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES = tests/support/command.c tests/support/command.h
include tests/fuzz/local.mk
