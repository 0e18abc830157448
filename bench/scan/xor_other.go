//go:build unix && (!amd64 || purego)

package main

func xorBlocks(data []byte) uint64 { return xorBlocksPortable(data) }
