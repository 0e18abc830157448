package ledger

import (
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzFiles seals a listing, a record and a frame as a writer would, and ends both files with raw bytes. Whatever
// they hold, the ledger must serve what is saved in it afterwards.
func FuzzFiles(f *testing.F) {
	format := Format[int64]{
		Table: File{Name: "table", Magic: "TABLE"}, Tiles: File{Name: "tiles", Magic: "TILES"},
		Append: func(out []byte, number *int64) []byte { return AppendCounts(out, *number) },
		Decode: func(d *Decoder, number *int64) { d.Counts(number) },
	}
	old, fresh := Key{Hi: 1, Lo: 2}, Key{Hi: 3, Lo: 4}
	sealed := func(out []byte, seed uint64, payload []byte) []byte {
		return appendFrame(out, seed, func(out []byte) []byte { return append(out, payload...) })
	}
	record := AppendCounts(nil, int64(len("TILES 0\n")), 2+frameOverhead, 7)
	f.Add(AppendCounts(AppendKey(nil, old), int64(len(record)+frameOverhead)), record, AppendRun(nil, []byte("x")), []byte{})
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, listing, record, frame, end []byte) {
		fuzzkit.LimitMemory(t, len(listing)+len(record)+len(frame)+len(end))
		open := func() *Ledger[int64] {
			shelf := NewShelf(root, format)
			t.Cleanup(shelf.Close)
			return shelf.Of("source")
		}
		blank := NewShelf(root, format).open("source")
		table := sealed(sealed(blank.header(format.Table), blank.seed, listing), recordSeed(old), record)
		testkit.Write(t, blank.tablePath(), append(table, end...))
		testkit.Write(t, blank.tilesPath(), append(sealed(blank.header(format.Tiles), frameSeed(old, 0), frame), end...))

		l := open()
		l.Lookup(old)
		for number := range 2 {
			_ = l.Read(old, number, func(d *Decoder) { d.Run() })
		}
		if parcel, err := l.Export(old); err == nil {
			testkit.Check(t, l.Import(old, parcel))
		}
		l.Save(fresh, 42, func(out []byte) []byte { return AppendCounts(out, 84) })
		var double int64
		err := open().Read(fresh, 0, func(d *Decoder) { d.Counts(&double) })
		if err != nil || double != 84 {
			t.Fatalf("what was saved reads as %d: %v", double, err)
		}
	})
}
