package ledger_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"tensormorph/internal/ledger"
	"tensormorph/internal/testkit"
)

// process is one run of a program that keeps numbers, each with one frame that holds its double.
type process struct {
	*ledger.Shelf[int64]
	*ledger.Ledger[int64]
	decoded *int
}

func start(root string) process {
	decoded := new(int)
	shelf := ledger.NewShelf(root, ledger.Format[int64]{
		Table: ledger.File{Name: "table", Magic: "TABLE"}, Tiles: ledger.File{Name: "tiles", Magic: "TILES"},
		Append: func(out []byte, number *int64) []byte { return ledger.AppendCounts(out, *number) },
		Decode: func(d *ledger.Decoder, number *int64) {
			*decoded++
			d.Counts(number)
		},
	})
	return process{shelf, shelf.Of("source"), decoded}
}

func keyOf(number int64) ledger.Key { return xxh3.Hash128Seed(nil, uint64(number)) }

func (p process) save(numbers ...int64) {
	defer p.Hold()()
	for _, number := range numbers {
		p.Save(keyOf(number), number, func(out []byte) []byte { return ledger.AppendCounts(out, 2*number) })
	}
}

// has ends the test if anything wrong is served.
func (p process) has(t rapid.TB, number int64) bool {
	var double int64
	record, err := p.Lookup(keyOf(number)), p.Read(keyOf(number), 0, func(d *ledger.Decoder) { d.Counts(&double) })
	if record != nil && *record != number || err == nil && double != 2*number {
		t.Fatalf("%d is served as %v and %d", number, record, double)
	}
	return record != nil && err == nil
}

func upTo(count int64) (numbers []int64) {
	for number := range count {
		numbers = append(numbers, number)
	}
	return numbers
}

func TestOnlyTheRecordThatIsAskedForIsDecoded(t *testing.T) {
	root := t.TempDir()
	start(root).save(upTo(3000)...)
	later := start(root)
	if record := later.Lookup(keyOf(1234)); record == nil || *record != 1234 || *later.decoded != 1 {
		t.Errorf("found %v by decoding %d records", record, *later.decoded)
	}
	for number := range int64(3000) {
		if later.Lookup(keyOf(number)) == nil {
			t.Fatalf("%d is lost", number)
		}
	}
}

func TestHeldSavesAreServedAtOnceAndWrittenSoon(t *testing.T) {
	root := t.TempDir()
	p := start(root)
	defer p.Hold()()
	p.Save(keyOf(1), 1, func(out []byte) []byte { return ledger.AppendCounts(out, 2) })
	if !p.has(t, 1) {
		t.Error("a save that waits cannot be read")
	}
	p.Save(keyOf(2), 2)
	for deadline := time.Now().Add(time.Minute); start(root).Lookup(keyOf(2)) == nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it waits for the end of the hold")
		}
	}
}

func TestWritersMendWhateverBefallsTheFiles(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		root := t.TempDir()
		writers := []process{start(root), start(root)}
		writers[0].save(0, 1, 2)
		writers[1].save(3)
		writers[0].save(4, 5)
		path := filepath.Join(writers[0].Folder(), rapid.SampledFrom([]string{"table", "tiles"}).Draw(rt, "file"))
		content, err := os.ReadFile(path)
		testkit.Check(t, err)
		at := rapid.IntRange(0, len(content)-1).Draw(rt, "at")
		if content[at] ^= 0x21; rapid.Bool().Draw(rt, "cut") {
			content = content[:at]
		}
		testkit.Write(t, path, content)

		mender := start(root)
		mender.save(slices.DeleteFunc(upTo(6), func(number int64) bool { return mender.has(rt, number) })...)
		writers[1].save(6) // from a view of the files that is out of date
		last := start(root)
		for number := range int64(7) {
			if writers[0].has(rt, number); !last.has(rt, number) {
				rt.Fatalf("%d is lost", number)
			}
		}
	})
}
