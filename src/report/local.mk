noinst_LIBRARIES += libreport.a
libreport_a_SOURCES = src/results/comparison.c src/results/comparison.h src/results/dataset.c \
	src/results/dataset.h src/results/effects.c src/results/effects.h src/results/listing.c \
	src/results/listing.h src/results/page.c src/results/page.h
REPORT_ARCHIVES = libreport.a

BUILT_SOURCES += src/results/page.css.inc src/results/charts.js.inc src/results/page.js.inc
src/results/page.css.inc: $(srcdir)/src/results/page.css
	$(EMBED)
src/results/charts.js.inc: $(srcdir)/src/results/charts.js
	$(EMBED)
src/results/page.js.inc: $(srcdir)/src/results/page.js
	$(EMBED)
EXTRA_DIST += src/results/page.css src/results/charts.js src/results/page.js

check_PROGRAMS += tests/report/analysis tests/report/page
tests_report_analysis_SOURCES = tests/report/analysis.c $(DB_FIXTURE)
tests_report_analysis_LDADD = $(DB_TEST_ARCHIVES)
tests_report_page_SOURCES = tests/report/page.c $(DB_FIXTURE)
tests_report_page_LDADD = $(DB_TEST_ARCHIVES)
