libengine_a_SOURCES += \
	src/problem/activity.c \
	src/problem/arguments.c \
	src/problem/checks.c \
	src/problem/commands.c src/problem/commands.h \
	src/problem/data_file.c src/problem/data_file.h \
	src/problem/definition.h \
	src/problem/fill.c src/problem/fill.h \
	src/problem/fill_read.c \
	src/problem/flags.c src/problem/flags.h \
	src/problem/formula.c src/problem/formula.h \
	src/problem/geometry.c src/problem/geometry.h \
	src/problem/keys.c \
	src/problem/launch.c src/problem/launch.h \
	src/problem/number_writer.c src/problem/number_writer.h \
	src/problem/memory_files.c src/problem/memory_files.h \
	src/problem/metrics.c src/problem/metrics.h \
	src/problem/objects.c \
	src/problem/parameters.c \
	src/problem/problem.c src/problem/problem.h \
	src/problem/program.c src/problem/program.h \
	src/problem/random.c src/problem/random.h \
	src/problem/reader.c src/problem/reader.h \
	src/problem/schema.c \
	src/problem/settings.c \
	src/problem/snapshot.c src/problem/snapshot.h \
	src/problem/source.c \
	src/problem/type.c src/problem/type.h \
	src/problem/source/combine.c src/problem/source/combine.h \
	src/problem/source/host_headers.c src/problem/source/host_headers.h \
	src/problem/source/include.c src/problem/source/include.h \
	src/problem/source/join.c src/problem/source/join.h \
	src/problem/source/lexeme.c src/problem/source/lexeme.h \
	src/problem/source/options.c src/problem/source/options.h \
	src/problem/source/own_group.c src/problem/source/own_group.h \
	src/problem/source/restrict.c src/problem/source/restrict.h \
	src/problem/source/rewrites.c src/problem/source/rewrites.h \
	src/problem/source/unroll.c src/problem/source/unroll.h \
	src/problem/source/words.c src/problem/source/words.h \
	src/problem/space/backtracking.c src/problem/space/backtracking.h \
	src/problem/space/blame.c src/problem/space/blame.h \
	src/problem/space/config.c src/problem/space/config.h \
	src/problem/space/diagram.c src/problem/space/diagram.h \
	src/problem/space/diagram_build.c \
	src/problem/space/group.c src/problem/space/group.h \
	src/problem/space/rules.c src/problem/space/rules.h \
	src/problem/space/space.c src/problem/space/space.h \
	src/problem/space/walk.c src/problem/space/walk.h

EXTRA_DIST += bench/space.c bench/space.py
CLEANFILES += bench/space
bench/space: bench/space.c swarmtune$(EXEEXT)
	$(AM_V_CCLD)$(MKDIR_P) bench && $(COMPILE) $(AM_LDFLAGS) $(LDFLAGS) -o $@ $< \
		libengine.a $(LIBS)
