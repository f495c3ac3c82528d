# `make` builds build/mirsim and installs nothing. See README.md for the other targets.
VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
ifeq ($(origin CC),default)
CC := gcc
endif
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 2) --no-print-directory

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
# Contraction would make results depend on the SIMD level.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DMIRSIM_VERSION='"$(VERSION)"' -I. -fopenmp -ffp-contract=off
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LIBRARIES := -lsqlite3 -lfyaml -ljansson -lxxhash -lm

SOURCES := $(sort $(shell find isa opt sim traces -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
VECTORISE := -ftree-vectorize -fno-math-errno -fno-trapping-math $(if $(findstring -O2,$(CFLAGS)),-O3)
SIMD_avx2 := -mavx2 -mfma -mbmi2
SIMD_avx512 := $(SIMD_avx2) -mavx512f -mavx512dq -mavx512bw -mavx512vl -mprefer-vector-width=512
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
OBJECTS := $(BUILD)/kernels_avx2.o $(BUILD)/kernels_avx512.o $(OBJECTS)
endif

all: $(BUILD)/mirsim

$(BUILD)/mirsim: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -fopenmp $^ $(LIBRARIES) -o $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/kernels_avx2.o $(BUILD)/kernels_avx512.o: $(BUILD)/kernels_%.o: sim/exec/kernels.c
	@mkdir -p $(@D)
	$(COMPILE) $(SIMD_$*) -DSIMD_LEVEL=$* -c $< -o $@

$(BUILD)/kernels_avx2.o $(BUILD)/kernels_avx512.o $(addprefix $(BUILD)/sim/exec/,kernels.o access.o matrix.o launch.o sparse.o) $(BUILD)/sim/verify/shadow.o: COMPILE += $(VECTORISE)

-include $(OBJECTS:.o=.d)

$(BUILD)/traces/database.o: $(wildcard traces/*.sql)
$(BUILD)/traces/report.o: traces/report.html
