; A profile of IR has its source lines.
; RUN: mirsim run %s --mcpu gfx942 --block 64 --arg out:%t.bin:256 --timing
; CHECK: 2          0  my kernel.cl:4
; RUN: mirsim diff %s %s --mcpu gfx942
; CHECK: 1 match
define amdgpu_kernel void @fill(ptr addrspace(1) %out) !dbg !3 {
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !4
  %unset = freeze i32 poison, !dbg !4
  %is_far = icmp ugt i32 %id, 99, !dbg !4
  br i1 %is_far, label %end, label %near, !dbg !4
near:
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id, !dbg !5
  store i32 %id, ptr addrspace(1) %at, !dbg !5
  br label %end, !dbg !5
end:
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "my kernel.cl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "fill", scope: !1, file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DILocation(line: 4, scope: !3)
