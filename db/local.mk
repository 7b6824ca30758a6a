noinst_LIBRARIES += libdb.a
libdb_a_SOURCES = db/connection.c db/connection.h db/database.h db/import.c db/import.h db/merge.c \
	db/key.c db/key.h db/open.c db/query.c db/query.h db/recall.c db/record.c db/record.h db/remove.c \
	db/rows.c db/rows.h db/user_sql.c
libdb_a_SOURCES += db/captured.c db/captured.h
libdb_a_SOURCES += db/identity.c db/identity.h
libdb_a_SOURCES += db/coverage.c db/coverage.h
libdb_a_SOURCES += db/features.c db/features.h
libdb_a_SOURCES += db/proofs.c db/proofs.h
libdb_a_SOURCES += db/model_rows.c db/model_rows.h db/models.c db/models.h
DB_ARCHIVES = libdb.a libfeaturelist.a

BUILT_SOURCES += db/schema-1.sql.inc db/schema-2.sql.inc
db/open.$(OBJEXT): db/schema-1.sql.inc db/schema-2.sql.inc
db/schema-2.sql.inc: $(srcdir)/db/schema-2.sql
	$(EMBED)
db/schema-1.sql.inc: $(srcdir)/db/schema-1.sql $(srcdir)/db/features.sql
	$(EMBED)
EXTRA_DIST += db/features.sql db/schema-2.sql
EXTRA_DIST += db/schema-1.sql bench/database.py docs/database.md docs/report.png

DB_FIXTURE = tests/db/fixture.c tests/db/fixture.h
DB_TEST_ARCHIVES = libtestsupport.a $(DB_ARCHIVES) libio.a libmodel.a
check_PROGRAMS += tests/db/tuning tests/db/commands tests/db/durability
check_PROGRAMS += tests/db/identity
tests_db_identity_SOURCES = tests/db/identity.c $(DB_FIXTURE)
tests_db_identity_LDADD = libswarmtune.la $(DB_TEST_ARCHIVES)
EXTRA_DIST += tests/db/format-1
tests_db_tuning_SOURCES = tests/db/tuning.c $(DB_FIXTURE)
tests_db_tuning_LDADD = $(DB_TEST_ARCHIVES)
tests_db_commands_SOURCES = tests/db/commands.c $(DB_FIXTURE)
tests_db_commands_LDADD = $(PROBLEM_ARCHIVES) $(SPACE_ARCHIVES) $(DB_TEST_ARCHIVES) $(EXPR_ARCHIVES)
tests_db_durability_SOURCES = tests/db/durability.c $(DB_FIXTURE)
tests_db_durability_LDADD = $(DB_TEST_ARCHIVES)
