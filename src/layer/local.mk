# swarmtune finds it in the build tree, or in its own folder of libraries.
layerexecdir = $(pkglibdir)
layerexec_LTLIBRARIES = swarmtune-layer.la
swarmtune_layer_la_SOURCES = src/capture/layer/apply.c src/capture/layer/build.c src/capture/layer/build.h src/capture/layer/capture.c \
	src/capture/layer/entry.c src/capture/layer/files.c src/capture/layer/files.h src/capture/layer/kernels.c src/capture/layer/kernels.h \
	src/capture/layer/layer.h src/capture/layer/ledger.h src/capture/layer/memory.c src/capture/layer/memory.h src/capture/layer/orders.h \
	src/capture/layer/programs.c src/capture/layer/programs.h src/capture/layer/queues.c src/capture/layer/registry.c src/capture/layer/registry.h \
	src/capture/layer/shared.h src/capture/layer/snapshot.c src/capture/layer/snapshot.h src/capture/layer/source.c src/capture/layer/source.h \
	src/capture/layer/tally.c src/capture/layer/tally.h src/capture/layer/second_build.c src/capture/layer/second_build.h src/problem/source/restrict.c src/problem/source/scan.c
swarmtune_layer_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -pthread
swarmtune_layer_la_LDFLAGS = $(AM_LDFLAGS) -module -avoid-version -no-undefined -Wl,-z,nodelete
# It links libc alone. Automake must not see the target's name here.
LAYER = swarmtune-layer.la
$(LAYER): LIBS =
EXTRA_DIST += docs/applications.md tests/layer/application.cl

EXTRA_PROGRAMS += tests/layer/application
tests_layer_application_SOURCES = tests/layer/application.c tests/layer/host.c tests/layer/host.h
tests_layer_application_LDADD = $(OPENCL_LIBS)
BUILT_SOURCES += tests/layer/application.cl.inc

LAYER_TEST_SUPPORT = tests/layer/support.c tests/layer/support.h
check_PROGRAMS += tests/layer/apply tests/layer/capture tests/layer/source
tests_layer_apply_SOURCES = tests/layer/apply.c $(LAYER_TEST_SUPPORT)
tests_layer_apply_LDADD = libtestsupport.a libintercept.a libio.a
tests_layer_capture_SOURCES = tests/layer/capture.c $(LAYER_TEST_SUPPORT)
tests_layer_capture_LDADD = libtestsupport.a
tests_layer_source_SOURCES = tests/layer/source.c src/capture/layer/files.c src/capture/layer/source.c
tests_layer_source_LDADD = libtestsupport.a libmodel.a

EXTRA_PROGRAMS += tests/layer/loaded
check_PROGRAMS += tests/layer/loaders
tests_layer_loaders_SOURCES = tests/layer/loaders.c $(LAYER_TEST_SUPPORT)
tests_layer_loaders_LDADD = libtestsupport.a

EXTRA_PROGRAMS += tests/layer/launcher
tests_layer_launcher_SOURCES = tests/layer/launcher.c tests/layer/launcher.h tests/layer/host.c tests/layer/host.h
tests_layer_launcher_LDADD = $(OPENCL_LIBS)
check_PROGRAMS += tests/layer/promise
tests_layer_promise_SOURCES = tests/layer/promise.c tests/layer/launcher.h $(LAYER_TEST_SUPPORT)
tests_layer_promise_LDADD = libtestsupport.a

EXTRA_DIST += bench/layer.c
CLEANFILES += bench/layer
bench/layer: bench/layer.c swarmtune$(EXEEXT) $(LAYER)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< $(srcdir)/src/capture/layer/source.c \
		$(srcdir)/src/capture/layer/files.c libintercept.a libio.a libmodel.a $(OPENCL_LIBS) $(LIBS)

clean-local:
	rm -rf tests/layer/cache
