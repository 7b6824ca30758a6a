noinst_LIBRARIES += libexchange.a
libexchange_a_SOURCES = src/exchange/document.h src/exchange/export.c src/exchange/export.h \
	src/exchange/import.c src/exchange/import.h src/exchange/importer.c src/exchange/importer.h \
	src/exchange/read_entry.c src/exchange/read_json.c src/exchange/read_table.c src/exchange/stream.c \
	src/exchange/stream.h src/exchange/vocabulary.c src/exchange/vocabulary.h
EXCHANGE_ARCHIVES = libexchange.a

check_PROGRAMS += tests/exchange/import tests/exchange/export
tests_exchange_import_SOURCES = tests/exchange/import.c $(DB_FIXTURE)
tests_exchange_import_LDADD = $(EXCHANGE_ARCHIVES) $(REPORT_ARCHIVES) $(TABLE_ARCHIVES) $(SPACE_ARCHIVES) \
	$(DB_TEST_ARCHIVES) $(EXPR_ARCHIVES)
tests_exchange_export_SOURCES = tests/exchange/export.c $(DB_FIXTURE)
tests_exchange_export_LDADD = $(SPACE_ARCHIVES) $(DB_TEST_ARCHIVES) $(EXPR_ARCHIVES)
