# swarmtune finds it in the build tree, or in its own folder of libraries.
layerexecdir = $(pkglibdir)
layerexec_LTLIBRARIES = swarmtune-layer.la
swarmtune_layer_la_SOURCES = src/layer/apply.c src/layer/build.c src/layer/build.h src/layer/capture.c \
	src/layer/entry.c src/layer/files.c src/layer/files.h src/layer/kernels.c src/layer/kernels.h \
	src/layer/layer.h src/layer/ledger.h src/layer/memory.c src/layer/memory.h src/layer/orders.h \
	src/layer/programs.c src/layer/programs.h src/layer/queues.c src/layer/registry.c src/layer/registry.h \
	src/layer/shared.h src/layer/snapshot.c src/layer/snapshot.h src/layer/source.c src/layer/source.h \
	src/layer/tally.c src/layer/tally.h src/layer/twins.c src/layer/twins.h src/model/restrict.c src/model/scan.c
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
tests_layer_source_SOURCES = tests/layer/source.c src/layer/files.c src/layer/source.c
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
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< $(srcdir)/src/layer/source.c \
		$(srcdir)/src/layer/files.c libintercept.a libio.a libmodel.a $(OPENCL_LIBS) $(LIBS)

clean-local:
	rm -rf tests/layer/cache
