noinst_LIBRARIES += libexchange.a
libexchange_a_SOURCES = src/results/document.h src/results/export.c src/results/export.h \
	src/results/import.c src/results/import.h src/results/importer.c src/results/importer.h \
	src/results/read_entry.c src/results/read_json.c src/results/read_table.c src/results/stream.c \
	src/results/stream.h src/results/vocabulary.c src/results/vocabulary.h
EXCHANGE_ARCHIVES = libexchange.a

check_PROGRAMS += tests/exchange/import tests/exchange/export
tests_exchange_import_SOURCES = tests/exchange/import.c $(DB_FIXTURE)
tests_exchange_import_LDADD = $(EXCHANGE_ARCHIVES) $(REPORT_ARCHIVES) $(TABLE_ARCHIVES) $(SPACE_ARCHIVES) \
	$(DB_TEST_ARCHIVES) $(EXPR_ARCHIVES)
tests_exchange_export_SOURCES = tests/exchange/export.c $(DB_FIXTURE)
tests_exchange_export_LDADD = $(SPACE_ARCHIVES) $(DB_TEST_ARCHIVES) $(EXPR_ARCHIVES)
