// Package plugin runs plugins of the tm-plugin/1 ABI, which docs/plugins/abi.md specifies, and keeps the installed
// ones. What each trait's requests mean is left to the packages below this one.
package plugin

import (
	"encoding/binary"
	"fmt"
	"time"
	"unsafe"
)

// ABI is what a manifest must name, and ABIVersion what a module's tm_abi must return.
const (
	ABI        = "tm-plugin/1"
	ABIVersion = 1
)

// The limits that docs/plugins/abi.md promises to authors. They may be raised, and never lowered.
const (
	Deadline     = 10 * time.Second // of one call, and of a module's own start
	MostMemory   = 256 << 20        // of one instance of a module
	MostMessage  = 64 << 20         // of a request, and of a reply
	MostFile     = 64 << 20         // of a module
	MostManifest = 64 << 10
	MostState    = 4096 // float64 in a metric's state
)

// Method says what a request asks for.
type Method uint32

// The methods of the ABI.
const (
	Describe Method = iota + 1
	Map
	Merge
	Finish
	Shade
	Adapt
	Feed
	End
)

func (m Method) String() string {
	if m < Describe || m > End {
		return fmt.Sprintf("method %d", uint32(m))
	}
	return [...]string{"describe", "map", "merge", "finish", "shade", "adapt", "feed", "end"}[m-Describe]
}

// Status is the first word of a reply.
type Status uint32

// The statuses of the ABI.
const (
	Done     Status = iota
	Failed          // the reply is text that says why
	NoMethod        // the plugin does not know the method
)

// Request is the bytes of a request in pieces, so that values need no copy to follow their header.
type Request [][]byte

// Len counts the bytes.
func (r Request) Len() (length int) {
	for _, piece := range r {
		length += len(piece)
	}
	return length
}

// Tile is a part of a matrix, for Map and Shade.
type Tile struct {
	Rows, Cols             int
	FirstRow, FirstCol     int64
	MatrixRows, MatrixCols int64
	Values                 []float32 // Rows × Cols, row by row
}

// Request addresses the tile to the metric or shading with the given place in the manifest. It shares the values.
func (t Tile) Request(number int) Request {
	header := make([]byte, 0, 48)
	for _, word := range []int{number, t.Rows, t.Cols, 0} {
		header = binary.LittleEndian.AppendUint32(header, uint32(word))
	}
	for _, long := range []int64{t.FirstRow, t.FirstCol, t.MatrixRows, t.MatrixCols} {
		header = binary.LittleEndian.AppendUint64(header, uint64(long))
	}
	// Every processor that the program is built for is little-endian.
	return Request{header, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(t.Values))), 4*len(t.Values))}
}
