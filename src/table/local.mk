noinst_LIBRARIES += libtable.a
libtable_a_SOURCES = src/search/table_priors.c src/search/table.c src/search/table.h
libtable_a_SOURCES += src/predict/table_examples.c src/predict/table_examples.h src/search/columns.c src/search/columns.h
TABLE_ARCHIVES = libtable.a

check_PROGRAMS += tests/table/reading tests/table/replay
tests_table_reading_LDADD = libtestsupport.a $(TABLE_ARCHIVES) $(SPACE_ARCHIVES) libio.a libmodel.a $(EXPR_ARCHIVES)
tests_table_replay_LDADD = libtestsupport.a libio.a
