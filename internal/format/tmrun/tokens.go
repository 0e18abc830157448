package tmrun

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/json"
	"fmt"
	"io"
)

// Tokens reads a step only as far as its tokens, which spares the captures if they come after. It is nil if the step
// has none.
func (f *File) Tokens(ctx context.Context, number int64) (*Tokens, error) {
	which, err := f.frameOf(number)
	if err != nil {
		return nil, err
	}
	payload, err := which.read(ctx, f.file)
	var tokens *Tokens
	if err == nil && (decodeKey(payload, "tokens", &tokens) != nil || tokens != nil && !tokens.agree()) {
		err = flaw("its tokens cannot be read")
	}
	if isFlaw(err) {
		return nil, f.damaged(fmt.Sprintf("step %d", number), which, err)
	}
	return tokens, err
}

// decodeKey leaves value as it is if the record lacks the key.
func decodeKey(payload []byte, key string, value any) error {
	inflater, err := zlib.NewReader(bytes.NewReader(payload))
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(io.LimitReader(inflater, LargestRecord))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		next, err := decoder.Token()
		if err != nil {
			return err
		}
		if next == key {
			return decoder.Decode(value)
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return err
		}
	}
	return nil
}
