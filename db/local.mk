noinst_LIBRARIES += libdb.a
libdb_a_SOURCES = db/connection.c db/connection.h db/database.h db/open.c db/recall.c db/record.c db/record.h
DB_ARCHIVES = libdb.a

BUILT_SOURCES += db/schema-1.sql.inc
db/schema-1.sql.inc: $(srcdir)/db/schema-1.sql
	$(EMBED)
EXTRA_DIST += db/schema-1.sql

check_PROGRAMS += tests/db/tuning
tests_db_tuning_SOURCES = tests/db/tuning.c tests/db/fixture.c tests/db/fixture.h
tests_db_tuning_LDADD = libtestsupport.a $(DB_ARCHIVES) libio.a libmodel.a
