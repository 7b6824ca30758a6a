TESTS = $(check_PROGRAMS)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export G_TEST_SRCDIR='$(abs_srcdir)' G_TEST_BUILDDIR='$(abs_builddir)' CC='$(CC)' CFLAGS='$(CFLAGS)';

# For --enable-sanitizers. Kernels crash on purpose, libraries are preloaded, status 1 is often expected, LLVM sets
# a signal stack of its own, and a long quarantine slows its many allocations. LeakSanitizer can crash on the bounds
# that it guesses for a loaded driver's thread-local storage.
AM_TESTS_ENVIRONMENT += export G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1:exitcode=99 \
	ASAN_OPTIONS='exitcode=99 handle_segv=0 handle_sigfpe=0 verify_asan_link_order=0 allocator_may_return_null=1 \
	use_sigaltstack=0 quarantine_size_mb=16 intercept_tls_get_addr=0' \
	LSAN_OPTIONS='suppressions=$(abs_srcdir)/tests/support/leaks.supp:print_suppressions=0';
EXTRA_DIST += tests/support/leaks.supp

# Helpers for tests that run the swarmtune program.
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES = tests/support/command.c tests/support/command.h tests/support/workload.c \
	tests/support/workload.h tests/db/fixture.c tests/db/fixture.h tests/tune/sample.c tests/tune/sample.h
LDADD = libtestsupport.a libengine.a $(OPENCL_LIBS)
check_DATA = $(EXTRA_PROGRAMS)
CLEANFILES += $(EXTRA_PROGRAMS)
include tests/programs.mk
include tests/fuzz/local.mk

EXTRA_DIST += tests/install/check tests/install/manual
installcheck-local:
	BINDIR='$(bindir)' LIBDIR='$(libdir)' DOCDIR='$(docdir)' MANDIR='$(mandir)' CC='$(CC)' $(srcdir)/tests/install/check
	PATH='$(bindir)':"$$PATH" PKG_CONFIG_PATH='$(libdir)/pkgconfig' LD_LIBRARY_PATH='$(libdir)' EXAMPLES='$(docdir)/examples' \
		PYTHONPATH='$(abs_srcdir)/python' PYTHONDONTWRITEBYTECODE=1 SWARMTUNE_LIBRARY='$(libdir)/libswarmtune-tuner.so.0' \
		$(srcdir)/tests/install/manual '$(docdir)'/README.md '$(docdir)'/docs/*.md
