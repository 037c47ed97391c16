# The real nodes against a hostile bus and power cuts; see docs/testing.md. Include after lint.mk.

# The names in test/soak/subject.h. `make soak-Macs` runs one.
SOAK_SUBJECTS := Ciphers Tags Macs Secoc
SOAK_SEED ?= 1
# The nodes under test run Ascon, which is all that they need beside headers.
NODE_CIPHER_SOURCE := src/canseal/cipher/ascon/ascon_permutation.cpp
NODE_MAC_SOURCE := src/canseal/cipher/ascon_mac/ascon_mac_steps.cpp
NODE_TEST_HEADERS := $(shell find src test/native/node test/soak -name '*.h')
HOST_UNITS += test/soak/soak.cpp

$(SOAK_SUBJECTS:%=build/soak/%): build/soak/%: test/soak/soak.cpp $(NODE_CIPHER_SOURCE) \
		$(NODE_MAC_SOURCE) $(NODE_TEST_HEADERS)
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O1 -Wall -Wextra -Werror -DSOAK_SUBJECT=$* $(NATIVE_INCLUDES) \
		$(filter %.cpp,$^) -o $@

.PHONY: soak soak-quick $(SOAK_SUBJECTS:%=soak-%) $(SOAK_SUBJECTS:%=soak-quick-%)
soak: $(SOAK_SUBJECTS:%=soak-%)
soak-quick: $(SOAK_SUBJECTS:%=soak-quick-%)

$(SOAK_SUBJECTS:%=soak-%): soak-%: build/soak/%
	$< 10000000 100000 $(SOAK_SEED)

$(SOAK_SUBJECTS:%=soak-quick-%): soak-quick-%: build/soak/%
	$< 600000 6000 $(SOAK_SEED)
