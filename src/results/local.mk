libengine_a_SOURCES += \
	src/results/comparison.c src/results/comparison.h \
	src/results/dataset.c src/results/dataset.h \
	src/results/document.h \
	src/results/effects.c src/results/effects.h \
	src/results/export.c src/results/export.h \
	src/results/export_choice.c src/results/export_choice.h \
	src/results/goal.c src/results/goal.h \
	src/results/import.c src/results/import.h \
	src/results/importer.c src/results/importer.h \
	src/results/listing.c src/results/listing.h \
	src/results/page.c src/results/page.h \
	src/results/question.c src/results/question.h \
	src/results/read_entry.c \
	src/results/read_json.c \
	src/results/read_table.c \
	src/results/stream.c src/results/stream.h \
	src/results/summary.c src/results/summary.h \
	src/results/vocabulary.c src/results/vocabulary.h

BUILT_SOURCES += src/results/page.css.inc src/results/charts.js.inc src/results/page.js.inc
src/results/page.css.inc: $(srcdir)/src/results/page.css
	$(EMBED)
src/results/charts.js.inc: $(srcdir)/src/results/charts.js
	$(EMBED)
src/results/page.js.inc: $(srcdir)/src/results/page.js
	$(EMBED)
EXTRA_DIST += src/results/page.css src/results/charts.js src/results/page.js
