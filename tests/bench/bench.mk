# `make bench` needs clang and llc of one version. PART=occupancy, commands or launches runs that alone.
CLANG ?= clang-22
BENCH_MIR := $(BUILD)/bench-gfx942.mir $(BUILD)/bench-gfx1100.mir
BENCH_IR := $(foreach cpu,gfx90a gfx942 gfx1100,$(BUILD)/crowded-$(cpu).ll)

bench: all $(BUILD)/bench $(BENCH_MIR) $(BENCH_IR)
	$(BUILD)/bench $(BUILD) $(LLC) $(PART)

$(BUILD)/bench: $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c)) $(PARTS)
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/bench/kernels.o: COMPILE += -march=native -fno-tree-vectorize -fno-math-errno

$(BUILD)/bench-%.mir: tests/bench/kernels.c tests/bench/kernels.h
	@mkdir -p $(@D)
	$(CLANG) --target=amdgcn-amd-amdhsa -mcpu=$* -nogpulib -O2 -ffp-contract=off -fno-math-errno -I. -S -emit-llvm $< -o $(@:.mir=.ll)
	$(LLC) -mcpu=$* -stop-after=branch-relaxation $(@:.mir=.ll) -o $@

$(BUILD)/crowded-%.ll: docs/examples/crowded.cl
	$(CLANG) --target=amdgcn-amd-amdhsa -mcpu=$* -nogpulib -O2 -S -emit-llvm $< -o $@
