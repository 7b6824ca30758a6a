noinst_LIBRARIES += libreport.a
libreport_a_SOURCES = src/report/comparison.c src/report/comparison.h src/report/dataset.c \
	src/report/dataset.h src/report/effects.c src/report/effects.h src/report/listing.c \
	src/report/listing.h src/report/page.c src/report/page.h
REPORT_ARCHIVES = libreport.a

BUILT_SOURCES += src/report/page.css.inc src/report/charts.js.inc src/report/page.js.inc
src/report/page.css.inc: $(srcdir)/src/report/page.css
	$(EMBED)
src/report/charts.js.inc: $(srcdir)/src/report/charts.js
	$(EMBED)
src/report/page.js.inc: $(srcdir)/src/report/page.js
	$(EMBED)
EXTRA_DIST += src/report/page.css src/report/charts.js src/report/page.js

check_PROGRAMS += tests/report/analysis tests/report/page
tests_report_analysis_SOURCES = tests/report/analysis.c $(DB_FIXTURE)
tests_report_analysis_LDADD = $(DB_TEST_ARCHIVES)
tests_report_page_SOURCES = tests/report/page.c $(DB_FIXTURE)
tests_report_page_LDADD = $(DB_TEST_ARCHIVES)
