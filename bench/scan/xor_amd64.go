//go:build unix && !purego

package main

import "golang.org/x/sys/cpu"

// xorBlocks uses assembly where it can: word by word, too few cache lines are on their way at once to keep up with
// a C compiler's vector loop, and a slow scan would flatter everything that is measured against it.
func xorBlocks(data []byte) uint64 {
	if cpu.X86.HasAVX2 {
		return xorBlocksAVX2(data)
	}
	return xorBlocksPortable(data)
}

//go:noescape
func xorBlocksAVX2(data []byte) uint64
