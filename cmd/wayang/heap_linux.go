package main

import "syscall"

// adviseHugePages asks the kernel to back some memory with huge pages. It is harmless if the kernel refuses.
func adviseHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
