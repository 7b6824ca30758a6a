bin_PROGRAMS = swarmtune
swarmtune_SOURCES = src/cli/main.c src/cli/command.c src/cli/command.h
swarmtune_LDADD = $(DB_ARCHIVES) $(SEARCH_ARCHIVES) $(PROBLEM_ARCHIVES) $(SPACE_ARCHIVES) libio.a libmodel.a \
	$(EXPR_ARCHIVES) $(OPENCL_LIBS)
