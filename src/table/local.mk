noinst_LIBRARIES += libtable.a
libtable_a_SOURCES = src/table/priors.c src/table/table.c src/table/table.h
libtable_a_SOURCES += src/table/examples.c src/table/examples.h src/table/columns.c src/table/columns.h
TABLE_ARCHIVES = libtable.a

check_PROGRAMS += tests/table/reading tests/table/replay
tests_table_reading_LDADD = libtestsupport.a $(TABLE_ARCHIVES) $(SPACE_ARCHIVES) libio.a libmodel.a $(EXPR_ARCHIVES)
tests_table_replay_LDADD = libtestsupport.a libio.a
