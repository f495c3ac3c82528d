# `make bench` needs clang and llc of one version.
CLANG ?= clang-22
BENCH_MIR := $(BUILD)/bench-gfx942.mir $(BUILD)/bench-gfx1100.mir

bench: $(BUILD)/mirsim $(BUILD)/bench $(BENCH_MIR)
	$(BUILD)/bench $(BUILD) $(LLC)

$(BUILD)/bench: $(BUILD)/tests/bench/launches.o $(BUILD)/tests/bench/commands.o $(BUILD)/tests/bench/kernels.o $(PARTS)
	$(LINK) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/bench/kernels.o: COMPILE += -fno-tree-vectorize

$(BUILD)/bench-%.mir: tests/bench/kernels.c tests/bench/kernels.h
	@mkdir -p $(@D)
	$(CLANG) --target=amdgcn-amd-amdhsa -mcpu=$* -nogpulib -O2 -ffp-contract=off -I. -S -emit-llvm $< -o $(@:.mir=.ll)
	$(LLC) -mcpu=$* -stop-after=branch-relaxation $(@:.mir=.ll) -o $@
