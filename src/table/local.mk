noinst_LIBRARIES += libtable.a
libtable_a_SOURCES = src/table/priors.c src/table/table.c src/table/table.h
TABLE_ARCHIVES = libtable.a
