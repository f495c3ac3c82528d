# `make` builds build/mirsim and installs nothing. README.md and docs/architecture.md describe the other targets.
VERSION := 0.2.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
ifeq ($(origin CC),default)
CC := gcc
endif
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 2) --no-print-directory
endif

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
# Contraction would make results depend on the SIMD level.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DXXH_INLINE_ALL -DMIRSIM_VERSION='"$(VERSION)"' -I. -fopenmp -ffp-contract=off
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -fopenmp
LIBRARIES := -lsqlite3 -lfyaml -ljansson -lelf -lmsgpackc -lzstd -lm
# Loading libraries and relocating tables would be a third of the check of a small file, so mirsim itself is linked
# with the archives that are found. `make QUICK_START=` turns that off, as the Debian package does.
archive_of = $(or $(wildcard $(shell $(CC) -print-file-name=lib$(1).a)),-l$(1))
ARCHIVES = $(foreach name,sqlite3 fyaml jansson msgpackc gomp elf z zstd,$(call archive_of,$(name)))
QUICK_START = -no-pie $(ARCHIVES) -Wl,--as-needed
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all

HAS_OWN_LLVM := $(filter-out undefined,$(origin LLVM_CONFIG))
BUILD_PACKAGES := gcc libc6-dev libsqlite3-dev libfyaml-dev libjansson-dev libxxhash-dev uthash-dev libelf-dev libmsgpack-dev libzstd-dev
TEST_PACKAGES := $(BUILD_PACKAGES) libcriterion-dev $(if $(HAS_OWN_LLVM),,llvm-22-dev)

# mirsim-ir reads LLVM IR, and is built where LLVM's C API is found. LLVM_CONFIG= leaves it out.
LLVM_CONFIG ?= llvm-config-22
LLVM_HEADERS := $(if $(LLVM_CONFIG),$(shell $(LLVM_CONFIG) --includedir 2>/dev/null))
TRANSLATOR := $(if $(and $(LLVM_HEADERS),$(wildcard $(LLVM_HEADERS)/llvm-c/Core.h)),$(BUILD)/mirsim-ir)
ifeq ($(origin LLVM_CONFIG)$(TRANSLATOR),command line)
$(if $(LLVM_CONFIG),$(error $(LLVM_CONFIG) leads to no llvm-c/Core.h))
endif
TRANSLATOR_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard isa/ir/*.c isa/ir/edit/*.c))

SOURCES := $(filter-out isa/ir/%,$(sort $(shell find isa opt sim traces -name '*.c')))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
# gcc threads jumps through the choices in a lane function, and then cannot vectorise what is left.
FULL_SPEED := -O3 $(if $(findstring clang,$(CC)),,-fno-thread-jumps)
VECTORISE := -ftree-vectorize -fno-math-errno -fno-trapping-math $(if $(findstring -O2,$(CFLAGS)),$(FULL_SPEED))
SIMD_avx2 := -mavx2 -mfma -mf16c -mbmi -mbmi2
SIMD_avx512 := $(SIMD_avx2) -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512
# Stencils are copied as they are, so they must have no instrumentation, no call to a twin, and constants in memory.
# The handler that runs them calls from inline assembly, which would overwrite a red zone.
STENCIL_FLAGS := $(FULL_SPEED) $(SIMD_avx512) -DSIMD_LEVEL=avx512 -fno-math-errno -fno-trapping-math -mno-red-zone \
    -fcf-protection=none -fno-stack-protector $(if $(findstring clang,$(CC)),,-fno-ipa-icf -mtune-ctrl=^inter_unit_moves_to_vec)
SIMD_SOURCES := $(wildcard sim/exec/rows/*.c) sim/inputs/generator_rows.c
SIMD_OBJECTS := $(SIMD_SOURCES:%.c=$(BUILD)/%.avx2.o) $(SIMD_SOURCES:%.c=$(BUILD)/%.avx512.o)
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
OBJECTS := $(SIMD_OBJECTS) $(OBJECTS)
$(BUILD)/sim/exec/jit/stencils.o: COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(STENCIL_FLAGS) -MMD -MP
endif
PARTS := $(filter-out $(BUILD)/sim/cli/main.o,$(OBJECTS))
TEST_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/*.c tests/operations/*.c))
C_FILES := $(sort $(shell find isa opt sim traces tests -name '*.[ch]'))

.PHONY: all demo test suite test-sanitized test-tools lint-agreement fuzz-reader fuzz-checker fuzz-object bench format lint install uninstall dist deb clean
all: $(BUILD)/mirsim $(TRANSLATOR)

$(BUILD)/mirsim: $(OBJECTS)
	$(LINK) $^ $(QUICK_START) $(LIBRARIES) -o $@

$(BUILD)/mirsim-ir: $(TRANSLATOR_OBJECTS) $(patsubst %.c,$(BUILD)/%.o,$(wildcard isa/*.c))
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(shell $(LLVM_CONFIG) --ldflags --libs --system-libs) \
	    $(if $(HAS_OWN_LLVM),-Xlinker -rpath=$(shell $(LLVM_CONFIG) --libdir)) -lstdc++ -lm -o $@

$(BUILD)/isa/ir/%.o $(BUILD)/tidy/isa/ir/%.c: LANGUAGE += -isystem $(LLVM_HEADERS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/%.avx2.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SIMD_avx2) -DSIMD_LEVEL=avx2 -c $< -o $@

$(BUILD)/%.avx512.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SIMD_avx512) -DSIMD_LEVEL=avx512 -c $< -o $@

$(SIMD_OBJECTS) $(SIMD_SOURCES:%.c=$(BUILD)/%.o) $(addprefix $(BUILD)/sim/exec/,access.o launch.o) $(addprefix $(BUILD)/sim/verify/,sparse.o trespass.o compare_events.o compare_words.o side.o shadow.o shadow_bits.o) $(BUILD)/sim/inputs/trial.o $(addprefix $(BUILD)/isa/mir/,abridge.o read.o): COMPILE += $(VECTORISE)
$(BUILD)/traces/database.o: $(wildcard traces/*.sql)
$(BUILD)/sim/cli/main.o $(BUILD)/sim/cli/recorder.o $(BUILD)/sim/cli/tracer.o: Makefile
$(BUILD)/traces/report.o: $(wildcard traces/report/*)

demo:
	@sh .ci/packages $(BUILD_PACKAGES)
	@$(MAKE) -s $(BUILD)/mirsim
	@echo; echo "== mirsim's own passes on a kernel: the same results, and what was gained"
	$(BUILD)/mirsim check --db $(BUILD)/demo.db docs/examples/fold-operands.mir
	@echo; echo "== A packed add, split in the wrong order: the miscompile is caught, so the status is 1"
	$(BUILD)/mirsim diff --db $(BUILD)/demo.db docs/examples/swap.mir docs/examples/swap-wrong.mir; test $$? = 1
	@echo; echo "== Both are on record"
	$(BUILD)/mirsim sql --db $(BUILD)/demo.db "SELECT run_id, function, verdict, cycles_before, cycles_after FROM results ORDER BY run_id DESC LIMIT 2"

test:
	@sh .ci/packages $(TEST_PACKAGES)
	@$(MAKE) -s suite

test-sanitized:
	@$(MAKE) -s suite BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

suite: all $(BUILD)/suite
	MIRSIM=$(abspath $(BUILD)/mirsim) $(BUILD)/suite $(TEST_FLAGS)

$(BUILD)/suite: $(TEST_OBJECTS) $(PARTS)
	$(LINK) $^ $(LIBRARIES) -lcriterion -o $@

$(BUILD)/lint_agreement: $(BUILD)/tests/tools/lint_agreement.o $(PARTS)
	$(LINK) $^ $(LIBRARIES) -o $@

# These need other programs, which docs/architecture.md lists.
LLC ?= llc-22
test-tools: all $(BUILD)/tool_suite
	MIRSIM=$(abspath $(BUILD)/mirsim) $(BUILD)/tool_suite $(TEST_FLAGS)

$(BUILD)/tool_suite: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/external/*.c)) $(BUILD)/tests/support.o $(BUILD)/tests/case.o $(PARTS)
	$(LINK) $^ $(LIBRARIES) -lcriterion -o $@

lint-agreement: $(BUILD)/lint_agreement
	$< $(LLC)

FUZZ_SECONDS ?= 1800
fuzz-reader fuzz-checker fuzz-object: fuzz-%:
	@$(MAKE) -s BUILD=$(BUILD)/fuzz CC=clang-22 CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(BUILD)/fuzz/$*_fuzzer
	@mkdir -p $(BUILD)/fuzz/$*_corpus
	$(BUILD)/fuzz/$*_fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=20 \
	    -artifact_prefix=$(BUILD)/fuzz/ $(BUILD)/fuzz/$*_corpus tests/fixtures docs/examples

fuzz-object: $(addprefix $(BUILD)/fuzz/object_corpus/,gfx942.o gfx1200.o)
$(BUILD)/fuzz/object_corpus/%.o: tests/cases/objects/emitted.ll
	@mkdir -p $(@D)
	$(LLC) -mtriple=amdgcn-amd-amdhsa -mcpu=$* -filetype=obj $< -o $@
	ld.lld-22 -shared $@ -o $(@:.o=.hsaco)

$(BUILD)/reader_fuzzer $(BUILD)/checker_fuzzer $(BUILD)/object_fuzzer: $(BUILD)/%: $(BUILD)/tests/tools/%.o $(PARTS)
	$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

include tests/bench/bench.mk

format:
	clang-format -i $(C_FILES)

lint: $(addprefix $(BUILD)/tidy/,$(filter %.c,$(C_FILES)))
	clang-format --dry-run --Werror $(C_FILES)
	tsc --project traces/report

# The analyser follows each function this far. Its default, 225,000, takes four times as long.
ANALYSIS := -Xclang -analyzer-config -Xclang max-nodes=35000
$(BUILD)/tidy/%.c: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@clang-tidy --quiet $< -- $(LANGUAGE) $(ANALYSIS) 2>/dev/null
	@mkdir -p $(@D) && touch $@

install: all
	install -D -m 755 $(BUILD)/mirsim "$(DESTDIR)$(PREFIX)/bin/mirsim"
	$(if $(TRANSLATOR),install -D -m 755 $(TRANSLATOR) "$(DESTDIR)$(PREFIX)/libexec/mirsim/mirsim-ir")
	install -D -m 644 docs/mirsim.1 "$(DESTDIR)$(PREFIX)/share/man/man1/mirsim.1"
	install -D -m 644 docs/mirsim.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/mirsim"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/mirsim" README.md CHANGELOG.md
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/mirsim/docs" docs/*.md docs/*.png
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/mirsim/docs/bugs" docs/bugs/*
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/mirsim/docs/examples" docs/examples/*
	chmod 755 "$(DESTDIR)$(PREFIX)/share/doc/mirsim/docs/examples/interesting.sh"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/mirsim libexec/mirsim share/man/man1/mirsim.1 share/bash-completion/completions/mirsim share/doc/mirsim

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/mirsim-$(VERSION).tar.gz --transform 's,^,mirsim-$(VERSION)/,' \
	    Makefile README.md CHANGELOG.md .ci .clang-format .clang-tidy docs isa opt sim tests traces

deb: STAGE := $(BUILD)/deb/debian/mirsim
deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) -s install DESTDIR=$(STAGE) PREFIX=/usr
	$(LINK) $(OBJECTS) $(LIBRARIES) -o $(STAGE)/usr/bin/mirsim
	strip $(STAGE)/usr/bin/mirsim $(if $(TRANSLATOR),$(STAGE)/usr/libexec/mirsim/mirsim-ir)
	gzip -9n $(STAGE)/usr/share/man/man1/mirsim.1
	mkdir $(STAGE)/DEBIAN && touch $(BUILD)/deb/debian/control
	needs=$$(cd $(BUILD)/deb && dpkg-shlibdeps $(if $(HAS_OWN_LLVM),--ignore-missing-info) -O $$(find debian/mirsim/usr -type f -name 'mirsim*' -perm -u+x)) && printf '%s\n' \
	    "Package: mirsim" "Version: $(VERSION)" "Architecture: $$(dpkg --print-architecture)" "Section: devel" \
	    "Priority: optional" "Maintainer: The mirsim project" "Depends: $${needs#*=}" "Suggests: llvm, sqlite3" \
	    "Description: executes and compares AMDGPU Machine IR without a GPU" > $(STAGE)/DEBIAN/control
	dpkg-deb --root-owner-group --build $(STAGE) $(BUILD)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TRANSLATOR_OBJECTS:.o=.d) $(wildcard $(BUILD)/tests/*.d $(BUILD)/tests/*/*.d)
