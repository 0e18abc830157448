package api

// Attention describes captured probabilities, whose axes are batch, head, query and key.
type Attention struct {
	// HasMask says that a mask was captured with them, so that patches count the masked cells.
	HasMask bool `json:"hasMask"`
	// Crosses says that the keys are of another sequence than the queries, as an encoder's are.
	Crosses bool `json:"crosses"`
}

// HeadFocus is what one head attends to, as means over the queries that are no padding. An undefined one is null.
type HeadFocus struct {
	// Entropy is in bits.
	Entropy *float64 `json:"entropy" tstype:"number | null"`
	// First is the probability of the sequence's first token, and Previous that of the token before the query.
	First    *float64 `json:"first" tstype:"number | null"`
	Previous *float64 `json:"previous" tstype:"number | null"`
}

// Position is the token at which a captured value lies along one axis.
type Position struct {
	// Axis is its meaning: token, query or key.
	Axis string `json:"axis"`
	// Number counts from the start of the sequence, the KV cache included.
	Number  int64  `json:"number"`
	Text    string `json:"text"`
	Padding bool   `json:"padding"`
}
