# Man pages and shell completion, which the program makes from its commands' options; and the manual.
swarmtune_SOURCES += src/cli/completion.c src/cli/completion.h src/cli/manual.c src/cli/manual.h

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/cli/shells/swarmtune
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = src/cli/shells/_swarmtune
fishcompletiondir = $(datadir)/fish/vendor_completions.d
dist_fishcompletion_DATA = src/cli/shells/swarmtune.fish
nobase_dist_doc_DATA += README.md CHANGELOG.md LICENSE

all-local: man/swarmtune.1
man/swarmtune.1: swarmtune$(EXEEXT)
	$(AM_V_GEN)rm -rf man && $(MKDIR_P) man && ./swarmtune --write-manual man
CLEANFILES += man/*.1

install-data-local: man/swarmtune.1
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) man/*.1 '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_DATA) $(srcdir)/docs/*.md $(srcdir)/docs/*.png '$(DESTDIR)$(docdir)/docs'
uninstall-local: man/swarmtune.1
	for page in man/*.1; do rm -f '$(DESTDIR)$(mandir)/man1/'"$${page##*/}"; done
	for page in $(srcdir)/docs/*; do rm -f '$(DESTDIR)$(docdir)/docs/'"$${page##*/}"; done
