noinst_LIBRARIES += libfeaturelist.a libfeatures.a
libfeaturelist_a_SOURCES = src/base/feature_list.c src/base/feature_list.h
libfeatures_a_SOURCES = features/analyser.c features/analyser.h features/conditions.c features/conditions.h \
	features/compilation.c features/compilation.h features/protocol.h features/extract.c features/extract.h features/probe.c
libfeatures_a_SOURCES += features/draft.c features/draft.h features/draft_study.c features/macros.c \
	features/macros.h features/outline.c features/outline.h
libfeatures_a_SOURCES += features/branches.c features/branches.h

# swarmtune finds it in its own folder, built or installed.
if HAVE_LLVM
analyserexecdir = $(bindir)
analyserexec_PROGRAMS = swarmtune-analyse
endif
swarmtune_analyse_SOURCES = features/ir/builtins.c features/ir/builtins.h features/ir/count.c \
	features/ir/evaluate.c features/ir/flow.c features/ir/flow.h features/ir/ir.c features/ir/ir.h \
	features/ir/item.h features/ir/main.c features/ir/races.c features/ir/shape.c features/ir/shape.h \
	features/ir/signature.c features/ir/study.c features/ir/study.h features/ir/trips.c features/ir/walk.c
swarmtune_analyse_SOURCES += features/ir/domains.c features/ir/formulas.c features/ir/model.h \
	features/ir/roots.c features/ir/roots.h features/ir/symbols.c features/ir/updates.c features/ir/barriers.c
swarmtune_analyse_SOURCES += features/ir/products.c features/ir/rounding.c features/ir/rounding.h \
	features/ir/scope.c features/ir/scope.h
swarmtune_analyse_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
swarmtune_analyse_LDADD = libfeaturelist.a libio.a $(LLVM_LIBS)
EXTRA_DIST += bench/features.py docs/features.md

FEATURE_TEST_SUPPORT = tests/features/support.c tests/features/support.h
check_PROGRAMS += tests/features/commands tests/features/counts tests/features/races tests/features/shape
tests_features_commands_SOURCES = tests/features/commands.c $(FEATURE_TEST_SUPPORT)
tests_features_commands_LDADD = libtestsupport.a libworker.a libdevice.a libfeaturelist.a libio.a $(OPENCL_LIBS)
tests_features_counts_SOURCES = tests/features/counts.c $(FEATURE_TEST_SUPPORT)
tests_features_counts_LDADD = libtestsupport.a libfeaturelist.a libio.a
tests_features_races_SOURCES = tests/features/races.c $(FEATURE_TEST_SUPPORT)
tests_features_races_LDADD = libtestsupport.a libio.a
tests_features_shape_SOURCES = tests/features/shape.c $(FEATURE_TEST_SUPPORT)
tests_features_shape_LDADD = libtestsupport.a libfeatures.a $(PROBLEM_ARCHIVES) libio.a libmodel.a
