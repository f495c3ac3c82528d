; llc 22 sinks a load from LDS past the fence and the barrier that keep another wave's store from it. The values agree.
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942
; EXIT: 1
; CHECK: illegal after machine-sink: race:
; CHECK: with no barrier between them
; RUN: mirsim llc %s --llc llc-22 -- -mcpu=gfx942 -disable-machine-sink
; CHECK: 1 match
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @reuse(ptr addrspace(1) %out, i32 %wanted) "amdgpu-flat-work-group-size"="128,128" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %peer = xor i32 %id, 64
  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %peer
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %value = load i32, ptr addrspace(3) %other
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %is_wanted = icmp ne i32 %wanted, 0
  br i1 %is_wanted, label %keep, label %done
keep:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %place
  br label %done
done:
  store i32 %id, ptr addrspace(3) %own
  ret void
}
