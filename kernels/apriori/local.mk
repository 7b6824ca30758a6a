libengine_a_SOURCES += kernels/apriori/apriori.c kernels/apriori/apriori.h kernels/apriori/baskets.c \
	kernels/apriori/baskets.h kernels/apriori/candidates.c kernels/apriori/candidates.h \
	kernels/apriori/itemsets.c kernels/apriori/itemsets.h kernels/apriori/layout.c kernels/apriori/layout.h \
	kernels/apriori/miner.c kernels/apriori/miner.h kernels/apriori/notation.c kernels/apriori/notation.h \
	kernels/apriori/reference.c kernels/apriori/reference.h kernels/apriori/rules.c kernels/apriori/rules.h \
	kernels/apriori/basket_reader.c kernels/apriori/basket_reader.h kernels/apriori/basket_table.c \
	kernels/apriori/ranking.c kernels/apriori/ranking.h kernels/apriori/task.c kernels/apriori/task.h
libengine_a_SOURCES += kernels/apriori/basket_check.c kernels/apriori/basket_form.c kernels/apriori/basket_form.h
libengine_a_SOURCES += kernels/apriori/condensed.c kernels/apriori/condensed.h kernels/apriori/report.c kernels/apriori/report.h
libengine_a_SOURCES += kernels/apriori/descent.c kernels/apriori/descent.h

APRIORI_KERNELS = kernels/apriori/search.cl kernels/apriori/layout.cl kernels/apriori/jobs.cl \
	kernels/apriori/bitmaps.cl kernels/apriori/walk.cl kernels/apriori/scan.cl kernels/apriori/intersect.cl \
	kernels/apriori/descent.cl
BUILT_SOURCES += $(APRIORI_KERNELS:.cl=.cl.inc)
EXTRA_DIST += $(APRIORI_KERNELS)
EXTRA_DIST += bench/apriori.py
