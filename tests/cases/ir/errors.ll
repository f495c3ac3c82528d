; Bad IR gets an error with its place, and what has no translation is named.
; RUN: mirsim stats %{syntax} --mcpu gfx90a
; EXIT: 2
; CHECK: syntax.ll:23:20: error: expected
; RUN: mirsim stats %{invalid} --mcpu gfx90a
; EXIT: 2
; CHECK: invalid.ll:24:3: error: invalid IR
; RUN: mirsim stats %{host} --mcpu gfx90a
; EXIT: 2
; CHECK: this IR is for x86_64
; RUN: mirsim diff %{future} %{future} --mcpu gfx90a
; EXIT: 2
; CHECK: error: mirsim has no target 'gfx9999', which 'g' is for
; RUN: mirsim diff %{variadic} %{variadic} --mcpu gfx90a
; EXIT: 3
; CHECK: unsupported
; CHECK: IR_VARIADIC_ARGUMENTS
; RUN: mirsim-alone stats %{rest} --mcpu gfx90a
; EXIT: 2
; CHECK: built without LLVM's library
target triple = "x86_64-pc-linux-gnu" ; ONLY: host
define i32 @f(i32 %x) {
  %y = add i32 %x, , 1 ; ONLY: syntax
  %y = add i32 %y, 1 ; ONLY: invalid
  call void (...) @print(i32 %x) ; ONLY: variadic
  ret i32 %x
}

declare void @print(...)
define void @g() "target-cpu"="gfx9999" { ret void } ; ONLY: future
