package compute

import "unsafe"

// CoarsestLevel is the largest level that Backend.Coarsen takes. The index keeps the coarser ones.
const CoarsestLevel = 6

// Level is a matrix seen from afar: figures for each rectangle of its values, in row-major arrays of one length. They
// are of a rectangle's finite values, and 0 if it has none.
type Level struct {
	Mean, RMS []float32
	// Min and Max have zero taken in. At levels 0 and 0, where a rectangle is one value, both hold a NaN or Inf as it is.
	Min, Max  []float32
	NonFinite []uint32
}

// LevelWords is the number of 32-bit words that a Level has for each rectangle.
const LevelWords = 5

// LevelIn lays the arrays of a Level one after another in memory.
func LevelIn(memory []float32) Level {
	count := len(memory) / LevelWords
	array := func(place int) []float32 { return memory[place*count:][:count:count] }
	counts := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(array(4)))), count)
	return Level{Mean: array(0), RMS: array(1), Min: array(2), Max: array(3), NonFinite: counts}
}

// Part is count rectangles from the one at first.
func (l Level) Part(first, count int) Level {
	end := first + count
	return Level{
		Mean: l.Mean[first:end], RMS: l.RMS[first:end], Min: l.Min[first:end], Max: l.Max[first:end],
		NonFinite: l.NonFinite[first:end],
	}
}
