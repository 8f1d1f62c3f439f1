# Installs what the other goals need, then makes them in a fresh make, which sees what was installed.

GOALS  := $(filter-out deps,$(MAKECMDGOALS))
NEEDS  := $(or $(GOALS),test) $(if $(filter lint interop fuzz bench,$(GOALS)),test)
WANTED := $(sort $(PACKAGES) $(foreach goal,$(NEEDS),$($(goal)_PACKAGES)))
NPM    := $(sort $(foreach goal,$(NEEDS),$($(goal)_NPM)))

INSTALL_PACKAGES ?= .make/install-packages $(WANTED) $(addprefix npm:,$(NPM))

.PHONY: deps $(GOALS)
deps:
	@$(INSTALL_PACKAGES)
	$(if $(GOALS),@+$(MAKE) $(GOALS))

ifneq ($(GOALS),)
$(GOALS): deps
	@:
endif
