package recipe

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/testkit"
)

func drawValue(t *rapid.T) Value {
	switch rapid.IntRange(0, 2).Draw(t, "kind") {
	case 0:
		return Value{Text: rapid.String().Draw(t, "text")}
	case 1:
		return Truth(rapid.Bool().Draw(t, "truth"))[0].Value
	}
	return Value{Numbers: rapid.SliceOfN(rapid.Float64(), 1, 4).Draw(t, "numbers")}
}

func drawParams(t *rapid.T) map[string]Param {
	rules := rapid.Custom(func(t *rapid.T) Param {
		rule := rapid.Custom(func(t *rapid.T) Rule {
			return Rule{Filter: rapid.StringN(0, 2, -1).Draw(t, "filter"), Where: rapid.StringN(0, 1, -1).Draw(t, "where"), Value: drawValue(t)}
		})
		return rapid.SliceOfN(rule, 1, 3).Draw(t, "rules")
	})
	if params := rapid.MapOfN(rapid.String(), rules, 0, 2).Draw(t, "params"); len(params) > 0 {
		return params
	}
	return nil
}

func drawNode(t *rapid.T) Node {
	node := Node{Op: "op", Base: rapid.String().Draw(t, "base"), Params: drawParams(t), Seed: rapid.Ptr(rapid.Int64(), true).Draw(t, "seed")}
	for range rapid.IntRange(0, 2).Draw(t, "operands") {
		layers := rapid.Ptr(rapid.Make[[2]int64](), true).Draw(t, "layers")
		node.Of = append(node.Of, Operand{From: rapid.String().Draw(t, "from"), Params: drawParams(t), Layers: layers})
	}
	return node
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := sample()
		r.Name, r.Result = rapid.String().Draw(t, "name"), rapid.String().Draw(t, "result")
		r.Nodes = rapid.MapOfN(rapid.StringMatching(`n[01 "é\\]{0,3}`), rapid.Custom(drawNode), 0, 3).Draw(t, "nodes")
		written := Marshal(r)
		read, err := Parse("recipe.json", written)
		if err != nil || !reflect.DeepEqual(read, r) || !bytes.Equal(Marshal(read), written) {
			t.Fatalf("%s: %v", written, err)
		}
		drafted, file, err := ParseDraft(DraftRef(r, "/my recipes/é.json"))
		if err != nil || !reflect.DeepEqual(drafted, r) || file != "/my recipes/é.json" {
			t.Fatalf("the draft of %s in %q: %v", written, file, err)
		}
	})
}

func TestDamagedDrafts(t *testing.T) {
	whole := DraftRef(sample(), "")
	for _, ref := range []string{draftScheme, whole[:len(whole)-9], whole[:20] + "!" + whole[21:]} {
		_, _, err := ParseDraft(ref)
		testkit.WantError(t, err, "damaged or cut short")
	}

	var packed bytes.Buffer
	packer, err := flate.NewWriter(&packed, flate.BestSpeed)
	testkit.Check(t, err)
	_, err = packer.Write(make([]byte, LargestFile+1))
	testkit.Check(t, err)
	testkit.Check(t, packer.Close())
	_, _, err = ParseDraft(draftScheme + base64.RawURLEncoding.EncodeToString(packed.Bytes()))
	testkit.WantError(t, err, "16 MiB")
}
