package portable

import (
	"encoding/binary"

	"tensormorph/internal/ledger"
	"tensormorph/internal/storage"
)

// mostFiles is far more than any model has shards.
const mostFiles = 1 << 16

// Manifest says what a file holds, and which weights it was made from.
type Manifest struct {
	// Figures names the encoding of the entries, with its version.
	Figures string
	// Written is when the file was finished, in Unix nanoseconds.
	Written int64
	Files   []Stamp

	// The rest is a part's. Plan is a digest of what was dealt, and Mapping one of how two models were aligned.
	Part                  Part
	Plan, Mapping, Kernel string
}

func (m *Manifest) texts() []*string { return []*string{&m.Figures, &m.Plan, &m.Mapping, &m.Kernel} }

func (m *Manifest) counts() []*int64 { return []*int64{&m.Written, &m.Part.Number, &m.Part.Count} }

func (s *Stamp) texts() []*string { return []*string{&s.Name, &s.SHA256, &s.identity, &s.place} }

func (s *Stamp) counts() []*int64 { return []*int64{&s.size, &s.modified} }

// fields are the plain ones of a manifest or a stamp, in the order in which they are stored.
type fields interface {
	texts() []*string
	counts() []*int64
}

func appendFields(out []byte, of fields) []byte {
	for _, text := range of.texts() {
		out = ledger.AppendRun(out, []byte(*text))
	}
	for _, count := range of.counts() {
		out = ledger.AppendCounts(out, *count)
	}
	return out
}

func decodeFields(d *ledger.Decoder, of fields) {
	for _, text := range of.texts() {
		*text = string(d.Run())
	}
	d.Counts(of.counts()...)
}

func (m *Manifest) encode(pages []storage.Span) []byte {
	out := ledger.AppendCounts(appendFields(nil, m), int64(len(m.Files)))
	for i := range m.Files {
		out = ledger.AppendCounts(appendFields(out, &m.Files[i]), int64(len(m.Files[i].samples)))
		for _, one := range m.Files[i].samples {
			out = binary.LittleEndian.AppendUint64(ledger.AppendCounts(out, one.offset), one.hash)
		}
	}
	out = ledger.AppendCounts(out, int64(len(pages)))
	for _, page := range pages {
		out = ledger.AppendCounts(out, page.Offset, page.Length)
	}
	return out
}

func (m *Manifest) decode(d *ledger.Decoder) (pages []storage.Span) {
	const mostPages, mostSamples = 1 << 16, 1 << 20
	decodeFields(d, m)
	for range d.Repeat(mostFiles) {
		var stamp Stamp
		decodeFields(d, &stamp)
		for range d.Repeat(mostSamples) {
			var one sample
			d.Counts(&one.offset)
			if one.hash = binary.LittleEndian.Uint64(d.Bytes(checksumSize)); one.offset < 0 || one.offset >= stamp.size {
				d.Reject()
			}
			stamp.samples = append(stamp.samples, one)
		}
		m.Files = append(m.Files, stamp)
	}
	for range d.Repeat(mostPages) {
		var page storage.Span
		d.Counts(&page.Offset, &page.Length)
		pages = append(pages, page)
	}
	if len(pages) == 0 {
		d.Reject()
	}
	return pages
}
