libengine_a_SOURCES += \
	db/captured.c db/captured.h \
	db/connection.c db/connection.h \
	db/coverage.c db/coverage.h \
	db/database.h \
	db/features.c db/features.h \
	db/identity.c db/identity.h \
	db/import.c db/import.h \
	db/key.c db/key.h \
	db/merge.c \
	db/model_rows.c db/model_rows.h \
	db/models.c db/models.h \
	db/open.c \
	db/proofs.c db/proofs.h \
	db/query.c db/query.h \
	db/recall.c \
	db/record.c db/record.h \
	db/remove.c \
	db/rows.c db/rows.h \
	db/user_sql.c

BUILT_SOURCES += db/schema-1.sql.inc db/schema-2.sql.inc
db/open.$(OBJEXT): db/schema-1.sql.inc db/schema-2.sql.inc
db/schema-2.sql.inc: $(srcdir)/db/schema-2.sql
	$(EMBED)
db/schema-1.sql.inc: $(srcdir)/db/schema-1.sql $(srcdir)/db/features.sql
	$(EMBED)
EXTRA_DIST += db/features.sql db/schema-2.sql
EXTRA_DIST += db/schema-1.sql bench/database.py
