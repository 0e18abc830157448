package tql

// EstimateNote lets a test mark a small tensor, since only a large one is ever estimated.
var EstimateNote = estimateNote
