# Stored models, for the commands.
noinst_LIBRARIES += libmodels.a
libmodels_a_SOURCES = src/lookup/model.c src/lookup/model.h src/lookup/recipe.c src/lookup/recipe.h

