package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"
	"unsafe"
)

const (
	// ampleBudget is the least budget beside which the sizes below do not matter.
	ampleBudget = 2 << 30
	// The collector runs each time the heap has doubled. It takes the ballast for live data, so it leaves a small heap
	// alone. Nothing touches the ballast, so it takes no memory.
	ballastBytes = 48 << 20
	// hugeBytes is how much of the heap asks for huge pages. Faulting in small pages can take a third of a short query.
	hugeBytes = 512 << 20
	// trivialJob is how long the process waits before it spends a few milliseconds on this.
	trivialJob = 4 * time.Millisecond
)

var (
	ballast      strings.Builder
	heapPrepared sync.Once
)

// prepareHeap makes a fresh process's memory cheaper to use, unless the budget is small or the user tunes the collector.
func prepareHeap(budget int64) {
	if budget < ampleBudget || os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	heapPrepared.Do(func() {
		percent := debug.SetGCPercent(-1) // so that one collection does
		time.AfterFunc(trivialJob, func() {
			growHeap()
			debug.SetGCPercent(percent)
		})
	})
}

// growHeap allocates through builders since they do not clear their memory, which would touch every page. The advice
// stays with the addresses once the collector has freed them for other uses.
func growHeap() {
	ballast.Grow(ballastBytes)
	var extent strings.Builder
	extent.Grow(hugeBytes)
	extent.WriteByte(0)
	adviseHugePages(unsafe.Slice(unsafe.StringData(extent.String()), hugeBytes))
	runtime.GC()
}
